package opencode

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"commander/relay/internal/agent/screen"
	"commander/relay/internal/host/vt"
	"commander/shared/model"
)

// OpenCode shows which option is chosen by colour alone, and opens a request over a draft at any moment, with "Allow
// once" under Enter. So no key is pressed to submit or to answer. The plugin takes orders instead, as pastes that begin
// with its token, and an answer names its request.

// view is the plugin's description of the interface.
type view struct {
	Token    string
	Receipts int
	Draft    *string // nil unless the prompt has the keyboard
	IsMenu   bool
	Request  *request
	Stall    *stall
}

// stall is a long wait before the model's API is tried again.
type stall struct {
	ID      string // of the session that waits
	Message string
	Next    float64 // in milliseconds since 1970
}

type request struct {
	ID     string // changes with each step of an answer
	Kind   string
	Title  string
	Detail string
	IsCut  bool

	Always []string // what "always" would allow

	Options    []struct{ Label, Description string }
	Chosen     []string
	IsMultiple bool
	TakesText  bool
}

// App implements [screen.Reader].
func (Agent) App() string { return traits.Name }

// Read implements [screen.Reader].
func (Agent) Read(p vt.Picture, hint string) screen.View {
	var v view
	// In an editor that it has opened, the description is out of date.
	if !p.TakesPastes || json.Unmarshal([]byte(hint), &v) != nil {
		return screen.View{}
	}
	shown := screen.View{Receipts: v.Receipts}
	switch {
	case v.Request != nil:
		shown.Dialog = v.dialog()
	case v.Stall != nil:
		shown.Dialog = v.stalled()
	case v.IsMenu:
		shown.Dialog = menu(screen.RowsOf(p))
	case v.Draft != nil:
		shown.Prompt = &screen.Prompt{Draft: *v.Draft, Order: v.Token + " submit"}
	}
	return shown
}

func (v view) dialog() *screen.Dialog {
	r := v.Request
	d := &screen.Dialog{Kind: r.Kind, Title: r.Title, Detail: r.Detail, Cut: r.IsCut, Focus: screen.NoFocus, ID: r.ID}
	choice := func(id, label, kind string) screen.Choice {
		order := screen.Step{Action: screen.Order, Key: v.Token + " answer " + r.ID + " " + id + " "}
		return screen.Choice{Option: model.Option{ID: id, Label: label, Kind: kind}, Steps: []screen.Step{order}}
	}
	if r.Kind == model.KindPermission {
		always := choice("2", "Allow always", model.AllowAlways)
		always.Description = strings.Join(r.Always, ", ") + ", until OpenCode is restarted"
		reject := choice("3", "Reject", model.Deny)
		reject.TextSteps = reject.Steps
		d.Choices = []screen.Choice{choice("1", "Allow once", model.Allow), always, reject}
		return d
	}

	for i, option := range r.Options {
		c := choice(strconv.Itoa(i+1), option.Label, model.Other)
		c.Description = option.Description
		if r.IsMultiple {
			c.Checked = new(slices.Contains(r.Chosen, option.Label))
		}
		d.Choices = append(d.Choices, c)
	}
	if r.TakesText {
		own := choice("text", "Type your own answer", model.Other)
		own.Steps, own.TextSteps = nil, own.Steps
		d.Choices = append(d.Choices, own)
	}
	if r.IsMultiple {
		d.Choices = append(d.Choices, choice("next", "Done", model.Other))
	}
	d.Choices = append(d.Choices, choice("esc", "Dismiss", model.Deny))
	return d
}

// stalled stands for a wait that OpenCode only notes below its prompt, and that may take hours.
func (v view) stalled() *screen.Dialog {
	next := time.UnixMilli(int64(v.Stall.Next))
	stop := screen.Choice{
		Option: model.Option{ID: "stop", Label: "Stop the turn", Kind: model.Deny},
		Steps:  []screen.Step{{Action: screen.Order, Key: v.Token + " stop " + v.Stall.ID + " "}},
	}
	return &screen.Dialog{
		Kind:       model.KindDialog,
		Title:      "OpenCode waits until " + next.Format("Jan 2 15:04 MST") + " to try again",
		Detail:     v.Stall.Message,
		Focus:      screen.NoFocus,
		Choices:    []screen.Choice{stop},
		Interrupts: true,
		Trouble:    v.Stall.Message + " It will try again at " + next.Format("Jan 2 3:04 PM") + ".",
	}
}

// menuHead is the first row of a menu or a dialog of the interface itself: its title, and the key that closes it.
var menuHead = regexp.MustCompile(`(\S+(?: \S+)*) {2,}esc\b`)

func menu(rows screen.Rows) *screen.Dialog {
	d := &screen.Dialog{Kind: model.KindDialog, Focus: screen.NoFocus, Choices: []screen.Choice{screen.Cancel("Close")}}
	if top := rows.First(menuHead); top >= 0 {
		d.Title = menuHead.FindStringSubmatch(rows[top])[1]
		d.Context = rows[top+1:].Text()
	}
	if d.Title == "Connect a provider" {
		d.Kind = model.KindSignIn
	}
	d.Title = cmp.Or(d.Title, "OpenCode has a menu open")
	return d
}

// Objection implements [screen.Reader].
func (Agent) Objection(string) string { return "" }

// Rejects implements [screen.Reader]. What is no command goes to the model as text.
func (Agent) Rejects(vt.Picture, string) bool { return false }
