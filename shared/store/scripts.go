package store

import (
	"context"

	"github.com/google/uuid"

	"commander/shared/fault"
	"commander/shared/model"
)

// turnsThere counts the turns that have ended in the project of the row "place".
const turnsThere = `(SELECT coalesce(sum(turns), 0) FROM sessions WHERE project_id = place.project_id)`

// ScriptRuns returns the last run of each script in each of the projects. A run is a session, so one in the trash is
// forgotten.
func (s *Store) ScriptRuns(ctx context.Context, projects ...uuid.UUID) ([]model.ScriptRun, error) {
	return list[model.ScriptRun](ctx, s.pool, `
		SELECT DISTINCT ON (s.project_id, role) s.project_id, role AS script, s.id AS session_id,
			s.created_at AS started_at,
			CASE WHEN process = 'live' THEN 'running'
				WHEN ending ->> 'reason' <> 'exited' THEN 'stopped'
				WHEN ending ->> 'exitCode' = '0' THEN 'passed' ELSE 'failed' END AS state,
			(ending ->> 'exitCode')::integer AS exit_code, process = 'parked' AS parked,
			role = 'check' AND place.checked_turns < `+turnsThere+` AS stale, coalesce(port, 0) AS port,
			CASE WHEN n.server IS NULL THEN n.url ELSE '' END AS node_url
		FROM sessions s JOIN projects p ON p.id = s.project_id JOIN nodes n ON n.name = p.node
			JOIN script_places place ON place.project_id = s.project_id
		WHERE s.project_id = ANY($1) AND role <> '' AND state <> 'trashed'
		ORDER BY s.project_id, role, s.created_at DESC`, projects)
}

// ForgetScriptRuns deletes the sessions in which a script ran in a project, unless they are live.
func (s *Store) ForgetScriptRuns(ctx context.Context, project uuid.UUID, script string) error {
	return exec(ctx, s.pool,
		`DELETE FROM sessions WHERE project_id = $1 AND role = $2 AND role <> '' AND process <> 'live'`,
		project, script)
}

// AgentIn returns the session of the agent that works in a project: the attempt's, or else the one used last.
func (s *Store) AgentIn(ctx context.Context, project uuid.UUID) (uuid.UUID, error) {
	missing := fault.Conflict("no agent has a session in this project; start one first").WithCode("no_agent")
	found, err := one[struct{ ID uuid.UUID }](ctx, s.pool, missing, `
		SELECT id FROM sessions WHERE project_id = $1 AND agent <> 'shell' AND state <> 'trashed'
		ORDER BY EXISTS (SELECT FROM attempts WHERE session_id = id) DESC, active_at DESC LIMIT 1`, project)
	return found.ID, err
}

// Ports returns the port of every project that has one.
func (s *Store) Ports(ctx context.Context) (map[uuid.UUID]int, error) {
	type place struct {
		ProjectID uuid.UUID
		Port      int
	}
	places, err := list[place](ctx, s.pool, `SELECT project_id, port FROM script_places`)
	ports := make(map[uuid.UUID]int, len(places))
	for _, p := range places {
		ports[p.ProjectID] = p.Port
	}
	return ports, err
}

// ClaimPort gives a project a port, unless it has one, or another project has this one.
func (s *Store) ClaimPort(ctx context.Context, project uuid.UUID, port int) error {
	return exec(ctx, s.pool, `INSERT INTO script_places (project_id, port) VALUES ($1, $2) ON CONFLICT DO NOTHING`,
		project, port)
}

// MarkChecked records that a check begins in a project, after all the turns that have ended there.
func (s *Store) MarkChecked(ctx context.Context, project uuid.UUID) error {
	return exec(ctx, s.pool,
		`UPDATE script_places place SET checked_turns = `+turnsThere+` WHERE project_id = $1`, project)
}

// DueChecks lists a node's worktrees that are to be checked after each turn, have had a turn since their last check,
// and are not in the middle of another. Unless only is zero, it looks at that worktree alone.
func (s *Store) DueChecks(ctx context.Context, node string, only uuid.UUID) ([]model.Project, error) {
	return list[model.Project](ctx, s.pool, `
		SELECT w.* FROM projects w JOIN projects repository ON repository.id = w.parent
		WHERE w.node = $1 AND ($2 OR w.id = $3) AND (w.check_each_turn OR repository.check_each_turn)
		AND (w.scripts ? 'check' OR repository.scripts ? 'check')
		AND (SELECT sum(turns) > coalesce((SELECT checked_turns FROM script_places WHERE project_id = w.id), 0)
				AND bool_or(process = 'live' AND last_outcome = 'done')
				AND NOT coalesce(bool_or(activity <> 'idle'), false)
			FROM sessions WHERE project_id = w.id AND role = '')`, node, only == uuid.Nil, only)
}
