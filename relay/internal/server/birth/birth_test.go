package birth

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"commander/shared/model"
)

// Conversations are named by a letter, which is the first byte of their id.
func id(name byte) uuid.UUID { return uuid.UUID{name} }

var self = uuid.UUID{1}

func held(kind, node string, session uuid.UUID) Conversation {
	h := model.Holder{Kind: kind, Node: node, Short: "abc", Name: "other tab"}
	if kind == model.HeldBySession {
		h.SessionID = &session
	}
	return Conversation{Exists: true, Resumable: true, Agent: "claude", Holders: []model.Holder{h}}
}

var known = map[byte]Conversation{
	'a': {Exists: true, Resumable: true, Agent: "claude", Account: "work"},
	'b': {Exists: true, Resumable: true, Agent: "claude"},
	'c': {Exists: true, Resumable: true, Agent: "codex"},
	'e': {Exists: true, Resumable: true, Empty: true, Agent: "claude"},
	'm': {Exists: true, Empty: true, Agent: "claude"}, // only metadata
	'r': {Exists: true, Resumable: true, Trashed: true, Agent: "claude"},
	'l': held(model.HeldBySession, "one", uuid.UUID{2}),
	'o': held(model.HeldBySession, "one", self),
	't': held(model.HeldByTerminal, "one", uuid.Nil),
	'w': held(model.HeldByDaemon, "one", uuid.Nil),
	'x': held(model.HeldByDaemon, "two", uuid.Nil),
	// 'n' was never written.
}

type newest string

func (newest) Conversation(id uuid.UUID) (Conversation, error) { return known[id[0]], nil }

func (names newest) Newest() (ids []uuid.UUID, _ error) {
	for _, name := range []byte(names) {
		ids = append(ids, id(name))
	}
	return ids, nil
}

// other is a session that was last active, and last linked, at the given minute.
func other(agent, state string, link byte, minute int) model.Session {
	at := time.Unix(int64(minute)*60, 0)
	return model.Session{
		Agent:    agent,
		State:    state,
		Link:     new(id(link)),
		ActiveAt: at,
		LinkedAt: at,
		Surface:  model.Chat,
	}
}

func me(surface string) model.Session {
	return model.Session{ID: self, Agent: "claude", Node: "one", Surface: surface}
}

func check(t *testing.T, name string, s Start, err error, want string) {
	t.Helper()
	letter := func(id uuid.UUID) string { return strings.ReplaceAll(string(id[:1]), "\x00", "-") }
	got := fmt.Sprintf("%s %s>%s", s.Kind, letter(s.From), letter(s.ID))
	if err != nil {
		got = "error: " + err.Error()
	}
	if cause, fails := strings.CutPrefix(want, "error: "); fails != (err != nil) || !strings.Contains(got, cause) {
		t.Errorf("%s: got %q, want %q", name, got, want)
	}
}

func TestAuto(t *testing.T) {
	const open, archived, trashed = model.StateOpen, model.StateArchived, model.StateTrashed
	type sessions = []model.Session
	for name, c := range map[string]struct {
		others sessions
		newest newest
		prompt bool
		want   string
	}{
		"nothing at all": {want: "blank ->-"},
		"forks the active one": {
			others: sessions{other("claude", open, 'a', 1), other("claude", open, 'l', 2)},
			want:   "fork l>-",
		},
		"forks with a prompt too": {
			others: sessions{other("claude", open, 'a', 1)},
			prompt: true, want: "fork a>-",
		},
		"else another with a file": {
			others: sessions{
				other("claude", open, 'a', 1), other("claude", open, 'n', 3), other("claude", open, 'm', 2),
			},
			want: "fork a>-",
		},
		"none that is open has a file": {
			others: sessions{other("claude", open, 'n', 1), other("claude", archived, 'a', 2)},
			newest: "b", want: "blank ->-",
		},
		"another agent is open": {
			others: sessions{other("codex", open, 'c', 1), other("claude", archived, 'a', 2)},
			newest: "b", want: "blank ->-",
		},
		"resumes the last link": {
			others: sessions{
				other("claude", archived, 'b', 1), other("claude", trashed, 'a', 2), other("codex", archived, 'c', 3),
			},
			newest: "b", want: "resume a>a",
		},
		"else the newest": {
			others: sessions{other("claude", archived, 'n', 1)},
			newest: "ba", want: "resume b>b",
		},
		"never with a prompt": {
			others: sessions{other("claude", archived, 'a', 1)},
			newest: "b", prompt: true, want: "blank ->-",
		},
		"skips what will not do": {
			others: sessions{other("claude", archived, 'l', 1), other("claude", archived, 'r', 2)},
			newest: "emrtwxlb", want: "resume b>b",
		},
		"attaches to its own worker": {
			others: sessions{other("claude", archived, 'w', 1)},
			newest: "b", want: "attach w>w",
		},
	} {
		start, err := Auto(me(model.Terminal), c.prompt, c.others, c.newest)
		check(t, name, start, err, c.want)
	}
}

