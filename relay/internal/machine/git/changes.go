package git

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"commander/shared/model"
)

const (
	// maxFiles is how many files a reply lists.
	maxFiles = 3000
	// usualContext is how many unchanged lines surround a change.
	usualContext = 3
	// maxFileBytes is the size past which a file is not compared.
	maxFileBytes = 4 << 20
	// maxPatchBytes bounds a patch in a list.
	maxPatchBytes = 100_000
	// maxSolePatchBytes bounds a patch that was asked for alone.
	maxSolePatchBytes = 1_500_000
	// maxReplyBytes bounds the files as JSON.
	maxReplyBytes = 2_000_000
)

// forComparing returns r for reading files: offline, and without the monitor or any filter, which are programs.
// It also fixes the settings that would change how git prints a diff.
func (r Repo) forComparing(ctx context.Context) (Repo, error) {
	filterSettings, err := r.lookup(ctx, "config", "-z", "--name-only", "--get-regexp", `^filter\.`)
	r = r.offline().withoutMonitor()
	r = r.withConfig("core.quotePath", "true")
	r = r.withConfig("core.safecrlf", "false")
	r = r.withConfig("core.bigFileThreshold", strconv.Itoa(maxFileBytes))
	r = r.withConfig("diff.suppressBlankEmpty", "false")
	for _, name := range records(filterSettings) {
		r = r.withConfig(name, "") // no program, and not required
	}
	return r, err
}

// Changes compares the folder's files, untracked ones included, with a commit,
// or with nothing for "". Of q, it heeds Path, Since and Context.
func (r Repo) Changes(ctx context.Context, commit string, q model.ChangesQuery) (model.Changes, error) {
	r, err := r.forComparing(ctx)
	if err != nil {
		return model.Changes{}, err
	}
	commit, err = r.orEmptyTree(ctx, commit)
	if err != nil {
		return model.Changes{}, err
	}
	readAt := time.Now()
	touched, others, err := r.survey(ctx, commit, q.Path)
	if err != nil {
		return model.Changes{}, err
	}
	version := r.version(commit, q, touched, others)
	if version != "" && version == q.Since {
		return model.Changes{Files: []model.ChangedFile{}, Version: version, Unchanged: true}, nil
	}

	c := newCollector(q.Path)
	if len(touched) > 0 {
		if err := r.collectTracked(ctx, c, commit, cmp.Or(q.Context, usualContext)); err != nil {
			return model.Changes{}, err
		}
	}
	r.collectUntracked(ctx, c, others)
	slices.SortStableFunc(c.files, func(a, b model.ChangedFile) int { return strings.Compare(a.Path, b.Path) })
	for i, f := range c.files {
		c.files[i].Fingerprint = fingerprint(r.dir, f.Path, readAt)
	}
	files := fit(c.files, maxReplyBytes)
	return model.Changes{Files: files, Total: c.total, Truncated: len(files) < c.total, Version: version}, nil
}

// collectTracked gives c the tracked files that differ from a commit.
func (r Repo) collectTracked(ctx context.Context, c *collector, commit string, contextLines int) error {
	patches := &patchReader{collector: c}
	args := diffIndex(commit, "--patch", "--unified="+strconv.Itoa(contextLines), "--find-renames")
	if err := r.runInto(ctx, patches, args...); err != nil {
		return err
	}
	patches.flush()
	for i, f := range c.files {
		if f.Binary && r.isTooLarge(f.Path) { // git calls such a file binary too
			c.files[i].Binary, c.files[i].TooLarge = false, true
		}
	}
	return nil
}

func (r Repo) isTooLarge(path string) bool {
	info, err := os.Lstat(filepath.Join(r.dir, path))
	return err == nil && info.Size() > maxFileBytes
}

// collectUntracked gives c the untracked files. Once ctx has ended, they are only counted.
func (r Repo) collectUntracked(ctx context.Context, c *collector, others []otherFile) {
	for _, other := range others {
		isWanted := c.admit(other.path)
		if !isWanted || ctx.Err() != nil {
			continue
		}
		if other.large {
			c.add(model.ChangedFile{Path: other.path, Status: untracked, Folder: true})
		} else {
			c.add(readUntracked(r.dir, other.path, c.allowance()))
		}
	}
}

// diffIndex is the command that compares the tracked files with a commit. Unlike `git diff`, it never refreshes the
// index. Looking into a submodule would run git under its configuration.
func diffIndex(commit string, options ...string) []string {
	return slices.Concat([]string{"diff-index"}, options, []string{
		"--relative", "--no-ext-diff", "--no-textconv", "--no-color", "--ignore-submodules=dirty", "--submodule=short",
		commit, "--", ".",
	})
}

// collector keeps as many files, and as much of their patches, as a reply could hold.
type collector struct {
	only       string // the one file or folder that was asked for, or ""
	patchLimit int    // the bytes that one patch may have
	room       int    // the bytes that are left for all of them
	files      []model.ChangedFile
	total      int // counts the files that did not fit, too
}

func newCollector(only string) *collector {
	c := &collector{only: only, patchLimit: maxPatchBytes, room: maxReplyBytes}
	if only != "" && !strings.HasSuffix(only, "/") {
		c.patchLimit = maxSolePatchBytes
	}
	return c
}

// admit counts a file, and reports whether to add it.
func (c *collector) admit(path string) bool {
	// A client knows a name that is not UTF-8 only as JSON spells it.
	spelt := string([]rune(path))
	inFolder := strings.HasSuffix(c.only, "/") && strings.HasPrefix(spelt, c.only)
	if c.only != "" && spelt != c.only && !inFolder {
		return false
	}
	c.total++
	return len(c.files) < maxFiles
}

// allowance is how long the next patch may be.
func (c *collector) allowance() int { return min(c.patchLimit, c.room) }

func (c *collector) add(f model.ChangedFile) {
	c.files = append(c.files, f)
	c.room -= len(f.Patch)
}
