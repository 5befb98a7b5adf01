package store

import (
	"cmp"
	"context"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"commander/shared/model"
)

// Progress is what a node has learnt about a session's process. Its zero
// fields change nothing.
type Progress struct {
	Link           *uuid.UUID // the conversation that the process has moved to
	LinkOrigin     string
	Written        *uuid.UUID // a conversation that is now known to have a transcript
	Activity       *string    // "" when it is unknown
	WaitingFor     string     // set with Activity
	RequestID      string     // set with Activity
	Unread         *string    // "" clears it
	Turns          int        // how many more have ended
	LastOutcome    string     // set with Turns
	Typed          bool
	Cols, Rows     int
	Model          string
	PermissionMode string
	Cwd            *string // "" for the project's folder
	Tuning         *Tuning
	Ending         *Ending

	// Only [Store.RecordRun] applies these.
	Trouble    *Trouble
	Allowances *model.Allowances
}

// Then returns the progress that has the effect of p followed by next.
func (p Progress) Then(next Progress) Progress {
	if next.Link != nil {
		p.Link, p.LinkOrigin = next.Link, next.LinkOrigin
	}
	if next.Activity != nil {
		p.Activity, p.WaitingFor, p.RequestID = next.Activity, next.WaitingFor, next.RequestID
	}
	p.Written = cmp.Or(next.Written, p.Written)
	p.Unread = cmp.Or(next.Unread, p.Unread)
	p.Ending = cmp.Or(next.Ending, p.Ending)
	p.Cols = cmp.Or(next.Cols, p.Cols)
	p.Rows = cmp.Or(next.Rows, p.Rows)
	p.Model = cmp.Or(next.Model, p.Model)
	p.PermissionMode = cmp.Or(next.PermissionMode, p.PermissionMode)
	p.Cwd = cmp.Or(next.Cwd, p.Cwd)
	p.Tuning = cmp.Or(next.Tuning, p.Tuning)
	p.Turns += next.Turns
	p.LastOutcome = cmp.Or(next.LastOutcome, p.LastOutcome)
	p.Typed = p.Typed || next.Typed
	return p
}

// RecordProgress applies p to a session, unless it has moved off node.
func (s *Store) RecordProgress(ctx context.Context, node string, id uuid.UUID, p Progress) error {
	return recordProgress(ctx, s.pool, node, id, p)
}

func recordProgress(ctx context.Context, q querier, node string, id uuid.UUID, p Progress) error {
	return exec(ctx, q, `
		UPDATE sessions SET
			claude_session_id = coalesce(@link, claude_session_id),
			link_origin = CASE
				WHEN @written = coalesce(@link, claude_session_id) THEN 'transcript'
				ELSE coalesce(nullif(@origin, ''), link_origin) END,
			linked_at = CASE WHEN @link IS NULL THEN linked_at ELSE now() END,
			ending = coalesce(@ending, ending),
			process = CASE
				WHEN @ending IS NULL THEN process
				WHEN @ending->>'reason' = 'parked' THEN 'parked'
				ELSE 'exited' END,
			run = CASE WHEN @ending IS NULL THEN run END,
			host_version = CASE WHEN @ending IS NULL THEN host_version ELSE '' END,
			held = CASE WHEN @ending IS NULL AND process = 'live' THEN coalesce(@link, held) END,
			activity = CASE WHEN @ending IS NULL THEN nullif(coalesce(@activity, activity), '') END,
			waiting_for = CASE
				WHEN @ending IS NOT NULL THEN NULL
				WHEN @activity IS NULL THEN waiting_for
				ELSE nullif(@waitingFor, '') END,
			request_id = CASE
				WHEN @ending IS NOT NULL THEN NULL
				WHEN @activity IS NULL THEN request_id
				ELSE nullif(@request, '') END,
			unread = nullif(coalesce(@unread, unread), ''),
			turns = turns + @turns,
			last_outcome = coalesce(nullif(@outcome, ''), last_outcome),
			active_at = CASE WHEN @typed THEN clock_timestamp() ELSE active_at END,
			cols = coalesce(nullif(@cols, 0), cols),
			rows = coalesce(nullif(@rows, 0), rows),
			cwd = coalesce(@cwd, cwd),
			tuning = coalesce(@tuning, tuning),
			settings_at = CASE WHEN @model <> '' OR @mode <> '' OR @ending IS NOT NULL THEN now() ELSE settings_at END,
			model = coalesce(nullif(@model, ''), model),
			permission_mode = coalesce(nullif(@mode, ''), permission_mode)
		WHERE id = @id AND project_id IN (SELECT id FROM projects WHERE node = @node)`,
		pgx.StrictNamedArgs{
			"id": id, "node": node, "link": p.Link, "origin": p.LinkOrigin, "written": p.Written, "ending": p.Ending,
			"activity": p.Activity, "waitingFor": p.WaitingFor, "unread": p.Unread, "typed": p.Typed,
			"cols": p.Cols, "rows": p.Rows, "model": p.Model, "mode": p.PermissionMode,
			"cwd": p.Cwd, "tuning": p.Tuning, "request": p.RequestID, "turns": p.Turns, "outcome": p.LastOutcome,
		})
}
