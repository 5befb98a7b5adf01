package ingest

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"commander/relay/internal/machine"
)

// maxDepth is how many directories deep a root is searched.
const maxDepth = 16

// walk surveys one root. It lists all the directories of one depth in one call to the machine, and then looks at all
// their files in another. Walks may run at once: each takes the root's lock only between its calls.
type walk struct {
	survey
	sel        *selection
	exclusions *exclusions
	unreadable []string        // directories and files
	chosen     map[string]bool // the keys of the files seen
	visited    map[string]bool // directories
}

// visit is a directory that a walk enters.
type visit struct {
	subdir
	isExcluded bool
	above      []uint64 // the inodes of the directories that it is in
	listing    *listing // nil if it cannot be read, or a link has led back up
	children   []*visit
}

// candidate is a listed file that the selection takes.
type candidate struct {
	*entry
	isExcluded bool
}

func newWalk(r *root, sel *selection, x *exclusions) *walk {
	return &walk{
		survey:     survey{root: r},
		sel:        sel,
		exclusions: x,
		chosen:     map[string]bool{},
		visited:    map[string]bool{},
	}
}

func (w *walk) run(ctx context.Context) error {
	r := w.root
	r.mu.Lock()
	shape := r.shape
	r.mu.Unlock()

	top, err := r.files.List(ctx, r.Path, []machine.ListRequest{{IsThorough: w.sel.isEverything()}})
	if err != nil {
		return err
	}
	switch found := top[0]; {
	case errors.Is(found.Err, fs.ErrNotExist):
		w.isAbsent = true
	case found.IsDir:
		w.problem = found.Problem
		if err := w.search(ctx); err != nil {
			return err
		}
	case found.Inode != 0:
		w.fail("", fmt.Errorf("%s is not a directory", r.Path))
	default:
		w.fail("", found.Err)
	}
	if w.sel.isEverything() {
		w.dropUnvisited()
	}
	if !w.sel.changed {
		return nil
	}
	return w.addMissed(ctx, shape)
}

func (w *walk) fail(name string, err error) {
	w.unreadable = append(w.unreadable, name)
	if w.problem == nil {
		w.problem = err
	}
}

func (w *walk) failed(name string) bool {
	return slices.ContainsFunc(w.unreadable, func(dir string) bool { return dir == "" || within(name, dir) })
}

// search finds the targets among the files that are there.
func (w *walk) search(ctx context.Context) (err error) {
	r := w.root
	top := &visit{listing: &listing{}}
	for _, name := range r.format.NameFiles() {
		top.listing.files = append(top.listing.files, r.entryAt(name))
	}
	for _, folder := range r.format.Folders() {
		top.children = append(top.children, &visit{subdir: subdir{path: folder}})
	}
	for visits := top.children; len(visits) > 0; {
		if visits, err = w.enter(ctx, visits); err != nil {
			return err
		}
	}

	r.mu.Lock()
	candidates := w.appendCandidatesLocked(nil, top)
	r.mu.Unlock()
	paths := make([]string, len(candidates))
	for i, c := range candidates {
		paths[i] = c.path
	}
	statuses, err := r.files.Stat(ctx, r.Path, paths)
	if err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for i, c := range candidates {
		w.considerLocked(c, statuses[i])
	}
	return nil
}

// enter lists directories, reading only those that have changed, and returns the ones to enter next.
func (w *walk) enter(ctx context.Context, visits []*visit) (next []*visit, err error) {
	r := w.root
	requests := make([]machine.ListRequest, len(visits))
	r.mu.Lock()
	for i, v := range visits {
		requests[i] = machine.ListRequest{Path: v.path, UnwatchedIfQuiet: v.conversation != "" && w.sel.all}
		v.listing = r.listings[v.path]
		if v.listing != nil {
			requests[i].Version = v.listing.version
		}
	}
	r.mu.Unlock()
	directories, err := r.files.List(ctx, r.Path, requests)
	if err != nil {
		return nil, err
	}
	for i, v := range visits {
		found := directories[i]
		if found.Err != nil {
			w.cannotEnter(v, found)
			continue
		}
		if !found.Unchanged {
			v.listing = r.newListing(v.subdir, found)
		}
		w.addChildren(v, found.Inode)
		next = append(next, v.children...)
	}
	return next, nil
}

func (w *walk) cannotEnter(v *visit, found machine.Directory) {
	isGone := errors.Is(found.Err, fs.ErrNotExist)
	if isGone && v.listing != nil {
		w.root.expectMissing()
	}
	if !isGone || found.IsBrokenLink {
		w.fail(v.path, found.Err)
	}
	v.listing = nil
}

