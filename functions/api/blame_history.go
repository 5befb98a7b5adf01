package api

import (
	"cmp"
	"context"
	"slices"

	"github.com/google/uuid"

	"commander/shared/blame"
	"commander/shared/checkout"
	"commander/shared/model"
	"commander/shared/store"
)

// mostRenames bounds how many earlier names of a file are followed.
const mostRenames = 16

// fileHistory is every edit of a file, oldest first.
type fileHistory struct {
	rows    []model.AgentEdit
	edits   []blame.Edit // one for each row
	partial bool         // there were too many to read
}

// fileHistory reads the edits of a file in every checkout, and under the names that it had before.
func (s *server) fileHistory(ctx context.Context, file checkout.Place) (fileHistory, error) {
	found, err := s.findEdits(ctx, file)
	if err != nil {
		return fileHistory{}, err
	}
	edits, err := s.withoutWithheld(ctx, found.edits)
	if err != nil {
		return fileHistory{}, err
	}
	slices.SortStableFunc(edits, func(a, b store.EditWithText) int {
		return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.Start, b.Start))
	})
	history := fileHistory{partial: found.partial}
	for _, e := range edits {
		edit := blame.Edit{FileEdit: e.FileEdit(), Own: found.isOwn[e.Path], Merged: found.isMerged[e.Path]}
		history.rows = append(history.rows, e.AgentEdit)
		history.edits = append(history.edits, edit)
	}
	return history, nil
}

// foundEdits are the edits of a file in no order, with what is known of the paths that they were made under.
type foundEdits struct {
	edits    []store.EditWithText
	partial  bool            // there were too many to read
	isOwn    map[string]bool // the path is in the checkout whose file is blamed
	isMerged map[string]bool // the path is in a checkout whose work has been merged
}

// fileName is a path that a file had until some edit renamed it. The zero mark stands for the present.
type fileName struct {
	checkout.Place
	until model.EditMark
}

// findEdits begins with a file's present name, and follows each rename back to the name before.
func (s *server) findEdits(ctx context.Context, file checkout.Place) (foundEdits, error) {
	found := foundEdits{isOwn: map[string]bool{file.Path: true}, isMerged: map[string]bool{}}
	links, err := s.Store.Links(ctx)
	if err != nil {
		return found, err
	}
	names := []fileName{{Place: file}}
	seen := map[int64]bool{}
	for i := 0; i < len(names) && i < mostRenames; i++ {
		var paths []string
		for _, c := range links.Files(names[i].Place) {
			paths = append(paths, c.Path)
			found.isMerged[c.Path] = found.isMerged[c.Path] || c.Link.Merged
		}
		edits, partial, err := s.Store.EditsWithText(ctx, paths, names[i].until)
		if err != nil {
			return found, err
		}
		found.partial = found.partial || partial
		for _, e := range edits {
			if seen[e.Key] {
				continue
			}
			seen[e.Key] = true
			found.edits = append(found.edits, e)
			if e.MovedFrom != "" {
				names = append(names, fileName{checkout.Place{Node: file.Node, Path: e.MovedFrom}, e.Mark()})
				found.isOwn[e.MovedFrom] = found.isOwn[e.Path]
			}
		}
	}
	return found, nil
}

// withoutWithheld keeps an agent on a machine from the prompts of other nodes, whose files may have the same paths.
func (s *server) withoutWithheld(ctx context.Context, edits []store.EditWithText) ([]store.EditWithText, error) {
	reader := readerOf(ctx)
	if reader == "" {
		return edits, nil
	}
	ids := make([]uuid.UUID, len(edits))
	for i, e := range edits {
		ids[i] = e.SID
	}
	withheld, err := s.Store.Withheld(ctx, reader, ids)
	return slices.DeleteFunc(edits, func(e store.EditWithText) bool { return slices.Contains(withheld, e.SID) }), err
}

// mask hides the secrets in what is shown of the edits that wrote a line.
func (h fileHistory) mask(ctx context.Context, m *maskers, authors []int) error {
	if m == nil {
		return nil
	}
	used := slices.Compact(slices.Sorted(slices.Values(authors)))
	used = slices.DeleteFunc(used, func(i int) bool { return i == blame.Unknown })
	rows := make([]model.AgentEdit, len(used))
	for n, i := range used {
		rows[n] = h.rows[i]
	}
	err := maskEach(ctx, m, rows, entryOfEdit)
	for n, i := range used {
		h.rows[i] = rows[n]
	}
	return err
}

// blamedLines returns a page's worth of the lines after skip, without their text.
func (h fileHistory) blamedLines(authors []int, skip int) []model.BlamedLine {
	lines := []model.BlamedLine{}
	for i := skip; i < len(authors) && len(lines) < blamedPageLines; i++ {
		line := model.BlamedLine{Line: i + 1}
		if authors[i] != blame.Unknown {
			edit := &h.rows[authors[i]]
			line.SID = &edit.SID
			line.MessageID = &edit.MessageID
			line.Prompt = &edit.Prompt
			line.PromptID = edit.PromptID
			line.At = &edit.At
			line.Subagent = edit.Subagent
		}
		lines = append(lines, line)
	}
	return lines
}

// conversationsOf lists the conversations that wrote the lines, in the order of their first lines.
func (h fileHistory) conversationsOf(lines []model.BlamedLine, authors []int) []model.BlamedConversation {
	conversations := []model.BlamedConversation{}
	places := map[model.FileID]int{} // where each entry is in conversations
	for _, line := range lines {
		if line.SID == nil {
			continue
		}
		e := &h.rows[authors[line.Line-1]]
		if _, listed := places[e.Copy]; !listed {
			places[e.Copy] = len(conversations)
			conversations = append(conversations,
				model.BlamedConversation{SID: e.SID, Copy: e.Copy, Agent: e.Agent, Title: e.Title})
		}
		conversations[places[e.Copy]].Lines++
	}
	return conversations
}
