package model

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"commander/shared/fault"
)

// The kinds of request.
const (
	KindPermission = "permission"
	KindQuestion   = "question"
	KindPlan       = "plan"
	KindForm       = "form" // an MCP server's
	KindTrust      = "trust"
	KindSignIn     = "sign_in"
	KindDialog     = "dialog" // any other dialog or menu
)

// The kinds of option.
const (
	Allow       = "allow"
	AllowAlways = "allow_always"
	Deny        = "deny"
	Other       = "other"
)

// InputLimit bounds a delivery or an answer, so that the caller hears the result before a gateway gives up on it.
const InputLimit = 21 * time.Second

// MaxAnswerText is the most text that an answer may have, in bytes.
const MaxAnswerText = 100_000

// Request is one thing that an agent waits at. It never changes: a dialog with
// several steps, such as three questions, is one request after another.
type Request struct {
	ID        string   `json:"id"`
	Kind      string   `json:"kind" doc:"permission, question, plan, form, trust, sign_in or dialog. There may be more later"`
	Title     string   `json:"title"`
	Detail    string   `json:"detail" doc:"What is being approved or asked about, as plain text"`
	Options   []Option `json:"options" nullable:"false"`
	TakesText bool     `json:"takesText" doc:"Text alone is an answer. To a permission or a plan it means no, and says why"`
}

// Option is one way to answer a [Request].
type Option struct {
	ID          string `json:"id"`
	Label       string `json:"label"`
	Kind        string `json:"kind" enum:"allow,allow_always,deny,other"`
	Description string `json:"description,omitempty"`
	TakesText   bool   `json:"takesText,omitempty" doc:"Text may come with it"`
	Checked     *bool  `json:"checked,omitempty" doc:"Present where several may be chosen. Choosing it switches it"`
}

// OpenRequest is a request with its session.
type OpenRequest struct {
	SessionID uuid.UUID `json:"session_id"`
	Request   Request   `json:"request"`
}

// Answer is an option, a text, or an option that takes text together with that text.
type Answer struct {
	RequestID string `json:"requestId" minLength:"1"`
	OptionID  string `json:"optionId,omitempty"`
	Text      string `json:"text,omitempty" doc:"Of at most 100,000 bytes"`
}

// ErrAlreadyAnswered refuses an answer that is late or doubled.
var ErrAlreadyAnswered error = fault.Conflict("that request has already been answered or withdrawn, " +
	"so nothing was pressed").WithCode("already_answered")

// ErrNeedsText refuses an option that is nothing without its text.
func ErrNeedsText(o Option) error {
	return badAnswer("the option %q needs text to go with it", o.Label).WithCode("needs_text")
}

// HasText reports whether a has more text than blanks.
func (a Answer) HasText() bool { return strings.TrimSpace(a.Text) != "" }

// Choose checks an answer against the open request r, which may be nil, and returns the option that it means.
// Text alone means the first option that takes text, or the zero Option if the request has none.
func (r *Request) Choose(a Answer) (Option, error) {
	if r == nil || r.ID != a.RequestID {
		return Option{}, ErrAlreadyAnswered
	}
	switch {
	case len(a.Text) > MaxAnswerText:
		return Option{}, badAnswer("the answer's text has %d bytes, and the limit is %d", len(a.Text), MaxAnswerText)
	case a.HasText() && !r.TakesText:
		return Option{}, badAnswer("this request takes no text; choose one of: %s", r.choices()).WithCode("no_text")
	case a.OptionID == "" && !a.HasText():
		return Option{}, badAnswer("the answer is empty; choose one of: %s", r.choices())
	case a.OptionID == "":
		option, _ := r.find(func(o Option) bool { return o.TakesText })
		return option, nil
	}

	option, known := r.find(func(o Option) bool { return o.ID == a.OptionID })
	switch {
	case !known:
		const message = "this request has no option %.40q; choose one of: %s"
		return Option{}, badAnswer(message, a.OptionID, r.choices()).WithCode("unknown_option")
	case a.HasText() && !option.TakesText:
		const message = "the option %q takes no text; send the option or the text alone"
		return Option{}, badAnswer(message, option.Label).WithCode("no_text")
	}
	return option, nil
}

func (r *Request) find(match func(Option) bool) (Option, bool) {
	if i := slices.IndexFunc(r.Options, match); i >= 0 {
		return r.Options[i], true
	}
	return Option{}, false
}

func (r *Request) choices() string {
	var names []string
	for _, o := range r.Options {
		names = append(names, o.ID+" ("+o.Label+")")
	}
	return strings.Join(names, ", ")
}

func badAnswer(format string, args ...any) *fault.Error {
	return fault.New(http.StatusBadRequest, format, args...)
}
