package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"commander/shared/fault"
)

// This file finds the states of a tree in which its work cannot be committed, merged or kept whole.

// files is the cause of a fault that is about files.
type files []string

func (f files) Error() string { return strings.Join(f, ", ") }

// String names the files for a message.
func (f files) String() string {
	const most = 20
	var names []string
	for _, name := range f[:min(len(f), most)] {
		if strings.ContainsFunc(name, unicode.IsControl) {
			name = quote(name)
		}
		names = append(names, name)
	}
	if len(f) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), len(f)-most)
	}
	return strings.Join(names, ", ")
}

// operations are the files by which git knows that a command is under way, with that command.
var operations = []struct{ file, command string }{
	{"rebase-merge", "rebase"},
	{"rebase-apply/applying", "am"},
	{"rebase-apply", "rebase"},
	{"CHERRY_PICK_HEAD", "cherry-pick"},
	{"REVERT_HEAD", "revert"},
}

// rebaseFolders are where git keeps the state of a rebase, in its two ways of doing one.
var rebaseFolders = []string{"rebase-merge", "rebase-apply"}

// checkNothingUnderWay refuses a tree that is in the middle of a rebase or the like. A merge does not count,
// since a commit concludes it.
func (r Repo) checkNothingUnderWay() error {
	for _, o := range operations {
		if r.hasGitFile(o.file) {
			return errUnderWay(o.command, r.Top)
		}
	}
	return nil
}

// checkAtRest is [Repo.checkNothingUnderWay], and refuses a merge too.
func (r Repo) checkAtRest() error {
	if err := r.checkNothingUnderWay(); err != nil {
		return err
	}
	if r.hasGitFile("MERGE_HEAD") {
		return errUnderWay("merge", r.Top)
	}
	return nil
}

func errUnderWay(command, tree string) error {
	return conflict("under_way", "a `git %[1]s` is under way in %[2]s; finish it there with `git %[1]s --continue`, "+
		"or give it up with `git %[1]s --abort`", command, tree)
}

// isFilled reports whether [Repo.FillWorktree] has written all of the tree's files.
func (r Repo) isFilled() bool {
	if !r.Linked {
		return true
	}
	return r.hasGitFile("index") && !r.hasGitFile(needsFiles)
}

// committable returns what is checked out and what is uncommitted, if all of that could be committed now.
func (r Repo) committable(ctx context.Context) (Head, []statusEntry, error) {
	if !r.isFilled() {
		return Head{}, nil, fault.Conflict("the worktree's files are not checked out yet; wait until it is ready")
	}
	if err := r.checkNothingUnderWay(); err != nil {
		return Head{}, nil, err
	}
	head, err := r.Head(ctx)
	if err != nil {
		return head, nil, err
	}
	if head.Branch == "" {
		return head, nil, conflict("detached_head", "HEAD is detached in %s, so the work is on no branch; "+
			"run `git switch -c NAME` there first", r.Top)
	}
	entries, err := r.status(ctx, "all")
	if err != nil {
		return head, nil, err
	}
	if err := checkNoRepositoryIn(pathsOf(entries, anyEntry)); err != nil {
		return head, nil, err
	}
	if err := r.checkSubmodulesCommitted(ctx); err != nil {
		return head, nil, err
	}
	if left := r.unresolved(entries); len(left) > 0 {
		return head, nil, conflict("conflict", "conflicts are still unresolved in %s; "+
			"resolve them, or ask the agent to, and try again", left.String()).WithCause(left)
	}
	return head, entries, nil
}

// checkNoRepositoryIn refuses a list of untracked files in which git has put a repository in place of its files.
func checkNoRepositoryIn(paths []string) error {
	for _, path := range paths {
		if strings.HasSuffix(path, "/") {
			return conflict("commits_unsaved",
				"the folder %q is another git repository, whose files and commits git would not keep; "+
					"move it away, or delete its .git to make its files part of this one", path)
		}
	}
	return nil
}

var conflictMarker = regexp.MustCompile(`(?ms)^<{7} .*^={7}\r?$.*^>{7} `)

// unresolved lists the files that hold a conflict's markers, or that conflict and have not been touched since.
// It does not ask for `git add`, which an agent in a sandbox may be unable to run.
func (r Repo) unresolved(entries []statusEntry) files {
	merge, err := os.Stat(r.gitFile("MERGE_HEAD"))
	isMerging := err == nil
	conflicted := r.conflictedInMerge()
	return pathsOf(entries, func(e statusEntry) bool {
		if !e.isUnmerged() && !slices.Contains(conflicted, e.path) {
			return false
		}
		name := filepath.Join(r.Top, e.path)
		info, err := os.Lstat(name)
		if err != nil {
			return false
		}
		isUntouched := isMerging && !info.ModTime().After(merge.ModTime())
		if e.isUnmerged() && isUntouched {
			return true
		}
		content, _ := readFile(name) // a link or a folder has no markers
		return conflictMarker.MatchString(content)
	})
}

// conflictedInMerge returns the files that git noted as conflicting when the merge under way began.
func (r Repo) conflictedInMerge() (paths []string) {
	message, _ := os.ReadFile(r.gitFile("MERGE_MSG")) // there is none without a merge
	for line := range strings.SplitSeq(string(message), "\n") {
		if _, path, ok := strings.Cut(line, "\t"); ok {
			paths = append(paths, path)
		}
	}
	return paths
}

// checkIdentity refuses if git does not know whom to name in a commit.
func (r Repo) checkIdentity(ctx context.Context) error {
	for _, role := range []string{"GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"} {
		err := r.run(ctx, "var", role)
		if err != nil && ctx.Err() == nil {
			return conflict("no_identity", "git has no identity to put in a commit; on that machine, run "+
				"`git config --global user.name \"Your Name\"` and `git config --global user.email you@example.com`")
		}
	}
	return nil
}
