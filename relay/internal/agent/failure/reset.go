package failure

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// lead is the words that come before a time.
const lead = `(?i)(?:resets?|retry|try again|regain access) `

var (
	// epoch is as in "usage limit reached|1767225600".
	epoch = regexp.MustCompile(`\|(\d{10})\b`)
	// stamp is as in "regain access on 2027-01-01 at 00:00 UTC".
	stamp = regexp.MustCompile(lead + `on (\d{4}-\d\d-\d\d at \d\d:\d\d) UTC`)
	// delay is as in "retry in 31.5s", "reset after 2h3m" or "try again in 2 days 3 hours".
	delay     = regexp.MustCompile(lead + `(?:in|after) ((?:\d[\d.]* ?[a-z]+,? ?(?:and )?)+)`)
	delayPart = regexp.MustCompile(`(\d[\d.]*) ?([a-z]+)`)
	// clock is as in "resets 3pm (Europe/Paris)" or "try again at Jan 2nd, 2027 3:05 PM".
	clock = regexp.MustCompile(lead + `(?:at |on )?` +
		`(?:([a-z]{3}) (\d\d?)(?:st|nd|rd|th)?,? (?:\d{4},? )?(?:at )?)?` +
		`(\d\d?)(?::(\d\d))? ?([ap]m)(?: \(([\w/+-]+)\))?`)

	// units are in the singular. A word that is not here, such as "month", counts for nothing.
	units = map[string]time.Duration{
		"ms": time.Millisecond, "msec": time.Millisecond, "millisecond": time.Millisecond,
		"s": time.Second, "sec": time.Second, "second": time.Second,
		"m": time.Minute, "min": time.Minute, "minute": time.Minute,
		"h": time.Hour, "hr": time.Hour, "hour": time.Hour,
		"d": 24 * time.Hour, "day": 24 * time.Hour,
		"w": 7 * 24 * time.Hour, "week": 7 * 24 * time.Hour,
	}
)

// Epoch returns a time that is given in seconds since 1970, or the zero time for what cannot be one.
func Epoch(seconds int64) time.Time {
	const tooLate = 1e10 // the year 2286; such a number is probably in milliseconds
	if seconds <= 0 || seconds >= tooLate {
		return time.Time{}
	}
	return time.Unix(seconds, 0).UTC()
}

// resetTime returns when the words say that a limit ends, or the zero time.
func resetTime(words string, now time.Time) time.Time {
	if found := epoch.FindStringSubmatch(words); found != nil {
		return Epoch(int64(number(found[1])))
	}
	if found := stamp.FindStringSubmatch(words); found != nil {
		at, _ := time.Parse("2006-01-02 at 15:04", found[1]) // zero for a day that there is not
		return at
	}
	if found := clock.FindStringSubmatch(words); found != nil {
		return nextOnClock(found, now)
	}
	if found := delay.FindStringSubmatch(words); found != nil {
		return afterDelay(found[1], now)
	}
	return time.Time{}
}

func afterDelay(text string, now time.Time) time.Time {
	const longest = 366 * 24 * time.Hour
	var total float64
	for _, part := range delayPart.FindAllStringSubmatch(strings.ToLower(text), -1) {
		amount, _ := strconv.ParseFloat(part[1], 64) // 0 for what is no number
		unit := cmp.Or(units[part[2]], units[strings.TrimSuffix(part[2], "s")])
		total += amount * float64(unit)
	}
	if isPlausible := total > 0 && total <= float64(longest); !isPlausible {
		return time.Time{}
	}
	return now.Add(time.Duration(total))
}

// nextOnClock returns the next time that fits a match of clock.
func nextOnClock(found []string, now time.Time) time.Time {
	monthName, dayOfMonth := found[1], number(found[2])
	hour, minute := number(found[3])%12, number(found[4])
	half, zoneName := found[5], found[6]
	if strings.EqualFold(half, "pm") {
		hour += 12
	}
	zone, err := time.LoadLocation(zoneName)
	if zoneName != "" && err == nil {
		now = now.In(zone)
	}
	// The seconds are left out, so a time that is still to come may seem to be just over.
	earliest := now.Add(-2 * time.Minute)
	year, month, day := earliest.Date()
	years, days := 0, 1 // until such a time comes again
	if named, err := time.Parse("Jan", monthName); err == nil {
		month, day = named.Month(), dayOfMonth
		years, days = 1, 0
	}
	at := time.Date(year, month, day, hour, minute, 0, 0, now.Location())
	if at.Before(earliest) {
		return at.AddDate(years, 0, days)
	}
	return at
}

// number returns 0 for a part that was left out.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
