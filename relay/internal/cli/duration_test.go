package cli

import (
	"testing"
	"time"
)

func TestLengthsOfTimeAsPeopleTypeThem(t *testing.T) {
	t.Parallel()
	for typed, want := range map[string]string{
		"90": "1m30s", "0.3": "300ms", "5m": "5m0s", "5min": "5m0s", "5mins": "5m0s",
		" 5 Minutes": "5m0s", "30secs": "30s",
		"1 hour 30 minutes": "1h30m0s", "2hrs": "2h0m0s", "500ms": "500ms",
		"": "refused", "-5s": "refused", "5 months": "refused", "1:30": "refused",
	} {
		var d duration
		got := "refused"
		if d.UnmarshalText([]byte(typed)) == nil {
			got = time.Duration(d).String()
		}
		if got != want {
			t.Errorf("%q: got %s, want %s", typed, got, want)
		}
	}
}
