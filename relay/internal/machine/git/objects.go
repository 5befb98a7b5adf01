package git

import (
	"context"
	"io/fs"
	"strings"
)

// This file writes commits that no branch has yet, and compares commits and trees.

// The modes of the entries of a tree or an index.
const (
	modeFile       = "100644"
	modeExecutable = "100755"
	modeLink       = "120000"
	modeSubmodule  = "160000"
)

// ownerExecutes is the only permission that git keeps.
const ownerExecutes = 0o100

// modeOf returns the mode that git would give a file or a link.
func modeOf(info fs.FileInfo) string {
	switch {
	case isLink(info):
		return modeLink
	case info.Mode()&ownerExecutes != 0:
		return modeExecutable
	}
	return modeFile
}

func isLink(info fs.FileInfo) bool { return info.Mode()&fs.ModeSymlink != 0 }

// commitRecord makes a commit that is only a record. It needs no identity of the user's, is never signed, and is
// dated now. Parents that are "" are left out.
func (r Repo) commitRecord(ctx context.Context, tree, message string, parents ...string) (string, error) {
	r = r.asCommander()
	r.env = r.env.Without("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE")
	args := []string{"commit-tree", "--no-gpg-sign", tree}
	for _, parent := range parents {
		if parent != "" {
			args = append(args, "-p", parent)
		}
	}
	return r.withInput(message).output(ctx, args...)
}

// orEmptyTree returns commit or, in place of "", the tree without files.
func (r Repo) orEmptyTree(ctx context.Context, commit string) (string, error) {
	if commit != "" {
		return commit, nil
	}
	return r.output(ctx, "hash-object", "-t", "tree", "--stdin")
}

// asCommander returns r for commits that are only a means to an end, and so need neither an identity nor a key.
func (r Repo) asCommander() Repo {
	for _, role := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} {
		r = r.withEnv(role+"_NAME", "Commander").withEnv(role+"_EMAIL", "commander@localhost")
	}
	return r.withConfig("commit.gpgSign", "false")
}

// makeCommit writes a commit that no branch has yet. It is signed if the user's commits are.
func (r Repo) makeCommit(ctx context.Context, tree, message string, parents ...string) (string, error) {
	args := []string{"commit-tree", tree}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	r, signs := r.signing(ctx)
	if signs {
		args = append(args, "-S")
	}
	message = strings.TrimRight(message, "\n") + "\n"
	commit, err := r.withInput(message).output(ctx, args...)
	if err != nil && signs && ctx.Err() == nil {
		return "", errSigning(err.Error())
	}
	return commit, err
}

// signing reports whether commits are signed. If so, it returns r without a screen on which to ask for a passphrase.
func (r Repo) signing(ctx context.Context) (Repo, bool) {
	setting, _ := r.lookup(ctx, "config", "--type=bool", "commit.gpgSign") // a bad value fails the commit
	if setting != "true" {
		return r, false
	}
	r.env = r.env.Without("GPG_TTY", "DISPLAY", "WAYLAND_DISPLAY")
	return r, true
}

func errSigning(stderr string) error {
	return conflict("signing_failed", "the commit could not be signed, and nobody can be asked for a passphrase here; "+
		"unlock your signing key in a terminal on that machine, and try again (%s)", lastWords(stderr))
}

// treeOf returns a commit's tree.
func (r Repo) treeOf(ctx context.Context, commit string) (string, error) {
	return r.output(ctx, "rev-parse", commit+"^{tree}")
}

// isAncestor reports whether descendant has commit in its history. One that git lacks is in none.
func (r Repo) isAncestor(ctx context.Context, commit, descendant string) bool {
	return r.offline().run(ctx, "merge-base", "--is-ancestor", "--", commit, descendant) == nil
}

// differing lists the files that differ between two trees or commits, with further options for `git diff-tree`.
func (r Repo) differing(ctx context.Context, from, to string, options ...string) ([]string, error) {
	args := append([]string{"diff-tree", "-r", "-z", "--name-only", "--no-renames"}, options...)
	out, err := r.AtTop().output(ctx, append(args, from, to)...)
	return records(out), err
}
