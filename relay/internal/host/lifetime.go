package host

import (
	"context"
	"os"
	"sync"
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/agent"
	"commander/relay/internal/agent/registry"
	"commander/relay/internal/host/proc"
	"commander/relay/internal/host/protocol"
	"commander/relay/internal/host/rules"
	"commander/relay/internal/host/surface"
	"commander/relay/internal/host/websock"
	"commander/shared/model"
)

const (
	// firstServerLimit is how long a new host waits for the server that started it.
	firstServerLimit = 15 * time.Second
	// checkEvery is an idle host's only timer. It is long, because each wake-up costs a laptop's battery.
	checkEvery = 5 * time.Second
	// overdueEvery is how often a host whose time is up looks whether a session has come to rest.
	overdueEvery = 500 * time.Millisecond
)

// awaitEnd returns when the host is to close. Once it has been without a server for too long, it parks each session
// that comes to rest.
func (h *Host) awaitEnd(ctx context.Context) {
	began := time.Now()
	var aloneSince time.Time // zero while there is a server
	var serversSeen int
	for {
		h.mu.Lock()
		hasServer := h.server != nil
		servers := h.servers
		keepAgents := h.hello.KeepAgents
		h.mu.Unlock()

		switch {
		case hasServer:
			aloneSince = time.Time{}
		case aloneSince.IsZero(), servers != serversSeen: // one may have come and gone since the last look
			aloneSince = time.Now()
		}
		serversSeen = servers

		wait := checkEvery
		left := keepAgents - time.Since(aloneSince)
		switch {
		case h.dir().IsDeleted():
			return
		case servers == 0:
			if time.Since(began) > firstServerLimit {
				return
			}
		case h.closeIfUnneeded():
			return
		case hasServer: // which decides what is parked
		case left > 0:
			wait = min(wait, left)
		default:
			h.parkTheIdle()
			wait = overdueEvery
		}

		select {
		case <-ctx.Done():
			return
		case <-h.changed:
		case <-time.After(wait):
			h.observeAll()
		}
	}
}

// closeIfUnneeded begins to close a host that has nothing to hold, or is not to hold it, and reports whether it did.
func (h *Host) closeIfUnneeded() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.server != nil {
		h.closing = h.hello.Drain && len(h.runs) == 0
		return h.closing
	}
	isAnyLive := false
	for id := range h.runs {
		isAnyLive = isAnyLive || h.states[id].Ending == nil
	}
	h.closing = !isAnyLive || h.hello.KeepAgents == 0
	return h.closing
}

func (h *Host) noteChange() { surface.Signal(h.changed) }

// observeAll catches what changes in an agent's files without a sign on its screen.
func (h *Host) observeAll() {
	for _, r := range h.allRuns() {
		if r.converses() && !r.hasEnded() {
			go r.guard(r.observe)
		}
	}
}

// parkTheIdle parks each session that has no turn or command running. One that the owner is attached to stays too.
func (h *Host) parkTheIdle() {
	var wg sync.WaitGroup
	for _, r := range h.allRuns() {
		wg.Go(func() {
			if r.hasEnded() || r.state().IsBusy() {
				return
			}
			if r.use().Viewers == 0 && !r.runsCommand() {
				r.end(model.Parked, false)
			}
		})
	}
	wg.Wait()
}

// shutDown parks every session, and leaves behind what no server has recorded.
func (h *Host) shutDown() {
	h.mu.Lock()
	h.closing = true
	if h.server != nil { // it waits for the exit, and then reads what is left
		h.server.end()
	}
	h.mu.Unlock()

	var wg sync.WaitGroup
	for _, r := range h.allRuns() {
		wg.Go(func() { r.end(model.Parked, false) })
	}
	wg.Wait()
	h.saveRemains()

	h.mu.Lock()
	for v := range h.viewers {
		v.conn.Drop(websock.Shutdown)
	}
	h.mu.Unlock()
	h.serving.Wait()
}

// saveRemains tells the viewers how the runs ended, and writes that down for the next server. With nothing to write,
// it removes the host's folder.
func (h *Host) saveRemains() {
	var remains []protocol.Remains
	for _, r := range h.allRuns() {
		if state := r.state(); state.Ending != nil { // unless it has just been forgotten
			remains = append(remains, protocol.Remains{Run: state, Screen: r.screen()})
			r.session.send(rules.Announced{Run: r.id, Ending: *state.Ending})
		}
	}
	if len(remains) == 0 {
		os.RemoveAll(string(h.dir()))
		return
	}
	err := h.dir().Save(protocol.RemainsFile, remains)
	if err != nil && !h.dir().IsDeleted() {
		h.log.Error("cannot save how the sessions ended; they will show as parked", "err", err)
	}
}

// EndOrphans ends what the sessions of a host that died have left running.
func EndOrphans(dir protocol.Dir, instance uuid.UUID) {
	var roots []agent.Root
	if dir.Load(protocol.RootsFile, &roots) != nil {
		return // it never had a session, or a server has already seen to them
	}
	spared := func() proc.Spared { return registry.Daemons(roots) }
	proc.Family{Marker: protocol.Marker(instance, dir.ID()), Spared: spared}.End(Grace)
}
