package node

import (
	"context"
	"net/http"
	"slices"
	"sync"

	"github.com/gorilla/websocket"

	"commander/relay/internal/server/socket"
	"commander/relay/internal/wsconn"
	"commander/shared/auth"
	"commander/shared/fault"
	"commander/shared/live"
	"commander/shared/store"
)

// mostOpened leaves room for the links of one machine that are half open. Each may hold a large answer in memory.
const mostOpened = 8

// fleet is the machines that a node serves.
type fleet struct {
	own     *Node
	life    context.Context
	endLife context.CancelFunc
	work    sync.WaitGroup

	mu      sync.Mutex
	seats   map[string]*seat
	dialled map[string]*dialler
}

// seat is one machine's place, whether or not it has a link.
type seat struct {
	// turn is held for the whole of a link, so that one has ended before the next begins.
	turn sync.Mutex

	// Guarded by fleet.mu.
	newest  *link           // the one that has the turn, or waits for it
	up      *link           // nil unless its node is running
	lasts   context.Context // until up changes
	changed context.CancelFunc
	opened  int // how many connections the machine has, whether or not they have greeted
}

func newFleet(own *Node) *fleet {
	f := &fleet{own: own, seats: map[string]*seat{}, dialled: map[string]*dialler{}}
	f.life, f.endLife = context.WithCancel(context.Background())
	return f
}

// start prepares for links. The machines are dialled once the node hears of changes.
func (f *fleet) start(ctx context.Context) error {
	f.own.onClose(func() {
		f.mu.Lock()
		f.endLife()
		f.mu.Unlock()
		f.work.Wait()
	})
	return f.own.Store.UnlinkMachinesOf(ctx, f.own.Name, f.own.URL)
}

// goLocked runs work that the node waits for as it closes. It reports false once that has begun.
func (f *fleet) goLocked(work func()) bool {
	if f.life.Err() != nil {
		return false
	}
	f.work.Go(work)
	return true
}

func (f *fleet) seatLocked(name string) *seat {
	s := f.seats[name]
	if s == nil {
		s = &seat{}
		s.lasts, s.changed = context.WithCancel(context.Background())
		f.seats[name] = s
	}
	return s
}

// setServing says which link's node serves a machine's requests and sockets from now on, or nil for none.
func (f *fleet) setServing(name string, l *link) {
	f.mu.Lock()
	defer f.mu.Unlock()
	s := f.seatLocked(name)
	if s.up == l {
		return
	}
	s.changed()
	s.up = l
	s.lasts, s.changed = context.WithCancel(context.Background())
}

// node returns the process's own node, a machine's that is up, or nil.
func (f *fleet) node(name string) *Node {
	if name == f.own.Name {
		return f.own
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if s := f.seats[name]; s != nil && s.up != nil {
		return s.up.node
	}
	return nil
}

// served implements [live.Node.Served].
func (f *fleet) served(name string) *live.Node {
	if n := f.node(name); n != nil && n.link != nil {
		return n.link.routes
	}
	return nil
}

// reach implements [socket.Config.Nodes].
func (f *fleet) reach(name string) socket.Reach {
	if name == f.own.Name {
		return f.own.reachUntil(context.Background())
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	s := f.seatLocked(name)
	if s.up == nil {
		return socket.Reach{Lasts: s.lasts}
	}
	return s.up.node.reachUntil(s.lasts)
}

func (n *Node) reachUntil(lasts context.Context) socket.Reach {
	return socket.Reach{Sessions: n.sessions, Ports: n.machine.Ports(), Lasts: lasts}
}

// links returns those that the database has been told of.
func (f *fleet) links() (links []*link) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, s := range f.seats {
		if s.newest != nil && s.newest.isRecorded.Load() {
			links = append(links, s.newest)
		}
	}
	return links
}

// notice passes a change on to the machines that it concerns, so that its cost does not grow with their number.
func (f *fleet) notice(ctx context.Context, change store.Change) {
	ctx, cancel := context.WithTimeout(ctx, heartbeatEvery)
	defer cancel()
	if change.Kind == store.MachinesChanged || change.Kind == store.AnythingChanged {
		f.review(ctx)
	}
	links := f.links()
	if len(links) == 0 {
		return
	}
	concerned, _ := f.own.Store.NodesConcerned(ctx, change) // without an answer, all are
	for _, l := range links {
		l.notice(change, len(concerned) == 0 || slices.Contains(concerned, l.name))
	}
}

// review ends the links that the database no longer has, and dials the machines that it has.
// That is done before any later change is passed on, which might be the work of a newer link on another node.
func (f *fleet) review(ctx context.Context) {
	links := f.links()
	machines, err := f.own.Store.Machines(ctx)
	if err != nil {
		return // the database's return is announced as a change of anything
	}
	for _, l := range links {
		i := slices.IndexFunc(machines, func(m store.Machine) bool { return m.Name == l.name })
		switch {
		case i < 0:
			l.dismiss(removal)
		case machines[i].Link == nil || *machines[i].Link != l.id:
			l.line.Close()
		}
	}
	f.dialAll(machines)
}

// accept serves /ws/machine, where a machine that has joined opens its link.
func (f *fleet) accept(w http.ResponseWriter, r *http.Request) {
	record, err := f.own.Store.AuthenticateMachine(r.Context(), auth.Bearer(r.Header.Get("Authorization")))
	if err != nil {
		refuse(w, store.Explain(err))
		return
	}
	leave, err := f.enter(record.Name)
	if err != nil {
		refuse(w, fault.From(err))
		return
	}
	upgrader := websocket.Upgrader{WriteBufferSize: wsconn.BufferSize}
	ws, err := upgrader.Upgrade(w, r, nil)
	if err != nil {
		leave()
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	isTaken := f.goLocked(func() {
		defer leave()
		if err := f.serve(record, wsconn.New(ws).DropUnsentOnClose()); err != nil {
			f.report(record.Name, err)
		}
	})
	if !isTaken {
		ws.Close()
	}
}

// enter counts a connection of a machine until leave is called, or refuses one too many.
func (f *fleet) enter(name string) (leave func(), err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	s := f.seatLocked(name)
	if s.opened >= mostOpened {
		return nil, fault.New(http.StatusTooManyRequests, "this machine has %d links open already; "+
			"stop any other Commander that has a copy of its data directory", mostOpened)
	}
	s.opened++
	return func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		s.opened--
	}, nil
}

// report says why a machine has no link.
func (f *fleet) report(name string, err error) {
	if f.life.Err() != nil {
		return
	}
	problem := store.Explain(err)
	f.own.cfg.Log.Warn("a machine has no link", "machine", name, "reason", problem.Message, "err", problem.Cause)
	_ = f.own.Store.SetMachineProblem(f.life, name, problem.Message) // the log has it
}
