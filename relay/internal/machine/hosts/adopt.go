package hosts

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/agent/registry"
	"commander/relay/internal/host"
	"commander/relay/internal/host/link"
	"commander/relay/internal/host/proc"
	"commander/relay/internal/host/protocol"
	"commander/shared/model"
)

const (
	// answerLimit is how long a host may take to greet a server.
	answerLimit = 10 * time.Second
	// exitPoll is how often the wait for a host's exit looks whether this server is closing.
	exitPoll = 100 * time.Millisecond
)

// Watch implements [machine.Processes]. If it fails, every agent is as it was.
func (h *Hosts) Watch(_ context.Context, changed func(session uuid.UUID)) error {
	h.changed = changed
	dirs := protocol.Dirs(h.DataDir)
	for _, dir := range dirs {
		if err := checkProtocol(dir); err != nil {
			return err
		}
	}
	for _, dir := range dirs {
		if err := h.adopt(dir); err != nil {
			return err
		}
	}
	h.endStrays()
	return nil
}

// checkProtocol refuses a host that is too new to be understood.
func checkProtocol(dir protocol.Dir) error {
	found, err := dir.Identity()
	if err != nil || found.Protocol <= protocol.Version || !dir.IsRunning() {
		return nil //nolint:nilerr // a host that is running has an identity
	}
	return fmt.Errorf("this data directory's agents are held by a host of a newer Commander (version %s, pid %d), "+
		"and go on running; start that version, or end them with `commander shutdown`", found.Version, found.PID)
}

// adopt connects to a host that is running, and clears up after one that is not.
func (h *Hosts) adopt(dir protocol.Dir) error {
	if !dir.IsRunning() {
		h.clearUp(dir, nil)
		return nil
	}
	identity, err := dir.Identity()
	if err != nil {
		return h.awaitClosing(dir, identity, err)
	}
	isCurrent := identity.Build == h.build && h.currentHost() == nil
	if err := h.connect(dir, identity, isCurrent); err != nil {
		return h.awaitClosing(dir, identity, err)
	}
	if !isCurrent {
		h.Log.Info("a host of another build of Commander keeps its sessions until they end; new ones go to this build",
			"hostVersion", identity.Version, "pid", identity.PID)
	}
	return nil
}

// awaitClosing deals with a host that would not take this server. Unless it is stuck, it is about to exit.
func (h *Hosts) awaitClosing(dir protocol.Dir, identity protocol.Identity, cause error) error {
	if errors.Is(cause, link.ErrSilent) || !dir.AwaitExit(exitLimit) {
		return fmt.Errorf("the host that holds this data directory's agents (pid %d) does not answer, and they are "+
			"left as they are; if it has been suspended, continue it, or else end them with `commander shutdown`",
			identity.PID)
	}
	h.clearUp(dir, nil)
	return nil
}

// connect becomes a host's server.
func (h *Hosts) connect(dir protocol.Dir, identity protocol.Identity, isCurrent bool) error {
	l := &linkedHost{Client: link.New(dir), identity: identity}
	hello := protocol.Hello{KeepAgents: h.KeepAgents, Drain: !isCurrent, Roots: h.Roots, PingEvery: h.PingEvery}
	stream, news, err := l.Open(hello, answerLimit)
	if err != nil {
		return err
	}
	l.stream = stream
	h.mu.Lock()
	h.linked[l] = true
	if isCurrent {
		h.current = l
	}
	h.mu.Unlock()
	h.takeNews(l, news)
	h.following.Go(func() { h.follow(l) })
	return nil
}

// follow takes a host's news until its stream ends, and then waits for it to exit.
func (h *Hosts) follow(l *linkedHost) {
	for {
		news, err := l.stream.Next()
		if err != nil {
			break
		}
		h.takeNews(l, news)
	}
	h.mu.Lock()
	if h.current == l {
		h.current = nil
	}
	h.mu.Unlock()
	l.stream.Close()
	l.Close()
	for h.life.Err() == nil {
		if l.Dir.AwaitExit(exitPoll) {
			h.clearUp(l.Dir, l)
			return
		}
	}
}

func (h *Hosts) takeNews(l *linkedHost, news protocol.News) {
	for _, run := range news.Runs {
		h.note(l, run)
	}
	for _, line := range news.Log {
		h.copyToLog(line)
	}
}

// copyToLog puts a line of a host's log in the server's.
func (h *Hosts) copyToLog(line json.RawMessage) {
	var head struct {
		Level slog.Level
		Msg   string
	}
	var fields map[string]any
	if json.Unmarshal(line, &head) != nil || json.Unmarshal(line, &fields) != nil {
		return
	}
	var details []any
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if name != slog.TimeKey && name != slog.LevelKey && name != slog.MessageKey {
			details = append(details, name, fields[name])
		}
	}
	h.Log.Log(h.life, head.Level, head.Msg, details...)
}

// clearUp takes what a host that has ended left behind. A run of which it left nothing was lost with it.
func (h *Hosts) clearUp(dir protocol.Dir, l *linkedHost) {
	var remains []protocol.Remains
	err := dir.Load(protocol.RemainsFile, &remains)
	hasDied := err != nil && !dir.IsDeleted()
	if hasDied {
		h.Log.Warn("a host has ended without warning and left a stale socket, which is removed; "+
			"its sessions are parked, and resume when they are opened", "host", dir.ID())
		host.EndOrphans(dir, h.Instance)
	}

	var sessions []uuid.UUID
	h.mu.Lock()
	delete(h.linked, l)
	for id, r := range h.runs {
		if r.dir == dir {
			h.runs[id] = &heldRun{Run: lost(r.Run), dir: dir}
			sessions = append(sessions, r.Session)
		}
	}
	for _, left := range remains {
		h.runs[left.Run.ID] = &heldRun{Run: left.Run, dir: dir, screen: &left.Screen}
		sessions = append(sessions, left.Run.Session)
	}
	h.removeIfEmptyLocked(dir)
	h.mu.Unlock()
	for _, session := range sessions {
		h.changed(session)
	}
}

// lost returns a run as it is once its host has died: parked, unless it had ended before.
func lost(run protocol.Run) protocol.Run {
	if run.Ending == nil {
		run = run.Ended(model.Ending{Reason: model.Parked})
		run.Seq++
	}
	return run
}

// removeIfEmptyLocked deletes the folder of a host that has ended, once all its runs have been recorded.
func (h *Hosts) removeIfEmptyLocked(dir protocol.Dir) {
	for _, r := range h.runs {
		if r.dir == dir {
			return
		}
	}
	os.RemoveAll(string(dir)) // otherwise the next start does it
}

// endStrays ends the processes of this data directory that no host has, such as those of a release without hosts.
func (h *Hosts) endStrays() {
	spared := func() proc.Spared {
		spared := registry.Daemons(h.Roots)
		spared.PIDs = append(spared.PIDs, os.Getpid())
		h.mu.Lock()
		defer h.mu.Unlock()
		for l := range h.linked {
			spared.PIDs = append(spared.PIDs, l.identity.PID)
			spared.Markers = append(spared.Markers, protocol.Marker(h.Instance, l.identity.ID))
		}
		return spared
	}
	proc.Family{Marker: protocol.Marker(h.Instance), Spared: spared}.End(host.Grace)
}
