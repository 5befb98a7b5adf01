package dashboard

import (
	"context"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/google/uuid"

	"commander/relay/internal/cli/client"
	"commander/relay/internal/cli/look"
)

// drawTime is the least between two pictures of a session that keeps writing, which spares a slow link.
const drawTime = 50 * time.Millisecond

// page fills the window, apart from the notice and the line of hints.
type page interface {
	take(in input) tea.Cmd
	draw(width, height int) []string
	// hints lists its keys, the most useful first, since those that do not fit are left out.
	hints() []hint
}

type hint struct{ key, does string }

// app is the Bubble Tea model. Only the program's own goroutine uses it.
type app struct {
	Config
	ctx   context.Context
	feed  *feed
	world world

	width, height int
	list          *list
	pages         []page          // the last is shown
	busy          map[page]string // what a page waits for; it takes no keys meanwhile
	notice        string          // until the next key
	noticeStyle   look.Style
	fatal         error // why the dashboard ended by itself

	// What was typed outlives its page, so that leaving one loses nothing.
	drafts   map[uuid.UUID]*editor // by session
	taskForm *taskForm
}

// step is the message of every command: what to do with its result, back in the program's goroutine.
type step func() tea.Cmd

func newApp(ctx context.Context, cfg Config, f *feed) *app {
	a := &app{Config: cfg, ctx: ctx, feed: f, busy: map[page]string{}, drafts: map[uuid.UUID]*editor{}}
	a.world, _ = f.newerThan(0)
	a.list = newList(a)
	a.pages = []page{a.list}
	return a
}

func (a *app) Init() tea.Cmd { return tea.Batch(a.awaitChange(0), a.awaitMinute()) }

func (a *app) awaitChange(pause time.Duration) tea.Cmd {
	return func() tea.Msg {
		time.Sleep(pause)
		select {
		case <-a.feed.changed:
			return step(func() tea.Cmd { return tea.Batch(a.catchUp(), a.awaitChange(drawTime)) })
		case <-a.ctx.Done():
			return nil
		}
	}
}

// awaitMinute keeps the sessions' ages true.
func (a *app) awaitMinute() tea.Cmd {
	return tea.Tick(time.Minute, func(time.Time) tea.Msg { return step(a.awaitMinute) })
}

// follower is a page that has to read something again when the world changes.
type follower interface{ worldChanged() tea.Cmd }

func (a *app) catchUp() tea.Cmd {
	w, isNewer := a.feed.newerThan(a.world.version)
	if !isNewer {
		return nil
	}
	a.world = w
	if w.lost != nil && !client.Passing(w.lost) {
		a.fatal = w.lost
		return tea.Quit
	}
	a.list.rebuild()
	if p, follows := a.top().(follower); follows {
		return p.worldChanged()
	}
	return nil
}

func (a *app) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		a.width, a.height = msg.Width, msg.Height
	case tea.KeyPressMsg:
		return a, a.take(inputOf(msg))
	case tea.PasteMsg:
		return a, a.take(input{text: msg.Content})
	case step:
		return a, msg()
	}
	return a, nil
}

func (a *app) take(in input) tea.Cmd {
	a.notice = ""
	p := a.top()
	_, isBusy := a.busy[p]
	switch {
	case in.key == "ctrl+z":
		return tea.Suspend
	case in.key == "ctrl+l":
		return tea.ClearScreen
	case in.key == "ctrl+c" && p == page(a.list):
		return tea.Quit
	case in.key == "ctrl+c", in.key == "esc" && isBusy:
		a.close(p) // what it waits for goes on, and is reported
		return nil
	case isBusy && p != page(a.list):
		return nil
	}
	return p.take(in)
}

func (a *app) top() page { return a.pages[len(a.pages)-1] }

func (a *app) open(p page) { a.pages = append(a.pages, p) }

// close removes a page, if it is still open. The list always stays.
func (a *app) close(p page) {
	if i := slices.Index(a.pages, p); i > 0 {
		a.pages = slices.Delete(a.pages, i, i+1)
	}
}

// replace opens next in place of p, unless the user has left p: keys that are meant for another page must not reach it.
func (a *app) replace(p, next page) {
	if a.top() == p {
		a.close(p)
		a.open(next)
	}
}

// say reports something that has been confirmed.
func (a *app) say(text string) { a.notice, a.noticeStyle = text, look.Green }

// warn says why nothing was done.
func (a *app) warn(text string) { a.notice, a.noticeStyle = text, look.Yellow }

func (a *app) fail(err error) { a.notice, a.noticeStyle = sentence(err.Error()), look.Red }

func (a *app) View() tea.View {
	lines := a.draw()
	view := tea.View{AltScreen: true}
	for y, line := range lines {
		if before, after, found := strings.Cut(line, cursorMark); found {
			view.Cursor = tea.NewCursor(ansi.StringWidth(before), y)
			line = before + after
		}
		lines[y] = ansi.Truncate(line, a.width, "…")
	}
	view.Content = strings.Join(lines, "\n")
	return view
}

func (a *app) draw() []string {
	const minWidth, minHeight = 30, 8
	if a.width == 0 {
		return nil // the size comes in a moment
	}
	if a.width < minWidth || a.height < minHeight {
		return []string{"The window is too small."}
	}
	p := a.top()
	notice := paragraph(a.noticeStyle, a.notice, a.width)
	footer := shortened(notice, a.height*2/3)
	if doing, isBusy := a.busy[p]; isBusy {
		footer = append(footer, look.Cyan.Paint(look.Inline(doing)+"…"))
	} else {
		footer = append(footer, hintLine(p.hints(), a.width))
	}
	if a.world.lost != nil {
		footer = slices.Insert(footer, 0, look.Marked.Paint("The server is not answering; reconnecting…"))
	}
	height := max(a.height-len(footer), 1)
	return append(padded(p.draw(a.width, height), height), footer...)
}

// hintLine keeps the last hint, which is the way out, and as many of the first as fit.
func hintLine(hints []hint, width int) string {
	parts := make([]string, len(hints))
	for i, h := range hints {
		parts[i] = look.Bold.Paint(h.key) + " " + look.Faint.Paint(h.does)
	}
	for len(parts) > 1 && ansi.StringWidth(strings.Join(parts, "  ")) > width {
		parts = slices.Delete(parts, len(parts)-2, len(parts)-1)
	}
	return strings.Join(parts, "  ")
}
