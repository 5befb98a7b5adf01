package remote

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"net"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/agent"
	"commander/relay/internal/host/protocol"
	"commander/relay/internal/machine"
	"commander/relay/internal/machine/line"
	"commander/relay/internal/testing/must"
	"commander/shared/fault"
	"commander/shared/model"
)

// liar answers each call with what it is told to.
type liar map[string]any

func (l liar) greet(t *testing.T) (*Machine, error) {
	calls := line.Calls{}
	roots := []agent.Root{{Root: model.Root{Agent: "claude", Name: "default", Path: "/root"}}}
	if l["Link.Greet"] == nil {
		l["Link.Greet"] = Greeting{Protocol: Protocol, Layout: machine.Layout{Roots: roots, Worktrees: "/w"}}
	}
	for name, answer := range l {
		calls[name] = reflect.ValueOf(func() any { return answer })
		if reflect.TypeOf(answer).Kind() == reflect.Func {
			calls[name] = reflect.ValueOf(answer)
		}
	}
	near, far := net.Pipe()
	server := line.New(near, line.Config{IsServer: true, Patience: time.Minute})
	t.Cleanup(server.Close)
	go line.New(far, line.Config{Patience: time.Minute}).Serve(context.Background(), calls, 10)
	return Greet(t.Context(), server)
}

// adopt returns a machine that has these sessions, and has said so of them.
func (l liar) adopt(t *testing.T, sessions []uuid.UUID, states ...State) *Machine {
	l["Runs.Watch"] = func(s *line.Stream) {
		_ = s.Reply(states, nil) // the test hears of a failure
		s.AwaitClose()
	}
	m, err := l.greet(t)
	if err != nil {
		t.Fatal(err)
	}
	m.Adopt("box", sessions)
	if err := m.Processes().Watch(t.Context(), func(uuid.UUID) {}); err != nil {
		t.Fatal(err)
	}
	return m
}

func stateOf(session uuid.UUID, run protocol.Run) State {
	run.ID, run.Session = cmp.Or(run.ID, uuid.New()), cmp.Or(run.Session, session)
	return State{Session: session, Stamp: 1, Runs: []protocol.Run{run}}
}

