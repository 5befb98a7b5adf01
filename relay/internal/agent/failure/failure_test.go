package failure_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"commander/relay/internal/agent/failure"
	"commander/shared/model"
)

// now is in a zone two hours ahead of UTC.
var now = time.Date(2026, 12, 31, 14, 30, 20, 0, time.FixedZone("EET", 2*60*60))

func TestTheCauseIsReadFromTheWords(t *testing.T) {
	for words, want := range map[string]string{
		"You've hit your 5-hour limit":                                       model.UsageLimit,
		"Rate limit exceeded. Try again later.":                              model.UsageLimit,
		"API Error: Request rejected (429) · slow down":                      model.UsageLimit,
		"Your credit balance is too low":                                     model.UsageLimit,
		"You have exhausted your daily quota on this model.":                 model.UsageLimit,
		"API Error: 529 Overloaded":                                          model.Overloaded,
		"status 429: No capacity available for model x":                      model.Overloaded,
		"Server is temporarily limiting requests (not your usage limit)":     model.Overloaded,
		"Your refresh token was revoked. Please log out and sign in again.":  model.SignedOut,
		"unexpected status 401":                                              model.SignedOut,
		"API key not valid. Please pass a valid API key.":                    model.SignedOut,
		"Prompt is too long · automatic compaction failed: 529 Overloaded":   model.ContextFull,
		"This model's maximum context length is 128000 tokens":               model.ContextFull,
		"The reply reached the model's limit on tokens.":                     model.OtherFailure,
		"API Error: 400 messages.429: text content blocks must not be empty": model.OtherFailure,
		"": model.OtherFailure,
	} {
		if got := failure.Read(words, 0, now); got.Kind != want || got.Message == "" {
			t.Errorf("%q gave %+v, want %s", words, got, want)
		}
	}
}

func TestTheResetTimeIsReadInEachForm(t *testing.T) {
	for words, want := range map[string]string{
		"· resets 3pm (UTC)":                            "2026-12-31 15:00:00",
		"· resets 12:30am (Asia/Tokyo)":                 "2026-12-31 15:30:00",
		"· resets Jan 2, 12pm (UTC)":                    "2027-01-02 12:00:00",
		"· resets Jan 2 at 9:05am (UTC)":                "2027-01-02 09:05:00",
		"or try again at 2:30 PM.":                      "2026-12-31 12:30:00",
		"or try again at 9:00 AM.":                      "2027-01-01 07:00:00",
		"or try again at Jan 3rd, 2027 4:10 PM.":        "2027-01-03 14:10:00",
		"Access resets at 4:00 PM GMT+2.":               "2026-12-31 14:00:00",
		"or try again in 1 day 2 hours 3 minutes.":      "2027-01-01 14:33:20",
		"Your quota will reset after 1h2m3s.":           "2026-12-31 13:32:23",
		"Please retry in 5000 milliseconds.":            "2026-12-31 12:30:25",
		"or try again in 2 hrs and 5 mins.":             "2026-12-31 14:35:20",
		"or try again in 1 week.":                       "2027-01-07 12:30:20",
		"or try again in 2 months.":                     "0001-01-01 00:00:00",
		"Please retry in 40.0s.":                        "2026-12-31 12:31:00",
		"|1798761600":                                   "2027-01-01 00:00:00",
		"You regain access on 2027-02-01 at 00:00 UTC.": "2027-02-01 00:00:00",
		"Try again later.":                              "0001-01-01 00:00:00",
		"Please retry in 99999999999999999999s.":        "0001-01-01 00:00:00",
	} {
		if got := failure.Read("Usage limit reached "+words, 0, now).ResetsAt.Format(time.DateTime); got != want {
			t.Errorf("%q gave %s, want %s", words, got, want)
		}
	}
}

func TestAMessageIsOneShortLineOfPlainText(t *testing.T) {
	got := failure.Read(`[API Error: {"error":{"code":400,"message":"Not\n\"this\"\u0000."}}]`, 0, now)
	if got.Message != `Not "this" .` || got.Status != 400 {
		t.Errorf("got %+v", got)
	}
	if got := failure.Read(`{"message":"See a\/b \ud83d\ude00"}`, 0, now).Message; got != "See a/b 😀" {
		t.Errorf("JSON's own escapes gave %q", got)
	}
	if long := failure.Read(strings.Repeat("é", 1<<20), 0, now).Message; len([]rune(long)) != 400 {
		t.Errorf("the message has %d characters", len([]rune(long)))
	}
}

func FuzzRead(f *testing.F) {
	f.Add("Usage limit reached · resets Jan 2 at 9:05am (UTC)", 0)
	f.Add("Please retry in 1 day 2.5h, 3 minutes.", 429)
	f.Add("quota|1798761600 regain access on 2027-02-01 at 00:00 UTC", 0)
	f.Add(`API Error: 400 {"error":{"message":"{\"message\": \"inner\"}"}}`, 0)
	f.Fuzz(func(t *testing.T, words string, status int) {
		got := failure.Read(words, status, now)
		length := utf8.RuneCountInString(got.Message)
		if length == 0 || length > 400 || strings.ContainsFunc(got.Message, unicode.IsControl) {
			t.Errorf("the message is not one short line: %q", got.Message)
		}
		if got.Kind != model.UsageLimit && !got.ResetsAt.IsZero() {
			t.Errorf("what is no limit has an end: %+v", got)
		}
		if _, err := json.Marshal(got); err != nil {
			t.Errorf("%+v cannot be reported: %v", got, err)
		}
	})
}