func (w *walk) addChildren(v *visit, inode uint64) {
	r := w.root
	r.mu.Lock()
	defer r.mu.Unlock()
	r.keepListingLocked(v.subdir, v.listing, w.exclusions)
	w.visited[v.path] = true
	isLoop := inode != 0 && slices.Contains(v.above, inode)
	if isLoop || len(v.above) == maxDepth {
		v.listing = nil
		return
	}
	above := append(slices.Clip(v.above), inode)
	add := func(dirs []subdir, isExcluded bool) {
		for i := range dirs {
			if w.sel.enters(r, &dirs[i]) {
				v.children = append(v.children, &visit{subdir: dirs[i], isExcluded: isExcluded, above: above})
			}
		}
	}
	add(v.listing.dirs, v.isExcluded)
	if w.sel.excluded {
		add(v.listing.excludedDirs, true)
	}
}

// appendCandidatesLocked goes through a directory, and then through each that it holds.
func (w *walk) appendCandidatesLocked(candidates []candidate, v *visit) []candidate {
	if v.listing == nil {
		return candidates
	}
	add := func(files []entry, isExcluded bool) {
		if w.sel.onlyExcluded && !isExcluded {
			return
		}
		for i := range files {
			if w.sel.takesLocked(w.root, &files[i]) {
				candidates = append(candidates, candidate{&files[i], isExcluded})
			}
		}
	}
	add(v.listing.files, v.isExcluded)
	if w.sel.excluded {
		add(v.listing.excluded, true)
	}
	for _, child := range v.children {
		candidates = w.appendCandidatesLocked(candidates, child)
	}
	return candidates
}

// considerLocked makes a target of a candidate, unless the selection is of changed files and it has not changed.
func (w *walk) considerLocked(c candidate, status machine.FileStatus) {
	r := w.root
	if status.Err != nil && !errors.Is(status.Err, fs.ErrNotExist) {
		w.fail(c.path, status.Err)
	}
	if !status.IsRegular {
		if r.known[c.file.Key].onDisk {
			r.shape++
		}
		return
	}
	e := *c.entry
	if w.chosen[e.file.Key] { // the same name in a second folder hides neither
		e.file.Key = storable(e.path)
	}
	w.chosen[e.file.Key] = true
	if isTranscript(e.file.Kind) {
		w.transcripts++
	}
	k, isKnown := r.known[e.file.Key]
	isUnchanged := isKnown && k.stamp == status.Stamp() && k.path == storable(e.path)
	if w.sel.changed && isUnchanged {
		return
	}
	w.targets = append(w.targets, &target{
		root:     r,
		entry:    e,
		place:    r.placeOfLocked(&e),
		status:   status,
		unseen:   !isKnown,
		excluded: c.isExcluded,
		forced:   w.sel.excluded,
	})
}

// dropUnvisited forgets the directories that a walk of everything did not come to.
func (w *walk) dropUnvisited() {
	r := w.root
	r.mu.Lock()
	defer r.mu.Unlock()
	for dir, l := range r.listings {
		if w.visited[dir] || w.failed(dir) {
			continue
		}
		delete(r.listings, dir)
		r.shape++
		if len(l.excluded) > 0 {
			r.excludedChanged = true
		}
	}
}

// addMissed adds the known files that the walk should have met. Staging looks for each once more before it gives it
// up. shape is the root's when the walk began.
func (w *walk) addMissed(ctx context.Context, shape int) (err error) {
	r := w.root
	missed, stamps := w.unmet()
	paths := make([]string, len(missed))
	for i, t := range missed {
		paths[i] = t.path
	}
	var statuses []machine.FileStatus
	if len(paths) > 0 {
		if statuses, err = r.files.Stat(ctx, r.Path, paths); err != nil {
			return err
		}
	}
	before := len(w.targets)
	for i, t := range missed {
		if statuses[i].Err != nil || statuses[i].Stamp() != stamps[i] { // else the walk just did not go there
			w.targets = append(w.targets, t)
		}
	}
	if w.sel.isEverything() && len(w.targets) == before {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.shapeChecked = shape
	}
	return nil
}

// unmet returns the selected files that should be on the disk and were not seen, each with the stamp that it had.
func (w *walk) unmet() (missed []*target, stamps []int64) {
	r := w.root
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.shape == r.shapeChecked && !w.isAbsent {
		return nil, nil
	}
	for key, k := range r.known {
		if !k.onDisk || w.chosen[key] || w.failed(k.path) {
			continue
		}
		// This is the cheap part of takesLocked, which spares most files from being classified.
		mayBeTaken := w.sel.all || w.sel.conversations[k.conversation] || k.dir == w.sel.population ||
			w.sel.under(r, k.path)
		if !mayBeTaken {
			continue
		}
		isPassedOver := !w.sel.excluded && w.exclusions.cover(k.place)
		if isPassedOver && r.isListedLocked(k.path) {
			continue
		}
		e := r.entryAt(k.path)
		e.file.Key = key
		if w.sel.takesLocked(r, &e) {
			missed = append(missed, &target{root: r, entry: e, place: k.place})
			stamps = append(stamps, k.stamp)
		}
	}
	return missed, stamps
}
