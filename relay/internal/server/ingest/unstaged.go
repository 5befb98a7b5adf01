package ingest

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/google/uuid"

	"commander/shared/archive"
	"commander/shared/model"
	"commander/shared/store"
	"commander/shared/transcript"
)

// Unstaged implements [live.History].
func (s *previewer) Unstaged(ctx context.Context, filter store.ConversationFilter) ([]model.Conversation, error) {
	if filter.Node != "" && filter.Node != s.tracker.node {
		return nil, nil
	}
	sel := selection{population: filter.Dir, transcripts: true, excluded: true, onlyExcluded: true}
	if filter.Cwd != "" {
		sel.population = transcript.Population(filter.Cwd)
	}
	sel.all = sel.population == "" || filter.Repository != nil
	surveys, err := s.tracker.survey(ctx, sel)
	if err != nil {
		return nil, err
	}
	groups, err := groupByEntry(ctx, allowedBy(filter, newestFirst(surveys)))
	if err != nil {
		return nil, err
	}
	return s.pageOf(ctx, groups, filter)
}

// allowedBy drops the targets that a filter rules out before they are read.
func allowedBy(filter store.ConversationFilter, targets []*target) []*target {
	populations := filter.Populations()
	return slices.DeleteFunc(targets, func(t *target) bool {
		isOtherAgent := filter.Agent != "" && filter.Agent != t.root.Agent
		isElsewhere := filter.Repository != nil && t.dir != "" && !slices.Contains(populations, t.dir)
		return isOtherAgent || isElsewhere
	})
}

// entryGroup is the files that would make one entry. Its place in a list is its newest file's.
type entryGroup struct {
	mark    model.Mark
	targets []*target
}

// groupByEntry takes targets, and returns their groups, both newest first.
func groupByEntry(ctx context.Context, targets []*target) ([]*entryGroup, error) {
	type groupKey struct {
		*root
		place
	}
	var groups []*entryGroup
	byKey := map[groupKey]*entryGroup{}
	for _, t := range targets {
		key := groupKey{t.root, t.place}
		if byKey[key] == nil {
			k, _, err := t.root.recall(ctx, t.file.Key)
			if err != nil {
				return nil, err
			}
			id := cmp.Or(k.id, store.NewFileID(t.root.Root, t.file.Key, 0))
			byKey[key] = &entryGroup{mark: model.Mark{At: writtenAt(t.status), Key: int64(id)}}
			groups = append(groups, byKey[key])
		}
		byKey[key].targets = append(byKey[key].targets, t)
	}
	slices.SortFunc(groups, func(a, b *entryGroup) int {
		return cmp.Or(b.mark.At.Compare(a.mark.At), cmp.Compare(b.mark.Key, a.mark.Key))
	})
	return groups, nil
}

// pageOf reads only as many of the groups as fill the filter's page.
func (s *previewer) pageOf(
	ctx context.Context,
	groups []*entryGroup,
	filter store.ConversationFilter,
) ([]model.Conversation, error) {
	folders := filter.Folders()
	page := []model.Conversation{}
	for _, group := range groups {
		if len(page) >= filter.Limit {
			break
		}
		if !filter.After.Precedes(group.mark) {
			continue
		}
		p := &preview{previewer: s}
		entries, _, err := p.assemble(ctx, idOf(group.targets[0].conversation), group.targets)
		if errors.Is(err, fs.ErrPermission) {
			continue // it must not hide the others
		}
		if err != nil {
			return nil, err
		}
		if len(entries) == 0 {
			continue
		}
		entry := entries[0]
		isInFolder := folders == nil || slices.Contains(folders, entry.Cwd)
		if entry.TrashedAt == nil && isInFolder {
			entry.At, entry.Copy = group.mark.At, model.FileID(group.mark.Key)
			page = append(page, entry)
		}
	}
	return page, nil
}

// UnstagedFiles implements [live.History].
func (s *previewer) UnstagedFiles(ctx context.Context, dir string) ([]store.File, archive.Source, error) {
	surveys, err := s.tracker.survey(ctx, selection{population: dir, excluded: true})
	if err != nil {
		return nil, nil, err
	}
	p := &preview{previewer: s}
	var files []store.File
	for _, sv := range surveys {
		if sv.problem != nil {
			return nil, nil, errUnreadable(sv.problem)
		}
		for _, t := range sv.targets {
			if t.population(ctx) != dir {
				continue
			}
			f, err := s.describe(ctx, t)
			if err == nil && t.file.Compressed { // its size is known only by reading it
				err = p.parseFile(ctx, t, &f, &batch{})
			}
			if err != nil && !isGone(err) {
				return nil, nil, err
			}
			if err == nil && f.PurgedAt == nil {
				files = append(files, f)
			}
		}
	}
	files = withoutTrashed(files)
	slices.SortFunc(files, byPath)
	return files, p, nil
}

// withoutTrashed keeps the files of a transcript that grew in the trash. It may have a message that no scan has seen.
func withoutTrashed(files []store.File) []store.File {
	mayBeLive := map[uuid.UUID]bool{}
	for _, f := range files {
		isAsTrashed := f.TrashedAt != nil && f.Size == f.TrashedSize
		if f.Kind == transcript.KindPrimary && !isAsTrashed {
			mayBeLive[f.Conversation] = true
		}
	}
	return slices.DeleteFunc(files, func(f store.File) bool { return f.TrashedAt != nil && !mayBeLive[f.Conversation] })
}
