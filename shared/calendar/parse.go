package calendar

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Direction says where a date lies that is counted from now, such as "7d" or "friday".
type Direction int

// The directions.
const (
	Past   Direction = -1
	Future Direction = 1
)

// lazily compiles a pattern at its first use, since most runs of a program read no date.
func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	distance   = lazily(`^(in |last |past |-)?(\d{1,5}) ?([a-z]*)( ago)?$`)
	yearLast   = lazily(`^(\d\d?)[-/.](\d\d?)(?:[-/.](\d{4}|\d\d))?$`)
	yearFirst  = lazily(`^(\d{4})[-/. ](\d\d?)(?:[-/. ](\d\d?))?$`)
	digitsOnly = lazily(`^(\d{4})(\d\d)(\d\d)$`)
	speltMonth = lazily(`^(?:(\d\d?)[ -]?)?([a-z]+)\.?(?:[ -](\d\d?))?(?:[ -](\d{4}))?$`)
	ordinal    = lazily(`(\d)(?:st|nd|rd|th)`)
)

var timeForms = []string{
	"2006-1-2 15:04:05",
	"2006-1-2 15:04",
	"2006-01-02T15:04:05",
	"2006-01-02T15:04",
}

var zoneForms = []string{"", "Z07:00", "Z0700", "Z07", " Z07:00", " Z0700"}

// Parse reads a date as people type it. It returns the day or month that typed names, from its start up to its end, in
// the zone of now. For a moment the two are the same, and for no text they are zero.
func Parse(typed string, now time.Time, direction Direction) (start, end time.Time, err error) {
	text := tidied(typed)
	today := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, time.UTC)
	span := func(first time.Time, months, days int) (time.Time, time.Time, error) {
		return Midnight(first, now.Location()), Midnight(first.AddDate(0, months, days), now.Location()), nil
	}
	if day, ok := namedDay(text, today, direction); ok {
		return span(day, 0, 1)
	}
	if first, isMonth, ok := writtenDate(text, today, direction); ok {
		if isMonth {
			return span(first, 1, 0)
		}
		return span(first, 0, 1)
	}
	if t, ok := writtenTime(text, now.Location()); ok {
		return t, t, nil
	}
	switch {
	case text == "":
		return start, end, nil
	case text == "now":
		return now, now, nil
	case yearLast().MatchString(text):
		day, err := dayOrMonthFirst(text)
		if err != nil {
			return start, end, err
		}
		return span(day, 0, 1)
	case distance().MatchString(text):
		t, isDay, err := countFrom(now, today, text, direction)
		if err != nil || !isDay {
			return t, t, err
		}
		return span(t, 0, 1)
	}
	return start, end, notADate(strings.TrimSpace(typed))
}

// Exact is [Parse] for programs. It reads only what always means the same: a day with its year, or a moment.
func Exact(text string, zone *time.Location) (start, end time.Time, ok bool) {
	if year, _, day := partsOf(text); year != "" && day != "" {
		first, _, ok := writtenDate(text, time.Time{}, Past)
		return Midnight(first, zone), Midnight(first.AddDate(0, 0, 1), zone), ok
	}
	t, ok := writtenTime(text, zone)
	return t, t, ok
}

// tidied leaves out what differs between keyboards and habits.
func tidied(typed string) string {
	text := strings.Map(func(r rune) rune {
		switch {
		case unicode.Is(unicode.Pd, r):
			return '-'
		case r == ',', r == '\ufeff':
			return ' '
		}
		return unicode.ToLower(r)
	}, norm.NFKC.String(typed))
	text = ordinal().ReplaceAllString(strings.Join(strings.Fields(text), " "), "$1")
	return strings.NewReplacer(" utc", " z", " gmt", " z").Replace(text)
}

// abbreviates reports whether word is name, or at least its first three letters.
func abbreviates(word string, name fmt.Stringer) bool {
	return len(word) >= 3 && strings.HasPrefix(strings.ToLower(name.String()), word)
}

// namedDay reads such as "yesterday" and "last fri".
func namedDay(text string, today time.Time, direction Direction) (_ time.Time, ok bool) {
	if i := slices.Index([]string{"yesterday", "today", "tomorrow"}, text); i >= 0 {
		return today.AddDate(0, 0, i-1), true
	}
	if direction == Past {
		text = strings.TrimPrefix(text, "last ")
	}
	for days := 1; days <= 7; days++ {
		if day := today.AddDate(0, 0, int(direction)*days); abbreviates(text, day.Weekday()) {
			return day, true
		}
	}
	return today, false
}

