package store

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"commander/shared/fault"
	"commander/shared/model"
)

// ScheduleChanged is the kind of [Change] for a schedule, or one of its runs.
const ScheduleChanged = "schedule"

const (
	maxSchedules = 2000
	runsInList   = 10
)

// scheduleQuery lists schedules as c, with all that each depends on.
const scheduleQuery = `SELECT * FROM (
	SELECT s.id, s.project_id, s.name, s.cron, s.tz, s.prompt, s.worktree, s.options AS chosen,
		s.next_at, s.failures, s.problem, s.created_at, t.id AS token_id,
		coalesce(p.node, '') AS node, n.forgotten IS TRUE AS node_gone,
		n.name IS NOT NULL AND n.name NOT IN (SELECT name FROM up_nodes) AS node_down, a.persona_gone,
		s.problem <> '' OR s.next_at IS NOT NULL AND (t.id IS NULL OR p.id IS NULL OR n.forgotten OR a.persona_gone)
			AS needs_you
	FROM schedules s
	LEFT JOIN projects p ON p.id = s.project_id
	LEFT JOIN nodes n ON n.name = p.node
	LEFT JOIN tokens t ON t.id = s.token_id AND ` + unexpired + `,
	LATERAL (SELECT coalesce(s.options ->> 'persona', 'none') NOT IN (SELECT name FROM personas UNION SELECT 'none')
		AS persona_gone) a
	) c `

// inCareOfNode selects the schedules that the node $1 looks after: its own, and those that no node has any more.
const inCareOfNode = `(c.node IN ($1, '') OR c.node_gone)`

type scheduleRow struct {
	model.Schedule
	Chosen                          model.Options
	Node                            string // "" once its project is gone
	NodeGone, NodeDown, PersonaGone bool
}

// obstacle returns why no run of the schedule can start, or nil.
func (r scheduleRow) obstacle() error {
	switch {
	case r.TokenID == nil:
		return fault.Conflict("the token that made the schedule has been revoked or has expired; " +
			"resume the schedule to make it yours").WithCode("schedule_ended")
	case r.Node == "":
		return fault.Conflict("the schedule's project has been removed; choose another, or delete the schedule")
	case r.NodeGone:
		return fault.Conflict("the schedule's machine %q has been removed; move its project to another, "+
			"or delete the schedule", r.Node)
	case r.PersonaGone:
		return fault.Conflict("the schedule's persona %s has been deleted; make one of that name, or choose another",
			r.Chosen.Persona)
	}
	return nil
}

func (r scheduleRow) schedule() model.Schedule {
	s := r.Schedule
	s.Options = r.Chosen
	s.Obstacle = r.obstacle()
	s.Runs = []model.ScheduleRun{}
	if s.TokenID == nil {
		s.NextAt = nil
	}
	s.Paused = s.NextAt == nil
	switch {
	case s.Obstacle != nil:
		s.Problem = s.Obstacle.Error()
	case s.Problem == "" && r.NodeDown && !s.Paused:
		s.Problem = "the machine " + r.Node + " is down; a run that it misses starts when it is back"
	}
	return s
}

// schedules lists those that the rest of a query on c selects, without their runs.
func schedules(ctx context.Context, q querier, rest string, args ...any) ([]model.Schedule, error) {
	rows, err := list[scheduleRow](ctx, q, scheduleQuery+rest, args...)
	all := make([]model.Schedule, len(rows))
	for i, row := range rows {
		all[i] = row.schedule()
	}
	return all, err
}

// Schedules lists the schedules, oldest first, each with its last runs.
func (s *Store) Schedules(ctx context.Context, onlyNeedingYou bool, page Page) ([]model.Schedule, error) {
	all, err := schedules(ctx, s.pool, `WHERE (c.needs_you OR NOT $1) AND (c.created_at, c.id) > ($2, $3)
		ORDER BY c.created_at, c.id LIMIT $4`, onlyNeedingYou, page.After.Time, page.After.ID, page.limit())
	if err != nil {
		return nil, err
	}
	return all, s.fillRuns(ctx, all, runsInList)
}

// Schedule returns one schedule, with all the runs that are kept.
func (s *Store) Schedule(ctx context.Context, id uuid.UUID) (model.Schedule, error) {
	found, err := schedules(ctx, s.pool, `WHERE c.id = $1`, id)
	if err != nil {
		return model.Schedule{}, err
	}
	if len(found) == 0 {
		return model.Schedule{}, errNoSchedule(id)
	}
	err = s.fillRuns(ctx, found, keptRuns)
	return found[0], err
}

func (s *Store) fillRuns(ctx context.Context, all []model.Schedule, most int) error {
	ids := make([]uuid.UUID, len(all))
	byID := make(map[uuid.UUID]*model.Schedule, len(all))
	for i := range all {
		ids[i] = all[i].ID
		byID[all[i].ID] = &all[i]
	}
	runs, err := list[model.ScheduleRun](ctx, s.pool, `SELECT r.* FROM unnest($1::uuid[]) wanted (id),
		LATERAL (SELECT * FROM schedule_runs WHERE schedule_id = wanted.id ORDER BY started_at DESC LIMIT $2) r
		ORDER BY r.started_at DESC`, ids, most)
	for _, run := range runs {
		owner := byID[run.ScheduleID]
		owner.Runs = append(owner.Runs, run)
	}
	return err
}

