package dashboard

import (
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"commander/relay/internal/cli/client"
	"commander/relay/internal/cli/look"
	"commander/relay/internal/host/vt"
	"commander/shared/model"
	"commander/shared/model/wire"
)

// passingTime is how long a session stays selected before it is joined, so that a held key opens no sockets.
const passingTime = 50 * time.Millisecond

// preview follows one session's screen. It neither resumes nor resizes the session, and holds back none of its alerts.
type preview struct {
	session model.Session
	feed    *feed
	stop    context.CancelFunc

	mu      sync.Mutex
	screen  *vt.Terminal // a terminal's, once it has come
	chat    string
	request *model.Request
	problem error
}

func startPreview(ctx context.Context, f *feed, s model.Session) *preview {
	p := &preview{session: s, feed: f}
	ctx, p.stop = context.WithCancel(ctx)
	go func() {
		for delay := passingTime; client.Sleep(ctx, delay) == nil; delay = min(2*delay, retryLimit) {
			api, err := f.connect()
			if err == nil {
				err = p.follow(ctx, api, func() { delay = passingTime })
			}
			p.change(func() { p.problem = err })
			if !client.Passing(err) {
				return
			}
		}
	}()
	return p
}

func (p *preview) change(apply func()) {
	p.mu.Lock()
	apply()
	p.mu.Unlock()
	p.feed.announce()
}

// follow reads one connection to its end.
func (p *preview) follow(ctx context.Context, api *client.Client, connected func()) error {
	socket, err := api.Peek(ctx, p.session)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	context.AfterFunc(ctx, socket.Close)
	stale := make(chan struct{}, 1)
	if p.session.Surface == model.Chat {
		group.Go(func() error { return rereadAt(ctx, stale, func() error { return p.readChat(ctx, api) }) })
	}
	group.Go(func() error {
		for {
			f, err := socket.Read()
			if err != nil {
				return err
			}
			connected()
			p.change(func() { p.applyLocked(f) })
			signal(stale)
		}
	})
	return group.Wait()
}

func (p *preview) applyLocked(f wire.Frame) {
	p.problem = nil
	switch f := f.(type) {
	case wire.Snapshot:
		p.screen = vt.New(f.Cols, f.Rows, vt.Options{})
		p.screen.Feed(nil, []byte(f.Data))
	case wire.Output:
		if p.screen != nil {
			p.screen.Feed(nil, []byte(f.Data))
		}
	case wire.Resized:
		if p.screen != nil {
			p.screen.Resize(f.Cols, f.Rows)
		}
	case wire.Status:
		p.request = f.Request
	case wire.SessionDead:
		p.request = nil
	}
}

// readChat has the server put a chat into text.
func (p *preview) readChat(ctx context.Context, api *client.Client) error {
	screen, err := client.Get[struct{ Text string }](ctx, api, sessionPath(p.session)+"/screen", nil)
	if err == nil {
		p.change(func() { p.chat = screen.Text })
	}
	return err
}

func (p *preview) openRequest() *model.Request {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.request
}

// draw returns the end of the screen.
func (p *preview) draw(width, height int) []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	isBlank := p.screen == nil && p.chat == ""
	switch {
	case p.problem != nil && (isBlank || !client.Passing(p.problem)):
		return paragraph(look.Faint, sentence(p.problem.Error()), width)
	case p.screen == nil:
		return lastOf(paragraph(look.Plain, p.chat, width), height)
	}
	lines := p.screen.Lines(width)
	for len(lines) > 0 && lines[len(lines)-1] == "" {
		lines = lines[:len(lines)-1]
	}
	if len(lines) > height { // an agent leaves a gap above its prompt, which would fill a small preview
		lines = slices.CompactFunc(lines, func(a, b string) bool { return a == "" && b == "" })
	}
	return lastOf(lines, height)
}
