package ingest

import (
	"context"
	"path"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/google/uuid"

	"commander/relay/internal/machine"
	"commander/shared/model"
	"commander/shared/store"
	"commander/shared/transcript"
)

// root is what the tracker remembers of one root.
type root struct {
	model.Root
	format   transcript.Format
	optional bool
	files    machine.Files
	db       *store.Store

	opens, bytesRead atomic.Int64 // the work done on its files
	status, cause    string       // as last recorded; only a full scan touches them

	// mu guards what follows. It is never held over a call to the database or the machine.
	mu        sync.Mutex
	known     map[string]known          // by key, as the database has them
	published map[string]store.Unstaged // likewise
	isLoaded  bool                      // those two can be trusted
	edits     int                       // rises whenever a reading of them that is under way may be out of date
	peeked    map[string]place          // of files that were read only to learn it
	listings  map[string]*listing       // by directory

	// shape rises whenever a known file may have gone. No such file was left when it was at shapeChecked.
	shape, shapeChecked int
	excludedChanged     bool // the set of excluded files is not the one that was published
}

func newRoot(r Root, format transcript.Format, files machine.Files, db *store.Store) *root {
	return &root{
		Root:     r.Root,
		format:   format,
		optional: r.Optional,
		files:    files,
		db:       db,
		known:    map[string]known{},
		peeked:   map[string]place{},
		listings: map[string]*listing{},
	}
}

// known is the latest generation of a file.
type known struct {
	id     model.FileID
	path   string
	stamp  int64
	onDisk bool
	place
}

// place is the population and the conversation of a file. Either may be empty.
type place struct{ dir, conversation string }

func knownOf(f store.File) known {
	return known{f.ID, f.Path, f.Stamp, f.OnDisk, place{f.Dir, idText(f.Conversation)}}
}

func idText(id uuid.UUID) string {
	if id == uuid.Nil {
		return ""
	}
	return id.String()
}

func idOf(text string) uuid.UUID {
	id, _ := uuid.Parse(text) // formats give a UUID or nothing
	return id
}

// abs is for messages. The machine takes paths relative to the root.
func (r *root) abs(name string) string { return r.Path + "/" + name }

// entry is a file under a root.
type entry struct {
	path string
	file transcript.File
}

// entryAt classifies a path.
func (r *root) entryAt(path string) entry {
	return entry{path, r.format.Classify(storable(path))}
}

// placeInside returns the place that a directory's name gives to any file in it.
func (r *root) placeInside(dir string) place {
	file := r.entryAt(dir + "/_").file
	return place{file.Population, file.Conversation}
}

// storable makes a path fit for Postgres, which takes only UTF-8.
func storable(path string) string { return strings.ToValidUTF8(path, "\uFFFD") }

// placeOf returns what the path says, or else what the content said.
func (r *root) placeOf(e *entry) place {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.placeOfLocked(e)
}

func (r *root) placeOfLocked(e *entry) place {
	byPath := place{e.file.Population, e.file.Conversation}
	if byPath.dir != "" && byPath.conversation != "" {
		return byPath
	}
	if k, ok := r.known[e.file.Key]; ok {
		return k.place
	}
	if p, ok := r.peeked[e.file.Key]; ok {
		return p
	}
	return byPath
}

// load reads what the database has of r, unless r has it already.
func (r *root) load(ctx context.Context) error {
	for {
		r.mu.Lock()
		isLoaded, edits := r.isLoaded, r.edits
		r.mu.Unlock()
		if isLoaded {
			return nil
		}
		files, err := r.db.Tracked(ctx, r.ID)
		if err != nil {
			return err
		}
		unstaged, err := r.db.UnstagedOf(ctx, r.ID)
		if err != nil {
			return err
		}
		r.install(files, unstaged, edits)
	}
}

// install takes what load read, unless something has been written since it began.
func (r *root) install(files []store.File, unstaged []store.Unstaged, edits int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.isLoaded || r.edits != edits {
		return
	}
	r.known = make(map[string]known, len(files))
	for _, f := range files {
		r.known[f.Key] = knownOf(f)
	}
	r.published = make(map[string]store.Unstaged, len(unstaged))
	for _, u := range unstaged {
		r.published[u.Key] = u
		if r.entryAt(u.Key).file.Population == "" {
			r.peeked[u.Key] = place{u.Dir, idText(u.Conversation)}
		}
	}
	r.isLoaded = true
	r.excludedChanged = true
	r.shape++
}

func (r *root) forget() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.isLoaded = false
	r.edits++
}

// recall returns what is known of the file with a key, if anything.
func (r *root) recall(ctx context.Context, key string) (k known, isKnown bool, err error) {
	err = r.load(ctx)
	r.mu.Lock()
	defer r.mu.Unlock()
	k, isKnown = r.known[key]
	return k, isKnown, err
}

func (r *root) remember(f store.File, mayBeExcluded bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.known[f.Key] = knownOf(f)
	r.edits++
	if mayBeExcluded {
		r.unsortLocked(f.Path)
	}
}

// rememberPlace notes what the start of a file said.
func (r *root) rememberPlace(e entry, p place) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.peeked[e.file.Key] = p
	r.unsortLocked(e.path)
}

// unsortLocked has the next walk decide again whether the files beside name are excluded.
func (r *root) unsortLocked(name string) {
	if l := r.listings[path.Dir(name)]; l != nil {
		l.sortedBy = nil
	}
}

// expectMissing has the next walks look for known files that have gone.
func (r *root) expectMissing() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.shape++
}

// hasHadFiles reports whether a scan has ever found anything under r.
func (r *root) hasHadFiles(ctx context.Context) (bool, error) {
	err := r.load(ctx)
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.known)+len(r.published) > 0, err
}

// publishUnstaged tells the database which of r's transcripts are being left alone, writing only the differences.
// It runs only inside a full scan.
func (r *root) publishUnstaged(ctx context.Context) error {
	if err := r.load(ctx); err != nil {
		return err
	}
	added, removed := r.takeUnstagedChanges()
	if len(added)+len(removed) == 0 {
		return nil
	}
	err := r.db.ChangeUnstaged(ctx, r.ID, added, removed)
	r.forget() // the write may have failed, or a load may have read the rows just before it
	return err
}

func (r *root) takeUnstagedChanges() (added []store.Unstaged, removed []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.excludedChanged {
		return nil, nil
	}
	now := map[string]store.Unstaged{}
	for _, l := range r.listings {
		for i := range l.excluded {
			if e := &l.excluded[i]; e.file.Kind == transcript.KindPrimary {
				p := r.placeOfLocked(e)
				now[e.file.Key] = store.Unstaged{Key: e.file.Key, Dir: p.dir, Conversation: idOf(p.conversation)}
			}
		}
	}
	for key, u := range now {
		if _, ok := r.published[key]; !ok {
			added = append(added, u)
		}
	}
	for key := range r.published {
		if _, ok := now[key]; !ok {
			removed = append(removed, key)
		}
	}
	r.published = now
	r.excludedChanged = false
	return added, removed
}