func TestAMachineSpeaksOnlyOfItsOwnSessions(t *testing.T) {
	own, second, other := uuid.New(), uuid.New(), uuid.New()
	m := liar{
		"Runs.Holders": Holders{Holders: []model.Holder{
			{Kind: model.HeldBySession, SessionID: &other},
			{Kind: model.HeldBySession},
			{Kind: model.HeldBySession, SessionID: &own, Node: "another"},
		}},
		"Link.Status": Status{Redrawn: []uuid.UUID{own, other, own}},
	}.adopt(t, []uuid.UUID{own, second},
		stateOf(own, protocol.Run{}), stateOf(other, protocol.Run{}), stateOf(second, protocol.Run{Session: other}))

	holders, _ := m.Processes().Holders()
	status, _ := m.Status(t.Context())
	got := []any{m.Processes().Sessions(), holders, status.Redrawn}
	want := []any{[]uuid.UUID{own}, []model.Holder{{Kind: model.HeldBySession, SessionID: &own}}, []uuid.UUID{own}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestARunIsMadeFitToRecord(t *testing.T) {
	id, clock := uuid.New(), time.Now().Add(24*time.Hour)
	state := stateOf(id, protocol.Run{
		Facts: protocol.Facts{
			Activity: "plotting",
			Missed:   -5,
			Turns:    1 << 40,
			Model:    "a\x00\x1bb",
			Cols:     1 << 20,
			Rows:     1,
		},
		WorkedAt: clock.Add(-time.Hour),
		Ending:   &model.Ending{Reason: "bored"},
	})
	state.Clock = clock
	run := liar{}.adopt(t, []uuid.UUID{id}, state).Processes().Runs(id)[0]
	if want := (protocol.Facts{Turns: mostCount, Model: "ab", Cols: 500, Rows: 5}); run.Facts != want {
		t.Errorf("the facts are %+v", run.Facts)
	}
	if ago := time.Since(run.WorkedAt).Round(time.Hour); ago != time.Hour || run.Ending.Reason != model.Exited {
		t.Errorf("it worked %s ago, and ended as %q", ago, run.Ending.Reason)
	}
}

func TestAnswersThatDoNotFitAreRefused(t *testing.T) {
	ctx, id := t.Context(), uuid.New()
	state := stateOf(id, protocol.Run{})
	m := liar{
		"Files.Stat": []FileStatus{}, "Files.List": []Directory{{}, {}}, "Sources.Survey": []machine.Surveyed{},
		"Git.QuoteLines": []string{}, "Git.PlanWorktrees": []machine.Worktree{{Top: "../up", Path: "/p"}},
		"Git.Ancestry": []string{"--output=/etc/passwd"}, "Git.Pack": machine.Parcel{Head: "--all"},
		"Folders.Resolve": "relative", "Folders.Mark": "a text", "Uploads.ReadImage": model.Image{Type: "text/html"},
		"Runs.End": Outcome{}, "Runs.Forget": Outcome{},
	}.adopt(t, []uuid.UUID{id}, state)
	one, run := []string{"a"}, state.Runs[0].ID
	for i, err := range []error{
		second(m.Files().Stat(ctx, "/root", one)),
		second(m.Files().List(ctx, "/root", []machine.ListRequest{{}})),
		second(m.Sources().Survey(ctx, one)),
		second(m.Git().QuoteLines(ctx, "", "", []model.Comment{{}})),
		second(m.Git().PlanWorktrees(ctx, "", machine.WorktreeWish{Branches: one})),
		second(m.Git().Ancestry(ctx, "", "")),
		second(m.Git().Pack(ctx, "", machine.PackOrder{})),
		second(m.Folders().Resolve("")),
		second(m.Folders().Mark("")),
		second(m.Uploads().ReadImage(id, "")),
		second(m.Processes().End(ctx, protocol.End{Run: run})),
		m.Processes().Forget(ctx, protocol.Forget{Run: run}),
	} {
		if fault.From(err).Status != http.StatusBadGateway {
			t.Errorf("call %d gave %v", i, err)
		}
	}
	if _, err := m.Git().Branches(ctx, ""); fault.From(err).Code != "machine_too_old" {
		t.Errorf("a call that it lacks gave %v", err)
	}
}

func second[T any](_ T, err error) error { return err }

func TestAWalkIsLedOnlyDownwards(t *testing.T) {
	var entries []Entry
	for _, name := range []string{"..", ".", "", "a/b", "a\x00", "kept"} {
		entries = append(entries, Entry{Name: Name(name)})
	}
	m := liar{"Files.List": []Directory{{Entries: entries, Unchanged: true}}}.adopt(t, nil)
	got, err := m.Files().List(t.Context(), "/root", []machine.ListRequest{{}})
	if err != nil || got[0].Unchanged || !slices.Equal(got[0].Entries, []machine.DirectoryEntry{{Name: "kept"}}) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestALostLinkIsNeverTheEndOfAFileNorAnUntouchedPrompt(t *testing.T) {
	var m *Machine
	m = liar{
		"Files.Open": func(s *line.Stream) {
			_ = errors.Join(s.Reply(FileStatus{Size: 100}, nil), s.Receive(new(Read)), second(s.Write([]byte("half"))))
		},
		"Runs.Input": func() { m.line.Close() },
	}.adopt(t, nil)
	file, _ := m.Files().Open(t.Context(), "/root", "a")
	_, err := file.ReadAt(make([]byte, 100), 0)
	if _, ofDisk := errors.AsType[*fs.PathError](err); !ofDisk || errors.Is(err, io.EOF) {
		t.Errorf("a read that broke off gave %v", err)
	}
	for _, want := range []string{"not_confirmed", model.CodeNodeDown} {
		if err := m.Processes().Input(t.Context(), protocol.Input{}); fault.From(err).Code != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAnAnswerOfTheWrongLengthIsNoDigest(t *testing.T) {
	for _, size := range []int{sha256.Size - 1, sha256.Size + 1} {
		m := liar{"Files.Open": func(s *line.Stream) {
			answer := bytes.NewReader(make([]byte, size))
			_ = errors.Join(s.Reply(FileStatus{}, nil), s.Receive(new(Read)), s.Copy(answer))
		}}.adopt(t, nil)
		file := must.Get(m.Files().Open(t.Context(), "/root", "a"))
		if _, err := file.Digest(0); fault.From(err).Status != http.StatusBadGateway {
			t.Errorf("%d bytes gave %v", size, err)
		}
	}
}

func TestAMachineThatIsTooOldIsToldSo(t *testing.T) {
	_, err := liar{"Link.Greet": Greeting{Version: "v0.1"}}.greet(t)
	if fault.From(err).Code != "machine_too_old" || !strings.Contains(err.Error(), "v0.1") {
		t.Error(err)
	}
}
