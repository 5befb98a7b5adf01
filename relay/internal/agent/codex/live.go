package codex

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/agent"
	"commander/relay/internal/host/proc"
	"commander/relay/internal/host/surface"
	"commander/shared/model"
)

const lockFolder = "thread-writer-locks"

// Holders implements [agent.Agent]. A lock file's presence proves nothing; only its flock does.
func (Agent) Holders(root agent.Root) ([]model.Holder, error) {
	var holders []model.Holder
	for name, pid := range proc.Locks(filepath.Join(root.Path, lockFolder)) {
		if id, err := uuid.Parse(strings.TrimSuffix(name, ".lock")); err == nil {
			holder := model.Holder{Conversation: id, Kind: model.HeldByTerminal, PID: pid, Root: root.Path}
			holders = append(holders, holder)
		}
	}
	return holders, nil
}

// idStart is as much of an id as the title keeps, which reaches well into its random bits.
var idStart = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{5,12}`)

// titleWait is how long a process is given to set a title.
const titleWait = 2 * time.Second

// Observe implements [agent.Agent].
func (a Agent) Observe(p agent.Process) surface.Report {
	start := idStart.FindString(p.Title)
	isKnown := p.Conversation != uuid.Nil
	hasHadTime := p.Title != "" || time.Since(p.Started) > titleWait

	var found []uuid.UUID
	switch {
	case isKnown && strings.HasPrefix(p.Conversation.String(), start): // the title names no other
	case start != "":
		found = idsBeginning(p.Launch.Root, start)
	case hasHadTime:
		// The title setting was ignored or overridden: its first lock tells, while it is the only one.
		found = a.lockedBy(p)
	}
	if len(found) != 1 {
		return surface.Report{}
	}
	return surface.Report{Conversation: found[0]}
}

// idsBeginning returns the ids that begin with start. The lock files have them, or else the rollouts of a version that
// takes no locks.
func idsBeginning(root agent.Root, start string) (ids []uuid.UUID) {
	if id, err := uuid.Parse(start); err == nil {
		return []uuid.UUID{id}
	}
	locks := lockFolder + "/" + start + "*.lock"
	rollouts := "sessions/*/*/*/rollout-*-" + start + "*.jsonl"
	for _, pattern := range []string{locks, rollouts} {
		files, _ := fs.Glob(os.DirFS(root.Path), pattern) // the pattern is well formed
		for _, file := range files {
			fromStart := file[strings.Index(file, start):]
			id, err := uuid.Parse(idStart.FindString(fromStart))
			if err == nil && !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
		}
		if len(ids) > 0 {
			break
		}
	}
	return ids
}

// lockedBy returns the conversations that a process has locked, apart from the one that it was forked from.
func (a Agent) lockedBy(p agent.Process) (ids []uuid.UUID) {
	holders, _ := a.Holders(p.Launch.Root) // it never fails
	for _, h := range holders {
		holder, _ := proc.Lookup(h.PID)
		if holder.Session == p.PID && h.Conversation != p.Launch.From {
			ids = append(ids, h.Conversation)
		}
	}
	return ids
}

// Daemons implements [agent.Agent]. Codex starts them, from a copy of itself under the root, when it is run in a shell.
// Its installer puts the CLI itself there too, so the path alone does not tell.
func (Agent) Daemons(root agent.Root) proc.Spared {
	return proc.Spared{Programs: []proc.Program{{Dir: filepath.Join(root.Path, "packages"), Argument: "app-server"}}}
}
