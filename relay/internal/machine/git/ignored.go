package git

import (
	"context"
	"os"
	"strings"
)

// UntrackedMatching lists, from the folder, its untracked files that match patterns. These are the lines of a
// .gitignore at the root of the working tree. A repository inside it is listed whole, with a final slash.
func (r Repo) UntrackedMatching(ctx context.Context, patterns []string) ([]string, error) {
	file, err := os.CreateTemp("", "commander-patterns-")
	if err != nil {
		return nil, err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	if _, err := file.WriteString(strings.Join(patterns, "\n") + "\n"); err != nil {
		return nil, err
	}
	r = r.withoutMonitor()
	out, err := r.output(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-from="+file.Name())
	return records(out), err
}

// Ignored returns those of the paths, which lead from the folder, that the ignore rules match.
func (r Repo) Ignored(ctx context.Context, paths []string) ([]string, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	const here = "./" // keeps a name that begins with a colon from being read as a pathspec's magic
	input := here + strings.Join(paths, "\x00"+here) + "\x00"
	out, err := r.withInput(input).lookup(ctx, "check-ignore", "--no-index", "-z", "--stdin")
	ignored := records(out)
	for i, path := range ignored {
		ignored[i] = strings.TrimPrefix(path, here)
	}
	return ignored, err
}
