package store

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"commander/shared/fault"
	"commander/shared/model"
)

const (
	maxDrafts = 200
	// maxDraftBytes leaves room for all the drafts in one prompt.
	maxDraftBytes = 512 << 10
	// maxViewed is as many files as the changes list.
	maxViewed = 3000

	draftColumns = `id, path, line, end_line, side, quote, text`
	draftBytes   = `octet_length(path) + octet_length(quote) + octet_length(text)`
)

var (
	errNoDraft    = fault.NotFound("that comment is no longer a draft; it has been sent or deleted")
	errDraftsFull = fault.Conflict("a review holds up to %d comments and %d KiB; send these first",
		maxDrafts, maxDraftBytes>>10).WithCode("review_full")
	// ErrDraftsChanged refuses to send drafts that are no longer as they were read.
	ErrDraftsChanged error = fault.Conflict("some of these comments have been sent or deleted meanwhile, " +
		"so nothing was sent; look at the review again").WithCode("already_sent")
)

// Review returns how far the review of a session's changes has got.
func (s *Store) Review(ctx context.Context, session uuid.UUID) (r model.Review, err error) {
	last, err := one[struct{ ReviewedAt *time.Time }](ctx, s.pool, errNoSession(session),
		`SELECT reviewed_at FROM sessions LEFT JOIN checkpoints ON session_id = id WHERE id = $1`, session)
	if err != nil {
		return r, err
	}
	r.ReviewedAt = last.ReviewedAt
	r.Drafts, err = list[model.Draft](ctx, s.pool, `SELECT `+draftColumns+` FROM review_drafts
		WHERE session_id = $1 ORDER BY path COLLATE "C", line, created_at`, session)
	if err != nil {
		return r, err
	}
	r.Viewed, err = list[model.ViewedFile](ctx, s.pool,
		`SELECT path, fingerprint FROM viewed_files WHERE session_id = $1 ORDER BY viewed_at`, session)
	return r, err
}

// AddDraft saves a comment.
func (s *Store) AddDraft(ctx context.Context, session uuid.UUID, c model.Comment) (model.Draft, error) {
	return one[model.Draft](ctx, s.pool, errDraftsFull, `
		INSERT INTO review_drafts (session_id, path, line, end_line, side, quote, text)
		SELECT $1, $2, $3, $4, $5, $6, $7 FROM review_drafts WHERE session_id = $1
		HAVING count(*) < $8 AND coalesce(sum(`+draftBytes+`), 0) < $9
		RETURNING `+draftColumns,
		session, c.Path, c.Line, c.EndLine, c.Side, c.Quote, c.Text, maxDrafts, maxDraftBytes)
}

// EditDraft replaces a draft's text.
func (s *Store) EditDraft(ctx context.Context, session, id uuid.UUID, text string) (d model.Draft, err error) {
	err = s.inTx(ctx, func(tx pgx.Tx) error {
		err := change(ctx, tx, errNoDraft,
			`UPDATE review_drafts SET text = $3 WHERE session_id = $1 AND id = $2`, session, id, text)
		if err != nil {
			return err
		}
		d, err = one[model.Draft](ctx, tx, errDraftsFull, `SELECT `+draftColumns+` FROM review_drafts WHERE id = $2
			AND (SELECT coalesce(sum(`+draftBytes+`), 0) FROM review_drafts WHERE session_id = $1 AND id <> $2) < $3`,
			session, id, maxDraftBytes)
		return err
	})
	return d, err
}

// RemoveDraft deletes a draft.
func (s *Store) RemoveDraft(ctx context.Context, session, id uuid.UUID) error {
	return change(ctx, s.pool, errNoDraft, `DELETE FROM review_drafts WHERE session_id = $1 AND id = $2`, session, id)
}

// MarkViewed marks a file as viewed or, without a fingerprint, takes its mark away. The oldest marks give way.
func (s *Store) MarkViewed(ctx context.Context, session uuid.UUID, f model.ViewedFile) error {
	err := change(ctx, s.pool, errNoSession(session), `
		INSERT INTO viewed_files SELECT id, $2, $3 FROM sessions WHERE id = $1
		ON CONFLICT (session_id, md5(path)) DO UPDATE SET fingerprint = $3, viewed_at = clock_timestamp()`,
		session, f.Path, f.Fingerprint)
	if err != nil {
		return err
	}
	return exec(ctx, s.pool, `
		DELETE FROM viewed_files WHERE session_id = $1 AND (fingerprint = '' OR viewed_at <= (
			SELECT viewed_at FROM viewed_files WHERE session_id = $1 ORDER BY viewed_at DESC OFFSET $2 LIMIT 1))`,
		session, maxViewed)
}

// Checkpoint returns the commit that has a session's files as they were at its last review.
func (s *Store) Checkpoint(ctx context.Context, session uuid.UUID) (commit string, err error) {
	row, err := one[struct{ Commit string }](ctx, s.pool, model.ErrNoReview,
		`SELECT commit FROM checkpoints WHERE session_id = $1`, session)
	return row.Commit, err
}

// SetCheckpoint records that a session's files, as commit has them, have been reviewed.
func (s *Store) SetCheckpoint(ctx context.Context, session uuid.UUID, commit string) error {
	return setCheckpoint(ctx, s.pool, session, commit)
}

func setCheckpoint(ctx context.Context, q querier, session uuid.UUID, commit string) error {
	return exec(ctx, q, `INSERT INTO checkpoints VALUES ($1, $2)
		ON CONFLICT (session_id) DO UPDATE SET commit = $2, reviewed_at = now()`, session, commit)
}

// SendReview queues a prompt, deletes the drafts that it was made of, and records the checkpoint unless that is "".
// It does all of this or nothing, so a repeated request cannot send a draft twice.
func (s *Store) SendReview(
	ctx context.Context,
	session uuid.UUID,
	prompt string,
	drafts []uuid.UUID,
	checkpoint string,
) (queued model.Queued, err error) {
	queued.ID = uuid.New()
	queued.Queue, err = s.changeQueue(ctx, session, func(tx pgx.Tx, q SessionQueue) error {
		deleted, err := tx.Exec(ctx, `DELETE FROM review_drafts WHERE session_id = $1 AND id = ANY($2)`,
			session, drafts)
		if err != nil {
			return err
		}
		if int(deleted.RowsAffected()) != len(drafts) {
			return ErrDraftsChanged
		}
		if err := enqueue(ctx, tx, q, queued.ID, prompt); err != nil {
			return err
		}
		if checkpoint == "" {
			return nil
		}
		return setCheckpoint(ctx, tx, session, checkpoint)
	})
	return queued, err
}
