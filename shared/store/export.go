package store

import (
	"context"
	"time"

	"github.com/google/uuid"

	"commander/shared/auth"
	"commander/shared/fault"
)

// Export says which files an export has.
type Export struct {
	Dir   string `json:"dir"`   // a population, or "" for all
	Scope string `json:"scope"` // ShelfHot, ShelfArchive or "both"
	// SID narrows it to one conversation, even in the trash, and Copy to the entry of it that has that file.
	SID  uuid.UUID `json:"sid" db:"sid"`
	Copy FileID    `json:"copy"`
	// Cwd narrows it to one folder, whose population is Dir: /a/b_c and /a/b/c share theirs. With Project and Node it
	// is that project's, as in [Where].
	Cwd     string    `json:"cwd,omitempty"`
	Project uuid.UUID `json:"project,omitzero"`
	Node    string    `json:"node,omitempty"`

	Worktrees bool `json:"worktrees,omitempty"` // take in the worktrees of Cwd's repository
	Redact    bool `json:"redact,omitempty"`    // mask secrets
}

// where selects the export's conversations, as the index lists them.
func (e Export) where(ctx context.Context, s *Store) (Where, error) {
	w := Where{Project: e.Project, Node: e.Node, Cwd: e.Cwd}
	if e.Cwd == "" {
		w = Where{Dir: e.Dir}
	}
	if !e.Worktrees {
		return w, nil
	}
	return s.WithWorktrees(ctx, w)
}

// ReadsDisk reports whether the export takes an excluded population from a node's disk, given the chance. It does not
// take those of other worktrees.
func (e Export) ReadsDisk(u Unexported) bool { return e.Dir == "" || u.Dir == e.Dir }

// These follow the parameters of [whereClause], and take the population as $6.
const (
	// hasNoOtherFolder tests that no other folder shares the population. Then what names no folder is the export's.
	hasNoOtherFolder = `NOT EXISTS (SELECT FROM conversations WHERE dir = $6 AND cwd NOT IN ('', $4))`
	// exportsEntry tests the conversation c.
	exportsEntry = `(` + whereClause + ` OR c.cwd = '' AND c.dir = $6 AND ` + hasNoOtherFolder + `)`
	// exportsLooseFile tests a file f that belongs to no entry.
	exportsLooseFile = `$6 IN ('', f.dir) AND ($4 IN ('', f.cwd) OR f.cwd = '' AND ` + hasNoOtherFolder + `)`
)

// ExportFiles returns the files of an export, by path. They are those of the untrashed entries in its scope, those
// that their history is read from and, as hot, those that belong to no entry. A purged file that a fork starts in has
// the Size of what the fork inherits.
func (s *Store) ExportFiles(ctx context.Context, e Export) ([]ExportFile, error) {
	w, err := e.where(ctx, s)
	if err != nil {
		return nil, err
	}
	return list[ExportFile](ctx, s.pool, `
		WITH chosen AS MATERIALIZED (
			SELECT copy, pieces FROM shelved c WHERE `+exportsEntry+`
				AND $7 IN ('both', replace(shelf, 'excluded', 'hot'))
				AND (id = $8 OR $10 AND trashed_at IS NULL)
				AND ($9::bigint = 0 OR copy = (SELECT entry FROM files WHERE id = $9))
		), inherited AS (
			SELECT ('x' || (p ->> 'file'))::bit(64)::bigint AS id, max((p ->> 'end')::bigint) AS stop
			FROM chosen, jsonb_array_elements(pieces) p WHERE p ? 'inherited' GROUP BY 1
		)
		SELECT f.id, root_id, path, generation, superseded, conversation, written_at,
			CASE WHEN purged_at IS NULL THEN size ELSE least(size, i.stop) END AS size,
			CASE WHEN purged_at IS NULL THEN sha256 END AS sha256
		FROM files f LEFT JOIN inherited i USING (id)
		WHERE retained AND i.id IS NOT NULL OR purged_at IS NULL AND (
			i.id IS NOT NULL OR entry IN (SELECT copy FROM chosen)
			OR entry = 0 AND $10 AND `+exportsLooseFile+` AND trashed_at IS NULL AND $7 <> 'archive')
		ORDER BY root_id, path, superseded, written_at DESC, f.id`,
		w.with(e.Dir, e.Scope, e.SID, e.Copy, e.SID == uuid.Nil)...)
}