// writtenDate reads a day or a month whose order is plain, such as "2026-12-01", "1 Dec" or "December 2026".
// Without a year, it is the nearest in direction.
func writtenDate(text string, today time.Time, direction Direction) (first time.Time, isMonth, ok bool) {
	year, month, day := partsOf(text)
	isMonth = day == ""
	if isMonth {
		day = "1"
	}
	in := func(year string) (time.Time, error) { return time.Parse("2006 1 2", year+" "+month+" "+day) }
	if year != "" {
		first, err := in(year)
		return first, isMonth, err == nil
	}
	if isMonth {
		today = today.AddDate(0, 0, 1-today.Day())
	}
	const leapGap = 8 // the most years between two of February 29
	for years := range leapGap + 1 {
		first, err := in(strconv.Itoa(today.Year() + years*int(direction)))
		if err == nil && first.Compare(today) != -int(direction) {
			return first, isMonth, true
		}
	}
	return first, false, false
}

// partsOf returns a date's numbers. Each is empty if the text does not have it.
func partsOf(text string) (year, month, day string) {
	for _, pattern := range []*regexp.Regexp{yearFirst(), digitsOnly()} {
		if found := pattern.FindStringSubmatch(text); found != nil {
			return found[1], found[2], found[3]
		}
	}
	found := speltMonth().FindStringSubmatch(text)
	if found == nil || found[1] != "" && found[3] != "" {
		return "", "", ""
	}
	for m := time.January; m <= time.December; m++ {
		if abbreviates(found[2], m) {
			return found[4], strconv.Itoa(int(m)), found[1] + found[3]
		}
	}
	return "", "", ""
}

func writtenTime(text string, zone *time.Location) (_ time.Time, ok bool) {
	for _, form := range timeForms {
		for _, suffix := range zoneForms {
			if t, err := time.ParseInLocation(form+suffix, strings.ToUpper(text), zone); err == nil {
				return t, true
			}
		}
	}
	return time.Time{}, false
}

func notADate(text string) error {
	return fmt.Errorf("%.80q is not a date; write it like 2026-12-01, 2026-12-01 14:30, 7d or yesterday", text)
}

// dayOrMonthFirst reads a date such as 25/12/2026, if only one order of day and month gives a date.
func dayOrMonthFirst(text string) (time.Time, error) {
	found := yearLast().FindStringSubmatch(text)
	if len(found[3]) != 4 {
		return time.Time{}, fmt.Errorf("%q is ambiguous without a year of four digits; write it like 2026-12-01", text)
	}
	a, errA := time.Parse("2006 1 2", found[3]+" "+found[1]+" "+found[2])
	b, errB := time.Parse("2006 2 1", found[3]+" "+found[1]+" "+found[2])
	switch {
	case errA != nil && errB != nil:
		return a, notADate(text)
	case errA != nil:
		return b, nil
	case errB == nil && !a.Equal(b):
		return a, fmt.Errorf("%q is ambiguous: it could be %s or %s; write %s or %s", text,
			a.Format("January 2"), b.Format("January 2"), a.Format(time.DateOnly), b.Format(time.DateOnly))
	}
	return a, nil
}

// countFrom reads a distance, in direction unless it says which way. Days and longer units give a day.
func countFrom(now, today time.Time, text string, direction Direction) (t time.Time, isDay bool, err error) {
	found := distance().FindStringSubmatch(text)
	before, unit, after := found[1], found[3], found[4]
	count, _ := strconv.Atoi(found[2])
	if before == "in " {
		direction = Future
	} else if before != "" || after != "" {
		direction = Past
	}
	n := count * int(direction)
	switch unit {
	case "":
		advice := fmt.Sprintf("write %[1]dd for days or %[1]dh for hours, or a date like 2026-12-01", count)
		return t, false, fmt.Errorf("%q is ambiguous without a unit; %s", text, advice)
	case "m":
		advice := fmt.Sprintf("write %[1]dmin or %[1]dmo", count)
		return t, false, fmt.Errorf("%q is ambiguous: it could be minutes or months; %s", text, advice)
	}
	months := n
	switch strings.TrimSuffix(unit, "s") {
	case "", "sec", "second":
		return now.Add(time.Duration(n) * time.Second), false, nil
	case "min", "minute":
		return now.Add(time.Duration(n) * time.Minute), false, nil
	case "h", "hr", "hour":
		return now.Add(time.Duration(n) * time.Hour), false, nil
	case "d", "day":
		return today.AddDate(0, 0, n), true, nil
	case "w", "wk", "week":
		return today.AddDate(0, 0, 7*n), true, nil
	case "y", "yr", "year":
		months *= 12
	case "mo", "month":
	default:
		return t, false, notADate(text)
	}
	t = today.AddDate(0, months, 0)
	if t.Day() != today.Day() { // that month is too short
		t = t.AddDate(0, 0, -t.Day())
	}
	return t, true, nil
}
