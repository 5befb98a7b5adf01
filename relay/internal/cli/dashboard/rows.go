package dashboard

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"commander/relay/internal/cli/look"
	"commander/shared/model"
)

// row is a session, or an attempt whose agent has no session yet.
type row struct {
	id         uuid.UUID
	session    *model.Session
	attempt    *model.Attempt
	project    model.Project
	repository model.Project // the project, unless that is a worktree
	depth      int           // below the rows of the sessions that started it
}

// rows lists the world by repository. The order does not follow the state, so rows stay where the user expects them.
func (w world) rows() []row {
	var rows []row
	add := func(r row, project uuid.UUID) {
		p, isKnown := w.projects[project]
		if !isKnown {
			return // it is being read
		}
		r.project, r.repository = p, p
		if r.project.Parent != nil {
			r.repository = w.projects[*r.project.Parent]
		}
		rows = append(rows, r)
	}
	attempts := map[uuid.UUID]*model.Attempt{}
	for _, task := range w.tasks {
		for _, attempt := range task.Attempts {
			attempts[attempt.SessionID] = &attempt
			_, hasSession := w.sessions[attempt.SessionID]
			if !hasSession && attempt.State != model.Discarded && attempt.State != model.Merged {
				add(row{id: attempt.SessionID, attempt: &attempt}, attempt.ProjectID)
			}
		}
	}
	for _, s := range w.sessions {
		if isListed(s) {
			add(row{id: s.ID, session: &s, attempt: attempts[s.ID]}, s.ProjectID)
		}
	}
	slices.SortFunc(rows, compareRows)
	return nested(rows)
}

// isListed leaves out the shells of scripts, apart from a dev server or a check that is running or has failed.
func isListed(s model.Session) bool {
	if s.Role != model.RunScript && s.Role != model.CheckScript {
		return s.Role == ""
	}
	exitCode, _ := look.ExitCode(s.Ending)
	return s.Process == model.Live || exitCode != 0
}

func compareRows(a, b row) int {
	switch {
	case a.repository.ID != b.repository.ID:
		return compareProjects(a.repository, b.repository)
	case a.project.ID != b.project.ID:
		return cmp.Or(
			a.project.CreatedAt.Compare(b.project.CreatedAt),
			compareProjects(a.project, b.project),
		)
	case a.attempt != nil: // a worktree has one, and it comes before the shells of its scripts
		return -1
	case b.attempt != nil:
		return 1
	}
	return cmp.Or(a.session.CreatedAt.Compare(b.session.CreatedAt), slices.Compare(a.id[:], b.id[:]))
}

func compareProjects(a, b model.Project) int {
	byName := cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name))
	return cmp.Or(byName, slices.Compare(a.ID[:], b.ID[:]))
}

func (r row) isWorktree() bool { return r.project.Parent != nil }

func (r row) isCheckedOut() bool { return r.attempt == nil || r.attempt.Step != model.StepCheckout }

func (r row) doing(activity string) bool {
	s := r.session
	return s != nil && s.Process == model.Live && s.Activity != nil && *s.Activity == activity
}

func (r row) isUnread() bool { return r.session != nil && r.session.Unread != nil }

func (r row) hasFailed() bool { return r.attempt != nil && r.attempt.State == model.Failed }

func (r row) needsYou() bool {
	if r.session != nil && r.session.CarryOnAt != nil {
		return false
	}
	hasNews := r.isUnread() && !r.doing(model.Working)
	return hasNews || r.doing(model.Waiting) || r.hasFailed()
}

// title is its name, and its worktree's. A name that only repeats the agent's says nothing beside that.
func (r row) title() string {
	switch {
	case r.session == nil:
		return r.attempt.Branch
	case !r.isWorktree():
		return r.session.Name
	case strings.EqualFold(r.session.Name, r.session.Agent), r.session.Name == r.project.Name:
		return r.project.Name
	}
	return r.session.Name + " · " + r.project.Name
}

// label names the row in a message.
func (r row) label() string { return "“" + r.title() + "”" }

func (r row) agent() string {
	switch {
	case r.session == nil:
		return r.attempt.Agent
	case r.session.Role != "":
		return "script"
	case r.session.Surface == model.Chat:
		return r.session.Agent + " chat"
	}
	return r.session.Agent
}

func (r row) status() look.Status {
	switch {
	case r.hasFailed():
		return look.Status{Text: r.attempt.Step + " failed", Style: look.Red}
	case r.session == nil && r.attempt.State == model.Preparing:
		return look.Status{Text: "preparing: " + r.attempt.Step, Style: look.Cyan}
	case r.session == nil:
		return look.Status{Text: "put away", Style: look.Faint}
	case r.attempt != nil && r.attempt.State == model.Merged && !r.needsYou() && !r.doing(model.Working):
		return look.Status{Text: model.Merged, Style: look.Green}
	}
	s := *r.session
	s.Queued = 0 // the outcome has that, in a column where it is never cut off
	status := look.StatusOf(s)
	status.Text = narrower.Replace(status.Text)
	return status
}

// narrower makes a failure's time fit the status column.
var narrower = strings.NewReplacer("usage limit, resets", "limit until", "usage limit, carries on", "goes on at",
	"overloaded, carries on", "goes on at")

var checkMarks = map[string]string{
	model.Running: look.Cyan.Paint("…"),
	model.Passed:  look.Green.Paint("✓"),
	model.Failed:  look.Red.Paint("✗"),
}

// outcome is the last column. It has the first that there is of: the queued prompts, an attempt's diff and check, and
// how long ago the session was used.
func (r row) outcome() string {
	switch {
	case r.session != nil && r.session.Queued > 0:
		return look.Cyan.Paint(fmt.Sprint(r.session.Queued, " queued"))
	case r.attempt != nil && r.attempt.Check != nil:
		return diffSize(r.attempt.Additions, r.attempt.Deletions) + " " + checkMarks[r.attempt.Check.State]
	case r.attempt != nil && r.attempt.Files > 0:
		return diffSize(r.attempt.Additions, r.attempt.Deletions)
	case r.session != nil:
		return look.Faint.Paint(look.Ago(r.session.ActiveAt))
	}
	return ""
}

// matches reports whether the row has each of the words somewhere.
func (r row) matches(words []string) bool {
	if len(words) == 0 {
		return true
	}
	about := []string{r.title(), r.repository.Name, r.agent(), r.status().Text}
	text := strings.ToLower(strings.Join(about, " "))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}

// shown returns the session whose screen stands for the row: its own, or that of the setup that comes before it.
func (w world) shown(r row) *model.Session {
	if r.session == nil && r.attempt.Setup != nil {
		if setup, isOpen := w.sessions[r.attempt.Setup.SessionID]; isOpen {
			return &setup
		}
	}
	return r.session
}
