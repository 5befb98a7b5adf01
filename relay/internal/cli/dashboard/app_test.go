package dashboard

import (
	"context"
	"errors"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/google/uuid"

	"commander/relay/internal/cli/client"
	"commander/relay/internal/cli/look"
	"commander/shared/model"
)

const hostile = "世界 \x1b]0;title\a\x1b[2J\u009b\u202e\x00\xff\r\n\tand a tail that is long enough to be cut"

// hostileWorld has every kind of row, and the hostile text wherever a user or an agent could put it.
func hostileWorld() world {
	repository := model.Project{ID: uuid.New(), Name: hostile, Path: hostile, Scripts: model.Scripts{Check: hostile}}
	w := world{
		version:  1,
		projects: map[uuid.UUID]model.Project{repository.ID: repository},
		sessions: map[uuid.UUID]model.Session{},
		tasks:    []model.Task{{Name: hostile}},
	}
	for i := range 12 {
		worktree := model.Project{ID: uuid.New(), Name: hostile, Parent: &repository.ID}
		w.projects[worktree.ID] = worktree
		s := model.Session{
			ID: uuid.New(), ProjectID: worktree.ID, Name: hostile, Agent: hostile, Surface: model.Terminal,
			Process: model.Live, Activity: new(model.Waiting), WaitingFor: new(hostile),
		}
		if i%3 > 0 {
			w.sessions[s.ID] = s
		}
		w.tasks[0].Attempts = append(w.tasks[0].Attempts, model.Attempt{
			SessionID: s.ID, ProjectID: worktree.ID, Branch: hostile, State: model.Failed, Error: hostile,
		})
	}
	return w
}

func offlineApp(t *testing.T, w world) *app {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	cancel() // so that no preview connects
	cfg := Config{
		Connect: func() (*client.Client, error) { return nil, errors.New(hostile) },
		IsOwn:   func(model.Session) bool { return false },
		Agents:  []string{"claude", "codex"},
	}
	return newApp(ctx, cfg, &feed{connect: cfg.Connect, world: w})
}

// fill gives the page that is shown what the server would have.
func fill(a *app) {
	switch p := a.top().(type) {
	case *diffPage:
		file := model.ChangedFile{Path: hostile, OldPath: hostile, Patch: patch + "+" + hostile, Truncated: true}
		drafts := []model.Draft{{Comment: model.Comment{Path: hostile, Line: 20, Text: hostile}}}
		changes := model.Changes{Files: []model.ChangedFile{file, {Path: "b", Binary: true}}}
		p.isRead = true
		p.rearrange(func() { p.reading = reading{changes, model.Review{Drafts: drafts}} })
	case *mergePage:
		p.landing = &model.Landing{Branch: hostile, Obstacle: &model.Obstacle{Message: strings.Repeat(hostile, 30)}}
	case *queuePage:
		p.show(model.Queue{Items: []model.QueueItem{{Text: hostile}, {}}, Hold: &model.QueueHold{Message: hostile}})
	case *list:
		if r, exists := p.current(); exists && r.session != nil {
			options := []model.Option{{ID: "\x1b", Label: hostile}, {ID: "2", Label: hostile, TakesText: true}}
			request := model.Request{Title: hostile, Detail: strings.Repeat(hostile, 30), Options: options}
			a.open(a.answerMenu(r, request))
		}
	}
}

var ownStyle = regexp.MustCompile("\x1b\\[[0-9;]*m")

func TestAnyKeysAtAnySizeGiveAnInertPictureThatFits(t *testing.T) {
	keys := strings.Fields(`up down left right pgdown G g tab shift+tab enter enter esc esc ctrl+c ctrl+o backspace
		/ z t ? a s d d m l o b c f n p u v w x y e 1 2`)
	random := rand.New(rand.NewPCG(1, 2))
	a := offlineApp(t, hostileWorld())
	for range 2500 {
		var cmd tea.Cmd
		switch n := random.IntN(20); n {
		case 0:
			a.width, a.height = 1+random.IntN(200), 1+random.IntN(50)
		case 1:
			a.take(input{text: hostile})
		case 2, 3:
			fill(a)
		default:
			cmd = a.take(input{key: keys[random.IntN(len(keys))]})
		}
		if cmd != nil {
			if failure, isStep := cmd().(step); isStep {
				failure()
			}
			clear(a.busy)
		}
		lines := strings.Split(a.View().Content, "\n")
		if len(lines) > max(a.height, 1) {
			t.Fatalf("%T has %d lines in a window of %d", a.top(), len(lines), a.height)
		}
		for _, line := range lines {
			text := ownStyle.ReplaceAllString(line, "")
			if strings.ContainsFunc(text, look.Acts) || strings.Contains(text, "\t") ||
				ansi.StringWidth(line) > a.width {
				t.Fatalf("%T draws %q at a width of %d", a.top(), line, a.width)
			}
		}
	}
}

func TestTheSelectionStaysOnItsSessionAsOthersGo(t *testing.T) {
	a := offlineApp(t, hostileWorld())
	a.list.moveTo(5)
	selected, gone := a.list.rows[5], a.list.rows[0]
	a.feed.change(func(w *world) { delete(w.projects, gone.project.ID) })
	a.catchUp()
	if now, _ := a.list.current(); now.id != selected.id || a.list.selected != 4 {
		t.Errorf("row %d is selected, and is the same session: %v", a.list.selected, now.id == selected.id)
	}
}

func TestALateReplyOpensNothingOverAnotherPage(t *testing.T) {
	a := offlineApp(t, hostileWorld())
	left, typing := &menu{app: a}, &question{app: a}
	a.open(left)
	a.take(input{key: "esc"})
	a.open(typing)
	a.replace(left, &menu{app: a})
	if a.top() != page(typing) {
		t.Errorf("a %T has taken the keys", a.top())
	}
}

func TestAttemptsWithLongNamesAreToldApart(t *testing.T) {
	for _, start := range []string{"add-a-greeting-to-the-first-page-of-the-shop", strings.Repeat("世界", 12)} {
		for width := 22; width < 50; width++ {
			got := fitName(start+"-claude-2", width)
			if ansi.StringWidth(got) != width || !strings.HasSuffix(strings.TrimSpace(got), "claude-2") {
				t.Errorf("in %d cells: %q", width, got)
			}
		}
	}
}
