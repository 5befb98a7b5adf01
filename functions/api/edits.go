package api

import (
	"context"
	"path"
	"slices"
	"strings"

	"commander/shared/auth"
	"commander/shared/checkout"
	"commander/shared/fault"
	"commander/shared/live"
	"commander/shared/model"
	"commander/shared/store"
)

func (s *server) editRoutes() {
	route(s, op{Route: "GET /api/transcripts/edits", ID: "listEdits", Need: auth.Transcripts,
		Summary: "List the edits that agents made to a file, in any worktree, newest first"}, s.listEdits)
	route(s, op{Route: "GET /api/transcripts/files", ID: "listRecentFiles", Need: auth.Transcripts,
		Summary: "List the files that agents edited, each with its last edit, newest first"}, s.listRecentFiles)
	route(s, op{Route: "GET /api/claude-sessions/{sid}/files", ID: "listEditedFiles", Need: auth.Transcripts,
		Summary: "List the files that a conversation and its subagents edited, by path"}, s.listEditedFiles)
}

type editsQuery struct {
	Path    string `query:"path" required:"true" maxLength:"4096" doc:"Absolute, from ~, or relative to project. A :LINE at its end is ignored."`
	Project string `query:"project" maxLength:"4096" doc:"A project's id, a directory's path or a population's dir"`
	Agent   string `query:"agent" doc:"One of those in GET /api/agents"`
	Redaction
	Paging
}

type editList struct {
	Edits []model.AgentEdit `json:"edits"`
	Paged
	Complete bool `json:"complete" doc:"False while transcripts are being indexed"`
}

func (s *server) listEdits(ctx context.Context, in *editsQuery) (*body[editList], error) {
	if err := s.checkHasHistory(ctx, in.Agent); err != nil {
		return nil, err
	}
	project, err := s.where(ctx, InProject{Project: in.Project, Worktrees: true})
	if err != nil {
		return nil, err
	}
	node, err := s.nodeToExpand(ctx, project, in.Path)
	if err != nil {
		return nil, err
	}
	if node == "" {
		return reply(s.editsOf(ctx, in, project, strings.TrimSpace(in.Path)))
	}
	return reply(onNode(ctx, s, node, func(n *live.Node) (editList, error) {
		expanded, err := n.Sources.Expand(ctx, in.Path)
		if err != nil {
			return editList{}, err
		}
		s.noteWorktrees(ctx, node, expanded)
		if typed := strings.TrimSpace(in.Path); path.IsAbs(typed) { // an agent may have used the same link
			return s.editsOf(ctx, in, project, expanded, typed)
		}
		return s.editsOf(ctx, in, project, expanded)
	}))
}

// nodeToExpand returns the node that is to read a typed path, or "" if none is at hand and none is needed.
func (s *server) nodeToExpand(ctx context.Context, project store.Where, typed string) (string, error) {
	if n := s.inProcessOrOwn(project.Node); n != nil {
		return n.Name, nil
	}
	if !strings.HasPrefix(strings.TrimSpace(typed), "~") {
		return "", nil
	}
	if project.Node != "" {
		return project.Node, nil
	}
	return s.chooseNode(ctx, "")
}

// editsOf lists the edits of a file, given the ways to spell its path. The first is the one to believe.
func (s *server) editsOf(ctx context.Context, in *editsQuery, project store.Where, names ...string) (editList, error) {
	size := in.size(usualPageSize)
	filter := store.EditFilter{Agent: in.Agent, Limit: size + 1}
	if err := in.position(&filter.After); err != nil {
		return editList{}, err
	}
	if err := checkEditedPath(project, in.Path, names[0]); err != nil {
		return editList{}, err
	}
	links, err := s.Store.Links(ctx)
	if err != nil {
		return editList{}, err
	}
	for _, name := range names {
		withoutLine, _ := model.CutLines(name) // what looks like a line's number may also be a part of the name
		for _, spelling := range slices.Compact([]string{name, withoutLine}) {
			file := checkout.Place{Node: project.Node, Path: fromFolder(project.Cwd, spelling)}
			for _, c := range links.Files(file) {
				filter.Paths = append(filter.Paths, c.Path)
			}
		}
	}
	edits, err := s.Store.Edits(ctx, filter)
	if err != nil {
		return editList{}, err
	}
	var out editList
	out.Edits, out.Paged, err = cutPage(edits, size, func(e model.AgentEdit) model.EditMark { return e.Mark() })
	if err != nil {
		return out, err
	}
	if err := maskEach(ctx, s.maskers(in.Redaction), out.Edits, entryOfEdit); err != nil {
		return out, err
	}
	out.Complete, err = s.editsAreComplete(ctx)
	return out, err
}

func fromFolder(dir, name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(dir, name)
}

// checkEditedPath refuses a path that cannot be a file of the project. The file itself may be long gone.
func checkEditedPath(project store.Where, typed, name string) error {
	switch {
	case strings.TrimSpace(typed) == "":
		return fault.Invalid("name a file, such as src/main.go")
	case project.Cwd == "" && project.Dir != "":
		return fault.NotFound("there are no transcripts in %.300q", project.Dir)
	case project.Cwd == "" && !path.IsAbs(name):
		return errNotFullPath(typed)
	case project.Cwd == "":
		return nil
	}
	file := checkout.Place{Path: fromFolder(project.Cwd, name)}
	for _, dir := range project.Folders() {
		if _, ok := file.Within(checkout.Place{Path: dir}); ok {
			return nil
		}
	}
	const message = "%.200q is outside the project %s; name a file in it"
	return fault.Invalid(message, typed, project.Cwd).WithCode("outside_project")
}

func (s *server) editsAreComplete(ctx context.Context) (bool, error) {
	backlog, err := s.Store.Backlog(ctx)
	return backlog == store.Backlog{}, err
}

// noteWorktrees brings a repository's worktrees up to date, if this process has its disk. Otherwise the answer
// relies on what its node has noted, which may lack a worktree that was made just now.
func (s *server) noteWorktrees(ctx context.Context, node, folder string) {
	n := s.inProcessOrOwn(node)
	if n != nil && n.Worktrees != nil && path.IsAbs(folder) {
		_, _ = n.Worktrees.Survey(ctx, folder) // the node tries again by itself
	}
}

type editedFileList struct {
	Files []model.EditedFile `json:"files"`
	Paged
}

func (s *server) listEditedFiles(ctx context.Context, in *struct {
	ShownConversation
	Paging
}) (*body[editedFileList], error) {
	var after string
	if err := in.position(&after); err != nil {
		return nil, err
	}
	entry, err := s.Store.Conversation(ctx, in.SID, in.Copy.id)
	if err != nil {
		return nil, err
	}
	size := in.size(maxPageSize)
	files, err := s.Store.EditedFiles(ctx, entry, after, size+1)
	if err != nil {
		return nil, err
	}
	var out editedFileList
	out.Files, out.Paged, err = cutPage(files, size, func(f model.EditedFile) string { return f.Path })
	if err != nil {
		return nil, err
	}
	from := func(model.EditedFile) entryID { return entryOf(entry) }
	return reply(out, maskEach(ctx, s.maskers(in.Redaction), out.Files, from))
}
