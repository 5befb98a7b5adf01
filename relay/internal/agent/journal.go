package agent

import (
	"context"
)

// Journaled is an [Agent] that does not keep each conversation in one file that only grows. Commander keeps such files
// for it, and shows them to the scanner as if they were under the agent's root.
type Journaled interface {
	// Journal returns the journal of a root, whose files go in dir. That is the Launch.OwnDir of the root.
	Journal(root Root, dir string) Journal
	// RootEnv returns env with the variables that make the CLI use a root.
	RootEnv(env Environment, root Root) Environment
}

// Journal copies what one root holds into the files that the agent's transcript format reads. Its paths are those of
// that format. It need not be safe for concurrent use.
type Journal interface {
	// Concerns reports whether a change at a path of the root itself may call for an update.
	Concerns(path string) bool
	// Update adds what is new, for a bounded time. With an error, the files still hold all that they did.
	Update(ctx context.Context) (Progress, error)
	// Delete has the CLI delete what a file holds, and then removes the file.
	Delete(ctx context.Context, path string, run Runner) error
	// Save notes how far it has come, for the next server.
	Save() error
}

// Progress is the result of one update.
type Progress struct {
	Changed  []string // the files that have grown or gone
	IsBehind bool     // there is more to add at once
	IsUnsure bool     // more may show in a moment, with no further change to the root
	Folders  []string // of the root, to be watched as well as the root itself
}
