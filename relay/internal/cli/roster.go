package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"commander/relay/internal/cli/client"
	"commander/shared/fault"
	"commander/shared/model"
)

// roster is the sessions, and the projects that they are in.
type roster struct {
	sessions []model.Session
	projects map[uuid.UUID]model.Project
}

// untrashed are the states that most commands look among.
const untrashed = model.StateOpen + "," + model.StateArchived

func loadRoster(ctx context.Context, api *client.Client, states string) (roster, error) {
	sessions, err := client.List[model.Session](ctx, api, "/api/sessions", client.Query{"state": states}, "sessions", 0)
	if err != nil {
		return roster{}, err
	}
	projects, err := listProjects(ctx, api)
	r := roster{sessions, map[uuid.UUID]model.Project{}}
	for _, p := range projects {
		r.projects[p.ID] = p
	}
	return r, err
}

// candidates names each session by itself, and as project/name.
func (r roster) candidates() []candidate {
	candidates := make([]candidate, len(r.sessions))
	for i, s := range r.sessions {
		project := r.projects[s.ProjectID].Name
		candidates[i] = candidate{s.ID, []string{s.Name, project + "/" + s.Name}, project + ", " + status(s).short}
	}
	return candidates
}

// find takes a session's id or name, or the name of its worktree. It never takes a part of a name: if the session
// that was meant is gone, that could type into another, or remove it.
func (r roster) find(typed string) (model.Session, error) {
	candidates := r.candidates()
	inWorktree := func(c candidate, typed string) bool {
		i := slices.IndexFunc(r.sessions, func(s model.Session) bool { return s.ID == c.id })
		p := r.projects[r.sessions[i].ProjectID]
		return p.Parent != nil && p.Name == typed
	}
	i, err := pick("session", typed, candidates, inWorktree)
	if err != nil {
		return model.Session{}, err
	}
	if i >= 0 {
		return r.sessions[i], nil
	}
	near := slices.DeleteFunc(candidates, func(c candidate) bool { return !inName(c, typed) })
	if len(near) > 0 {
		return model.Session{}, fault.NotFound("there is no session %q; these come close:%s", typed, listed(near))
	}
	return model.Session{}, fault.NotFound("there is no session %.200q; "+
		"`commander ls --all` lists them, and `commander ls --trash` the trashed", typed)
}

func findSession(ctx context.Context, api *client.Client, typed string) (model.Session, error) {
	r, err := loadRoster(ctx, api, untrashed)
	if err != nil {
		return model.Session{}, err
	}
	return r.find(typed)
}

// each acts on the named sessions, and prints those that it changed. It finds them all before it acts on any, and
// goes on after one that fails.
func (r roster) each(names []string, asJSON bool, done string, act func(*model.Session) error) error {
	var chosen []model.Session
	for _, name := range names {
		s, err := r.find(name)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(chosen, func(other model.Session) bool { return other.ID == s.ID }) {
			chosen = append(chosen, s)
		}
	}
	var failures []error
	changed := []model.Session{}
	for _, s := range chosen {
		stop := busy("Working on %s", label(s))
		err := act(&s)
		stop()
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", label(s), err))
			continue
		}
		changed = append(changed, s)
		if !asJSON {
			tell("%s %s.", done, label(s))
		}
	}
	if asJSON {
		failures = append(failures, printJSON(changed))
	}
	return errors.Join(failures...)
}

// label names a session in a message.
func label(s model.Session) string {
	return fmt.Sprintf("“%s” (%s)", inline(s.Name), shortID(s.ID))
}

// repository returns a session's project or, for a worktree, its repository's.
func (r roster) repository(s model.Session) model.Project {
	p := r.projects[s.ProjectID]
	if p.Parent != nil {
		return r.projects[*p.Parent]
	}
	return p
}
