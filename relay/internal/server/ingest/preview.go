package ingest

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/google/uuid"

	"commander/shared/archive"
	"commander/shared/model"
	"commander/shared/store"
	"commander/shared/transcript"
)

// previewer reads conversations from the disk without staging them. It writes nothing.
type previewer struct {
	tracker *tracker
	db      *store.Store
}

// preview is one such reading. It is an [archive.Source] and an [archive.Ledger].
type preview struct {
	*previewer
	bases []store.File                // the files that histories were found to start in
	usage map[string]transcript.Usage // by key; nil if it is not wanted
}

// Open implements [archive.Source].
func (p *preview) Open(ctx context.Context, f store.File, offset int64) (io.ReadCloser, error) {
	r := p.tracker.rootByID(f.RootID)
	disk, err := r.open(ctx, r.entryAt(f.Path))
	if err != nil {
		return nil, errUnreadable(err)
	}
	content, err := disk.from(offset)
	if err != nil {
		return nil, errors.Join(errUnreadable(err), disk.Close())
	}
	return struct {
		io.Reader
		io.Closer
	}{io.LimitReader(content, f.Size-offset), disk}, nil
}

// Bases implements [archive.Ledger].
func (p *preview) Bases(ctx context.Context, id uuid.UUID) ([]store.File, error) {
	sel := conversation(id.String())
	sel.transcripts = true
	surveys, err := p.tracker.survey(ctx, sel)
	if err != nil {
		return nil, err
	}
	unbilled := &preview{previewer: p.previewer}
	family, err := unbilled.parse(ctx, newestFirst(surveys))
	p.bases = append(p.bases, family.Files...)
	return family.Files, err
}

// Comparison implements [archive.Ledger].
func (*preview) Comparison(context.Context, model.FileID, model.FileID) (store.Comparison, error) {
	return store.Comparison{}, nil
}

// PutComparison implements [archive.Ledger].
func (*preview) PutComparison(context.Context, model.FileID, model.FileID, store.Comparison) error {
	return nil
}

// describe returns a target as a file, with the id and the marks that it has in the index, if any.
func (s *previewer) describe(ctx context.Context, t *target) (store.File, error) {
	f := t.newFile(0)
	k, isKnown, err := t.root.recall(ctx, t.file.Key)
	if isKnown {
		var row store.File
		row, err = s.tracker.row(ctx, k)
		if row.PurgedAt != nil && row.Stamp != t.status.Stamp() {
			f = t.newFile(row.Generation + 1)
		} else {
			f = t.newFile(row.Generation)
			f.TrashedAt, f.TrashedSize, f.PurgedAt = row.TrashedAt, row.TrashedSize, row.PurgedAt
		}
	}
	f.Path, f.OnDisk = storable(t.path), true
	f.WrittenAt, f.Size = writtenAt(t.status), t.status.Size
	f.Kind, f.Conversation = t.file.Kind, idOf(t.conversation)
	f.Part, f.Dir = t.file.Part, t.dir
	return f, err
}

// parse reads the targets through. It leaves out those that have gone since the walk.
func (p *preview) parse(ctx context.Context, targets []*target) (family store.Family, err error) {
	for _, t := range targets {
		f, err := p.describe(ctx, t)
		if err != nil {
			return family, err
		}
		var b batch
		err = p.parseFile(ctx, t, &f, &b)
		if isGone(err) {
			continue
		}
		if err != nil {
			return family, cmp.Or(ctx.Err(), errUnreadable(err))
		}
		family.Files = append(family.Files, f)
		family.Names = append(family.Names, b.names...)
	}
	return family, nil
}

func (p *preview) parseFile(ctx context.Context, t *target, f *store.File, b *batch) error {
	disk, err := t.root.open(ctx, t.entry)
	if err != nil {
		return err
	}
	defer disk.Close()
	r := newReading(t.root.format, f)
	r.skim = true
	if r.parser == nil {
		return r.names(b, disk.from)
	}
	content, err := new(archive.Lease).Open(ctx, func() (io.ReadCloser, error) {
		content, err := disk.from(0)
		return io.NopCloser(content), err
	})
	if err == nil {
		defer content.Close()
	}
	const usualRatio = 8 // of a compressed file
	buffer := make([]byte, min(usualRatio*disk.Size+1, readAhead))
	sum := sha256.New()
	f.Size = 0
	for end := false; !end && err == nil && ctx.Err() == nil; {
		var data []byte
		data, end, err = fill(content, buffer)
		sum.Write(data)
		f.Size += int64(len(data))
		r.write(b, data, end)
		p.bill(b.replies)
		b.replies = b.replies[:0]
	}
	f.SHA256 = sum.Sum(nil)
	if errors.Is(err, errDamaged) {
		err = nil
	}
	return cmp.Or(err, ctx.Err(), r.save(b))
}

// bill counts each reply once, if usage is wanted.
func (p *preview) bill(replies []store.Reply) {
	if p.usage == nil {
		return
	}
	for _, reply := range replies {
		usage := reply.Usage
		if old, ok := p.usage[reply.Key]; ok {
			usage = old.Merge(usage)
		}
		p.usage[reply.Key] = usage
	}
}

// assemble returns the entries that the targets make of one conversation, and all the files that those refer to.
func (p *preview) assemble(
	ctx context.Context,
	id uuid.UUID,
	targets []*target,
) ([]model.Conversation, []store.File, error) {
	family, err := p.parse(ctx, targets)
	if err != nil {
		return nil, nil, err
	}
	family.Files = slices.DeleteFunc(family.Files, func(f store.File) bool { return f.Conversation != id })
	if len(family.Files) == 0 {
		return nil, nil, nil
	}
	stored, err := p.db.Names(ctx, id)
	if err != nil {
		return nil, nil, err
	}
	family.Names = append(family.Names, stored...)
	entries, err := archive.Assembler{Source: p, Ledger: p}.Assemble(ctx, &family)
	x := p.tracker.excluding()
	for i, c := range entries {
		entries[i].Shelf = store.ShelfHot
		if x.cover(place{c.Dir, id.String()}) {
			entries[i].Shelf = store.ShelfExcluded
		}
	}
	return entries, append(family.Files, p.bases...), err
}

// Read implements [live.History].
func (s *previewer) Read(ctx context.Context, id uuid.UUID, copyID model.FileID) (archive.Conversation, error) {
	surveys, err := s.tracker.survey(ctx, conversation(id.String()))
	if err != nil {
		return archive.Conversation{}, err
	}
	p := &preview{previewer: s, usage: map[string]transcript.Usage{}}
	entries, files, err := p.assemble(ctx, id, newestFirst(surveys))
	if err != nil {
		return archive.Conversation{}, err
	}
	for _, entry := range entries {
		isItsCopy := func(f store.File) bool { return f.ID == copyID && f.Entry == entry.Copy }
		if copyID == 0 || slices.ContainsFunc(files, isItsCopy) {
			c, err := archive.Bind(entry, files, p)
			c.Unstaged, c.Usage = true, slices.Collect(maps.Values(p.usage))
			slices.SortFunc(c.Files, byPath)
			return c, err
		}
	}
	for _, sv := range surveys {
		if sv.problem != nil {
			return archive.Conversation{}, errUnreadable(sv.problem)
		}
	}
	return archive.Conversation{}, store.ErrNoConversation(id, copyID)
}

func byPath(a, b store.File) int {
	return cmp.Or(cmp.Compare(a.RootID, b.RootID), cmp.Compare(a.Path, b.Path))
}
