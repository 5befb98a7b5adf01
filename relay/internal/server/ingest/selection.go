package ingest

import (
	"slices"
	"strings"

	"commander/shared/transcript"
)

// selection is the files that a scan is about.
type selection struct {
	all           bool
	conversations map[string]bool    // all of their files
	paths         map[*root][]string // files, and directories with all that is in them
	population    string             // with the files whose population is not known yet
	transcripts   bool               // only primary transcripts
	chained       bool               // only those whose history may start in another

	excluded     bool // look in excluded populations too
	onlyExcluded bool // and nowhere else
	changed      bool // only the files that differ from what is staged
}

func conversation(id string) selection {
	return selection{conversations: map[string]bool{id: true}, excluded: true}
}

// isEverything reports whether a walk for sel comes to every directory.
func (sel *selection) isEverything() bool { return sel.all && !sel.transcripts }

// takesLocked needs the root's lock.
func (sel *selection) takesLocked(r *root, e *entry) bool {
	isPrimary := e.file.Kind == transcript.KindPrimary
	switch {
	case sel.transcripts && !isPrimary, sel.chained && !e.file.Chained:
		return false
	case sel.all:
		return true
	}
	p := r.placeOfLocked(e)
	if sel.conversations[p.conversation] || sel.conversations[e.file.Part] || sel.under(r, e.path) {
		return true
	}
	mayBeInAny := p.dir == "" && isPrimary
	return sel.population != "" && (p.dir == sel.population || mayBeInAny)
}

func (sel *selection) under(r *root, name string) bool {
	return slices.ContainsFunc(sel.paths[r], func(path string) bool { return within(name, path) })
}

// within reports whether name is dir, or lies under it.
func within(name, dir string) bool {
	return strings.HasPrefix(name, dir) && (len(name) == len(dir) || name[len(dir)] == '/')
}

// enters reports whether a directory may hold something that sel takes.
func (sel *selection) enters(r *root, d *subdir) bool {
	isOfConversation := d.conversation != ""
	seeksByID := len(sel.paths) == 0 && len(sel.conversations) > 0
	switch {
	case sel.transcripts && isOfConversation:
		return false
	case sel.all, sel.conversations[d.conversation], seeksByID && !isOfConversation:
		return true
	case sel.population != "":
		return d.dir == sel.population || d.dir == ""
	}
	return slices.ContainsFunc(sel.paths[r], func(path string) bool {
		return within(path, d.path) || within(d.path, path)
	})
}
