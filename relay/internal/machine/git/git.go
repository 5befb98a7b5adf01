// Package git reads a folder's changes, makes and discards worktrees, and lands their work. It uses the git on the
// user's PATH (2.31 or newer, and 2.38 to land work), and their gh for pull requests.
//
//	repo, err := git.Open(ctx, env, dir)
//	changes, err := repo.Changes(ctx, commit, model.ChangesQuery{})
//
// Reading changes takes no lock, writes nothing, fetches nothing, and runs no program that the repository's
// configuration names. All else is done as git would do it for the user, with their filters and hooks, but without
// ever asking for a password. What would otherwise be lost is kept under refs/commander. Errors are faults.
package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"commander/relay/internal/agent"
	"commander/relay/internal/machine/folders"
	"commander/shared/fault"
)

// Repo is a folder in a git working tree.
type Repo struct {
	// Top is the root of the working tree, and Prefix leads from it to the folder.
	Top, Prefix string
	// Linked says that the tree is a worktree, not the repository's own.
	Linked bool

	dir       string
	gitDir    string
	commonDir string // the git directory of the repository's own tree
	input     string // for the next command
	isLasting bool   // see [Repo.lasting]
	program   string
	env       agent.Environment
}

// misleadingVariables would point git at another repository, or change what it prints.
var misleadingVariables = []string{
	"GIT_DIR",
	"GIT_WORK_TREE",
	"GIT_COMMON_DIR",
	"GIT_INDEX_FILE",
	"GIT_*OBJECT_DIRECTOR*",
	"GIT_NAMESPACE",
	"GIT_PREFIX",
	"GIT_CONFIG",
	"GIT_CONFIG_PARAMETERS",
	"GIT_DIFF_OPTS",
	"GIT_*_PATHSPECS",
	"GIT_TRACE*",
	"LANGUAGE",
}

// Open finds the working tree that dir is in.
func Open(ctx context.Context, env agent.Environment, dir string) (Repo, error) {
	if err := folders.Check(dir); err != nil {
		return Repo{}, fault.Conflict("%v; put it back, or move the project", err)
	}
	r, err := newRepo(env, dir)
	if err != nil {
		return Repo{}, err
	}
	out, err := r.output(ctx, "rev-parse", "--path-format=absolute",
		"--git-dir", "--git-common-dir", "--show-toplevel", "--show-prefix")
	if isOutsideWorkingTree(err) {
		return Repo{}, conflict("not_repository",
			"%s is not a git repository's working folder; run `git init` there first", dir)
	}
	if err != nil {
		return Repo{}, err
	}
	paths := strings.Split(out, "\n")
	if len(paths) != 4 {
		return Repo{}, fault.Conflict("git's answer about %q cannot be read; "+
			"it takes git 2.31 or newer, and a path without line breaks", dir)
	}
	r.gitDir, r.commonDir = paths[0], paths[1]
	r.Top, r.Prefix = paths[2], filepath.Clean(paths[3])
	r.Linked = r.gitDir != r.commonDir
	return r, nil
}

func isOutsideWorkingTree(err error) bool {
	if err == nil {
		return false
	}
	text := err.Error()
	return strings.Contains(text, "not a git repository") || strings.Contains(text, "must be run in a work tree")
}

// openGitDir returns a repository by its git directory, for work that needs none of its trees.
func openGitDir(env agent.Environment, gitDir string) (Repo, error) {
	if err := folders.Check(gitDir); err != nil {
		return Repo{}, fault.Conflict("the repository is not where it was: %v; put it back", err)
	}
	r, err := newRepo(env, gitDir)
	r.gitDir, r.commonDir = gitDir, gitDir
	return r.withEnv("GIT_DIR", gitDir), err
}

func newRepo(env agent.Environment, dir string) (Repo, error) {
	program, ok := env.LookPath("git")
	if !ok {
		return Repo{}, fault.Conflict("git was not found on the node's PATH; install it")
	}
	// git must speak English, but the user's hooks need their own encoding.
	if locale := env.Get("LC_ALL"); locale != "" {
		env = env.Without("LC_*").With("LANG", locale)
	}
	env = env.Without(misleadingVariables...).With("LC_MESSAGES", "C")
	// A question for a password would be asked where nobody is looking.
	env = env.With("GIT_TERMINAL_PROMPT", "0").With("GIT_ASKPASS", "")
	env = env.With("SSH_ASKPASS_REQUIRE", "never").With("GCM_INTERACTIVE", "never")
	return Repo{dir: dir, program: program, env: env}, nil
}

// hasGitFile reports whether the tree's git directory holds a file, which is how git keeps most of its state.
func (r Repo) hasGitFile(name string) bool { return exists(r.gitFile(name)) }

func (r Repo) gitFile(name string) string { return filepath.Join(r.gitDir, name) }

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// isAbsent reports whether err says that there is nothing at a path.
func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}
