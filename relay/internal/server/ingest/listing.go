package ingest

import (
	"path"
	"slices"

	"commander/relay/internal/machine"
	"commander/shared/transcript"
)

// listing is what a directory holds. Its excluded part is kept aside, so that a flood of such files costs a walk
// nothing. The root's lock guards it. Its slices are replaced, and never changed.
type listing struct {
	version  int64       // see [machine.Directory]
	sortedBy *exclusions // those that set the excluded part aside; nil to have that done again

	files, excluded    []entry
	dirs, excludedDirs []subdir
	names              map[string]bool // of all its files; made when first needed
}

type subdir struct {
	path string
	place
}

// newListing classifies a directory's entries by their names. It follows links, but not out of a conversation's own
// folder.
func (r *root) newListing(d subdir, found machine.Directory) *listing {
	l := &listing{version: found.Version}
	for _, f := range found.Entries {
		name := d.path + "/" + f.Name
		switch {
		case f.IsLink && d.conversation != "":
		case f.IsDir:
			l.dirs = append(l.dirs, subdir{name, r.placeInside(name)})
		default:
			l.addFile(r.entryAt(name))
		}
	}
	return l
}

func (l *listing) addFile(e entry) {
	// Names are in order, so a plain file comes just before its compressed twin, over which it wins.
	n := len(l.files)
	isTwin := n > 0 && e.file.Compressed && l.files[n-1].file.Key == e.file.Key
	if e.file.Kind != transcript.KindOther && !isTwin {
		l.files = append(l.files, e)
	}
}

// keepListingLocked makes l the listing of a directory, sorted by the exclusions.
func (r *root) keepListingLocked(d subdir, l *listing, x *exclusions) {
	old := r.listings[d.path]
	if old == l && l.sortedBy == x {
		return
	}
	hadExcluded := old != nil && len(old.excluded) > 0
	l.files, l.excluded = partition(l.files, l.excluded, func(e *entry) bool {
		return x.cover(r.placeOfLocked(e))
	})
	l.dirs, l.excludedDirs = partition(l.dirs, l.excludedDirs, func(sub *subdir) bool {
		return d.dir != "" && x.cover(sub.place)
	})
	l.sortedBy = x
	r.listings[d.path] = l
	r.shape++
	if hadExcluded || len(l.excluded) > 0 {
		r.excludedChanged = true
	}
}

// partition deals the items of two lists out again, into those to keep and those to exclude.
func partition[T any](a, b []T, isExcluded func(*T) bool) (kept, excluded []T) {
	for _, items := range [][]T{a, b} {
		for i := range items {
			if isExcluded(&items[i]) {
				excluded = append(excluded, items[i])
			} else {
				kept = append(kept, items[i])
			}
		}
	}
	return kept, excluded
}

// isListedLocked reports whether an excluded file may still be there, going by the listings alone.
func (r *root) isListedLocked(name string) bool {
	l := r.listings[path.Dir(name)]
	if l == nil {
		return r.entryAt(name).file.Kind != transcript.KindPrimary
	}
	if l.names == nil {
		l.names = make(map[string]bool, len(l.excluded))
		for _, e := range slices.Concat(l.files, l.excluded) {
			l.names[e.path] = true
		}
	}
	return l.names[name]
}
