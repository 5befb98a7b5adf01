package store

import (
	"cmp"
	"context"

	"github.com/google/uuid"

	"commander/shared/search"
	"commander/shared/transcript"
)

// Where narrows conversations to a project or a directory. Its zero value selects all.
type Where struct {
	Agent   string
	Project uuid.UUID // with Node and Cwd; conversations of its sessions and former folders count too
	Node    string
	Cwd     string
	Dir     string // a population
	// Repository adds the other checkouts of Cwd. [Store.WithWorktrees] sets it.
	Repository *Repository
	// Reader is the node that asks. A machine says itself what its repositories hold, so for one this leaves out all
	// that [Store.IsWithheld].
	Reader string
}

// whereClause tests the conversation c against a Where. [Where.with] gives its parameters: $1 is the agent, $2 the
// repository and the reader as JSON, $3 the node, $4 the folder and $5 the population.
const whereClause = `$1 IN ('', c.agent) AND $5 IN ('', c.dir) AND ($4 = ''
	OR $3 = '' AND c.cwd = $4 OR $3 || E'\n' || $4 = ANY(c.places)
	OR (SELECT $2::jsonb -> 'folders') ? c.cwd OR (SELECT $2::jsonb -> 'places') ?| c.places
	OR c.id IN (SELECT claude_session_id FROM sessions WHERE project_id = ANY(` + whereProjects + `))
	OR c.id IN (SELECT conversation FROM carried_conversations m
		WHERE m.project_id = ANY(` + whereProjects + `) OR $3 = '' AND m.path = $4))
	AND ($2::jsonb ->> 'reader' IS NULL OR NOT is_withheld($2::jsonb ->> 'reader', c.id))`

const whereProjects = `ARRAY(SELECT jsonb_array_elements_text($2::jsonb -> 'projects')::uuid)`

// with returns the parameters of whereClause, followed by more.
func (w Where) with(more ...any) []any {
	var members Repository
	if w.Repository != nil {
		members = *w.Repository
	}
	members.Projects = append([]uuid.UUID{w.Project}, members.Projects...)
	scope := struct {
		Repository
		Reader string `json:"reader,omitempty"`
	}{members, w.Reader}
	return append([]any{w.Agent, scope, w.Node, w.Cwd, w.Dir}, more...)
}

// Folders returns the folders that w selects, on whichever node, or nil if it names none.
func (w Where) Folders() []string {
	switch {
	case w.Repository != nil:
		return w.Repository.paths
	case w.Cwd != "":
		return []string{w.Cwd}
	}
	return nil
}

// Populations returns the populations that w selects from, or nil for all.
func (w Where) Populations() (dirs []string) {
	for _, folder := range w.Folders() {
		dirs = append(dirs, transcript.Population(folder))
	}
	if w.Dir != "" {
		dirs = append(dirs, w.Dir)
	}
	return dirs
}

// NewestFirst compares entries in the order of the index.
func NewestFirst(a, b Conversation) int {
	return cmp.Or(b.At.Compare(a.At), cmp.Compare(b.Copy, a.Copy))
}

// ConversationFilter selects a page of the index.
type ConversationFilter struct {
	Where
	Archive  bool   // include that shelf
	Excluded bool   // likewise
	Match    string // the start of the id, or a part of the title, in any case
	After    Mark
	Limit    int
}

// Conversations returns a page of the untrashed entries, newest first. It leaves
// out those that a node which is up will give from its disk instead.
func (s *Store) Conversations(ctx context.Context, f ConversationFilter) ([]Conversation, error) {
	after := f.After.OrStart()
	return listEntries(ctx, s.pool, conversationQuery+` WHERE `+whereClause+`
		AND trashed_at IS NULL AND (at, copy) < ($6, $7)
		AND ($11 = '' OR starts_with(c.id::text, lower($11)) OR starts_with(native_id, $11)
			OR normalize(title, NFC) ~ $12)
		AND CASE shelf WHEN 'hot' THEN true WHEN 'archive' THEN $8 ELSE $9 AND NOT (on_disk AND EXISTS (
			SELECT FROM unstaged u JOIN roots r ON r.id = u.root_id JOIN up_nodes n ON n.name = r.node
			WHERE u.conversation = c.id AND u.root_id = c.root_id AND position IS NOT NULL)) END
		ORDER BY at DESC, copy DESC LIMIT $10`,
		f.with(after.At, after.Key, f.Archive, f.Excluded, f.Limit, f.Match, search.Pattern(f.Match))...)
}
