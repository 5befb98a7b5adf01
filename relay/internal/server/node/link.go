package node

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/machine/line"
	"commander/relay/internal/machine/overssh"
	"commander/relay/internal/machine/remote"
	"commander/shared/fault"
	"commander/shared/live"
	"commander/shared/model"
	"commander/shared/store"
)

const (
	// linkStartLimit bounds all that a machine is asked before it is up.
	linkStartLimit = 2 * time.Minute
	// partingLimit is how long a machine is given to finish, once the server has done with it.
	partingLimit = 3 * time.Second
	// goodbyeLimit is generous, since a busy machine that misses its removal keeps its agents running.
	goodbyeLimit = 20 * time.Second
	// pulseLimit bounds one heartbeat of a machine, which crosses its link.
	pulseLimit = 4 * heartbeatEvery
)

var removal = remote.Dismissal{
	Message:   "this machine has been removed from its server, and its agents are parked",
	IsRemoved: true,
}

// link is one connection to a machine. For as long as it lasts, the machine is a node in this process.
//
// A lost link is to the machine what a killed server is to a host. So the next link simply starts the node again,
// which reconciles its sessions, and goes on with its scan, its tasks and its queues.
type link struct {
	id      uuid.UUID
	name    string
	line    *line.Line
	machine *remote.Machine
	node    *Node
	routes  *live.Node
	// isRecorded says that the database has it as the machine's link, or had.
	isRecorded atomic.Bool
	dismissals chan remote.Dismissal

	mu        sync.Mutex
	isHearing bool // its node is running
	scanner   func(store.Change)
}

// serve runs a machine over conn, until that ends. It returns an error if the machine never came up.
func (f *fleet) serve(record store.Machine, conn io.ReadWriteCloser) error {
	name := record.Name
	l := &link{id: uuid.New(), name: name, line: f.newLine(conn, name), dismissals: make(chan remote.Dismissal, 1)}
	defer l.line.Close()
	// What is under way as the server stops may finish, such as a prompt that is being delivered.
	stopWatching := context.AfterFunc(f.life, func() { time.AfterFunc(partingLimit, l.line.Close) })
	defer stopWatching()
	if err := l.greet(f.life, record); err != nil {
		return err
	}
	endTurn := f.takeTurn(l)
	defer endTurn()
	return f.runNode(l)
}

// greet checks that the other end is the machine of that record, and that it can be worked with.
func (l *link) greet(ctx context.Context, record store.Machine) (err error) {
	if l.machine, err = remote.Greet(ctx, l.line); err != nil {
		if refusal := fault.From(err); refusal.Status == http.StatusConflict { // trying again would not help
			l.sayGoodbye(remote.Dismissal{Message: refusal.Message, IsFailure: true})
		}
		return err
	}
	if l.machine.Greeting.Instance != record.Instance {
		return fault.Conflict("another machine answers in its place, or its data directory was deleted; " +
			"remove it with `commander node rm`, and add it again").WithCode(overssh.CodeRefused)
	}
	return nil
}

// runNode runs a link's node until the link is lost or dismissed.
func (f *fleet) runNode(l *link) error {
	life, endLife := context.WithCancel(f.life)
	defer endLife()
	go func() {
		<-l.line.Lost()
		endLife() // at once, so that no job takes the loss for a failure of its own
	}()
	part := func(why remote.Dismissal) {
		f.setServing(l.name, nil)
		endLife()
		l.sayGoodbye(why)
	}

	l.node = f.newNode(life, l)
	defer l.stop()
	if err := l.start(life); err != nil {
		if f.hasRemoved(l.name) {
			part(removal)
		}
		return err
	}
	l.node.cfg.Log.Info("a machine is linked", "version", l.machine.Greeting.Version)
	select {
	case <-life.Done():
	case why := <-l.dismissals:
		part(why)
	}
	return nil
}

// newNode returns a link's node, which shares the data, the address and the alerts of the process's own.
func (f *fleet) newNode(life context.Context, l *link) *Node {
	own := f.own
	cfg := own.cfg
	cfg.Log = cfg.Log.With("machine", l.name)
	cfg.Progress = nil
	return &Node{
		Name: l.name, URL: own.URL, Data: own.Data,
		cfg: cfg, machine: l.machine, link: l, fleet: f, alerts: own.alerts, life: life,
	}
}

func (f *fleet) hasRemoved(name string) bool {
	ctx, cancel := context.WithTimeout(f.life, heartbeatEvery)
	defer cancel()
	_, err := f.own.Store.Node(ctx, name)
	return fault.IsNotFound(err)
}

func (f *fleet) newLine(conn io.ReadWriteCloser, machine string) *line.Line {
	l := line.New(conn, line.Config{IsServer: true, Patience: f.own.cfg.LinkPatience})
	calls := line.Calls{}
	line.Offer(calls, "Tools", toolCalls{f.own, machine})
	go l.Serve(f.life, calls, toolCallsAtOnce)
	return l
}