func TestAutoForksNothingThatAnAgentOrAScheduleStarted(t *testing.T) {
	own := other("claude", model.StateOpen, 'a', 1)
	child, run := other("claude", model.StateOpen, 'b', 2), other("claude", model.StateOpen, 'l', 3)
	child.Parent, run.Scheduled = &own.ID, true
	for want, others := range map[string][]model.Session{"fork a>-": {own, child, run}, "blank ->-": {child, run}} {
		start, err := Auto(me(model.Terminal), false, others, newest("b"))
		check(t, want, start, err, want)
	}
}

func TestNew(t *testing.T) {
	for _, c := range []struct {
		surface, kind string
		from          byte
		want          string
	}{
		{model.Terminal, model.Resume, 'a', "resume a>a"},
		{model.Terminal, model.Resume, 'r', "resume r>r"},
		{model.Terminal, model.Resume, 'w', "attach w>w"},
		{model.Terminal, model.Resume, 'l', `error: the session "other tab"`},
		{model.Terminal, model.Resume, 't', "error: a terminal outside Commander"},
		{model.Terminal, model.Resume, 'x', "error: worker abc on node two"},
		{model.Chat, model.Resume, 'w', "error: worker abc"},
		{model.Terminal, model.Resume, 'n', "error: neither on disk nor kept"},
		{model.Terminal, model.Resume, 'c', "error: belongs to codex"},
		{model.Terminal, model.Fork, 'm', "error: no messages to fork"},
		{model.Terminal, model.Fork, 'l', "fork l>-"},
		{model.Terminal, model.Fork, 't', "fork t>-"},
		{model.Chat, model.Fork, 'w', "fork w>-"},
	} {
		start, err := New(me(c.surface), c.kind, id(c.from), 0, newest(""))
		check(t, fmt.Sprintf("%s %s of %c", c.surface, c.kind, c.from), start, err, c.want)
	}
	if start, _ := New(me(model.Chat), model.Fork, id('a'), 0, newest("")); start.Account != "work" {
		t.Errorf("a fork runs under %q", start.Account)
	}
}

func TestAgain(t *testing.T) {
	for name, c := range map[string]struct {
		link, source byte
		origin, want string
	}{
		"a transcript is resumed":        {'b', 'a', model.Fork, "resume b>b"},
		"its own process is no rival":    {'o', 0, model.Blank, "resume o>o"},
		"a worker has taken it":          {'w', 0, model.Blank, "attach w>w"},
		"another session has taken it":   {'l', 0, model.Transcript, "error: other tab"},
		"blank, before any prompt":       {'n', 0, model.Blank, "blank ->n"},
		"a fork, before any prompt":      {'n', 'a', model.Fork, "fork a>n"},
		"a fork that was then cleared":   {'n', 'a', model.Blank, "blank ->n"},
		"only metadata":                  {'m', 0, model.Blank, "blank ->-"},
		"a fork with only metadata":      {'m', 'a', model.Fork, "fork a>-"},
		"a fork whose id was not learnt": {0, 'a', model.Fork, "fork a>-"},
		"a fork whose source is gone":    {0, 'n', model.Fork, "error: neither on disk nor kept"},
		"a transcript that is gone":      {'n', 0, model.Transcript, "error: neither on disk nor kept"},
		"a link that was cleared":        {0, 'a', model.Blank, "blank ->-"},
	} {
		session := me(model.Terminal)
		session.LinkOrigin, session.Birth.From = c.origin, new(id(c.source))
		if c.link != 0 {
			session.Link = new(id(c.link))
		}
		start, err := Again(session, newest("b"))
		check(t, name, start, err, c.want)
	}
}
