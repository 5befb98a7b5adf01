package store

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"commander/shared/fault"
	"commander/shared/model"
)

// TaskChanged is the kind of [Change] for a task, one of its attempts, or a run of their scripts.
const TaskChanged = "task"

// TaskFilter selects tasks. Its zero value selects all.
type TaskFilter struct {
	// Project is the one that they were started in, or the worktree of one of their attempts.
	Project uuid.UUID
	// Open leaves out the tasks that have no worktree left.
	Open bool
	Page
}

const taskQuery = `SELECT t.id, t.project_id, p.node, t.name, t.prompt, t.base, t.created_at
	FROM tasks t JOIN projects p ON p.id = t.project_id`

// ErrTaskKeyReused refuses a task whose Idempotency-Key belongs to another.
var ErrTaskKeyReused = errKeyStarted("task")

// AddTask records a task with its attempts.
func (s *Store) AddTask(ctx context.Context, t model.Task, key *model.StartKey) error {
	var keyText, digest *string
	if key != nil {
		keyText, digest = &key.Key, &key.Digest
	}
	return s.inTx(ctx, func(tx pgx.Tx) error {
		err := change(ctx, tx, ErrTaskKeyReused, `
			INSERT INTO tasks (id, project_id, name, prompt, base, key, digest)
			VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT (key) DO NOTHING`,
			t.ID, t.ProjectID, t.Name, t.Prompt, t.Base, keyText, digest)
		if err != nil {
			return err
		}
		batch := &pgx.Batch{}
		for i, a := range t.Attempts {
			batch.Queue(`INSERT INTO attempts (session_id, task_id, position, project_id, branch, options, plan)
				VALUES ($1, $2, $3, $4, $5, $6, $7)`, a.SessionID, t.ID, i, a.ProjectID, a.Branch, a.Options, a.Plan)
		}
		return tx.SendBatch(ctx, batch).Close()
	})
}

// Task returns one task.
func (s *Store) Task(ctx context.Context, id uuid.UUID) (model.Task, error) {
	return s.oneTask(ctx, errNoTask(id), `t.id = $1`, id)
}

// TaskOfProject returns the task that has an attempt in a worktree.
func (s *Store) TaskOfProject(ctx context.Context, worktree uuid.UUID) (model.Task, error) {
	missing := fault.NotFound("the project is no attempt at a task")
	return s.oneTask(ctx, missing, `t.id = (SELECT task_id FROM attempts WHERE project_id = $1)`, worktree)
}

// TaskStartedWith returns the task that a key started, or nil if there is none.
func (s *Store) TaskStartedWith(ctx context.Context, key model.StartKey) (*model.Task, error) {
	type start struct {
		ID     uuid.UUID
		Digest string
	}
	found, err := list[start](ctx, s.pool, `SELECT id, digest FROM tasks WHERE key = $1`, key.Key)
	if len(found) == 0 {
		return nil, err
	}
	if found[0].Digest != key.Digest {
		return nil, ErrTaskKeyReused
	}
	task, err := s.Task(ctx, found[0].ID)
	return &task, err
}

func (s *Store) oneTask(ctx context.Context, missing error, condition string, id uuid.UUID) (model.Task, error) {
	task, err := one[model.Task](ctx, s.pool, missing, taskQuery+` WHERE `+condition, id)
	if err != nil {
		return task, err
	}
	tasks := []model.Task{task}
	err = s.addAttempts(ctx, tasks)
	return tasks[0], err
}

// Tasks lists tasks, newest first.
func (s *Store) Tasks(ctx context.Context, f TaskFilter) ([]model.Task, error) {
	var before *time.Time
	if !f.After.Time.IsZero() {
		before = &f.After.Time
	}
	tasks, err := list[model.Task](ctx, s.pool, taskQuery+`
		WHERE ($1 OR t.project_id = $2 OR t.id = (SELECT task_id FROM attempts WHERE project_id = $2))
		AND (NOT $3 OR t.id IN (SELECT task_id FROM attempts a JOIN projects w ON w.id = a.project_id))
		AND ($4::timestamptz IS NULL OR (t.created_at, t.id) < ($4, $5))
		ORDER BY t.created_at DESC, t.id DESC LIMIT $6`,
		f.Project == uuid.Nil, f.Project, f.Open, before, f.After.ID, f.limit())
	if err != nil {
		return nil, err
	}
	return tasks, s.addAttempts(ctx, tasks)
}

func (s *Store) addAttempts(ctx context.Context, tasks []model.Task) error {
	byID := make(map[uuid.UUID]*model.Task, len(tasks))
	ids := make([]uuid.UUID, len(tasks))
	for i := range tasks {
		ids[i] = tasks[i].ID
		byID[tasks[i].ID] = &tasks[i]
	}
	attempts, err := s.attempts(ctx, `a.task_id = ANY($1)`, ids)
	for _, a := range attempts {
		byID[a.TaskID].Attempts = append(byID[a.TaskID].Attempts, a)
	}
	return err
}

// RenameTask changes a task's name. Its branches keep theirs.
func (s *Store) RenameTask(ctx context.Context, id uuid.UUID, name string) error {
	return change(ctx, s.pool, errNoTask(id), `UPDATE tasks SET name = $2 WHERE id = $1`, id, name)
}

// RemoveTask forgets a task that has no worktree left. Its conversations stay.
func (s *Store) RemoveTask(ctx context.Context, id uuid.UUID) error {
	if _, err := s.Task(ctx, id); err != nil {
		return err
	}
	inUse := fault.Conflict("the task still has worktrees; merge or discard its attempts first").WithCode("task_open")
	return change(ctx, s.pool, inUse, `DELETE FROM tasks WHERE id = $1
		AND NOT EXISTS (SELECT FROM attempts a JOIN projects w ON w.id = a.project_id WHERE task_id = $1)`, id)
}

// forgetPrompts takes from tasks all that was made from their prompt, when one of the entries $1 began with it.
const forgetPrompts = `WITH emptied AS (
		UPDATE tasks SET prompt = '', name = 'Task' WHERE id IN (
			SELECT task_id FROM attempts
			WHERE conversations && ARRAY(SELECT id FROM conversations WHERE copy = ANY($1)))
		RETURNING id)
	UPDATE attempts SET branch = '', plan = '{}', error = '', warnings = '{}' WHERE task_id IN (SELECT id FROM emptied)`

func errNoTask(id uuid.UUID) error {
	return fault.NotFound("there is no task %s; it may have been removed", id)
}
