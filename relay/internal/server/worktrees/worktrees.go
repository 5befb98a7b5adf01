// Package worktrees notes which repository each folder with a history belongs to, while the disk can still tell.
// So a worktree's conversations stay its repository's after it is removed, whoever made it.
package worktrees

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/machine"
	"commander/shared/store"
)

// pause keeps a stream of changes from being surveyed one by one.
const pause = 500 * time.Millisecond

// Config is what a [Surveyor] runs on.
type Config struct {
	Store   *store.Store
	Sources machine.Sources
	Log     *slog.Logger
	Node    string
	// OwnDir holds Commander's worktrees, as REPOSITORY/BRANCH. AgentDirs hold those of agents, as ID/REPOSITORY.
	OwnDir    string
	AgentDirs []string
}

// Surveyor looks at the folders of one node.
type Surveyor struct {
	cfg  Config
	wake chan struct{}

	mu         sync.Mutex
	changed    map[uuid.UUID]bool // conversations
	everything bool

	// Only Run uses these.
	repositories map[string]bool   // the main checkouts seen so far
	orphans      map[string]string // worktrees that were gone when first seen, with their repository's name
}

// New returns a surveyor, which does nothing until it runs.
func New(cfg Config) *Surveyor {
	return &Surveyor{
		cfg: cfg, wake: make(chan struct{}, 1),
		changed: map[uuid.UUID]bool{}, repositories: map[string]bool{}, orphans: map[string]string{},
	}
}

// Notice asks for a survey of the folders that a change concerns. It does not block.
func (s *Surveyor) Notice(change store.Change) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch change.Kind {
	case store.ConversationChanged:
		s.changed[change.ID] = true
	case store.ProjectChanged, store.AnythingChanged:
		s.everything = true
	default:
		return
	}
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// Run surveys until ctx ends.
func (s *Surveyor) Run(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.wake:
		}
		if err := s.surveyChanged(ctx); err != nil && ctx.Err() == nil {
			s.cfg.Log.Debug("the worktrees could not be noted; the next change tries again", "err", err)
			s.mu.Lock()
			s.everything = true
			s.mu.Unlock()
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
}

// Survey notes the worktrees of the repository that a file or folder is in, and returns the root of its own tree.
func (s *Surveyor) Survey(ctx context.Context, path string) (top string, err error) {
	found, err := s.cfg.Sources.Survey(ctx, []string{path})
	if err != nil {
		return "", err
	}
	return found[0].Top, s.record(ctx, found[0])
}

func (s *Surveyor) record(ctx context.Context, folder machine.Surveyed) error {
	if len(folder.Worktrees) == 0 {
		return nil
	}
	return s.cfg.Store.SeeWorktrees(ctx, s.cfg.Node, folder.Main, folder.Worktrees)
}

// takeChanged returns the conversations to look at, or nil for all.
func (s *Surveyor) takeChanged() []uuid.UUID {
	s.mu.Lock()
	defer s.mu.Unlock()
	ids := slices.AppendSeq([]uuid.UUID{}, maps.Keys(s.changed))
	if s.everything {
		ids = nil
	}
	s.changed, s.everything = map[uuid.UUID]bool{}, false
	return ids
}

func (s *Surveyor) surveyChanged(ctx context.Context) error {
	folders, err := s.cfg.Store.WorkedIn(ctx, s.cfg.Node, s.takeChanged())
	if err != nil {
		return err
	}
	found, err := s.cfg.Sources.Survey(ctx, folders)
	if err != nil {
		return err
	}
	recorded := map[string]bool{}
	for i, folder := range found {
		top, name := s.byConvention(folders[i])
		if folder.Gone && top != "" {
			s.orphans[top] = name
		}
		if folder.Main != "" && !recorded[folder.Main] {
			recorded[folder.Main] = true
			s.repositories[folder.Main] = true
			err = errors.Join(err, s.record(ctx, folder))
		}
	}
	return errors.Join(err, s.adoptOrphans(ctx))
}

// byConvention returns the root of the worktree that a folder was in, and the name of its repository's folder, if it
// is where Commander or an agent puts worktrees.
func (s *Surveyor) byConvention(folder string) (top, name string) {
	for _, dir := range append([]string{s.cfg.OwnDir}, s.cfg.AgentDirs...) {
		rest, ok := strings.CutPrefix(folder, dir+"/")
		parts := strings.Split(rest, "/")
		if !ok || len(parts) < 2 {
			continue
		}
		top = path.Join(dir, parts[0], parts[1])
		if dir == s.cfg.OwnDir {
			return top, parts[0]
		}
		return top, parts[1]
	}
	return "", ""
}

// adoptOrphans gives each worktree that was removed unseen to the repository of its name, if there is just one.
func (s *Surveyor) adoptOrphans(ctx context.Context) error {
	byName := map[string][]string{}
	for repository := range s.repositories {
		name := path.Base(repository)
		byName[name] = append(byName[name], repository)
	}
	for top, name := range s.orphans {
		if len(byName[name]) != 1 {
			continue
		}
		if err := s.cfg.Store.AdoptWorktree(ctx, s.cfg.Node, byName[name][0], top); err != nil {
			return err
		}
		delete(s.orphans, top)
	}
	return nil
}