// AddSchedule records a schedule. One without a name gets a number: alerts carry names, so none comes from a prompt.
func (s *Store) AddSchedule(ctx context.Context, c model.Schedule) (model.Schedule, error) {
	id := uuid.New()
	full := fault.Conflict("there are already %d schedules, which is the limit; delete one", maxSchedules)
	err := change(ctx, s.pool, full, `
		INSERT INTO schedules (id, project_id, token_id, name, cron, tz, prompt, worktree, options, next_at)
		SELECT $1, $2, $3, coalesce(nullif($4, ''), (
				SELECT 'Schedule ' || n FROM generate_series(1, $11::integer) n
				WHERE 'Schedule ' || n NOT IN (SELECT name FROM schedules) LIMIT 1)),
			$5, $6, $7, $8, $9, $10
		WHERE (SELECT count(*) FROM schedules) < $11::integer`,
		id, c.ProjectID, c.TokenID, c.Name, c.Cron, c.TZ, c.Prompt, c.Worktree, c.Options, c.NextAt, maxSchedules)
	if err != nil {
		return model.Schedule{}, err
	}
	return s.Schedule(ctx, id)
}

// EditSchedule replaces a schedule with what edit makes of it, which must not use the Store.
// The user has then seen to it, so its failures are forgotten.
func (s *Store) EditSchedule(
	ctx context.Context,
	id uuid.UUID,
	edit func(model.Schedule) (model.Schedule, error),
) (model.Schedule, error) {
	err := s.inTx(ctx, func(tx pgx.Tx) error {
		if err := lockSchedule(ctx, tx, id); err != nil {
			return err
		}
		found, err := schedules(ctx, tx, `WHERE c.id = $1`, id)
		if err != nil {
			return err
		}
		c, err := edit(found[0])
		if err != nil {
			return err
		}
		return exec(ctx, tx, `UPDATE schedules SET project_id = $2, token_id = $3, name = $4, cron = $5, tz = $6,
			prompt = $7, worktree = $8, options = $9, next_at = $10, failures = 0, problem = '' WHERE id = $1`,
			id, c.ProjectID, c.TokenID, c.Name, c.Cron, c.TZ, c.Prompt, c.Worktree, c.Options, c.NextAt)
	})
	if err != nil {
		return model.Schedule{}, err
	}
	return s.Schedule(ctx, id)
}

// DeleteSchedule deletes a schedule and its list of runs. Their sessions stay.
func (s *Store) DeleteSchedule(ctx context.Context, id uuid.UUID) error {
	return change(ctx, s.pool, errNoSchedule(id), `DELETE FROM schedules WHERE id = $1`, id)
}

// DueSchedules lists those in a node's care whose time has come, without their runs.
func (s *Store) DueSchedules(ctx context.Context, node string, now time.Time) ([]model.Schedule, error) {
	return schedules(ctx, s.pool, `WHERE c.next_at <= $2 AND `+inCareOfNode+` ORDER BY c.next_at`, node, now)
}

// NextDue returns the earliest time of the schedules in a node's care, or nil if they have none.
func (s *Store) NextDue(ctx context.Context, node string) (*time.Time, error) {
	return firstValue[time.Time](ctx, s.pool, `SELECT next_at FROM (`+scheduleQuery+`) c
		WHERE c.next_at IS NOT NULL AND `+inCareOfNode+` ORDER BY next_at LIMIT 1`, node)
}

// HaltSchedule pauses a schedule that is not paused, with the reason, and raises an alert for node to send.
func (s *Store) HaltSchedule(ctx context.Context, node string, id uuid.UUID, problem string) error {
	return s.inTx(ctx, func(tx pgx.Tx) error {
		_, err := halt(ctx, tx, node, id, problem)
		return err
	})
}

// halt pauses a schedule and raises the alert. It reports false, and does neither, if the schedule was paused already.
func halt(ctx context.Context, tx pgx.Tx, node string, id uuid.UUID, problem string) (bool, error) {
	halted, err := column[uuid.UUID](ctx, tx, `UPDATE schedules SET next_at = NULL, problem = $2
		WHERE id = $1 AND next_at IS NOT NULL RETURNING id`, id, problem)
	if len(halted) == 0 {
		return false, err
	}
	return true, raiseScheduleAlert(ctx, tx, node, id, model.SchedulePaused)
}

// ScheduleAlertSubject returns the names that an alert about a schedule carries.
func (s *Store) ScheduleAlertSubject(ctx context.Context, id uuid.UUID) (AlertSubject, error) {
	return one[AlertSubject](ctx, s.pool, errNoSchedule(id), `
		SELECT s.name, coalesce(p.name, 'a removed project') AS project, coalesce(r.name, '') AS repository,
			p.muted IS TRUE OR r.muted IS TRUE AS muted
		FROM schedules s LEFT JOIN projects p ON p.id = s.project_id LEFT JOIN projects r ON r.id = p.parent
		WHERE s.id = $1`, id)
}

func lockSchedule(ctx context.Context, tx pgx.Tx, id uuid.UUID) error {
	return change(ctx, tx, errNoSchedule(id), `SELECT FROM schedules WHERE id = $1 FOR NO KEY UPDATE`, id)
}

func errNoSchedule(id uuid.UUID) error {
	return fault.NotFound("there is no schedule %s; it may have been deleted", id)
}
