package git

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"commander/shared/model"
)

// reliableAfter is how long ago a file must have been written for its times to tell whether it is written again.
// Some file systems keep them only to two seconds.
const reliableAfter = 2 * time.Second

// touchedFile is a tracked file that may differ from the commit.
type touchedFile struct {
	path  string
	entry string // git's line about it: its modes, hashes and status
}

func (f touchedFile) isDeleted() bool { return strings.HasSuffix(f.entry, " D") }

// otherFile is an untracked file or repository, or a folder that is too large to list.
type otherFile struct {
	path  string
	large bool
}

// survey finds what may have changed, and reads no file to do so. The untracked files come in the order in which they
// deserve a place in the reply. Unless only is "", they include that path, or all of that folder.
func (r Repo) survey(ctx context.Context, commit, only string) (touched []touchedFile, others []otherFile, err error) {
	raw, err := r.output(ctx, diffIndex(commit, "--raw", "--no-renames", "-z")...)
	if err != nil {
		return nil, nil, err
	}
	for pair := range slices.Chunk(records(raw), 2) {
		touched = append(touched, touchedFile{entry: pair[0], path: pair[len(pair)-1]})
	}
	if only != "" {
		others, err = r.othersAt(ctx, only)
	} else {
		others, err = r.others(ctx, touched)
	}
	return touched, crowdedLast(others), err
}

// crowdedLast orders files by how many share their folder, so that one full of generated files does not push the
// rest past the limit.
func crowdedLast(files []otherFile) []otherFile {
	byFolder := map[string][]otherFile{}
	for _, f := range files {
		folder, _ := path.Split(strings.TrimSuffix(f.path, "/"))
		byFolder[folder] = append(byFolder[folder], f)
	}
	groups := slices.SortedFunc(maps.Values(byFolder), func(a, b []otherFile) int {
		return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a[0].path, b[0].path))
	})
	return slices.Concat(groups...)
}

// others lists the untracked files. git names an untracked folder without going into it, and that is then walked
// only as far as it takes to find it large.
func (r Repo) others(ctx context.Context, touched []touchedFile) (others []otherFile, err error) {
	out, err := r.output(ctx, "ls-files", "-z", "--others", "--exclude-standard", "--directory")
	if err != nil {
		return nil, err
	}
	names := records(out)
	// git does not name a folder that has taken the place of a tracked file.
	for _, f := range touched {
		info, err := os.Lstat(filepath.Join(r.dir, f.path))
		isReplaced := f.isDeleted() && err == nil && info.IsDir()
		if isReplaced && !slices.Contains(names, f.path+"/") && r.isTracked(ctx, f.path) {
			names = append(names, f.path+"/")
		}
	}

	w := &walker{dir: r.dir, rules: ignoreRules{repo: r}}
	defer w.rules.close()
	for _, name := range names {
		found := []otherFile{{path: name}}
		if strings.HasSuffix(name, "/") {
			found, _, err = w.walk(ctx, strings.TrimPrefix(name, "./"))
			if err != nil {
				return nil, err
			}
		}
		others = append(others, found...)
	}
	return others, nil
}

// isTracked reports whether the index has a file at exactly that path.
func (r Repo) isTracked(ctx context.Context, name string) bool {
	out, _ := r.output(ctx, "ls-files", "-z", "--", ":(literal)"+name) // a failure lists nothing
	return out == name+"\x00"
}

// othersAt lists the untracked files at or under a path, however many they are.
func (r Repo) othersAt(ctx context.Context, only string) (others []otherFile, err error) {
	if !filepath.IsLocal(only) || strings.ContainsRune(only, 0) {
		return nil, nil
	}
	// Where a name is not UTF-8, the client has it misspelt.
	if i := strings.IndexRune(only, utf8.RuneError); i >= 0 {
		only = path.Dir(only[:i])
	}
	out, err := r.output(ctx, "ls-files", "-z", "--others", "--exclude-standard", "--", ":(literal)"+only)
	for _, name := range records(out) {
		others = append(others, otherFile{path: name})
	}
	return others, err
}

// version stands for all that a reply would be made from. It is "" if a file could change without changing it.
func (r Repo) version(commit string, q model.ChangesQuery, touched []touchedFile, others []otherFile) string {
	sum := sha256.New()
	fmt.Fprintf(sum, "%q %q %q %d %d\n", r.dir, commit, q.Path, q.Context, len(others))
	reliable := true
	add := func(name string) {
		fmt.Fprintf(sum, "%q\n", name)
		if strings.HasSuffix(name, "/") {
			return
		}
		if info, err := os.Lstat(filepath.Join(r.dir, name)); err == nil {
			fmt.Fprintln(sum, info.Size(), info.Mode(), info.ModTime().UnixNano())
			isSubmodule := info.IsDir() // its commit moves without a trace here
			isJustWritten := time.Since(info.ModTime()).Abs() <= reliableAfter
			if isSubmodule || isJustWritten {
				reliable = false
			}
		}
	}
	for _, f := range touched {
		fmt.Fprintln(sum, f.entry)
		add(f.path)
	}
	for _, f := range others[:min(len(others), maxFiles)] {
		add(f.path)
	}
	if !reliable {
		return ""
	}
	return fmt.Sprintf("%.12x", sum.Sum(nil))
}
