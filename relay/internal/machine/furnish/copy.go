package furnish

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	"commander/relay/internal/machine/git"
	"commander/shared/fault"
)

// The most that is copied into one worktree.
const (
	maxFiles = 100_000
	maxBytes = 4 << 30
)

// partialName is what a file is called while it is being copied.
const partialName = ".commander-partial"

// CopyIncluded copies the ignored files that .worktreeinclude matches to another working tree, which it opens only if
// there are any. It replaces no file, so it may be repeated. It returns what it left out, and why.
func CopyIncluded(ctx context.Context, from git.Repo, open func() (git.Repo, error)) (warnings []string, err error) {
	paths, err := includedFiles(ctx, from)
	if err != nil || len(paths) == 0 {
		return nil, err
	}
	to, err := open()
	if err != nil {
		return nil, err
	}
	var c copier
	if c.from, err = os.OpenRoot(from.Top); err != nil {
		return nil, err
	}
	defer c.from.Close()
	if c.to, err = os.OpenRoot(to.Top); err != nil {
		return nil, err
	}
	defer c.to.Close()

	if err := c.checkSize(paths); err != nil {
		return nil, err
	}
	if paths, err = c.wanted(ctx, paths, to.AtTop()); err != nil {
		return nil, err
	}
	err = c.copyAll(ctx, paths)
	return capped(c.warnings), err
}

// includedFiles lists, from the top of the working tree, the ignored files that .worktreeinclude matches.
func includedFiles(ctx context.Context, repo git.Repo) ([]string, error) {
	patterns, _ := Place{Top: repo.Top, Prefix: repo.Prefix}.includes() // ReadWishes tells of the mistakes
	if len(patterns) == 0 {
		return nil, nil
	}
	repo = repo.AtTop()
	matching, err := repo.UntrackedMatching(ctx, patterns)
	if err != nil {
		return nil, err
	}
	return repo.Ignored(ctx, matching)
}

// copier copies files between two working trees, and notes those that it leaves out.
type copier struct {
	from, to *os.Root
	warnings []string
}

func (c *copier) leaveOut(name string, why error) {
	c.warnings = append(c.warnings, fmt.Sprintf("%q was not copied: %v", name, cause(why)))
}

func (c *copier) checkSize(paths []string) error {
	var size int64
	for _, name := range paths[:min(len(paths), maxFiles)] {
		if info, err := c.from.Lstat(name); err == nil {
			size += info.Size()
		}
	}
	if len(paths) > maxFiles || size > maxBytes {
		return fault.Conflict("%s matches more than %d files or %d GiB; narrow it, and let setup install the rest",
			includeFile, maxFiles, maxBytes>>30)
	}
	return nil
}

// wanted returns the paths that the worktree lacks, has a place for, and ignores too.
func (c *copier) wanted(ctx context.Context, paths []string, worktree git.Repo) ([]string, error) {
	var absent []string
	isBlocked := map[string]bool{} // by folder
	for _, name := range paths {
		dir := path.Dir(name)
		if _, known := isBlocked[dir]; !known {
			isBlocked[dir] = c.isBlocked(dir)
		}
		_, err := c.to.Lstat(name)
		switch {
		case strings.HasSuffix(name, "/"):
			c.leaveOut(name, errors.New("it is a repository of its own"))
		case isBlocked[dir]:
			c.leaveOut(name, errors.New("its folder is a link or a file in the worktree"))
		case err != nil:
			absent = append(absent, name)
		}
	}
	ignored, err := worktree.Ignored(ctx, absent)
	isIgnored := make(map[string]bool, len(ignored))
	for _, name := range ignored {
		isIgnored[name] = true
	}
	for _, name := range absent {
		if !isIgnored[name] {
			c.leaveOut(name, errors.New("the worktree's .gitignore does not ignore it, so it would be committed"))
		}
	}
	return ignored, err
}

// isBlocked reports whether the worktree has anything but folders on the way to dir.
func (c *copier) isBlocked(dir string) bool {
	for ; dir != "."; dir = path.Dir(dir) {
		if info, err := c.to.Lstat(dir); err == nil && !info.IsDir() {
			return true
		}
	}
	return false
}

func (c *copier) copyAll(ctx context.Context, paths []string) error {
	for _, name := range paths {
		err := c.copy(name)
		if errors.Is(err, syscall.ENOSPC) || ctx.Err() != nil {
			return cmp.Or(ctx.Err(), err)
		}
		if err != nil {
			c.leaveOut(name, err)
		}
	}
	return nil
}

func (c *copier) copy(name string) error {
	info, err := c.from.Lstat(name)
	if err != nil {
		return err
	}
	if err := c.to.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		return c.copyLink(name)
	}
	return c.copyFile(name)
}

// copyLink makes a link to the worktree's counterpart of what the original leads to.
func (c *copier) copyLink(name string) error {
	top := c.from.Name()
	target, err := filepath.EvalSymlinks(filepath.Join(top, name))
	if err != nil {
		return errors.New("it is a link that leads nowhere")
	}
	inside, err := filepath.Rel(top, target)
	if err != nil || !filepath.IsLocal(inside) {
		return errors.New("it is a link that leads outside the repository; let setup make it")
	}
	relative, err := filepath.Rel(path.Dir(name), inside)
	if err != nil {
		return err
	}
	return c.to.Symlink(relative, name)
}

// copyFile gives the copy its name last, so that a crash leaves no half of it to be taken for the whole.
func (c *copier) copyFile(name string) error {
	source, info, err := openRegular(c.from, name)
	if err != nil {
		return err
	}
	defer source.Close()
	partial := path.Join(path.Dir(name), partialName)
	_ = c.to.Remove(partial) // left by a crash
	copied, err := c.to.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, source)
	err = cmp.Or(err, copied.Chmod(info.Mode().Perm()), copied.Close())
	if err == nil {
		err = c.to.Rename(partial, name)
	}
	if err != nil {
		_ = c.to.Remove(partial) // git does not ignore it, so it would be committed
	}
	return err
}
