package store

import (
	"cmp"
	"context"

	"github.com/google/uuid"

	"commander/shared/fault"
	"commander/shared/model"
)

// The shelves that a population's policy puts its conversations on.
const (
	ShelfHot      = "hot"
	ShelfArchive  = "archive"
	ShelfExcluded = "excluded"
)

// Place names a directory on a node.
func Place(node, cwd string) string { return model.Place(node, cwd) }

// conversationQuery selects Conversations; the view is c.
const conversationQuery = `SELECT c.*, (SELECT name FROM roots WHERE id = c.root_id) AS account FROM shelved c`

// A row leaves its plain summary empty where that is the same as its summary. These two take it out and put it back.
func unlessSame(plain, summary string) string {
	if plain == summary {
		return ""
	}
	return plain
}

func fillPlainSummary(c *Conversation) { c.PlainSummary = cmp.Or(c.PlainSummary, c.Summary) }

// listEntries runs a query of whole entries.
func listEntries(ctx context.Context, q querier, sql string, args ...any) ([]Conversation, error) {
	entries, err := list[Conversation](ctx, q, sql, args...)
	for i := range entries {
		fillPlainSummary(&entries[i])
	}
	return entries, err
}

// Entries returns the staged entries of a conversation: the newest first, and the trashed last.
func (s *Store) Entries(ctx context.Context, id uuid.UUID) ([]Conversation, error) {
	return listEntries(ctx, s.pool,
		conversationQuery+` WHERE id = $1 ORDER BY trashed_at IS NOT NULL, at DESC, copy DESC`, id)
}

// Conversation returns the entry that has the file named by copy or, for 0, the first of [Store.Entries].
func (s *Store) Conversation(ctx context.Context, id uuid.UUID, copyID FileID) (Conversation, error) {
	entry, err := one[Conversation](ctx, s.pool, ErrNoConversation(id, copyID), conversationQuery+`
		WHERE id = $1 AND ($2::bigint = 0 OR copy = (SELECT entry FROM files WHERE id = $2))
		ORDER BY trashed_at IS NOT NULL, at DESC, copy DESC LIMIT 1`, id, copyID)
	fillPlainSummary(&entry)
	return entry, err
}

// ErrNoConversation is the fault for a conversation, or a copy of it, that is not known.
func ErrNoConversation(id uuid.UUID, copyID FileID) error {
	if copyID != 0 {
		return fault.NotFound("conversation %s has no copy %s; it may have been deleted for good", id, copyID.Hex())
	}
	return fault.NotFound("there is no conversation %s; it may have been deleted for good", id)
}

// Decorate adds to entries what holds them now, and their projects.
func (s *Store) Decorate(ctx context.Context, entries []Conversation) error {
	ids, cwds := make([]uuid.UUID, len(entries)), make([]string, len(entries))
	for i, c := range entries {
		ids[i], cwds[i] = c.ID, c.Cwd
	}
	holders, err := s.Holders(ctx, ids...)
	if err != nil {
		return err
	}
	projects, err := list[Project](ctx, s.pool, `SELECT * FROM projects WHERE path = ANY($1)`, cwds)
	if err != nil {
		return err
	}
	for i := range entries {
		setHolder(&entries[i], holders)
		setProject(&entries[i], projects)
	}
	return s.followMoves(ctx, entries, ids, projects)
}

func setHolder(c *Conversation, holders []Holder) {
	for _, h := range holders {
		if h.Conversation != c.ID {
			continue
		}
		if h.Kind == HeldByDaemon {
			c.Daemon = &Daemon{Short: h.Short, Live: true, Cwd: h.Cwd, CLIVersion: h.CLIVersion, Root: h.Root}
		}
		if c.Holder == nil || h.Kind == HeldBySession { // a session attached to a worker is the one to open
			c.Active, c.Holder = true, &h
		}
	}
}

// setProject prefers the project on the entry's own node to one where it only has a copy.
func setProject(c *Conversation, projects []Project) {
	for _, p := range projects {
		if p.Path != c.Cwd {
			continue
		}
		isFirstWithCopy := c.Project == nil && c.IsAt(p)
		if p.Node == c.Node || isFirstWithCopy {
			c.Project = &p.ID
		}
	}
}

// UnstagedNode returns a node that is up and has the conversation in an excluded
// population, or else one that is down, or else "". A machine that only claims to have it does not count.
func (s *Store) UnstagedNode(ctx context.Context, id uuid.UUID) (string, error) {
	node, err := firstValue[string](ctx, s.pool, `SELECT node FROM unstaged u JOIN roots r ON r.id = u.root_id
		WHERE conversation = $1 AND position IS NOT NULL AND NOT is_stranger(node, $1)
		ORDER BY node NOT IN (SELECT name FROM up_nodes), node IN (SELECT name FROM machines), node LIMIT 1`, id)
	if node == nil {
		return "", err
	}
	return *node, nil
}
