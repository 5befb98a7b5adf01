package calendar

import (
	"strings"
	"testing"
	"time"
)

func TestDatesAsPeopleTypeThem(t *testing.T) {
	t.Parallel()
	zone, err := time.LoadLocation("America/Santiago")
	if err != nil {
		t.Fatal(err)
	}
	now := time.Date(2026, 12, 31, 15, 4, 0, 0, zone) // a Thursday
	const first = "2026-12-01 00:00 to 2026-12-02 00:00"
	for typed, want := range map[string]string{
		"2026-12-01":                first,
		" 2026/12/1 ":               first,
		"2026.12.01":                first,
		"2026 12 01":                first,
		"20261201":                  first,
		"２０２６－１２－０１":                first,
		"2026–12–01":                first,
		"Dec 1, 2026":               first,
		"Dec. 1":                    first,
		"1-Dec-2026":                first,
		"1dec":                      first,
		"1st December 2026":         first,
		"dec 1":                     first,
		"30d":                       first,
		"last 30 days":              first,
		"past 30d":                  first,
		"-30d":                      first,
		"dec":                       "2026-12-01 00:00 to 2027-01-01 00:00",
		"January":                   "2026-01-01 00:00 to 2026-02-01 00:00",
		"2024/02":                   "2024-02-01 00:00 to 2024-03-01 00:00",
		"Feb 2024":                  "2024-02-01 00:00 to 2024-03-01 00:00",
		"feb 29":                    "2024-02-29 00:00 to 2024-03-01 00:00",
		"last tues":                 "2026-12-29 00:00 to 2026-12-30 00:00",
		"120 minutes ago":           "2026-12-31 13:04 to 2026-12-31 13:04",
		"2026-12-01T15:30+0100":     "2026-12-01 11:30 to 2026-12-01 11:30",
		"13.12.2026":                "2026-12-13 00:00 to 2026-12-14 00:00",
		"3/4":                       "ambiguous without a year",
		"2026-02-30 10:00":          "is not a date",
		"1 dec 2":                   "is not a date",
		"soon":                      "is not a date",
		"30 days ago":               first,
		"Yesterday":                 "2026-12-30 00:00 to 2026-12-31 00:00",
		"thu":                       "2026-12-24 00:00 to 2026-12-25 00:00",
		"1w":                        "2026-12-24 00:00 to 2026-12-25 00:00",
		"1mo":                       "2026-11-30 00:00 to 2026-12-01 00:00",
		"2026-12":                   "2026-12-01 00:00 to 2027-01-01 00:00",
		"24h":                       "2026-12-30 15:04 to 2026-12-30 15:04",
		"2026-12-01 14:30":          "2026-12-01 14:30 to 2026-12-01 14:30",
		"2026-12-01T14:30:00Z":      "2026-12-01 11:30 to 2026-12-01 11:30",
		"2026-12-01 14:30 UTC":      "2026-12-01 11:30 to 2026-12-01 11:30",
		"2026-12-01 14:30:00.25+00": "2026-12-01 11:30 to 2026-12-01 11:30",
		"2026-12-01T15:30:00+0100":  "2026-12-01 11:30 to 2026-12-01 11:30",
		"Sept 1, 2026":              "2026-09-01 00:00 to 2026-09-02 00:00",
		"in 2 days":                 "2027-01-02 00:00 to 2027-01-03 00:00",
		"25/12/2026":                "2026-12-25 00:00 to 2026-12-26 00:00",
		"12/25/2026":                "2026-12-25 00:00 to 2026-12-26 00:00",
		"2026-09-06":                "2026-09-06 01:00 to 2026-09-07 00:00", // that day has no midnight there
		"01/02/2026":                "could be January 2 or February 1",
		"1.2.26":                    "ambiguous without a year",
		"3m":                        "minutes or months",
		"7":                         "without a unit",
		"2026-02-30":                "is not a date",
		"31/31/2026":                "is not a date",
		"7 fortnights":              "is not a date",
	} {
		start, end, err := Parse(typed, now, Past)
		got := start.In(zone).Format("2006-01-02 15:04 to ") + end.In(zone).Format("2006-01-02 15:04")
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", typed, got, want)
		}
	}
	for _, typed := range []string{"1d", "jan 1", "friday", "tomorrow"} {
		start, _, err := Parse(typed, now, Future)
		if got := start.Format(time.DateOnly); err != nil || got != "2027-01-01" {
			t.Errorf("%q lies ahead at %s, with error %v", typed, got, err)
		}
	}
}

func TestAnExactDateDoesNotDependOnToday(t *testing.T) {
	zone := time.FixedZone("", 3600)
	for text, want := range map[string]string{
		"2026-3-8":                     "03-07 23:00 to 03-08 23:00",
		"20260308":                     "03-07 23:00 to 03-08 23:00",
		"2026-03-08T09:30":             "03-08 08:30 to 03-08 08:30",
		"2026-03-08T09:30:00.5Z":       "03-08 09:30 to 03-08 09:30",
		"2026-03-08T09:30:00,25-02:00": "03-08 11:30 to 03-08 11:30",
		"2026-02-30":                   "",
		"2026-03":                      "",
		"mar 8":                        "",
		"7d":                           "",
		"yesterday":                    "",
	} {
		got := ""
		if start, end, ok := Exact(text, zone); ok {
			got = start.UTC().Format("01-02 15:04 to ") + end.UTC().Format("01-02 15:04")
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func FuzzDates(f *testing.F) {
	seeds := []string{"2026-12-01", "1st Dec", "last fri", "7d", "in 3 mo", "25/12/2026", "2026-9-6 0:30"}
	for _, typed := range seeds {
		f.Add(typed)
	}
	zone, err := Zone("America/Santiago") // its clocks skip midnight
	if err != nil {
		f.Fatal(err)
	}
	now := time.Date(2026, 12, 31, 15, 4, 0, 0, zone)
	f.Fuzz(func(t *testing.T, typed string) {
		start, end, err := Parse(typed, now, Past)
		paddedStart, paddedEnd, paddedErr := Parse("\ufeff "+typed+"\r\n", now, Past)
		if (err == nil) != (paddedErr == nil) || !start.Equal(paddedStart) || !end.Equal(paddedEnd) {
			t.Errorf("spaces around it give %v to %v (%v), not %v to %v", paddedStart, paddedEnd, paddedErr, start, end)
		}
		if length := end.Sub(start); length < 0 || length > 32*24*time.Hour {
			t.Errorf("it is no moment, day or month: %v to %v", start, end)
		}
		if exactStart, exactEnd, ok := Exact(typed, zone); ok && exactEnd.Before(exactStart) {
			t.Errorf("read exactly, it is %v to %v", exactStart, exactEnd)
		}
	})
}

func FuzzZones(f *testing.F) {
	for _, typed := range []string{"", "europe/paris", "America/New York", " 05:30", "UTC-8", "Etc/GMT 5"} {
		f.Add(typed)
	}
	moment := time.Date(2026, 7, 1, 0, 0, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, typed string) {
		zone, err := Zone(typed)
		if err != nil {
			return
		}
		again, err := Zone(zone.String()) // a schedule keeps only the name
		if err != nil || moment.In(again).Format(time.RFC3339) != moment.In(zone).Format(time.RFC3339) {
			t.Errorf("its name %q is read as %v, with error %v", zone, again, err)
		}
	})
}
