package api

import (
	"cmp"
	"context"
	"strings"
	"time"

	"commander/shared/calendar"
	"commander/shared/fault"
)

// Period is the query that narrows by time.
type Period struct {
	From string `query:"from" maxLength:"64" doc:"The first day (2026-01-31), or an RFC 3339 time"`
	To   string `query:"to" maxLength:"64" doc:"The last day, which is included, or an RFC 3339 time, which is not"`
	TZ   string `query:"tz" maxLength:"64" doc:"Where days begin and end: a zone such as Europe/Paris, or an offset such as +05:30. Defaults to UTC."`
}

func (p Period) zone() (*time.Location, error) {
	zone, err := calendar.Zone(p.TZ)
	if err != nil {
		return nil, fault.Invalid("tz %v", err)
	}
	return zone, nil
}

// bounds returns the period's start and its end, which is not included. Either is zero if it was not given.
func (p Period) bounds() (from, to time.Time, err error) {
	zone, err := p.zone()
	if err != nil {
		return from, to, err
	}
	if from, _, err = exactDate("from", p.From, zone); err != nil {
		return from, to, err
	}
	if _, to, err = exactDate("to", p.To, zone); err != nil {
		return from, to, err
	}
	if !to.IsZero() && !from.Before(to) {
		return from, to, fault.Invalid("from (%s) is not before to (%s); swap them", p.From, p.To)
	}
	return from, to, nil
}

type periodBounds struct {
	From time.Time `json:"from,omitzero"`
	To   time.Time `json:"to,omitzero" doc:"It is not included"`
}

// readPeriod is a route of its own so that "24h" is read once, and means the same on every page of a list.
func readPeriod(_ context.Context, in *struct {
	From string `query:"from" maxLength:"64" doc:"The first day, month or moment, such as Dec 1, 7d or yesterday"`
	To   string `query:"to" maxLength:"64" doc:"The last, which is included if it is a day or a month"`
	TZ   string `query:"tz" maxLength:"64" doc:"Where days begin and end. Defaults to UTC."`
}) (*body[periodBounds], error) {
	zone, err := Period{TZ: in.TZ}.zone()
	if err != nil {
		return nil, err
	}
	now := time.Now().In(zone).Truncate(time.Second)
	from, _, fromErr := calendar.Parse(in.From, now, calendar.Past)
	_, to, toErr := calendar.Parse(in.To, now, calendar.Past)
	if err := cmp.Or(fromErr, toErr); err != nil {
		return nil, fault.Invalid("%v", err)
	}
	from, to = from.UTC(), to.UTC()
	if !fitsInJSON(from) || !fitsInJSON(to) {
		return nil, fault.Invalid("the period is too far from today; use years of four digits")
	}
	if !to.IsZero() && !from.Before(to) {
		return nil, fault.Invalid("%q is not before %q; swap them", in.From, in.To)
	}
	return reply(periodBounds{from, to}, nil)
}

// exactDate reads a day or a time in a query. It takes no "7d", which would mean something else on a list's next page.
func exactDate(name, text string, zone *time.Location) (start, end time.Time, err error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return start, end, nil
	}
	spelt := text
	if day := len(time.DateOnly); len(text) > day {
		spelt = text[:day] + "T" + strings.ReplaceAll(text[day+1:], " ", "+") // an offset's plus may come as a space
	}
	start, end, ok := calendar.Exact(spelt, zone)
	if !ok {
		err = fault.Invalid("%s=%q is not a date; write it as 2026-01-31 or 2026-01-31T09:00:00Z", name, text)
	}
	return start, end, err
}

// fitsInJSON reports whether a time's year in UTC has four digits. A reply that held any other could not be written.
func fitsInJSON(t time.Time) bool {
	year := t.UTC().Year()
	return 0 <= year && year <= 9999
}
