package git

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"

	"commander/shared/model"
)

// The statuses of a [model.ChangedFile].
const (
	added     = "added"
	modified  = "modified"
	deleted   = "deleted"
	renamed   = "renamed"
	untracked = "untracked"
)

// fileHeader begins the part of a diff that is about one file.
const fileHeader = "diff --git "

// patchReader splits git's diff into files as it streams by, so that a diff of any size takes little memory.
type patchReader struct {
	*collector
	line    []byte // the start of the line being read
	current patchedFile
}

// patchedFile is the file whose part of the diff is being read.
type patchedFile struct {
	model.ChangedFile
	header     string // "" before the first file
	patch      []byte
	inHunk     bool
	wasDeleted bool
}

func (p *patchReader) Write(data []byte) (int, error) {
	for part := range bytes.Lines(data) {
		// One byte more than a patch may hold shows that the line is too long, so the rest is dropped.
		room := p.patchLimit + 1 - len(p.line)
		p.line = append(p.line, part[:min(len(part), room)]...)
		if part[len(part)-1] == '\n' {
			p.readLine(string(p.line))
			p.line = p.line[:0]
		}
	}
	return len(data), nil
}

func (p *patchReader) readLine(line string) {
	text := strings.TrimSuffix(line, "\n")
	f := &p.current
	switch {
	case text == f.header: // a file that became a link, or the reverse, comes as a deletion and then an addition
		f.Status, f.inHunk = modified, false
	case strings.HasPrefix(text, fileHeader):
		p.flush()
		f.header, f.Status, f.Path = text, modified, pathInHeader(text)
	default:
		f.note(text)
	}
	if len(f.patch)+len(line) > p.allowance() {
		f.Truncated = true
	}
	if !f.Truncated {
		f.patch = append(f.patch, line...)
	}
}

// pathInHeader reads the X of "diff --git a/X b/X". X may hold spaces, but the two halves are equally long.
// Those of a rename are not, and the lines that follow then give the path.
func pathInHeader(header string) string {
	names := strings.TrimPrefix(header, fileHeader)
	return strings.TrimPrefix(unquote(names[:len(names)/2]), "a/")
}

// note takes what a line of the file's patch says about the file.
func (f *patchedFile) note(text string) {
	switch {
	case strings.HasPrefix(text, "@@"):
		f.inHunk = true
	case f.inHunk && strings.HasPrefix(text, "+"):
		f.Additions++
	case f.inHunk && strings.HasPrefix(text, "-"):
		f.Deletions++
	case strings.HasPrefix(text, "deleted file "):
		f.Status, f.wasDeleted = deleted, true
	case strings.HasPrefix(text, "new file ") && !f.wasDeleted:
		f.Status = added
	case strings.HasPrefix(text, "rename from "):
		f.Status = renamed
		f.OldPath = unquote(strings.TrimPrefix(text, "rename from "))
	case strings.HasPrefix(text, "rename to "):
		f.Path = unquote(strings.TrimPrefix(text, "rename to "))
	case strings.HasPrefix(text, "Binary files "):
		f.Binary = true
	}
}

// flush ends the file being read.
func (p *patchReader) flush() {
	file := p.current.ChangedFile
	if file.Binary {
		file.Truncated = false // it has no patch to cut
	} else {
		file.Patch = string(p.current.patch)
	}
	if p.current.header != "" && p.admit(file.Path) {
		p.add(file)
	}
	p.current = patchedFile{patch: p.current.patch[:0]}
}

// unquote reads a path that git may have written as a C string.
func unquote(path string) string {
	if plain, err := strconv.Unquote(path); err == nil && path[0] == '"' {
		return plain
	}
	return path
}

// wholeLines returns the lines of patch that fit into size bytes.
func wholeLines(patch string, size int) string {
	start := patch[:min(size, len(patch))]
	return start[:strings.LastIndexByte(start, '\n')+1]
}

// fit cuts files down to room bytes of JSON, in which a byte can take six. Names come before patches.
func fit(files []model.ChangedFile, room int) []model.ChangedFile {
	kept := []model.ChangedFile{}
	for _, f := range files {
		bare := f
		bare.Patch, bare.Truncated = "", true
		size := jsonSize(bare) + len(",")
		if size > room {
			break
		}
		kept = append(kept, f)
		room -= size
	}
	for i := range kept {
		f := &kept[i]
		for f.Patch != "" && jsonSize(f.Patch) > room {
			threeQuarters := len(f.Patch) * 3 / 4
			f.Patch = wholeLines(f.Patch, min(room, threeQuarters))
			f.Truncated = true
		}
		room -= jsonSize(f.Patch) - len(`""`)
	}
	return kept
}

func jsonSize(v any) int {
	data, _ := json.Marshal(v) // of strings and numbers
	return len(data)
}
