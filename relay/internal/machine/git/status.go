package git

import (
	"context"
	"slices"
)

// statusEntry is a file that `git status` lists.
type statusEntry struct {
	path string
	// staged and unstaged are git's letters: a space for no change, and ? for an untracked file.
	staged, unstaged byte
}

func (e statusEntry) isUnmerged() bool {
	both := e.staged == e.unstaged && (e.staged == 'A' || e.staged == 'D')
	return both || e.staged == 'U' || e.unstaged == 'U'
}

// status lists what is uncommitted in the whole tree, whatever the user has told git to hide.
// untrackedFiles is "all" or "no".
func (r Repo) status(ctx context.Context, untrackedFiles string) ([]statusEntry, error) {
	return r.AtTop().readStatus(ctx, "--ignore-submodules=dirty", "--untracked-files="+untrackedFiles)
}

// readStatus runs `git status` with options. It takes no lock, and lists a rename as a deletion and an addition.
func (r Repo) readStatus(ctx context.Context, options ...string) ([]statusEntry, error) {
	r = r.withoutMonitor().withEnv("GIT_OPTIONAL_LOCKS", "0")
	args := append([]string{"status", "--porcelain", "-z", "--no-renames"}, options...)
	out, err := r.output(ctx, args...)
	return parseStatus(out), err
}

// parseStatus reads records of the form "XY path". The last may be cut short, if git was ended as it wrote.
func parseStatus(out string) (entries []statusEntry) {
	const pathStart = len("XY ")
	for _, record := range records(out) {
		if len(record) > pathStart {
			entries = append(entries, statusEntry{path: record[pathStart:], staged: record[0], unstaged: record[1]})
		}
	}
	return entries
}

func pathsOf(entries []statusEntry, wanted func(statusEntry) bool) (paths []string) {
	for _, e := range entries {
		if wanted(e) {
			paths = append(paths, e.path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func anyEntry(statusEntry) bool { return true }
