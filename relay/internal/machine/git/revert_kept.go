package git

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"commander/shared/fault"
	"commander/shared/model"
)

// listedReverts is how many of the last reverts are listed.
const listedReverts = 100

// keptFiles is what a revert replaced. It is all in one commit, under a ref:
//
//   - The tree has the files' exact bytes.
//   - The first parent's tree has them as they were staged.
//   - The second parent is what they were reverted to. A repository without commits has none.
//   - The message has a line for each file, with its permissions and its path.
type keptFiles struct {
	ref            string
	commit         string
	staged, source string
	files          []keptFile
	at             time.Time
}

type keptFile struct {
	path        string // from the top
	permissions fs.FileMode
}

func (f keptFile) messageLine() string { return fmt.Sprintf("%o %+q\n", f.permissions, f.path) }

// revertRefs is where this working tree's reverts are. Refs are shared by all of a repository's trees.
func (r Repo) revertRefs() string {
	return fmt.Sprintf("refs/commander/reverts/%.6x/", sha256.Sum256([]byte(r.Top)))
}

func (k keptFiles) id() string { return k.commit[:shortHash] }

func (k keptFiles) describe(prefix string) model.Revert {
	name, _ := filepath.Rel(prefix, k.files[0].path) // both are relative
	return model.Revert{ID: k.id(), Path: name, Ref: k.ref, RevertedAt: k.at}
}

// keepFiles records the files at paths, before they are reverted to source.
func (r Repo) keepFiles(ctx context.Context, source string, paths []string) (k keptFiles, err error) {
	k = keptFiles{source: source, at: time.Now().UTC().Truncate(time.Second)}
	working, staged := map[string]string{}, map[string]string{}
	message := "The files as they were before a revert\n\n"
	for _, name := range paths {
		info, err := statFile(r.Top, name)
		if err != nil {
			return k, err
		}
		f := keptFile{path: name}
		if info != nil {
			f.permissions = info.Mode().Perm()
			working[name], err = r.storeFile(ctx, name, info)
		}
		if err == nil {
			staged[name], err = r.indexEntry(ctx, name)
		}
		if err != nil {
			return k, err
		}
		k.files = append(k.files, f)
		message += f.messageLine()
	}

	// The time makes each revert's commit its own, however alike two are.
	stamp := strconv.FormatInt(time.Now().UnixNano(), 10)
	if k.staged, err = r.commitEntries(ctx, staged, "The files as they were staged at "+stamp+"\n"); err != nil {
		return k, err
	}
	if k.commit, err = r.commitEntries(ctx, working, message, k.staged, source); err != nil {
		return k, err
	}
	k.ref = r.revertRefs() + stamp
	return k, r.run(ctx, "update-ref", k.ref, k.commit)
}

func (r Repo) forget(ctx context.Context, k keptFiles) error {
	return r.run(ctx, "update-ref", "-d", k.ref, k.commit)
}

// keptReverts reads this working tree's reverts, newest first.
func (r Repo) keptReverts(ctx context.Context) (all []keptFiles, err error) {
	const format = "--format=%(refname) %(committerdate:unix) %(objectname) %(parent)%0a%(contents:body)%00"
	out, err := r.output(ctx, "for-each-ref", "--sort=-refname", format, r.revertRefs())
	for _, record := range records(out) {
		if k := parseKeptFiles(record); len(k.files) > 0 {
			all = append(all, k)
		}
	}
	return all, err
}

// parseKeptFiles reads one record of [Repo.keptReverts]. A ref that somebody else has put there has no files.
func parseKeptFiles(record string) keptFiles {
	head, body, _ := strings.Cut(strings.TrimSpace(record), "\n")
	fields := strings.Fields(head)
	if len(fields) < 4 {
		return keptFiles{}
	}
	k := keptFiles{ref: fields[0], at: parseUnixTime(fields[1]), commit: fields[2], staged: fields[3]}
	if len(fields) > 4 {
		k.source = fields[4]
	}
	for line := range strings.Lines(body) {
		var f keptFile
		_, err := fmt.Sscanf(line, "%o %q", &f.permissions, &f.path)
		if err == nil && filepath.IsLocal(f.path) {
			k.files = append(k.files, f)
		}
	}
	return k
}

// Reverts lists the working tree's last reverts, newest first.
func (r Repo) Reverts(ctx context.Context) ([]model.Revert, error) {
	all, err := r.keptReverts(ctx)
	reverts := []model.Revert{}
	for _, k := range all[:min(len(all), listedReverts)] {
		reverts = append(reverts, k.describe(r.Prefix))
	}
	return reverts, err
}

// UndoRevert brings a revert's files back, unless they have been changed again.
func (r Repo) UndoRevert(ctx context.Context, id string) (model.Revert, error) {
	unlock, err := r.lock(ctx)
	if err != nil {
		return model.Revert{}, err
	}
	defer unlock()
	all, err := r.keptReverts(ctx)
	if err != nil {
		return model.Revert{}, err
	}
	i := slices.IndexFunc(all, func(k keptFiles) bool { return k.id() == id })
	if i < 0 {
		return model.Revert{}, fault.NotFound("there is no revert %q in this folder; it may have been undone", id)
	}
	k, top := all[i], r.forReverting()
	for _, f := range k.files {
		if err := top.checkStillReverted(ctx, k, f.path); err != nil {
			return model.Revert{}, err
		}
	}
	for _, f := range k.files {
		if err := top.bringBack(ctx, k, f); err != nil {
			return model.Revert{}, err
		}
	}
	return k.describe(r.Prefix), top.forget(ctx, k)
}

// checkStillReverted refuses a file that holds neither what it was reverted to nor what the undo would give it.
func (r Repo) checkStillReverted(ctx context.Context, k keptFiles, name string) error {
	info, err := statFile(r.Top, name)
	if err != nil || info == nil {
		return err
	}
	exact, err := r.storeFile(ctx, name, info)
	if err != nil {
		return err
	}
	filtered := exact
	if info.Mode().IsRegular() {
		object, err := r.output(ctx, "hash-object", "--", name)
		if err != nil {
			return err
		}
		filtered = modeOf(info) + " " + object
	}
	for _, commit := range []string{k.source, k.commit} {
		known, err := r.treeEntry(ctx, commit, name)
		if err != nil || known == exact || known == filtered {
			return err
		}
	}
	return conflict("file_changed", "%q has been changed since it was reverted, so it was left as it is; "+
		"revert those changes first, or read the old file with `git show %s:%s`", name, k.ref, name)
}

// bringBack gives a file its kept bytes, and stages what was staged unless something else has been since.
func (r Repo) bringBack(ctx context.Context, k keptFiles, f keptFile) error {
	now, nowErr := r.indexEntry(ctx, f.path)
	source, sourceErr := r.treeEntry(ctx, k.source, f.path)
	staged, stagedErr := r.treeEntry(ctx, k.staged, f.path)
	working, workingErr := r.treeEntry(ctx, k.commit, f.path)
	if err := cmp.Or(nowErr, sourceErr, stagedErr, workingErr); err != nil {
		return err
	}
	isStagedAgain := now != source && now != staged
	wasOnlyInIndex := staged != "" && staged != working // so it could not be brought back anywhere else
	if isStagedAgain && wasOnlyInIndex {
		return conflict("file_changed", "%q has been staged again since it was reverted; revert that first", f.path)
	}
	if now == source && now != staged {
		if err := r.stageEntry(ctx, f.path, staged); err != nil {
			return err
		}
	}
	if working == "" {
		return removeFile(r.Top, f.path)
	}
	return r.writeEntry(ctx, f, working)
}
