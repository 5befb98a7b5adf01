package timetable_test

import (
	"strings"
	"testing"
	"time"

	"commander/shared/fault"
	"commander/shared/timetable"
)

func TestALineFiresOnceAtEachOfItsTimes(t *testing.T) {
	const newYork = "America/New_York" // forward on 14 March 2027, and back on 7 November
	for name, c := range map[string]struct{ line, zone, after, want string }{
		"weekdays": {"30 9 * * MON-FRI", "Europe/Paris", "2027-01-01T09:30:00+01:00",
			"01-04 09:30+01:00, 01-05 09:30+01:00, 01-06 09:30+01:00"},
		"as it was pasted": {" “0\u00a09  * *\t7” \n", " +05:30", "2027-01-01T00:00:00Z",
			"01-03 09:00+05:30, 01-10 09:00+05:30, 01-17 09:00+05:30"},
		"whole names": {"0 9 * January Monday-Tuesday", "europe/paris", "2027-01-01T00:00:00Z",
			"01-04 09:00+01:00, 01-05 09:00+01:00, 01-11 09:00+01:00"},
		"a day of the month or of the week": {"0 0 13 * fri", "", "2027-01-07T00:00:00Z",
			"01-08 00:00Z, 01-13 00:00Z, 01-15 00:00Z"},
		"a name":       {"@Daily", "", "2028-12-30T12:00:00Z", "12-31 00:00Z, 01-01 00:00Z, 01-02 00:00Z"},
		"the last day": {"0 0 L * *", "", "2027-01-01T00:00:00Z", "01-31 00:00Z, 02-28 00:00Z, 03-31 00:00Z"},
		"leap days":    {"0 0 29 2 *", "", "2096-03-01T00:00:00Z", "02-29 00:00Z, 02-29 00:00Z, 02-29 00:00Z"},

		"a time that is skipped": {"30 2 * * *", newYork, "2027-03-13T00:00:00-05:00",
			"03-13 02:30-05:00, 03-14 03:00-04:00, 03-15 02:30-04:00"},
		"several that are skipped": {"0,30 2,3 * * *", newYork, "2027-03-14T00:00:00-05:00",
			"03-14 03:00-04:00, 03-14 03:30-04:00, 03-15 02:00-04:00"},
		"a midnight that is skipped": {"0 0 * * *", "America/Havana", "2027-03-12T12:00:00-05:00",
			"03-13 00:00-05:00, 03-14 01:00-04:00, 03-15 00:00-04:00"},
		"half an hour that is skipped": {"15 2 * * *", "Australia/Lord_Howe", "2027-10-02T00:00:00+10:30",
			"10-02 02:15+10:30, 10-03 02:30+11:00, 10-04 02:15+11:00"},
		"hourly as the clocks go forward": {"30 * * * *", newYork, "2027-03-14T01:00:00-05:00",
			"03-14 01:30-05:00, 03-14 03:30-04:00, 03-14 04:30-04:00"},

		"a time that comes twice": {"30 1 * * *", newYork, "2027-11-06T00:00:00-04:00",
			"11-06 01:30-04:00, 11-07 01:30-04:00, 11-08 01:30-05:00"},
		"twice, east of Greenwich": {"30 2 * * *", "Europe/Paris", "2027-10-30T00:00:00+02:00",
			"10-30 02:30+02:00, 10-31 02:30+02:00, 11-01 02:30+01:00"},
		"asked in the repeated hour": {"30 1 * * *", newYork, "2027-11-07T01:10:00-05:00",
			"11-08 01:30-05:00, 11-09 01:30-05:00, 11-10 01:30-05:00"},
		"hourly as the clocks go back": {"30 * * * *", newYork, "2027-11-07T01:00:00-04:00",
			"11-07 01:30-04:00, 11-07 01:30-05:00, 11-07 02:30-05:00"},
		"often as the clocks go back": {"*/20 * * * *", newYork, "2027-11-07T01:30:00-04:00",
			"11-07 01:40-04:00, 11-07 01:00-05:00, 11-07 01:20-05:00"},
	} {
		t.Run(name, func(t *testing.T) {
			table, err := timetable.Parse(c.line, c.zone)
			if err != nil {
				t.Fatal(err)
			}
			after, err := time.Parse(time.RFC3339, c.after)
			if err != nil {
				t.Fatal(err)
			}
			var times []string
			for _, at := range table.Upcoming(after, 3) {
				times = append(times, at.In(table.Zone).Format("01-02 15:04Z07:00"))
			}
			if got := strings.Join(times, ", "); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestAWrongLineIsRefusedWithTheReason(t *testing.T) {
	for _, c := range []struct{ line, zone, reason string }{
		{"", "", "minute, hour, day"},
		{"every day", "", "exactly 5 fields"},
		{"0 0 9 * * *", "", "exactly 5 fields"},
		{"61 * * * *", "", "above maximum (59)"},
		{"0 9 * * funday", "", `"funday" is not a number or a name`},
		{"*/0 * * * *", "", "positive"},
		{"0 0 30 2 *", "", "never fires"},
		{"0 * 31 4,6 *", "Europe/Paris", "never fires"},
		{"@every 5m", "", "names no times"},
		{"@reboot", "", "unrecognized"},
		{"TZ=Asia/Tokyo 0 9 * * *", "", "zone by itself"},
		{"0 9 * * *", "Mars/Olympus", "not a time zone"},
	} {
		_, err := timetable.Parse(c.line, c.zone)
		if err == nil || fault.From(err).Status != 422 || !strings.Contains(err.Error(), c.reason) {
			t.Errorf("%q in %q: %v, want %q", c.line, c.zone, err, c.reason)
		}
	}
}

func FuzzCronLines(f *testing.F) {
	for _, line := range []string{"30 2 * * mon-fri", "*/15 * * * *", "@daily", "0 0 29 February *", "“0 9 L * 7”"} {
		f.Add(line, uint32(0))
		f.Add(line, uint32(72*24*3600)) // shortly before the clocks go forward
	}
	f.Fuzz(func(t *testing.T, line string, seconds uint32) {
		table, err := timetable.Parse(line, "America/New_York")
		if err != nil {
			if fault.From(err).Status != 422 {
				t.Errorf("the refusal is not for the user: %v", err)
			}
			return
		}
		kept, err := timetable.Parse(table.Cron, table.Zone.String())
		if err != nil {
			t.Fatalf("it is kept as %q, which is refused: %v", table.Cron, err)
		}
		const tenYears = 10 * 365 * 24 * 3600
		after := time.Date(2027, 1, 1, 0, 0, int(seconds%tenYears), 0, time.UTC)
		for _, next := range table.Upcoming(after, 3) {
			if !next.After(after) || next.Second() != 0 || !next.Equal(kept.Next(after)) {
				t.Fatalf("after %v it fires at %v, and as it is kept at %v", after, next, kept.Next(after))
			}
			after = next
		}
	})
}
