package store

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"commander/shared/fault"
)

// ExportJobLease is how long a job counts without being touched. After that an unfinished one is started again,
// and a finished one is too old to hand out.
const ExportJobLease = time.Minute

// ExportJob is an export that is built in the background.
type ExportJob struct {
	ID uuid.UUID
	Export
	Done    bool
	Failure string // why it is done without a zip
	Starts  int
}

const exportJobColumns = "id, dir, scope, sid, copy, project, node, cwd, redact, worktrees, done, failure, starts"

// JoinExportJob returns the job for e, which all who ask meanwhile share. If start is true, nothing is working on
// it, and this caller alone is to start it.
func (s *Store) JoinExportJob(ctx context.Context, e Export) (job ExportJob, start bool, err error) {
	// An unfinished job is kept longer, so that its starts are counted.
	err = exec(ctx, s.pool,
		`DELETE FROM export_jobs WHERE touched_at < now() - $1::interval * CASE WHEN done THEN 1 ELSE 10 END`,
		ExportJobLease)
	if err != nil {
		return job, false, err
	}
	err = s.inTx(ctx, func(tx pgx.Tx) error {
		export := []any{e.Dir, e.Scope, e.SID, e.Copy, e.Project, e.Node, e.Cwd, e.Redact, e.Worktrees}
		// This locks the row even where it changes nothing.
		tag, err := tx.Exec(ctx, `
			INSERT INTO export_jobs AS j (dir, scope, sid, copy, project, node, cwd, redact, worktrees)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
			ON CONFLICT (dir, scope, sid, copy, project, node, md5(cwd), redact, worktrees)
			DO UPDATE SET starts = j.starts + 1, touched_at = now()
			WHERE NOT j.done AND j.touched_at < now() - $10::interval`, append(export, ExportJobLease)...)
		if err != nil {
			return err
		}
		start = tag.RowsAffected() > 0
		job, err = one[ExportJob](ctx, tx, nil, `SELECT `+exportJobColumns+` FROM export_jobs
			WHERE (dir, scope, sid, copy, project, node, cwd, redact, worktrees)
				= ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
			export...)
		return err
	})
	return job, start, err
}

// TouchExportJob renews the lease of an unfinished job, and returns it. Any other is not found.
func (s *Store) TouchExportJob(ctx context.Context, id uuid.UUID) (ExportJob, error) {
	return one[ExportJob](ctx, s.pool, fault.NotFound("there is no unfinished export %s", id),
		`UPDATE export_jobs SET touched_at = now() WHERE id = $1 AND NOT done RETURNING `+exportJobColumns, id)
}

// FinishExportJob records a job's outcome, unless it has one.
func (s *Store) FinishExportJob(ctx context.Context, id uuid.UUID, failure string) error {
	return exec(ctx, s.pool,
		`UPDATE export_jobs SET done = true, failure = $2, touched_at = now() WHERE id = $1 AND NOT done`, id, failure)
}

// DeleteExportJob forgets a job, so that the next request for its export builds a new one.
func (s *Store) DeleteExportJob(ctx context.Context, id uuid.UUID) error {
	return exec(ctx, s.pool, `DELETE FROM export_jobs WHERE id = $1`, id)
}
