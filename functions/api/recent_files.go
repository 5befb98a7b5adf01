package api

import (
	"context"
	"path"
	"strings"

	"commander/shared/checkout"
	"commander/shared/model"
	"commander/shared/search"
	"commander/shared/secret"
	"commander/shared/store"
)

// mostRecentFiles is how far back the list of edited files goes. A project or a name narrows it first.
const mostRecentFiles = 10_000

type recentFilesQuery struct {
	InProject
	Match string `query:"match" maxLength:"4096" doc:"A part of the file's name, or of its full path if it starts with / or ~"`
	Redaction
	Paging
}

type recentFileList struct {
	Files []model.RecentFile `json:"files"`
	Paged
	Complete bool `json:"complete" doc:"False while transcripts are being indexed"`
}

func (s *server) listRecentFiles(ctx context.Context, in *recentFilesQuery) (*body[recentFileList], error) {
	var after model.Mark
	if err := in.position(&after); err != nil {
		return nil, err
	}
	where, err := s.where(ctx, in.InProject)
	if err != nil {
		return nil, err
	}
	links, err := s.Store.Links(ctx)
	if err != nil {
		return nil, err
	}
	links = links.ForFiles()
	match, _ := model.CutLines(strings.TrimSpace(in.Match))
	match = strings.TrimPrefix(strings.TrimPrefix(match, "~"), "./")
	if where.Cwd == "" { // files are then listed as the main checkout has them
		match = links.Main(checkout.Place{Path: match}).Path
	}
	files, err := s.recentFiles(ctx, where, links, match)
	if err != nil {
		return nil, err
	}

	size := in.size(usualPageSize)
	maskers := s.maskers(in.Redaction)
	out := recentFileList{Files: []model.RecentFile{}}
	for _, file := range files {
		if len(out.Files) > size {
			break
		}
		if !after.Precedes(file.Mark()) || !fileMatches(file, match) {
			continue
		}
		masker, err := maskers.For(ctx, file.Last.SID, file.Last.Copy)
		if err != nil {
			return nil, err
		}
		secret.Fields(masker, &file)
		// It must still match, or the answer would confirm a guess at a secret.
		if fileMatches(file, match) {
			out.Files = append(out.Files, file)
		}
	}
	if out.Files, out.Paged, err = cutPage(out.Files, size, model.RecentFile.Mark); err != nil {
		return nil, err
	}
	out.Complete, err = s.editsAreComplete(ctx)
	return reply(out, err)
}

// recentFiles returns each file that may match once, whichever worktrees it was edited in, newest first.
func (s *server) recentFiles(
	ctx context.Context,
	where store.Where,
	links checkout.Links,
	match string,
) ([]model.RecentFile, error) {
	_, lastPart := path.Split(match) // the folders before it differ between checkouts
	edits, err := s.Store.LastEdits(ctx, where, lastPart, mostRecentFiles)
	if err != nil {
		return nil, err
	}
	project := links.Main(checkout.Place{Node: where.Node, Path: where.Cwd})

	var files []model.RecentFile
	listed := map[checkout.Place]bool{}
	for _, e := range edits {
		place := links.Main(checkout.Place{Node: e.Node, Path: e.Path})
		file := model.RecentFile{Name: place.Path, Path: place.Path, Last: e}
		rest, isInProject := place.Within(project)
		if where.Cwd != "" {
			if !isInProject {
				continue
			}
			file.Name = strings.TrimPrefix(rest, "/")
			file.Path = path.Join(where.Cwd, rest)
		}
		if !listed[place] {
			listed[place] = true
			files = append(files, file)
		}
	}
	return files, nil
}

func fileMatches(file model.RecentFile, match string) bool {
	text := file.Name
	if strings.HasPrefix(match, "/") {
		text = file.Path
	}
	return strings.Contains(folded(secret.WithoutMarks(text)), folded(match))
}

func folded(name string) string { return strings.ToLower(search.Clean(name)) }
