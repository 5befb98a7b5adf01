package dashboard

import (
	"context"
	"maps"
	"net/http"
	"sync"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"commander/relay/internal/cli/client"
	"commander/shared/fault"
	"commander/shared/model"
	"commander/shared/model/wire"
)

const (
	// retryLimit is the most between two tries to connect.
	retryLimit = time.Second
	firstRetry = retryLimit / 8
	// gatherTime is the least between two readings of something that changes in bursts.
	gatherTime = 150 * time.Millisecond
)

// world is what the server has, as far as the dashboard knows.
type world struct {
	version  int
	sessions map[uuid.UUID]model.Session // the open ones
	projects map[uuid.UUID]model.Project
	tasks    []model.Task // those that still have a worktree
	lost     error        // why the rest may be out of date
}

// feed keeps a world up to date with the server, through any number of its restarts.
type feed struct {
	connect func() (*client.Client, error)
	changed chan struct{} // something is to be drawn again

	mu    sync.Mutex
	world world
}

// signal leaves a note in a channel that has room for one. It never waits.
func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// startFeed returns once it has a first world.
func startFeed(ctx context.Context, connect func() (*client.Client, error)) (*feed, error) {
	f := &feed{connect: connect, changed: make(chan struct{}, 1)}
	first := make(chan error, 1)
	var once sync.Once
	go func() {
		for delay := firstRetry; ; delay = min(2*delay, retryLimit) {
			err := f.follow(ctx, func() {
				once.Do(func() { first <- nil })
				delay = firstRetry
			})
			once.Do(func() { first <- err })
			f.change(func(w *world) { w.lost = err })
			if !client.Passing(err) || client.Sleep(ctx, delay) != nil {
				return
			}
		}
	}()
	return f, <-first
}

func (f *feed) announce() { signal(f.changed) }

func (f *feed) change(apply func(*world)) {
	f.mu.Lock()
	apply(&f.world)
	f.world.version++
	f.mu.Unlock()
	f.announce()
}

// newerThan returns a copy of the world, unless it is still at that version.
func (f *feed) newerThan(version int) (_ world, isNewer bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.world.version == version {
		return world{}, false
	}
	w := f.world
	w.sessions = maps.Clone(w.sessions) // the rest is only ever replaced
	return w, true
}

// follow reads one connection to its end. The lists are read once the socket is open, so no change falls between.
func (f *feed) follow(ctx context.Context, loaded func()) error {
	api, err := f.connect()
	if err != nil {
		return err
	}
	socket, err := api.Events(ctx)
	if err != nil {
		return err
	}
	defer socket.Close()
	var first errgroup.Group
	first.Go(func() error { return f.readSessions(ctx, api) })
	first.Go(func() error { return f.readProjects(ctx, api) })
	first.Go(func() error { return f.readTasks(ctx, api) })
	if err := first.Wait(); err != nil {
		return err
	}
	f.change(func(w *world) { w.lost = nil })
	loaded()

	group, ctx := errgroup.WithContext(ctx)
	context.AfterFunc(ctx, socket.Close)
	projects, tasks := make(chan struct{}, 1), make(chan struct{}, 1)
	group.Go(func() error { return rereadAt(ctx, projects, func() error { return f.readProjects(ctx, api) }) })
	group.Go(func() error { return rereadAt(ctx, tasks, func() error { return f.readTasks(ctx, api) }) })
	group.Go(func() error { return f.listen(ctx, api, socket, projects, tasks) })
	return group.Wait()
}

// listen applies the changes of sessions, and says when the projects or the tasks are stale.
func (f *feed) listen(
	ctx context.Context,
	api *client.Client,
	socket *client.Socket,
	projects, tasks chan<- struct{},
) error {
	for {
		frame, err := socket.Read()
		switch frame := frame.(type) {
		case wire.SessionChanged:
			f.change(func(w *world) {
				w.sessions[frame.Session.ID] = frame.Session
				if frame.Session.State != model.StateOpen {
					delete(w.sessions, frame.Session.ID)
				}
			})
		case wire.SessionRemoved:
			f.change(func(w *world) { delete(w.sessions, frame.ID) })
		case wire.ProjectChanged:
			signal(projects)
		case wire.TaskChanged:
			signal(tasks)
		case wire.Resync:
			signal(projects)
			signal(tasks)
			err = f.readSessions(ctx, api)
		}
		if err != nil {
			return err
		}
	}
}

// rereadAt calls read after each signal, until it fails or ctx ends.
func rereadAt(ctx context.Context, stale <-chan struct{}, read func() error) error {
	for {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-stale:
		}
		if err := read(); err != nil {
			return err
		}
		_ = client.Sleep(ctx, gatherTime) // the select notices the end
	}
}

func (f *feed) readSessions(ctx context.Context, api *client.Client) error {
	query := client.Query{"state": model.StateOpen, "scripts": "true"}
	sessions, err := client.List[model.Session](ctx, api, "/api/sessions", query, "sessions", 0)
	if err == nil {
		f.change(func(w *world) { w.sessions = byID(sessions, func(s model.Session) uuid.UUID { return s.ID }) })
	}
	return err
}

func (f *feed) readProjects(ctx context.Context, api *client.Client) error {
	projects, err := client.List[model.Project](ctx, api, "/api/projects", nil, "projects", 0)
	if err == nil {
		f.change(func(w *world) { w.projects = byID(projects, func(p model.Project) uuid.UUID { return p.ID }) })
	}
	return err
}

func (f *feed) readTasks(ctx context.Context, api *client.Client) error {
	query := client.Query{"open": "true", "quick": "true"}
	tasks, err := client.List[model.Task](ctx, api, "/api/tasks", query, "tasks", 0)
	if err == nil {
		f.change(func(w *world) { w.tasks = tasks })
		return nil
	}
	// A token that may only list, and a server from before tasks, still have sessions to show.
	if status := fault.From(err).Status; status == http.StatusForbidden || status == http.StatusNotFound {
		return nil
	}
	return err
}

func byID[T any](items []T, idOf func(T) uuid.UUID) map[uuid.UUID]T {
	found := make(map[uuid.UUID]T, len(items))
	for _, item := range items {
		found[idOf(item)] = item
	}
	return found
}
