package git

import (
	"io"
	"os"
	"path/filepath"
	"strings"
)

// Layout is the working trees of a repository.
type Layout struct {
	Top       string // of the tree that was asked about; "" outside any
	Main      string
	Worktrees []string
}

// ReadLayout reads the few files that gitrepository-layout(5) describes for worktrees. It is asked about every folder
// whose conversation grows, which is too often to start git.
func ReadLayout(dir string) Layout {
	top, gitDir := findGitDir(dir)
	if top == "" {
		return Layout{}
	}
	layout := Layout{Top: top, Main: top}
	if common := readPointer(gitDir, "commondir"); common != "" {
		gitDir = common
		layout.Main = strings.TrimSuffix(common, "/.git")
	}
	entries, _ := os.ReadDir(filepath.Join(gitDir, "worktrees")) // most repositories have none
	for _, entry := range entries {
		dotGit := readPointer(filepath.Join(gitDir, "worktrees", entry.Name()), "gitdir")
		if dotGit != "" {
			layout.Worktrees = append(layout.Worktrees, filepath.Dir(dotGit))
		}
	}
	return layout
}

func findGitDir(dir string) (top, gitDir string) {
	for ; filepath.IsAbs(dir) && dir != "/"; dir = filepath.Dir(dir) {
		dotGit := filepath.Join(dir, ".git")
		if info, err := os.Stat(dotGit); err == nil && info.IsDir() {
			return dir, dotGit
		}
		if target := readPointer(dir, ".git"); target != "" {
			return dir, target
		}
	}
	return "", ""
}

// readPointer returns the path that a file in dir holds, or "".
func readPointer(dir, name string) string {
	const longest = 8 << 10
	path := filepath.Join(dir, name)
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	f, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer f.Close()
	content, _ := io.ReadAll(io.LimitReader(f, longest)) // what cannot be read points nowhere
	target := strings.TrimPrefix(strings.TrimRight(string(content), "\r\n"), "gitdir: ")
	switch {
	case target == "":
		return ""
	case filepath.IsAbs(target):
		return filepath.Clean(target)
	}
	return filepath.Join(dir, target)
}
