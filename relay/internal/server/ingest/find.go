package ingest

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"commander/shared/fault"
	"commander/shared/model"
	"commander/shared/store"
	"commander/shared/transcript"
)

// newestCount is how many conversations Newest offers.
const newestCount = 8

// Found is what there is of a conversation.
type Found struct {
	Exists    bool // on this node's disk, or staged by any node
	Resumable bool // false for a file with only metadata
	Empty     bool // it has no prompt
	Trashed   bool
	Agent     string
	Account   string // the root that holds the newest copy; this node's, for preference
}

// Find looks for a conversation, and stages what this node's disk has of it. If there is none and a root could not be
// read, that is an error.
func (s *stager) Find(ctx context.Context, id uuid.UUID) (Found, error) {
	entries, problem, err := s.stageHistory(ctx, id)
	if err != nil {
		return Found{}, err
	}
	files, err := s.db.FilesAbout(ctx, id)
	if err != nil {
		return Found{}, err
	}
	if len(entries) == 0 {
		i := slices.IndexFunc(files, func(f store.File) bool { return s.tracker.isHere(f) && f.OnDisk })
		if i < 0 {
			return Found{}, errUnreadable(problem)
		}
		// A purged or blank file that is still on the disk keeps its id from being used again.
		f := files[i]
		return Found{Exists: true, Empty: true, Trashed: f.PurgedAt != nil, Agent: f.Agent, Account: f.Account}, nil
	}
	c := choose(entries, func(model.Conversation) bool { return false })
	found := Found{
		Exists:    true,
		Resumable: c.Resumable,
		Empty:     c.UserPrompts == 0,
		Trashed:   c.TrashedAt != nil,
		Agent:     c.Agent,
		Account:   c.Account,
	}
	files = slices.DeleteFunc(files, func(f store.File) bool { return f.Entry != c.Copy || !s.tracker.isHere(f) })
	if len(files) > 0 {
		found.Account = slices.MaxFunc(files, oldestFirst).Account
	}
	return found, nil
}

func oldestFirst(a, b store.File) int {
	return cmp.Or(a.Info.Last.Compare(b.Info.Last), cmp.Compare(a.Size, b.Size), a.WrittenAt.Compare(b.WrittenAt))
}

// Copies is what the index has of a conversation's copies.
type Copies struct {
	Accounts []string // this node's roots that have had one
	Diverged bool
	LastAt   time.Time // of the newest record in any
}

// Copies describes the copies of a conversation, as [Scanner.Find] left them.
func (s *stager) Copies(ctx context.Context, id uuid.UUID) (Copies, error) {
	files, err := s.db.FilesAbout(ctx, id)
	var copies Copies
	entries := map[model.FileID]bool{}
	for _, f := range files {
		if f.Kind != transcript.KindPrimary || f.Entry == 0 || f.PurgedAt != nil {
			continue
		}
		entries[f.Entry] = true
		if f.Info.Last.After(copies.LastAt) {
			copies.LastAt = f.Info.Last
		}
		if s.tracker.isHere(f) {
			copies.Accounts = append(copies.Accounts, f.Account)
		}
	}
	copies.Diverged = len(entries) > 1
	return copies, err
}

func errUnreadable(problem error) error {
	if problem == nil {
		return nil
	}
	const message = "the agent's transcripts cannot all be read (%s); mend that and try again"
	return fault.Unavailable(message, storable(problem.Error())).WithCause(problem)
}

// choose returns the entry to carry on from: the first that can be resumed, and among those the first that is preferred.
func choose(entries []model.Conversation, preferred func(model.Conversation) bool) model.Conversation {
	best := slices.IndexFunc(entries, func(c model.Conversation) bool { return c.Resumable && preferred(c) })
	if best < 0 {
		best = slices.IndexFunc(entries, func(c model.Conversation) bool { return c.Resumable })
	}
	return entries[max(best, 0)]
}

// stageHistory stages this node's files of a conversation and of those that its history starts in, and returns its
// entries.
func (s *stager) stageHistory(ctx context.Context, id uuid.UUID) (entries []model.Conversation, problem, err error) {
	sel := conversation(id.String())
	for more := true; more; {
		if problem, err = s.scan(ctx, sel); err != nil {
			return nil, nil, err
		}
		if entries, err = s.db.Entries(ctx, id); err != nil {
			return nil, nil, err
		}
		more = false
		for _, c := range entries {
			if c.Awaits != nil && !sel.conversations[c.Awaits.String()] {
				sel.conversations[c.Awaits.String()] = true
				more = true
			}
		}
	}
	return entries, problem, nil
}

