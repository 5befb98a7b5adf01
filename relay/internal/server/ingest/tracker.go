package ingest

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"sync/atomic"

	"commander/shared/store"
	"commander/shared/transcript"
	"commander/shared/transcript/formats"
	"commander/shared/transcript/journal"
)

// tracker knows the files under a node's roots: what the disk has, what the database has, and which are excluded.
// It remembers enough that a scan with nothing to do asks nothing about files of the database.
type tracker struct {
	db    *store.Store
	node  string
	roots []*root
	// journals are the roots that have been added since, which are those of the user's own agents.
	journals  atomic.Pointer[[]*root]
	rootAdded chan struct{}

	exclusions atomic.Pointer[exclusions]
	scanWanted chan struct{} // asks Run for a full scan
}

func newTracker(cfg Config) *tracker {
	t := &tracker{db: cfg.Store, scanWanted: make(chan struct{}, 1), rootAdded: make(chan struct{}, 1)}
	t.journals.Store(&[]*root{})
	t.exclusions.Store(&exclusions{})
	for _, r := range cfg.Roots {
		format, ok := formats.For(r.Agent)
		if !ok {
			continue
		}
		r.Path = filepath.Clean(r.Path)
		t.node = r.Node
		t.roots = append(t.roots, newRoot(r, format, cfg.Files, cfg.Store))
	}
	return t
}

func (t *tracker) allRoots() []*root {
	return append(slices.Clip(t.roots), *t.journals.Load()...)
}

// AddJournals starts to scan a root that has the journals of a user's own agent. Calls must not overlap.
func (s *Scanner) AddJournals(r Root) {
	t := s.tracker
	r.Path = filepath.Clean(r.Path)
	added := newRoot(r, journal.Format{Name: r.Agent}, s.cfg.Files, s.db)
	journals := append(slices.Clip(*t.journals.Load()), added)
	t.journals.Store(&journals)
	select {
	case t.rootAdded <- struct{}{}:
	default:
	}
}

// rootByID returns nil for a root of another node.
func (t *tracker) rootByID(id int64) *root {
	for _, r := range t.allRoots() {
		if r.ID == id {
			return r
		}
	}
	return nil
}

// isHere reports whether f is a transcript under one of this node's roots.
func (t *tracker) isHere(f store.File) bool {
	return f.Kind == transcript.KindPrimary && t.rootByID(f.RootID) != nil
}

func (t *tracker) askForScan() {
	select {
	case t.scanWanted <- struct{}{}:
	default:
	}
}

func (t *tracker) heard(ctx context.Context, c store.Change) {
	switch c.Kind {
	case store.ScanWanted:
		t.forget()
		_ = t.refreshExclusions(ctx) // so that a scan under way heeds them; the next reads them again
		t.askForScan()
	case store.AnythingChanged:
		t.askForScan()
	case store.SessionChanged: // a link makes an exception to an exclusion
		if len(t.excluding().dirs) > 0 && t.refreshExclusions(ctx) != nil {
			t.askForScan()
		}
	}
}

// forget distrusts what may no longer match the database. It is read again when it is next needed.
func (t *tracker) forget() {
	for _, r := range t.allRoots() {
		r.forget()
	}
}

// remember notes files as they have just been committed.
func (t *tracker) remember(files []store.File) {
	excludedDirs := t.excluding().dirs
	for _, f := range files {
		if !f.Superseded {
			t.rootByID(f.RootID).remember(f, excludedDirs[f.Dir])
		}
	}
}

// row reads the latest generation of a known file.
func (t *tracker) row(ctx context.Context, k known) (store.File, error) {
	rows, err := t.db.Files(ctx, k.id)
	if err != nil {
		return store.File{}, err
	}
	if len(rows) == 0 || rows[0].Superseded {
		t.forget()
		return store.File{}, store.ErrStale
	}
	return rows[0], nil
}

// exclusions says which files are not staged. A value never changes: a new one takes its place.
type exclusions struct {
	dirs   map[string]bool // populations
	linked map[string]bool // conversations that a session is on, which are staged all the same
}

func (x *exclusions) cover(p place) bool { return x.dirs[p.dir] && !x.linked[p.conversation] }

func (t *tracker) excluding() *exclusions { return t.exclusions.Load() }

// refreshExclusions reads the policies and links. If they changed, it asks for a full scan.
func (t *tracker) refreshExclusions(ctx context.Context) error {
	for {
		old := t.excluding()
		stored, err := t.db.Exclusions(ctx)
		if err != nil {
			return err
		}
		now := &exclusions{dirs: map[string]bool{}, linked: map[string]bool{}}
		for _, dir := range stored.Dirs {
			now.dirs[dir] = true
		}
		for _, id := range stored.Linked {
			now.linked[id.String()] = true
		}
		if maps.Equal(now.dirs, old.dirs) && maps.Equal(now.linked, old.linked) {
			return nil
		}
		if t.exclusions.CompareAndSwap(old, now) { // else another reading came first, and may be the newer
			t.askForScan()
			return nil
		}
	}
}
