package ingest

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/uuid"

	"commander/relay/internal/machine"
	"commander/shared/archive"
	"commander/shared/fault"
	"commander/shared/model"
	"commander/shared/store"
	"commander/shared/transcript"
)

// restorer writes under the roots: it puts conversations back, and deletes those that were purged.
type restorer struct {
	tracker *tracker
	stager  *stager
	db      *store.Store
	archive *archive.Archive
}

// Restore makes a conversation's files under a root complete and current, for a resume or a fork in dir. It puts
// back those that are missing or stale: side files, and every file that its history starts in. Each appears whole,
// with a fresh time, and never replaces bytes that are not staged. If the root has its own diverged copy, that is
// the one that is kept.
//
// archived is true for a Codex thread that must be unarchived first.
func (s *restorer) Restore(ctx context.Context, id uuid.UUID, at model.Root, dir string) (archived bool, err error) {
	return s.RestoreCopy(ctx, id, 0, at, dir)
}

// RestoreCopy is Restore for the entry that copyID names, if it is not 0. That replaces a diverged copy under the
// root, which stays staged as an entry of its own.
func (s *restorer) RestoreCopy(
	ctx context.Context,
	id uuid.UUID,
	copyID model.FileID,
	at model.Root,
	dir string,
) (archived bool, err error) {
	return s.RestoreIf(ctx, id, copyID, at, dir, func(archive.Conversation) error { return nil })
}

// RestoreIf is RestoreCopy, unless allow refuses what would be put back.
func (s *restorer) RestoreIf(
	ctx context.Context,
	id uuid.UUID,
	copyID model.FileID,
	at model.Root,
	dir string,
	allow func(archive.Conversation) error,
) (archived bool, err error) {
	r := s.tracker.rootByID(at.ID)
	if r == nil {
		return false, fmt.Errorf("%s is not one of this node's roots", at.Path)
	}
	c, local, err := s.toResume(ctx, id, copyID, r)
	if err == nil {
		err = allow(c)
	}
	if err != nil {
		return false, err
	}
	// The agent keeps writing to a file where it is, whatever the directory.
	population := transcript.Population(dir)
	if local != nil {
		population = local.Dir
	}
	sel := conversation(id.String())
	sources := sideFiles(c)
	for _, piece := range c.History { // the newest goes last, so that the agent never finds it without the rest
		sources = append(sources, piece.File)
		sel.conversations[piece.File.Conversation.String()] = true
	}
	if len(sel.conversations) > 1 {
		if _, err := s.stager.scan(ctx, sel); err != nil {
			return false, err
		}
	}
	wrote := false
	for _, source := range sources {
		t := &target{root: r, entry: r.entryAt(refile(r.format, source.Path, population))}
		chosen := copyID != 0 && source.Conversation == id && source.Kind == transcript.KindPrimary
		put, err := s.restore(ctx, c, source, t, chosen)
		if err != nil {
			return false, errRestore(id, err)
		}
		wrote = wrote || put
		archived = t.file.Archived
	}
	if wrote {
		_, err = s.stager.scan(ctx, sel)
	}
	return archived, err
}

func errRestore(id uuid.UUID, err error) error {
	if _, ofDisk := errors.AsType[*fs.PathError](err); !ofDisk {
		return err
	}
	f := fault.From(err)
	isExplained := f.Status != http.StatusInternalServerError || f.Code != ""
	if isExplained {
		return err
	}
	const message = "conversation %s cannot be put back (%s); mend that and try again"
	return fault.Unavailable(message, id, err).WithCause(err)
}

// toResume returns the entry to carry on from under r, and its transcript there, if r has one on disk.
func (s *restorer) toResume(
	ctx context.Context,
	id uuid.UUID,
	copyID model.FileID,
	r *root,
) (c archive.Conversation, local *store.File, err error) {
	entries, problem, err := s.stager.stageHistory(ctx, id)
	if err != nil {
		return c, nil, err
	}
	if len(entries) == 0 {
		return c, nil, cmp.Or(errUnreadable(problem), store.ErrNoConversation(id, 0))
	}
	files, err := s.db.FilesAbout(ctx, id)
	if err != nil {
		return c, nil, err
	}
	localOf := func(c model.Conversation) int {
		return slices.IndexFunc(files, func(f store.File) bool {
			return f.Entry == c.Copy && f.RootID == r.ID && f.OnDisk && s.tracker.isHere(f)
		})
	}
	entry := choose(entries, func(c model.Conversation) bool { return localOf(c) >= 0 })
	if i := localOf(entry); i >= 0 {
		local = &files[i]
	}
	if c, err = s.archive.Conversation(ctx, id, cmp.Or(copyID, entry.Copy)); err != nil {
		return c, nil, err
	}
	if c.Agent != r.Agent {
		return c, nil, fault.Invalid("conversation %s is %s's, and cannot be carried on by %s", id, c.Agent, r.Agent)
	}
	base := c.History[0].File.Info.Base
	if base != nil && c.Awaits != nil && c.Awaits.String() == base.ID {
		const message = "conversation %s starts in %s, which is neither on this node nor staged; " +
			"put that file back first"
		return c, nil, fault.Conflict(message, id, base.ID)
	}
	return c, local, nil
}

