// Package patch reads the input of apply_patch, a tool that several agents give to OpenAI's models.
package patch

import (
	"regexp"
	"strconv"
	"strings"

	"commander/shared/transcript"
)

var fileHeader = regexp.MustCompile(`(?m)^\*\*\* (Add|Update|Delete) File: (.+)\n?`)

// section is one file's part of a patch.
type section struct{ action, path, body string }

func sections(patch string) (found []section) {
	patch, _, _ = strings.Cut(patch, "\n*** End Patch")
	bodies := fileHeader.Split(patch, -1)[1:] // the first is what comes before any header
	for i, header := range fileHeader.FindAllStringSubmatch(patch, -1) {
		s := section{action: header[1], path: strings.TrimSpace(header[2])}
		if i < len(bodies) {
			s.body = bodies[i]
		}
		found = append(found, s)
	}
	return found
}

// Files splits the input of apply_patch by file.
func Files(patch string) (found []transcript.Edit) {
	for _, s := range sections(patch) {
		found = append(found, transcript.Edit{Path: s.path, Patch: s.body, Deleted: s.action == "Delete"})
	}
	return found
}

// Edits reads the input of apply_patch.
func Edits(patch string) (found []transcript.FileEdit) {
	for _, s := range sections(patch) {
		edit := transcript.FileEdit{Path: s.path}
		if rest, moves := strings.CutPrefix(s.body, "*** Move to: "); moves {
			target, _, _ := strings.Cut(rest, "\n")
			edit.Path, edit.MovedFrom = strings.TrimSpace(target), s.path
		}
		switch s.action {
		case "Delete":
			edit.Kind = transcript.EditDeleted
		case "Add": // which also overwrites
			edit.Kind, edit.Hunks = transcript.EditWritten, Hunks(s.body)
		default:
			edit.Kind, edit.Hunks = transcript.EditLines, Hunks(s.body)
		}
		found = append(found, edit)
	}
	return found
}

// Hunks reads a unified diff without a file's header, or one file's part of a patch.
func Hunks(diff string) []transcript.Hunk {
	var b transcript.HunkBuilder
	for line := range strings.Lines(diff) {
		if strings.HasPrefix(line, "@@") {
			b.Start(firstLine(line))
		} else {
			b.Add(strings.TrimSuffix(line, "\n"))
		}
	}
	return b.Hunks()
}

// firstLine returns the 7 of "@@ -5,2 +7,3 @@", and 0 for a header without numbers.
func firstLine(header string) int {
	_, after, _ := strings.Cut(header, " +")
	digits, _, _ := strings.Cut(strings.ReplaceAll(after, ",", " "), " ")
	line, _ := strconv.ParseUint(digits, 10, 31)
	return int(line)
}
