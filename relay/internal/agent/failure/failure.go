// Package failure reads the words in which an agent, or its model's API, says why a turn failed. It does no I/O.
package failure

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"
	"time"

	"commander/shared/model"
	"commander/shared/transcript"
)

const (
	// longestMessage is how many characters of an explanation are shown, and longestWords how many are read.
	longestMessage = 400
	longestWords   = 4000
)

// causes are tried in order: a full context may mention the overload that kept it from being compacted, and an
// overload may come with the status of a limit.
var causes = []struct {
	kind  string
	words *regexp.Regexp
}{
	{model.ContextFull, anyOf(
		`(prompt|input) is too long`,
		`context[ _](window|length|limit)`,
		`input token count.*exceeds`,
		`too large to compact`,
	)},
	{model.Overloaded, anyOf(`overloaded`, `high (demand|load)`, `(at|no) capacity`, `not your usage limit`)},
	{model.UsageLimit, anyOf(
		`(usage|rate|spend|weekly|session|hour)[ _-]limit`,
		`hit your.{0,30} limit`,
		`quota`,
		`resource[ _]exhausted`,
		`exhausted your`,
		`too many requests`,
		`credit balance`,
		`out of (credits|extra usage)`,
	)},
	{model.SignedOut, anyOf(
		`/login`,
		`(sign|log) ?in again`,
		`not logged in`,
		`signed out`,
		`unauthori[sz]ed`,
		`authentication`,
		`invalid_grant`,
		`(token|key) (has |is )?(expired|not valid|invalid)`,
		`(invalid|incorrect) (x-)?api.key`,
	)},
}

// anyOf matches any of the patterns, in either case.
func anyOf(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)` + strings.Join(patterns, "|"))
}

var (
	statusKinds = map[int]string{
		401: model.SignedOut,
		402: model.UsageLimit,
		429: model.UsageLimit,
		503: model.Overloaded,
		529: model.Overloaded,
	}
	statusWords = regexp.MustCompile(`(?i)(?:API Error:|status:?|"code":|rejected \() ?([45]\d\d)\b`)
	// quoted is the message in an API's answer, which some agents pass on whole.
	quoted = regexp.MustCompile(`\{.*?"message": ?("(?:\\.|[^"\\])+")`)
)

// Read explains a failure at that time. status is that of the model's API, or 0 if only the words may tell.
// A time of day without a zone is taken to be in that of at.
func Read(words string, status int, at time.Time) model.TurnError {
	words = transcript.Headline(words, longestWords)
	found := statusWords.FindStringSubmatch(words)
	if status == 0 && found != nil {
		status = number(found[1])
	}
	e := model.TurnError{Kind: kindOf(words, status), Message: messageOf(words), Status: status, At: at.UTC()}
	if e.Kind == model.UsageLimit {
		e.ResetsAt = resetTime(words, at).UTC()
	}
	return e
}

func kindOf(words string, status int) string {
	for _, cause := range causes {
		if cause.words.MatchString(words) {
			return cause.kind
		}
	}
	return cmp.Or(statusKinds[status], model.OtherFailure)
}

// messageOf returns the innermost message that the words quote, or else the words, as one short line.
func messageOf(words string) string {
	if found := quoted.FindStringSubmatch(words); found != nil {
		var inner string
		if err := json.Unmarshal([]byte(found[1]), &inner); err == nil {
			return messageOf(transcript.Headline(inner, longestWords))
		}
	}
	return cmp.Or(transcript.Headline(words, longestMessage), "The agent gave no reason.")
}
