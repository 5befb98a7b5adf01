package dashboard

import (
	"io"

	tea "charm.land/bubbletea/v2"

	"commander/shared/model"
)

// action is what a key does to the selected row.
type action struct {
	key  string
	name string // in the line of hints; empty for one that only the help lists
	help string
	// refusal says why the row cannot take it, or returns "".
	refusal func(row) string
	run     func(*app, row) tea.Cmd
}

func actions() []action {
	return []action{
		{"enter", "attach", "Attach to the session", never, (*app).enter},
		{"a", "answer", "Answer what it is waiting at", unlessWaiting, (*app).openAnswer},
		{"s", "send", "Send it a prompt, or queue one", unlessStarted, (*app).openComposer},
		{"d", "diff", "Show its changes, and review them", unlessCheckedOut, (*app).openDiff},
		{"m", "merge", "Merge its worktree, commit, or open a pull request", unlessWorktree, (*app).openMerge},
		{"c", "tree", "Show its parent and children with their cost, and stop them", unlessInTree, (*app).openTree},
		{"l", "", "List and edit its queue", unlessStarted, (*app).openQueue},
		{"o", "", "Other things: check, dev server, stop, archive, discard", never, (*app).openOthers},
	}
}

func (a action) nameFor(r row) string {
	if a.key == "enter" && !r.canAttach() {
		return "open"
	}
	return a.name
}

// These say why a row cannot take an action, or return "".

func never(row) string { return "" }

func unlessWaiting(r row) string {
	if !r.doing(model.Waiting) {
		return r.label() + " is not waiting for an answer."
	}
	return ""
}

func unlessStarted(r row) string {
	if r.session == nil {
		return r.label() + " has no open session. Enter shows what can be done."
	}
	return ""
}

func unlessCheckedOut(r row) string {
	if !r.isCheckedOut() {
		return r.label() + " has no worktree yet."
	}
	return ""
}

func unlessWorktree(r row) string {
	if !r.isWorktree() {
		return r.label() + " is not in a worktree, so it has no branch of its own to merge. A task (t) gets one."
	}
	return unlessCheckedOut(r)
}

func (r row) canAttach() bool {
	return r.session != nil && r.session.Surface == model.Terminal && r.session.Process != model.Exited
}

// enter shows as much of a row as there is: its terminal, its chat, or how to get it going.
func (a *app) enter(r row) tea.Cmd {
	switch {
	case r.canAttach():
		return a.attach(*r.session)
	case r.session != nil && r.session.Process != model.Exited:
		a.list.zoomed = true
		return a.markRead(r)
	}
	return a.openOthers(r)
}

func (a *app) attach(s model.Session) tea.Cmd {
	a.list.stopPreview() // the session's output need not come twice
	run := terminalUse(func() error {
		api, err := a.Connect()
		if err != nil {
			return err
		}
		return a.Attach(a.ctx, api, s)
	})
	return tea.Exec(run, func(err error) tea.Msg {
		return step(func() tea.Cmd {
			if err != nil {
				a.fail(err)
			}
			a.list.rebuild()
			return nil
		})
	})
}

// terminalUse is a [tea.ExecCommand] that knows its own terminal.
type terminalUse func() error

func (use terminalUse) Run() error      { return use() }
func (terminalUse) SetStdin(io.Reader)  {}
func (terminalUse) SetStdout(io.Writer) {}
func (terminalUse) SetStderr(io.Writer) {}

// markRead records that the user has seen how a turn ended. At worst it stays unread.
func (a *app) markRead(r row) tea.Cmd {
	if !r.isUnread() {
		return nil
	}
	viewed := route[nothing]("POST "+sessionPath(*r.session)+"/viewed", nil)
	return try(a, viewed, func(nothing, error) tea.Cmd { return nil })
}
