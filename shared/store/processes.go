package store

import (
	"context"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"commander/shared/fault"
)

// ErrTrashed refuses to open or start a session that is in the trash.
var ErrTrashed error = fault.Conflict("the session is in the trash; restore it first").WithCode("trashed")

// StartSession claims row's conversation, records the session as live, and
// calls spawn, all in one transaction: if spawn fails, nothing has changed. It
// inserts the row when it is new. A conversation that another session has live
// is refused, naming that session.
//
// The commit can still fail after spawn has run; the caller then ends the
// process. spawn must not use the Store.
func (s *Store) StartSession(ctx context.Context, row Session, spawn func() error) (Session, error) {
	return s.startSession(ctx, row, func(pgx.Tx) error { return spawn() })
}

// startSession records row as live, and calls then in the same transaction once nothing stands in its way.
func (s *Store) startSession(ctx context.Context, row Session, then func(pgx.Tx) error) (started Session, err error) {
	err = s.inTx(ctx, func(tx pgx.Tx) error {
		moved := fault.Conflict("the project was moved or removed while the session was starting; try again")
		err := change(ctx, tx, moved, `SELECT FROM projects WHERE id = $1 AND node = $2 AND path = $3 FOR SHARE`,
			row.ProjectID, row.Node, row.Dir)
		if err != nil {
			return err
		}
		if row.Link != nil {
			if err := claim(ctx, tx, *row.Link, row.ID); err != nil {
				return err
			}
		}
		if err := admitChild(ctx, tx, row); err != nil {
			return err
		}
		if err := recordStart(ctx, tx, row); err != nil {
			return err
		}
		if err := then(tx); err != nil {
			return err
		}
		if started, err = one[Session](ctx, tx, nil, sessionQuery+` WHERE s.id = $1`, row.ID); err != nil {
			return err
		}
		if row.Key == nil {
			return nil
		}
		return useKey(ctx, tx, *row.Key, started)
	})
	return started, err
}

func recordStart(ctx context.Context, tx pgx.Tx, row Session) error {
	return change(ctx, tx, ErrTrashed, `
		INSERT INTO sessions (id, project_id, name, agent, surface, account, args, birth, fork_point,
			model, permission_mode, cwd, tuning, settings_at,
			claude_session_id, held, link_origin, cols, rows, process, created_at, active_at, role, env, persona,
			commander_tools, history_scope, parent)
		VALUES (@id, @project, @name, @agent, @surface, @account, coalesce(@args::text[], '{}'), @birth, @forkPoint,
			@model, @mode, @cwd, @tuning, statement_timestamp(),
			@link, @link, @origin, @cols, @rows, 'live', statement_timestamp(), statement_timestamp(),
			@role, coalesce(@env::text[], '{}'), @persona,
			@tools, @historyScope, (SELECT id FROM sessions WHERE id = @parent))
		ON CONFLICT (id) DO UPDATE SET surface = @surface, account = @account, birth = @birth, fork_point = @forkPoint,
			model = @model, permission_mode = @mode, cwd = @cwd, tuning = @tuning, settings_at = statement_timestamp(),
			claude_session_id = @link, held = @link, link_origin = @origin, linked_at = now(),
			cols = @cols, rows = @rows, process = 'live', ending = NULL, activity = NULL, waiting_for = NULL,
			request_id = NULL
		WHERE sessions.trashed_at IS NULL`,
		pgx.StrictNamedArgs{
			"id": row.ID, "project": row.ProjectID, "name": row.Name, "agent": row.Agent, "surface": row.Surface,
			"account": row.Account, "args": row.Args, "birth": row.Birth, "forkPoint": row.ForkPoint,
			"model": row.Model, "mode": row.PermissionMode, "cwd": row.Cwd, "tuning": row.Tuning,
			"link": row.Link, "origin": row.LinkOrigin, "cols": row.Cols, "rows": row.Rows,
			"role": row.Role, "env": row.Env, "persona": row.Persona,
			"tools": row.CommanderTools, "historyScope": row.HistoryScope, "parent": row.Parent,
		})
}

func lockConversation(ctx context.Context, tx pgx.Tx, id uuid.UUID) error {
	return exec(ctx, tx, `SELECT pg_advisory_xact_lock(hashtextextended($1, 0))`, id.String())
}

// claim waits for any other start on the conversation, then refuses if a
// session other than self has it live.
func claim(ctx context.Context, tx pgx.Tx, conversation, self uuid.UUID) error {
	if err := lockConversation(ctx, tx, conversation); err != nil {
		return err
	}
	holders, err := holdersOf(ctx, tx, conversation)
	for _, h := range holders {
		if h.Kind == HeldBySession && *h.SessionID != self {
			return h.InUse()
		}
	}
	return err
}

// parkSessions parks live sessions whose processes are gone without a trace.
const parkSessions = `
	UPDATE sessions SET process = 'parked', ending = '{"reason": "parked"}', held = NULL,
		activity = NULL, waiting_for = NULL, request_id = NULL, run = NULL, host_version = '',
		unread = CASE
			WHEN activity IN ('working', 'waiting')
				AND coalesce(waiting_for, '') NOT IN ('trust', 'startup', 'plan', 'dialog') THEN 'interrupted'
			ELSE unread END
	WHERE process = 'live'`

// ParkNode parks every session that is still recorded as live on node. Those
// that were in the middle of a turn become unread as interrupted.
func (s *Store) ParkNode(ctx context.Context, node string) error {
	return exec(ctx, s.pool, parkSessions+` AND project_id IN (SELECT id FROM projects WHERE node = $1)`, node)
}