// Keep implements [live.History].
func (s *stager) Keep(ctx context.Context, id uuid.UUID) error {
	if _, _, err := s.stageHistory(ctx, id); err != nil {
		return err
	}
	files, err := s.db.FilesAbout(ctx, id)
	if err != nil {
		return err
	}
	return s.stageForks(ctx, files)
}

// stageForks stages the conversations whose history starts in one of the files, and that no scan has reached or will.
// Only then does the index know that those files must outlast a purge.
func (s *stager) stageForks(ctx context.Context, files []store.File) error {
	owners := map[string]string{} // by the ids that a fork may name them by
	for _, f := range files {
		if r := s.tracker.rootByID(f.RootID); r != nil && r.entryAt(f.Path).file.Chained {
			owner := idText(f.Conversation)
			owners[owner], owners[f.Part] = owner, owner
		}
	}
	if len(owners) == 0 {
		return nil
	}
	_, targets, err := s.tracker.changes(ctx, selection{all: true, transcripts: true, chained: true, excluded: true})
	if err != nil {
		return err
	}
	forks := selection{conversations: map[string]bool{}, excluded: true}
	for _, t := range targets {
		disk, err := t.root.open(ctx, t.entry)
		if err != nil {
			continue // a scan reports it
		}
		info := t.opening(disk)
		if info.Base != nil && owners[info.Base.ID] != "" && owners[info.Base.ID] != info.Conversation {
			forks.conversations[info.Conversation] = true
		}
		if err := cmp.Or(disk.Close(), ctx.Err()); err != nil {
			return err
		}
	}
	if len(forks.conversations) > 0 {
		_, err = s.scan(ctx, forks)
	}
	return err
}

// Newest returns the few newest conversations of a directory on this node that a person drove and prompted, the
// trashed aside. It stages only as many of the directory's files as it takes to be sure.
func (s *stager) Newest(ctx context.Context, agent, dir string) ([]uuid.UUID, error) {
	population := transcript.Population(dir)
	sel := selection{population: population, transcripts: true, excluded: true}
	surveys, targets, err := s.tracker.changes(ctx, sel)
	if err != nil {
		return nil, err
	}
	targets = slices.DeleteFunc(targets, func(t *target) bool { return t.root.Agent != agent })
	// Of an excluded flood, only the very newest are worth staging.
	const mostExcluded = 4 * newestCount
	var (
		p        pass
		excluded int
	)
	for {
		newest, err := s.db.NewestIn(ctx, agent, s.tracker.node, dir, newestCount)
		if err != nil {
			return nil, err
		}
		if areTheNewest(newest, targets) {
			if problem := p.problemOf(agent, surveys); problem != nil {
				return nil, errUnreadable(problem)
			}
			return conversationIDs(newest), nil
		}
		var step []*target
		for ; len(targets) > 0 && len(step) < newestCount; targets = targets[1:] {
			t := targets[0]
			if t.excluded {
				excluded++
			}
			isWorthIt := !t.excluded || excluded <= mostExcluded
			if isWorthIt && t.population(ctx) == population {
				step = append(step, t)
			}
		}
		if err := s.stageAll(ctx, &p, step); err != nil {
			return nil, err
		}
	}
}

// areTheNewest reports whether no unstaged file could take the place of a staged entry. Both are newest first.
func areTheNewest(staged []model.Conversation, unstaged []*target) bool {
	if len(unstaged) == 0 {
		return true
	}
	return len(staged) == newestCount && staged[newestCount-1].At.After(unstaged[0].status.Written)
}

// problemOf returns the first thing under an agent's roots that could not be read.
func (p *pass) problemOf(agent string, surveys []survey) (problem error) {
	for _, sv := range surveys {
		if sv.root.Agent == agent {
			problem = cmp.Or(problem, sv.problem, p.problems[sv.root])
		}
	}
	return problem
}

func conversationIDs(entries []model.Conversation) []uuid.UUID {
	ids := make([]uuid.UUID, len(entries))
	for i, c := range entries {
		ids[i] = c.ID
	}
	return ids
}
