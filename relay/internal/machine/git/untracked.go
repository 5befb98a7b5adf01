package git

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"commander/shared/model"
)

// sniffBytes is how far git looks for the NUL that makes a file binary.
const sniffBytes = 8000

func isBinary(content string) bool {
	return strings.ContainsRune(content[:min(len(content), sniffBytes)], 0)
}

// readUntracked describes a new file, with at most limit bytes of the patch
// that would add it. git could only do so through its index, or with a process
// for each file. A repository inside the folder, or a file that cannot be read, has no patch.
func readUntracked(dir, path string, limit int) model.ChangedFile {
	f := model.ChangedFile{Path: path, Status: untracked}
	name := filepath.Join(dir, path)
	info, err := os.Lstat(name)
	if err != nil || info.IsDir() {
		return f
	}
	if info.Size() > maxFileBytes {
		f.TooLarge = true
		return f
	}
	content, err := readContent(name, info)
	f.Binary = isBinary(content)
	if f.Binary || err != nil {
		return f
	}
	f.Additions = countLines(content)
	f.Patch, f.Truncated = patchAdding(path, modeOf(info), content, limit)
	return f
}

// readContent returns what git would store. For a link that is its target, which may be anywhere and is not read.
func readContent(name string, info fs.FileInfo) (string, error) {
	if isLink(info) {
		return os.Readlink(name)
	}
	return readFile(name)
}

func countLines(content string) int {
	if content == "" {
		return 0
	}
	return strings.Count(strings.TrimSuffix(content, "\n"), "\n") + 1
}

// patchAdding writes the patch that adds a file, as far as its lines fit into limit bytes.
func patchAdding(path, mode, content string, limit int) (text string, isTruncated bool) {
	var patch strings.Builder
	fmt.Fprintf(&patch, "%s%s %s\nnew file mode %s\n", fileHeader, quote("a/"+path), quote("b/"+path), mode)
	if content != "" {
		fmt.Fprintf(&patch, "--- /dev/null\n+++ %s\n@@ -0,0 +1,%d @@\n", quote("b/"+path), countLines(content))
	}
	isWhole := len(content) <= limit
	for line := range strings.Lines(content[:min(len(content), limit+1)]) {
		patch.WriteString("+" + line)
		if isWhole && !strings.HasSuffix(line, "\n") {
			patch.WriteString("\n\\ No newline at end of file\n")
		}
	}
	// The clone lets go of the memory of what was cut off.
	return strings.Clone(wholeLines(patch.String(), limit)), patch.Len() > limit
}

// readFile neither follows a link nor waits on a pipe, should the file have just become one.
func readFile(name string) (string, error) {
	file, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes))
	return string(data), err
}

// quote writes a path for a patch's header as git does, so that no name can pass for a line of the patch.
func quote(path string) string {
	var quoted []byte
	for _, b := range []byte(path) {
		switch {
		case b < ' ' || b > '~':
			quoted = fmt.Appendf(quoted, `\%03o`, b)
		case b == '"' || b == '\\':
			quoted = append(quoted, '\\', b)
		default:
			quoted = append(quoted, b)
		}
	}
	if len(quoted) == len(path) {
		return path
	}
	return `"` + string(quoted) + `"`
}
