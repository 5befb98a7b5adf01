package api

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"commander/shared/auth"
	"commander/shared/blame"
	"commander/shared/checkout"
	"commander/shared/fault"
	"commander/shared/live"
	"commander/shared/model"
	"commander/shared/store"
)

const (
	// blamedLineLength is how many characters of a line are shown.
	blamedLineLength = 1000
	// blamedPageLines is more lines than fit in a page.
	blamedPageLines = 30_000
)

func (s *server) blameRoutes() {
	route(s, op{Route: "GET /api/projects/{id}/blame", ID: "blameProjectFile", Need: auth.Transcripts,
		Summary: "Say which conversation wrote each line of a project's file"}, s.blameProjectFile)
	route(s, op{Route: "GET /api/sessions/{id}/blame", ID: "blameSessionFile", Need: auth.Transcripts,
		Summary: "Say which conversation wrote each line of a file in the folder that a session works in"},
		s.blameSessionFile)
	route(s, op{Route: "GET /api/transcripts/blame", ID: "blameFile", Need: auth.Transcripts,
		Summary: "Say which conversation wrote each line of a file, given its full path"}, s.blameFile)
}

// BlameQuery is the query of the routes that blame a file.
type BlameQuery struct {
	Path   string `query:"path" required:"true" maxLength:"4096" doc:"Absolute, from ~, or relative to the folder. It may end in :LINE or :FIRST-LAST. A text file of at most 2 MiB."`
	Cursor string `query:"cursor" maxLength:"2000" doc:"The nextCursor of the page before"`
	Redaction
}

func (s *server) blameProjectFile(ctx context.Context, in *struct {
	ByID
	BlameQuery
}) (*body[model.Blame], error) {
	return reply(onProjectNode(ctx, s, in.ID, func(n *live.Node, p model.Project) (model.Blame, error) {
		return s.blame(ctx, n, p.Path, in.BlameQuery)
	}))
}

func (s *server) blameSessionFile(ctx context.Context, in *struct {
	ByID
	BlameQuery
}) (*body[model.Blame], error) {
	session, err := s.Store.Session(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	return reply(onProjectNode(ctx, s, session.ProjectID, func(n *live.Node, p model.Project) (model.Blame, error) {
		return s.blame(ctx, n, cmp.Or(session.Cwd, p.Path), in.BlameQuery)
	}))
}

func (s *server) blameFile(ctx context.Context, in *struct {
	BlameQuery
	Node string `query:"node" maxLength:"200" doc:"The node that has the file, if there are several"`
}) (*body[model.Blame], error) {
	return reply(onChosenNode(ctx, s, in.Node, func(n *live.Node) (model.Blame, error) {
		dir, err := s.folderHolding(ctx, n, in.Path)
		if err != nil {
			return model.Blame{}, err
		}
		return s.blame(ctx, n, dir, in.BlameQuery)
	}))
}

// folderHolding returns the project that a file is in. A caller who could open a shell there may also name a file in
// any git repository, as history is kept of those too.
func (s *server) folderHolding(ctx context.Context, n *live.Node, typed string) (string, error) {
	path, err := n.Sources.Expand(ctx, typed)
	if err != nil {
		return "", err
	}
	if !strings.HasPrefix(path, "/") {
		return "", errNotFullPath(typed)
	}
	projects, err := s.Store.Projects(ctx, store.Page{})
	if err != nil {
		return "", err
	}
	file := checkout.Place{Node: n.Name, Path: path}
	for _, p := range projects {
		if _, isWithin := file.Within(checkout.Place{Node: p.Node, Path: p.Path}); isWithin {
			return p.Path, nil
		}
	}
	if callOf(ctx).token.Allows(auth.Control) {
		top, err := n.Worktrees.Survey(ctx, path)
		if top != "" || err != nil {
			return top, err
		}
	}
	const message = "%.200q is outside every project; name a file in one, or add its folder as a project"
	return "", fault.Invalid(message, typed).WithCode("outside_project")
}

func errNotFullPath(typed string) error {
	return fault.Invalid("%.200q is not a full path; start it with / or ~, or name its project", typed)
}

// blame returns a page of the lines of a file in dir, each with the edit that wrote it.
func (s *server) blame(ctx context.Context, n *live.Node, dir string, q BlameQuery) (model.Blame, error) {
	var skip int
	if err := (Paging{Cursor: q.Cursor}).position(&skip); err != nil {
		return model.Blame{}, err
	}
	file, err := n.Sources.Read(ctx, dir, q.Path)
	if err != nil {
		return model.Blame{}, err
	}
	texts := slices.Collect(strings.Lines(file.Text))
	if first := file.Lines.First; first > len(texts) {
		return model.Blame{}, fault.Invalid("%s has no line %d; it ends at line %d", file.Path, first, len(texts))
	}
	s.noteWorktrees(ctx, n.Name, file.Path)
	history, err := s.fileHistory(ctx, checkout.Place{Node: n.Name, Path: file.Path})
	if err != nil {
		return model.Blame{}, err
	}
	authors := blame.Lines(file.Text, history.edits)

	if err := history.mask(ctx, s.maskers(q.Redaction), authors); err != nil {
		return model.Blame{}, err
	}

	lines := history.blamedLines(authors, max(skip, 0))
	if !q.Redact {
		// The transcripts have the lines that agents wrote. The rest of a file may be anything, such as a key.
		showsAll := callOf(ctx).token.Allows(auth.Control)
		for i, line := range lines {
			if showsAll || line.SID != nil {
				lines[i].Text = new(shownLine(texts[line.Line-1]))
			}
		}
	}
	lines, next, err := cutPage(lines, blamedPageLines, func(l model.BlamedLine) int { return l.Line })
	if err != nil {
		return model.Blame{}, err
	}
	isIndexed, err := s.editsAreComplete(ctx)
	return model.Blame{
		Path:          file.Path,
		Line:          file.Lines.First,
		LastLine:      min(file.Lines.Last, len(texts)),
		Total:         len(texts),
		Lines:         lines,
		Conversations: history.conversationsOf(lines, authors),
		Complete:      isIndexed && !history.partial,
		NextCursor:    next.NextCursor,
	}, err
}

func shownLine(line string) string {
	line = strings.TrimRight(line, "\r\n")
	if len(line) <= blamedLineLength {
		return line
	}
	runes := []rune(line)
	return string(runes[:min(len(runes), blamedLineLength)])
}
