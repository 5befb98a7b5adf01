package agent

import (
	"io"

	"github.com/google/uuid"

	"commander/shared/model"
)

// Adjustable is an [Agent] whose settings can be changed while it runs.
type Adjustable interface {
	// Watch returns a Watcher for one process, or one transcript.
	Watch() Watcher
	// Transcript returns the file that a process in dir writes a conversation to, or "" while there is none.
	Transcript(root Root, conversation uuid.UUID, dir string) string
	// Chooses reports whether extra arguments choose the model, and the permission mode.
	Chooses(args []string) (model, mode bool)
	// Consistent refuses options whose extra arguments name another model or mode than they do.
	Consistent(o model.Options) error
	// Unconfined reports whether a permission mode lets the agent do anything unasked.
	Unconfined(mode string) bool
}

// Watcher learns settings from what a CLI writes and shows. Each method returns s with the changes that it has found.
// Here the settings' Cwd is always a full path.
type Watcher interface {
	// Record reads the transcript's next line.
	Record(s model.Settings, line []byte) model.Settings
	// Screen reads the terminal. written says whether the conversation has a transcript yet.
	Screen(s model.Settings, screen string, written bool) model.Settings
	// Process reads the CLI's other files.
	Process(s model.Settings, p Process) model.Settings
}

// LateForker is an [Agent] that writes a fork's transcript only with its first prompt.
type LateForker interface {
	// WriteFork writes the transcript that a fork of source would begin with.
	WriteFork(w io.Writer, source io.Reader, from, to uuid.UUID) error
}