// takeTurn ends the machine's link before l, which may be half open, and waits for its node to stop.
func (f *fleet) takeTurn(l *link) (done func()) {
	f.mu.Lock()
	s := f.seatLocked(l.name)
	earlier := s.newest
	s.newest = l
	f.mu.Unlock()
	if earlier != nil {
		earlier.line.Close()
	}
	s.turn.Lock()
	return func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		if s.newest == l {
			s.newest = nil
		}
		s.turn.Unlock()
	}
}

func (l *link) start(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, linkStartLimit)
	defer cancel()
	n := l.node
	if err := l.record(ctx); err != nil {
		return err
	}
	sessions, err := n.Store.LiveSessions(ctx, n.Name)
	if err != nil {
		return err
	}
	l.machine.Adopt(n.Name, sessions)
	if err := n.startScanner(ctx); err != nil {
		return err
	}
	if err := n.startSessions(ctx); err != nil {
		return err
	}
	n.startWork(ctx)
	l.routes = n.forRoutes()
	l.routes.Shutdown = l.shutDown
	l.setHearing(true)
	l.notice(store.Change{Kind: store.AnythingChanged}, true)

	n.fleet.setServing(n.Name, l)
	if err := l.pulse(ctx); err != nil {
		return err
	}
	n.background(l.heartbeat)
	return n.Store.AnnounceSessionsOf(ctx, n.Name)
}

// record makes this the machine's link, in the place of any that another node has.
func (l *link) record(ctx context.Context) error {
	n, greeting := l.node, l.machine.Greeting
	n.roots = slices.Clone(greeting.Layout.Roots)
	row := store.Link{ID: l.id, Node: n.row(greeting.Version), Server: n.fleet.own.Name, Platform: greeting.Platform}
	registered, err := n.Store.LinkMachine(ctx, row)
	if err != nil {
		return err
	}
	n.setRoots(registered)
	l.isRecorded.Store(true)
	return nil
}

func (l *link) stop() {
	n := l.node
	n.fleet.setServing(n.Name, nil)
	l.setHearing(false)
	ctx, cancel := context.WithTimeout(context.Background(), heartbeatEvery)
	defer cancel()
	if n.Store.UnlinkMachine(ctx, n.Name, l.id) == nil { // otherwise its heartbeat runs out
		_ = n.Store.AnnounceSessionsOf(ctx, n.Name)
	}
	_ = n.Close() // only a node's own data can fail to close
	if n.fleet.life.Err() == nil {
		n.cfg.Log.Info("the link to a machine has ended")
	}
}

func (l *link) heartbeat(ctx context.Context) {
	_ = l.node.sessions.PublishHolders(ctx) // the next heartbeat tries again, as below
	every(ctx, heartbeatEvery, func() {
		ctx, cancel := context.WithTimeout(ctx, pulseLimit)
		defer cancel()
		switch err := l.pulse(ctx); {
		case errors.Is(err, store.ErrLinkReplaced):
			l.node.fleet.review(ctx) // a machine that has been removed is told so, and ends its agents
		case err == nil:
			_ = l.node.sessions.PublishHolders(ctx)
		}
	})
}

// pulse records that the machine is up, with its load, and saves the screens that have changed on it.
func (l *link) pulse(ctx context.Context) error {
	status, err := l.machine.Status(ctx)
	if err != nil {
		return err
	}
	state := model.Machine{
		Agents: status.Agents, Load: status.Load, CPUs: status.CPUs,
		RoundTripMS: float64(l.line.RoundTrip().Microseconds()) / 1000,
	}
	if err := l.node.Store.PulseMachine(ctx, l.name, l.id, state); err != nil {
		return err
	}
	l.node.sessions.SaveScreens(ctx, status.Redrawn)
	return nil
}

func (l *link) setHearing(isHearing bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.isHearing = isHearing
}

// listen implements [ingest.Config.Listen].
func (l *link) listen(ctx context.Context, handle func(store.Change)) {
	l.mu.Lock()
	l.scanner = handle
	l.mu.Unlock()
	<-ctx.Done()
}

// notice passes a change on to the node. Of another node's session, it only has to know that one was used.
func (l *link) notice(change store.Change, isConcerned bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if isConcerned && l.scanner != nil {
		l.scanner(change)
	}
	switch {
	case l.isHearing && isConcerned:
		l.node.notice(change)
	case l.isHearing:
		l.node.sessions.Notice(change)
	}
}

// dismiss has the link end, and the machine's process with it. It does not block.
func (l *link) dismiss(why remote.Dismissal) {
	select {
	case l.dismissals <- why:
	default:
	}
}

func (l *link) sayGoodbye(why remote.Dismissal) {
	ctx, cancel := context.WithTimeout(context.Background(), goodbyeLimit)
	defer cancel()
	_ = l.machine.Dismiss(ctx, why) // one that is not told finds its next link refused
	l.line.Close()
}

// shutDown parks the machine's sessions, and ends its process. One that is dialled is started again.
func (l *link) shutDown(context.Context) (live.Shutdown, error) {
	sessions := l.node.sessions
	parked := sessions.Live()
	sessions.ParkAll()
	l.dismiss(remote.Dismissal{Message: "the server has shut this machine down"})
	return live.Shutdown{Parked: parked - sessions.Live()}, nil
}
