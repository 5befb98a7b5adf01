package node

import (
	"context"

	"commander/functions/api"
	"commander/relay/internal/server/landing"
	"commander/relay/internal/server/queue"
	"commander/relay/internal/server/schedule"
	"commander/relay/internal/server/script"
	"commander/relay/internal/server/task"
	"commander/relay/internal/server/workspace"
	"commander/relay/internal/server/worktrees"
)

// startWork starts all that works with the sessions.
func (n *Node) startWork(ctx context.Context) {
	n.queues = queue.New(n.Store, n.sessions, n.cfg.Log, n.Name)
	n.onClose(n.queues.Close)
	n.startTasks()
	n.startLander(ctx)
	n.startSchedules()
	n.scrubber = newScrubber(n)
	n.surveyor = n.newSurveyor()
	n.background(n.scrubber.run, n.surveyor.Run, n.sweepOnTimer)
}

func (n *Node) startTasks() {
	n.scripts = &script.Runner{Store: n.Store, Sessions: n.sessions, Machine: n.machine}
	n.tasks = task.New(task.Config{
		Store:         n.Store,
		Log:           n.cfg.Log,
		Node:          n.Name,
		Sessions:      n.sessions,
		Scripts:       n.scripts,
		Agents:        n.machine.Catalog(),
		Git:           n.machine.Git(),
		Workspaces:    workspace.Keeper{Store: n.Store, Git: n.machine.Git()},
		PlanElsewhere: n.carrier().Plan,
	})
	n.background(n.tasks.Run)
}

func (n *Node) startLander(ctx context.Context) {
	n.lander = &landing.Lander{
		Store:            n.Store,
		Git:              n.machine.Git(),
		Sessions:         n.sessions,
		Tasks:            n.tasks,
		Log:              n.cfg.Log,
		Node:             n.Name,
		DiscardElsewhere: n.discardElsewhere,
	}
	n.lander.Recover(ctx)
}

func (n *Node) startSchedules() {
	n.schedules = schedule.New(schedule.Config{
		Store:     n.Store,
		Log:       n.cfg.Log,
		Node:      n.Name,
		Sessions:  n.sessions,
		Tasks:     n.tasks,
		Complete:  api.ScheduledSession,
		Alerted:   n.alerts.Wake,
		KeepsTime: n.cfg.SweepEvery > 0,
	})
	n.onClose(n.schedules.Close)
}

func (n *Node) newSurveyor() *worktrees.Surveyor {
	layout := n.machine.Layout()
	return worktrees.New(worktrees.Config{
		Store:     n.Store,
		Sources:   n.machine.Sources(),
		Log:       n.cfg.Log,
		Node:      n.Name,
		OwnDir:    layout.Worktrees,
		AgentDirs: layout.AgentWorktrees,
	})
}
