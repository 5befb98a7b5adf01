package cli

import (
	"os"
	"strings"
	"time"

	"commander/relay/internal/cli/client"
	"commander/shared/calendar"
	"commander/shared/fault"
)

// period is the flags that narrow by time.
type period struct {
	From string `aliases:"since" placeholder:"DATE" help:"The first day or moment, such as 2026-12-01, 7d or yesterday."`
	To   string `aliases:"until" placeholder:"DATE" help:"The last, which is included if it is a day."`
	TZ   string `name:"tz" placeholder:"ZONE" help:"Where days begin, such as Europe/Paris. Defaults to this machine's zone."`
}

// zone returns the location, and a name for it that the server knows.
func (p period) zone() (*time.Location, string, error) {
	if strings.TrimSpace(p.TZ) != "" {
		zone, err := calendar.Zone(p.TZ)
		if err != nil {
			return nil, "", fault.Invalid("--tz %v", err)
		}
		return zone, zone.String(), nil
	}
	zone, name := localZone()
	return zone, name, nil
}

// localZone returns this machine's zone with its name or, if that cannot be found out, with its offset.
func localZone() (zone *time.Location, name string) {
	name, isSet := os.LookupEnv("TZ")
	if !isSet {
		name, _ = os.Readlink("/etc/localtime")
	}
	if _, after, found := strings.Cut(name, "zoneinfo/"); found {
		name = after
	}
	name = strings.TrimPrefix(name, ":")
	if name != "" && name != "Local" {
		if zone, err := time.LoadLocation(name); err == nil {
			return zone, name
		}
	}
	return time.Local, time.Now().Format("-07:00")
}

// bounds returns the period's start, and its end, which is not included. Either is zero if it was not given.
func (p period) bounds() (from, to time.Time, err error) {
	zone, _, err := p.zone()
	if err != nil {
		return from, to, err
	}
	now := time.Now().In(zone)
	if from, _, err = calendar.Parse(p.From, now, calendar.Past); err != nil {
		return from, to, fault.Invalid("--from: %v", err)
	}
	if _, to, err = calendar.Parse(p.To, now, calendar.Past); err != nil {
		return from, to, fault.Invalid("--to: %v", err)
	}
	if !to.IsZero() && !from.Before(to) {
		return from, to, fault.Invalid("--from %s is not before --to %s; swap them", p.From, p.To)
	}
	return from, to, nil
}

// narrow adds the period to a query.
func (p period) narrow(q client.Query) error {
	from, to, err := p.bounds()
	for name, t := range map[string]time.Time{"from": from, "to": to} {
		if !t.IsZero() {
			q[name] = t.UTC().Format(time.RFC3339)
		}
	}
	_, q["tz"], _ = p.zone() // bounds has checked it
	return err
}

// parseExpiry reads --expires. A day lasts to its end.
func parseExpiry(typed string) (time.Time, error) {
	_, end, err := calendar.Parse(typed, time.Now(), calendar.Future)
	if err != nil {
		return end, fault.Invalid("--expires: %v", err)
	}
	return end, nil
}
