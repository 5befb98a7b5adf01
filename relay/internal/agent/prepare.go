package agent

import (
	"context"
	"os"
	"slices"

	"github.com/google/renameio/v2"

	"commander/shared/model"
)

// Runner runs an agent's program to its end, in dir. Its error has the program's last words.
type Runner func(ctx context.Context, dir string, args ...string) error

// Preparer is an [Agent] with work to do before its command is started, such as writing the files that it names.
type Preparer interface {
	// Prepare may write in l.OwnDir. It runs on the machine, in the server's process, after Command has accepted l.
	// If it has made a fork itself, it returns the agent's id of that, and the launch becomes [Launch.Resuming] it.
	Prepare(ctx context.Context, l Launch, run Runner) (fork string, err error)
}

// Provide writes a file for a [Preparer], unless it is there already, as it nearly always is.
func Provide(path string, content []byte) error {
	if have, _ := os.ReadFile(path); slices.Equal(have, content) {
		return nil
	}
	return renameio.WriteFile(path, content, 0o600)
}

// Resuming returns l as a resume of a fork that a [Preparer] has made, or as it is if there is none.
func (l Launch) Resuming(fork string) Launch {
	if fork != "" {
		l.Kind, l.NativeID = model.Resume, fork
	}
	return l
}