// ExportFile is the little of a [File] that an export needs.
type ExportFile struct {
	ID           FileID
	RootID       int64
	Path         string
	Generation   int
	Superseded   bool
	Conversation uuid.UUID
	WrittenAt    time.Time
	Size         int64
	SHA256       []byte `db:"sha256"` // nil if it is not known
}

// RootsWithFiles returns every root that has ever given a file, configured or not.
func (s *Store) RootsWithFiles(ctx context.Context) ([]Root, error) {
	return list[Root](ctx, s.pool, `SELECT id, node, agent, name FROM roots
		WHERE id IN (SELECT root_id FROM files) OR id IN (SELECT root_id FROM unstaged)`)
}

// HasPopulation reports whether any transcript of a population is known.
func (s *Store) HasPopulation(ctx context.Context, dir string) (has bool, err error) {
	return s.CanExport(ctx, Export{Dir: dir})
}

// CanExport reports whether any transcript of an export's population, folder or project is known, in any scope.
func (s *Store) CanExport(ctx context.Context, e Export) (has bool, err error) {
	w, err := e.where(ctx, s)
	if err != nil {
		return false, err
	}
	err = s.pool.QueryRow(ctx, `SELECT EXISTS (SELECT FROM conversations c WHERE `+exportsEntry+`)
		OR EXISTS (SELECT FROM unstaged WHERE dir = $6)
		OR EXISTS (SELECT FROM files f WHERE entry = 0 AND purged_at IS NULL AND `+exportsLooseFile+`)`,
		w.with(e.Dir)...).Scan(&has)
	return has, err
}

// Unexported lists the excluded transcripts that an export covers, those of the nodes that are up first. They count
// as hot.
func (s *Store) Unexported(ctx context.Context, e Export) ([]Unexported, error) {
	w, err := e.where(ctx, s)
	if err != nil {
		return nil, err
	}
	return list[Unexported](ctx, s.pool, `
		SELECT node, dir, count(*), CASE WHEN node IN (SELECT name FROM up_nodes) THEN n.url ELSE '' END AS url
		FROM unstaged JOIN roots r ON r.id = root_id JOIN nodes n ON n.name = node
		WHERE ($1 IN ('', dir) OR dir = ANY($6)) AND $2 <> 'archive' AND (conversation = $3 OR $4)
			AND position IS NOT NULL AND NOT forgotten AND $5 IN ('', node)
		GROUP BY node, dir, n.url ORDER BY node NOT IN (SELECT name FROM up_nodes), node, dir`,
		e.Dir, e.Scope, e.SID, e.SID == uuid.Nil, e.Node, w.Populations())
}

// downloadLife is how long a download may be started. A browser may ask twice, so its code is not spent.
const downloadLife = 5 * time.Minute

// DownloadCode returns a code that stands for one export until it, or the token, expires or is revoked.
func (s *Store) DownloadCode(
	ctx context.Context,
	token uuid.UUID,
	e Export,
) (code string, expiresAt time.Time, err error) {
	code = auth.NewCode()
	err = s.pool.QueryRow(ctx, `
		WITH expired AS (DELETE FROM download_codes WHERE expires_at < now())
		INSERT INTO download_codes SELECT $1, id, $3, least(now() + $4, expires_at) FROM tokens WHERE id = $2
		RETURNING expires_at`, auth.Hash(code), token, e, downloadLife).Scan(&expiresAt)
	return code, expiresAt, err
}

// Download returns the export that a code stands for.
func (s *Store) Download(ctx context.Context, code string) (Export, error) {
	refusal := fault.Unauthorized("this download link is unknown or has expired; ask for the export again")
	found, err := one[struct{ Export Export }](ctx, s.pool, refusal,
		`SELECT export FROM download_codes WHERE hash = $1 AND expires_at > now()`, auth.Hash(code))
	return found.Export, err
}
