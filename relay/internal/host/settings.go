package host

import (
	"io"
	"os"
	"sync"
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/agent"
	"commander/relay/internal/host/protocol"
	"commander/relay/internal/host/rules"
	"commander/relay/internal/machine/folders"
	"commander/shared/model"
)

const (
	// locateEvery spaces out the searches for a newer file of a conversation that has one.
	locateEvery = 5 * time.Second
	// firstRead is how much of a transcript's end can have been written before the file was found.
	firstRead = 4 << 20
)

// follower learns the model, mode and folder that a process has.
type follower struct {
	agent   agent.Adjustable
	project string // its folder

	mu           sync.Mutex
	settings     model.Settings // with Cwd as a full path
	replay       agent.Replay
	conversation uuid.UUID
	file         string // its transcript; "" while there is none
	located      time.Time
	offset       int64 // how far it has been read; -1 for not at all
}

// newFollower returns nil for an agent that has no settings.
func newFollower(a agent.Agent, start protocol.Start) *follower {
	adjustable, ok := a.(agent.Adjustable)
	if !ok {
		return nil
	}
	launch := start.Launch
	return &follower{
		agent:   adjustable,
		project: start.ProjectDir,
		replay:  agent.Replay{Watcher: adjustable.Watch(), Since: time.Now()},
		settings: model.Settings{
			Model:          launch.Model,
			PermissionMode: launch.PermissionMode,
			Cwd:            launch.Dir,
			Tuning:         launch.Tuning,
		},
	}
}

// readSettings takes in what has changed. It looks for a newer transcript if the last search is older than maxAge.
func (r *run) readSettings(maxAge time.Duration) {
	f := r.settings
	if f == nil || !r.state().IsSetUp {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	conversation := r.state().Conversation

	watcher := f.replay.Watcher
	was := f.settings
	now := watcher.Process(was, agent.Process{PID: r.family.Leader, Launch: r.launch})
	// A chat reports its model and mode itself.
	if r.launch.Surface == model.Terminal && conversation != uuid.Nil {
		screen := r.process.Text() // first, so that whatever a model has put on it has a transcript by then
		f.locateLocked(r.launch.Root, conversation, now.Cwd, maxAge)
		now = f.readNewLocked(now)
		now = watcher.Screen(now, screen, f.file != "")
	}
	if now.Cwd != was.Cwd && folders.Check(now.Cwd) != nil {
		now.Cwd = was.Cwd
	}
	if now != was {
		f.settings = now
		r.session.send(rules.Adjusted{Run: r.id, Settings: f.difference(was, now)})
	}
}

// difference returns now as [rules.Adjusted] takes it.
func (f *follower) difference(was, now model.Settings) model.Settings {
	if folders.Same(now.Cwd, f.project) {
		now.Cwd = ""
	}
	if now.Model == was.Model {
		now.Model = ""
	}
	if now.PermissionMode == was.PermissionMode {
		now.PermissionMode = ""
	}
	return now
}

// transcript returns the file that the conversation is written to, or "" while there is none.
func (f *follower) transcript(root agent.Root, conversation uuid.UUID) string {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.locateLocked(root, conversation, f.settings.Cwd, 0)
	return f.file
}

// locateLocked finds the conversation's transcript, unless it has done so within maxAge.
func (f *follower) locateLocked(root agent.Root, conversation uuid.UUID, dir string, maxAge time.Duration) {
	isKnown := f.file != "" && conversation == f.conversation
	if isKnown && time.Since(f.located) < maxAge {
		return
	}
	file := f.agent.Transcript(root, conversation, dir)
	if file != f.file {
		f.offset = -1
	}
	f.conversation, f.file, f.located = conversation, file, time.Now()
}

// readNewLocked returns s with the changes that the transcript has gained.
func (f *follower) readNewLocked(s model.Settings) model.Settings {
	file, err := os.Open(f.file)
	if err != nil {
		return s // it has moved, or there is none yet; locateLocked finds it
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil || size == f.offset {
		return s
	}
	if f.offset < 0 || f.offset > size {
		f.offset = max(size-firstRead, 0)
		f.replay = agent.Replay{Watcher: f.replay.Watcher, Since: f.replay.Since}
	}
	unread := size - f.offset
	s, whole, _ := f.replay.Read(s, io.NewSectionReader(file, f.offset, unread), unread) // the rest is read next time
	f.offset += whole
	return s
}
