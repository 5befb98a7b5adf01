package dashboard

import (
	"fmt"
	"time"

	tea "charm.land/bubbletea/v2"

	"commander/shared/model"
)

// openOthers offers what is needed too seldom for a key of its own.
func (a *app) openOthers(r row) tea.Cmd {
	m := &menu{app: a, title: r.label()}
	if r.attempt != nil {
		offerRetry(m, r)
	}
	if r.session != nil {
		offerCarryOn(m, *r.session)
		offerResume(m, r)
	}
	if r.isCheckedOut() {
		offerScripts(m, r)
	}
	if r.session != nil {
		offerStop(m, r)
	}
	if r.isWorktree() {
		m.add("x", "Discard its worktree and branch…", func() tea.Cmd {
			a.replace(m, a.discardMenu(r))
			return nil
		})
	}
	a.open(m)
	return nil
}

// offerRetry adds why an attempt could not be prepared, and the ways to go on.
func offerRetry(m *menu, r row) {
	post := "POST /api/attempts/" + r.id.String()
	m.text = r.attempt.Error
	if r.hasFailed() {
		m.addRequest("r", "Try again", "It is being prepared again.", post+"/retry", nil)
	}
	if r.attempt.Step == model.StepSetup {
		m.addRequest("k", "Skip the setup, and start the agent", "The setup is skipped.", post+"/skip-setup", nil)
	}
}

// offerCarryOn adds why a session's turn failed, and the ways to go on.
func offerCarryOn(m *menu, s model.Session) {
	if s.LastError == nil {
		return
	}
	m.text = s.LastError.Message
	path := sessionPath(s) + "/carry-on"
	now, resets := time.Now(), s.LastError.ResetsAt
	if s.CarryOnAt != nil {
		label := "Do not carry on at " + model.Clock(*s.CarryOnAt, now)
		m.addRequest("w", label, "The plan is dropped.", "DELETE "+path, nil)
	} else if resets.After(now) {
		label := "Carry on when the limit resets, at " + model.Clock(resets, now)
		m.addRequest("w", label, "It will carry on after the reset.", "POST "+path, map[string]string{"when": "reset"})
	}
	m.addRequest("n", "Carry on now", "It carries on.", "POST "+path, map[string]string{"when": "now"})
}

func offerResume(m *menu, r row) {
	post := "POST " + sessionPath(*r.session)
	if r.isUnread() {
		m.addRequest("u", "Mark as read", "Marked as read.", post+"/viewed", nil)
	}
	if r.session.Process != model.Live && r.session.Role == "" {
		m.addRequest("r", "Resume it", "Resumed "+r.label()+".", post+"/revive", nil)
	}
}

func offerScripts(m *menu, r row) {
	scripts := r.project.Scripts.Or(r.repository.Scripts)
	post := "POST " + projectPath(r.project) + "/scripts/"
	hasFailedCheck := r.attempt != nil && r.attempt.Check != nil && r.attempt.Check.State == model.Failed
	isServing := r.attempt != nil && r.attempt.Run != nil && r.attempt.Run.State == model.Running
	if scripts.Check != "" {
		m.addRequest("c", "Run the check", "The check has started.", post+"check/start", nil)
	}
	if hasFailedCheck {
		const done = "The failure is queued for the agent."
		m.addRequest("f", "Send the check's failure to the agent", done, post+"check/send", nil)
	}
	if isServing {
		m.addRequest("v", "Stop the dev server", "The dev server has stopped.", post+"run/stop", nil)
	} else if scripts.Run != "" {
		m.addRequest("v", "Start the dev server", "The dev server has started.", post+"run/start", nil)
	}
}

func offerStop(m *menu, r row) {
	path := sessionPath(*r.session)
	if r.session.Process == model.Live {
		m.addRequest("s", "Stop its process", "Stopped "+r.label()+".", "POST "+path+"/stop", nil)
	}
	done := fmt.Sprintf("Archived %s. `commander archive --undo %.8s` brings it back.", r.label(), r.session.ID)
	m.addRequest("a", "Archive it", done, "PATCH "+path, map[string]bool{"archived": true})
}
