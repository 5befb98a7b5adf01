package store

import (
	"context"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"commander/shared/fault"
	"commander/shared/model"
)

// ProjectEdit changes the fields that are not nil.
type ProjectEdit struct {
	Name     *string   `json:"name,omitempty" maxLength:"200"`
	Path     *string   `json:"path,omitempty" maxLength:"4096"`
	Node     *string   `json:"node,omitempty" maxLength:"200"`
	Muted    *bool     `json:"muted,omitempty"`
	Defaults *Defaults `json:"defaults,omitempty" doc:"Replaces all the defaults"`

	Scripts       *model.Scripts `json:"scripts,omitempty" doc:"Replaces all the scripts. Setting them is what accepts them."`
	CheckEachTurn *bool          `json:"checkEachTurn,omitempty"`
	SeenProposal  *string        `json:"seenProposal,omitempty" maxLength:"64" doc:"The digest of the proposed scripts that the user has accepted or declined"`

	AutoCarryOn *int `json:"autoCarryOn,omitempty" minimum:"0" maximum:"10" doc:"For the failures from now on. 0 turns it off."`
}

// AddProject makes a project, unless its node has one at that path already.
// Either way it returns the project.
func (s *Store) AddProject(ctx context.Context, p Project) (Project, error) {
	return one[Project](ctx, s.pool, nil, `
		INSERT INTO projects (name, node, path, parent, defaults, base) VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (node, path) DO UPDATE SET parent = coalesce($4, projects.parent)
		RETURNING *`, p.Name, p.Node, p.Path, p.Parent, p.Defaults, p.Base)
}

// Project returns one project.
func (s *Store) Project(ctx context.Context, id uuid.UUID) (Project, error) {
	return one[Project](ctx, s.pool, errNoProject(id), `SELECT * FROM projects WHERE id = $1`, id)
}

// Projects lists the projects, oldest first.
func (s *Store) Projects(ctx context.Context, page Page) ([]Project, error) {
	return list[Project](ctx, s.pool,
		`SELECT * FROM projects WHERE (created_at, id) > ($1, $2) ORDER BY created_at, id LIMIT $3`,
		page.After.Time, page.After.ID, page.limit())
}

// EditProject applies e. A project does not move from under a running process;
// when it leaves a node that is down, the sessions that were live are parked.
// A machine without a link does not count as down, since its agents go on.
func (s *Store) EditProject(ctx context.Context, id uuid.UUID, e ProjectEdit) (p Project, err error) {
	err = s.inTx(ctx, func(tx pgx.Tx) error {
		old, err := lockProject(ctx, tx, id)
		if err != nil {
			return err
		}
		moves := e.moves(old)
		if moves {
			if err := prepareMove(ctx, tx, old); err != nil {
				return err
			}
		}
		p, err = one[Project](ctx, tx, nil, `
			UPDATE projects SET name = coalesce($2, name), path = coalesce($3, path), node = coalesce($4, node),
				defaults = coalesce($5, defaults), muted = coalesce($6, muted), scripts = coalesce($7, scripts),
				check_each_turn = coalesce($8, check_each_turn), seen_proposal = coalesce($9, seen_proposal),
				auto_carry_on = coalesce($10, auto_carry_on)
			WHERE id = $1 RETURNING *`,
			id, e.Name, e.Path, e.Node, e.Defaults, e.Muted, e.Scripts, e.CheckEachTurn, e.SeenProposal, e.AutoCarryOn)
		if err != nil {
			return err
		}
		if e.AutoCarryOn != nil {
			if err := dropUnwantedPlans(ctx, tx); err != nil {
				return err
			}
		}
		if !moves {
			return nil
		}
		if err := entrustMoved(ctx, tx, old, p); err != nil {
			return err
		}
		return leavePlace(ctx, tx, old, p)
	})
	if sqlState(err) == uniqueViolation {
		err = fault.Conflict("that folder is already another project on that node")
	}
	return p, err
}

// moves reports whether e gives the project another folder or another node.
func (e ProjectEdit) moves(p Project) bool {
	changesPath := e.Path != nil && *e.Path != p.Path
	changesNode := e.Node != nil && *e.Node != p.Node
	return changesPath || changesNode
}

// prepareMove refuses while a project's agents may be running, and parks those that a node which is down has left.
func prepareMove(ctx context.Context, tx pgx.Tx, p Project) error {
	if err := checkNoUnreachableAgents(ctx, tx, p); err != nil {
		return err
	}
	running, err := column[string](ctx, tx, `SELECT name FROM sessions
		WHERE project_id = $1 AND process = 'live' AND $2 IN (SELECT name FROM up_nodes)`, p.ID, p.Node)
	if err != nil {
		return err
	}
	if len(running) > 0 {
		const message = "the project has %d live sessions, among them %q; stop them before you move it"
		return fault.Conflict(message, len(running), running[0])
	}
	return exec(ctx, tx, parkSessions+` AND project_id = $1`, p.ID)
}

// RemoveProject deletes a project and its trashed sessions. It refuses while
// there are others. The folder and its conversations stay.
func (s *Store) RemoveProject(ctx context.Context, id uuid.UUID) error {
	return s.inTx(ctx, func(tx pgx.Tx) error {
		if _, err := lockProject(ctx, tx, id); err != nil {
			return err
		}
		if err := rememberWorktrees(ctx, tx, []uuid.UUID{id}); err != nil {
			return err
		}
		// These have a refusal of their own, because their shells are not listed among the sessions.
		scripts, err := column[string](ctx, tx, `SELECT role FROM sessions
			WHERE project_id = $1 AND state <> 'trashed' AND role <> '' AND process = 'live'`, id)
		if err != nil {
			return err
		}
		if len(scripts) > 0 {
			return fault.Conflict("the project's %s script is still running; stop it first", scripts[0])
		}
		inUse := fault.Conflict("the project still has sessions; move them to the trash first")
		return change(ctx, tx, inUse, `
			DELETE FROM projects WHERE id = $1
			AND NOT EXISTS (SELECT FROM sessions WHERE project_id = $1 AND state <> 'trashed' AND role = '')`, id)
	})
}

// lockProject waits for the starts under way in a project, and holds off new ones.
func lockProject(ctx context.Context, tx pgx.Tx, id uuid.UUID) (Project, error) {
	return one[Project](ctx, tx, errNoProject(id), `SELECT * FROM projects WHERE id = $1 FOR UPDATE`, id)
}

func errNoProject(id uuid.UUID) error {
	return fault.NotFound("there is no project %s; it may have been removed", id)
}

// checkNoUnreachableAgents refuses to take a project from a machine without a link. Its agents would run twice.
func checkNoUnreachableAgents(ctx context.Context, tx pgx.Tx, p Project) error {
	running, err := column[string](ctx, tx, `SELECT s.name FROM sessions s, machines m
		WHERE project_id = $1 AND process = 'live' AND m.name = $2 AND m.name NOT IN (SELECT name FROM up_nodes)`,
		p.ID, p.Node)
	if len(running) > 0 {
		const message = "the machine %q cannot be reached, and the session %q may be going on there; " +
			"bring it back, remove it if it is lost, or fork the conversation"
		return fault.Conflict(message, p.Node, running[0]).WithCode("conversation_in_use")
	}
	return err
}
