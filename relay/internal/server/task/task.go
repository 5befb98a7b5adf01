// Package task starts tasks, and gets their attempts ready.
//
// [Manager.Start] does only what is quick: it makes the branches and records the task. From then on each attempt's
// row says which step is next: checkout, setup or agent. [Manager.Run] takes these steps whenever a row changes.
// Every step may be repeated, so a server that was killed goes on where it was.
package task

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"strings"
	"sync"

	"github.com/google/uuid"
	"golang.org/x/sync/singleflight"

	"commander/relay/internal/machine"
	"commander/relay/internal/server/script"
	"commander/relay/internal/server/workspace"
	"commander/shared/fault"
	"commander/shared/live"
	"commander/shared/model"
	"commander/shared/store"
)

// Config is what a Manager works with.
type Config struct {
	Store      *store.Store
	Log        *slog.Logger
	Node       string
	Sessions   live.Sessions
	Agents     machine.Catalog
	Scripts    *script.Runner
	Git        machine.Git
	Workspaces workspace.Keeper
	// PlanElsewhere plans worktrees of p's repository on another node. drop takes them back.
	PlanElsewhere func(ctx context.Context, p model.Project, node string, wish machine.WorktreeWish) (
		planned []workspace.Planned, drop func() error, err error)
}

// Manager implements [live.Tasks] for one node.
type Manager struct {
	Config
	keyed singleflight.Group // lets the repeats of a request wait for the first
	wake  chan struct{}

	mu      sync.Mutex
	jobs    map[jobKey]*job
	changed chan struct{} // closed, and replaced, at each change of a session
}

// New returns a Manager, which prepares nothing until it is [Manager.Run].
func New(cfg Config) *Manager {
	return &Manager{Config: cfg, wake: make(chan struct{}, 1), jobs: map[jobKey]*job{}, changed: make(chan struct{})}
}

// Start implements [live.Tasks].
func (m *Manager) Start(ctx context.Context, p model.Project, req model.NewTask) (model.Task, error) {
	ctx = context.WithoutCancel(ctx) // a caller that hangs up must not leave half of it
	if req.Key == nil {
		return m.start(ctx, p, req)
	}
	shared, err, _ := m.keyed.Do(req.Key.Key+req.Key.Digest, func() (any, error) {
		first, err := m.Store.TaskStartedWith(ctx, *req.Key)
		if err != nil {
			return nil, err
		}
		if first != nil {
			return first.ID, nil
		}
		task, err := m.start(ctx, p, req)
		return task.ID, err
	})
	if err != nil {
		return model.Task{}, err
	}
	id, _ := shared.(uuid.UUID)
	return m.Store.Task(ctx, id)
}

func (m *Manager) start(ctx context.Context, p model.Project, req model.NewTask) (model.Task, error) {
	var all []model.Options
	for _, attempt := range req.Attempts {
		if err := m.checkAttempt(attempt); err != nil {
			return model.Task{}, err
		}
		all = append(all, attempt.Options)
	}
	name := cmp.Or(strings.TrimSpace(req.Name), nameFrom(req.Prompt))
	planned, drop, err := m.plan(ctx, p, req, branchNames(stemOf(req), all))
	if err != nil {
		return model.Task{}, err
	}

	task := model.Task{ID: uuid.New(), ProjectID: p.ID, Name: name, Prompt: req.Prompt, Base: planned[0].Worktree.Base}
	if p.Parent != nil { // the task must outlive the worktree that it was started from
		task.ProjectID = *p.Parent
	}
	for i, one := range planned {
		plan, _ := json.Marshal(one.Worktree) // it has only strings and booleans
		task.Attempts = append(task.Attempts, model.Attempt{
			SessionID: uuid.New(), ProjectID: one.Project.ID, Branch: one.Worktree.Branch,
			Options: all[i], Plan: plan,
		})
	}
	if err := m.Store.AddTask(ctx, task, req.Key); err != nil {
		return model.Task{}, errors.Join(err, drop())
	}
	return m.Store.Task(ctx, task.ID)
}

// checkAttempt refuses an attempt that could not start on this node. Another node checks its own as they start.
func (m *Manager) checkAttempt(attempt model.NewAttempt) error {
	if cmp.Or(attempt.Node, m.Node) != m.Node {
		return nil
	}
	if err := m.Sessions.Check(attempt.Options); err != nil {
		return err
	}
	a := m.Agents.Named(attempt.Agent)
	if a != nil && !a.Traits().Can.Prompt && attempt.Surface != model.Chat {
		return fault.Invalid("%s takes no first prompt, so it cannot attempt a task; "+
			"give it a prompt in agents.toml", attempt.Agent)
	}
	return nil
}

// plan makes a worktree for each attempt, on its node, or none at all.
func (m *Manager) plan(
	ctx context.Context,
	p model.Project,
	req model.NewTask,
	branches []string,
) (all []workspace.Planned, dropAll func() error, err error) {
	byNode := map[string][]int{}
	for i, a := range req.Attempts {
		node := cmp.Or(a.Node, m.Node)
		byNode[node] = append(byNode[node], i)
	}
	var drops []func() error
	dropAll = func() (err error) {
		for _, drop := range drops {
			err = errors.Join(err, drop())
		}
		return err
	}
	all = make([]workspace.Planned, len(branches))
	for node, positions := range byNode {
		wish := machine.WorktreeWish{Base: req.Base, Numbered: true}
		for _, i := range positions {
			wish.Branches = append(wish.Branches, branches[i])
		}
		planned, drop, err := m.planOn(ctx, p, node, wish)
		if err != nil {
			return nil, nil, errors.Join(err, dropAll())
		}
		drops = append(drops, drop)
		for n, i := range positions {
			all[i] = planned[n]
		}
	}
	return all, dropAll, nil
}

func (m *Manager) planOn(
	ctx context.Context,
	p model.Project,
	node string,
	wish machine.WorktreeWish,
) (planned []workspace.Planned, drop func() error, err error) {
	if node != m.Node {
		return m.PlanElsewhere(ctx, p, node, wish)
	}
	planned, err = m.Workspaces.Plan(ctx, p, wish)
	return planned, func() error { return m.Workspaces.Drop(ctx, p, planned...) }, err
}