// sideFiles returns the fullest copy of each of a conversation's files that is no part of its history.
func sideFiles(c archive.Conversation) []store.File {
	files := slices.DeleteFunc(slices.Clone(c.Files), func(f store.File) bool {
		return f.Kind == transcript.KindPrimary || f.Superseded
	})
	name := func(f store.File) string { return c.Format.Classify(refile(c.Format, f.Path, "_")).Key }
	slices.SortFunc(files, func(a, b store.File) int {
		return cmp.Or(cmp.Compare(name(a), name(b)), cmp.Compare(b.Size, a.Size))
	})
	return slices.CompactFunc(files, func(a, b store.File) bool { return name(a) == name(b) })
}

// refile returns the path of a file in another population, decompressed.
func refile(format transcript.Format, path, population string) string {
	class := format.Classify(path)
	if class.Compressed {
		path = strings.TrimSuffix(path, filepath.Ext(path))
	}
	if class.Population == "" {
		return path
	}
	return strings.Replace(path, "/"+class.Population+"/", "/"+population+"/", 1)
}

// restore makes t hold source, unless it holds that already, or something else and source was not chosen. It moves t
// to where the root last had the file.
func (s *restorer) restore(
	ctx context.Context,
	c archive.Conversation,
	source store.File,
	t *target,
	chosen bool,
) (wrote bool, err error) {
	k, isKnown, err := t.root.recall(ctx, t.file.Key)
	if err != nil {
		return false, err
	}
	if isKnown {
		t.entry = t.root.entryAt(refile(t.root.format, k.path, k.dir))
	}
	if k.onDisk {
		stale, err := s.isStale(ctx, c, source, k, chosen)
		if err != nil || !stale {
			return false, err
		}
	}
	content, err := s.archive.Open(ctx, source, 0)
	if err != nil {
		return false, err
	}
	defer content.Close()
	r := t.root
	if !k.onDisk || k.path != t.path { // a compressed file stays, and the plain one wins over it
		return true, r.files.Create(ctx, r.Path, t.path, content)
	}
	err = r.files.Replace(ctx, r.Path, t.path, k.stamp, content)
	if errors.Is(err, machine.ErrFileChanged) {
		const message = "%s is being written to; close whatever has the conversation open, and try again"
		return false, fault.Conflict(message, r.abs(t.path))
	}
	return true, err
}

// isStale reports whether source has all that a local file has and more, or was chosen over that file's entry.
func (s *restorer) isStale(
	ctx context.Context,
	c archive.Conversation,
	source store.File,
	k known,
	chosen bool,
) (bool, error) {
	if k.id == source.ID {
		return false, nil
	}
	local, err := s.tracker.row(ctx, k)
	if err != nil {
		return false, err
	}
	if local.Kind == transcript.KindPrimary && local.Entry == c.Copy && local.Spoken < source.Spoken {
		return true, nil // the index has compared them
	}
	if chosen && local.Entry != c.Copy {
		return true, s.checkUnused(ctx, c.ID)
	}
	if local.Size >= source.Size {
		return false, nil
	}
	content, err := s.archive.Open(ctx, source, 0)
	if err != nil {
		return false, err
	}
	defer content.Close()
	sum := sha256.New()
	_, err = io.CopyN(sum, content, local.Size)
	return bytes.Equal(sum.Sum(nil), local.SHA256), err
}

// checkUnused refuses to replace the transcript of a conversation that is running.
func (s *restorer) checkUnused(ctx context.Context, id uuid.UUID) error {
	holders, err := s.db.Holders(ctx, id)
	if len(holders) > 0 {
		const message = "another copy of conversation %s is running; stop that first"
		return fault.Conflict(message, id).WithCode("conversation_in_use")
	}
	return err
}
