package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"commander/relay/internal/cli/client"
	"commander/relay/internal/cli/look"
	"commander/shared/fault"
	"commander/shared/model"
)

type reviewCommand struct {
	Ls      reviewLsCommand      `cmd:"" default:"withargs" aliases:"list" help:"List the changed files, and the comments that have not been sent."`
	Comment reviewCommentCommand `cmd:"" aliases:"add" help:"Comment on a file, a line or a range."`
	Edit    reviewEditCommand    `cmd:"" help:"Replace a comment's text."`
	Rm      reviewRmCommand      `cmd:"" aliases:"remove" help:"Delete a comment."`
	Send    reviewSendCommand    `cmd:"" help:"Queue all the comments for the agent, as one prompt."`
	Viewed  reviewViewedCommand  `cmd:"" help:"Mark files as viewed until they change, or not with --undo."`
	Done    reviewDoneCommand    `cmd:"" help:"Record the files as reviewed, and send nothing."`
}

func (*reviewCommand) Help() string {
	return "Files are named from the folder that the session works in.\n\n" +
		"    commander review api\n" +
		"    commander review comment api src/login.ts:12-15 \"Use the limiter here\"\n" +
		"    commander review send api --wait\n" +
		"    commander review api --since review"
}

// sessionChanges is what has changed in a session's folder, and since when.
type sessionChanges struct {
	model.Changes
	session model.Session
	since   string
}

func reviewPath(s model.Session) string { return sessionPath(s) + "/review" }

// sinceFlag chooses what a session's files are compared with.
type sinceFlag struct {
	Since string `enum:",head,branch,review" default:"" placeholder:"WHAT" help:"Compare with head (the last commit), branch (where the work left its base) or review (the last one). Defaults to branch in a worktree, and head elsewhere."`
}

// changes reads the changes of the session that name fits: those of one file, or for "" all.
func (f sinceFlag) changes(ctx context.Context, api *client.Client, name, path string) (sessionChanges, error) {
	r, err := loadRoster(ctx, api, untrashed)
	if err != nil {
		return sessionChanges{}, err
	}
	s, err := r.find(name)
	if err != nil {
		return sessionChanges{}, err
	}
	read := func(since string) (sessionChanges, error) {
		query := client.Query{"base": since, "path": strings.TrimPrefix(path, "./")}
		changes, err := client.Get[model.Changes](ctx, api, sessionPath(s)+"/changes", query)
		return sessionChanges{changes, s, since}, err
	}
	if f.Since != "" || r.projects[s.ProjectID].Base == "" {
		return read(cmp.Or(f.Since, model.SinceHead))
	}
	changes, err := read(model.SinceBranch)
	if hasCode(err, "no_base") {
		return read(model.SinceHead)
	}
	return changes, err
}

func readReview(ctx context.Context, api *client.Client, s model.Session) (model.Review, error) {
	return client.Get[model.Review](ctx, api, reviewPath(s), nil)
}

type reviewLsCommand struct {
	ofSession
	sinceFlag
}

// reviewedFile is a changed file without its patch.
type reviewedFile struct {
	Path      string `json:"path"`
	Status    string `json:"status"`
	Additions int    `json:"additions"`
	Deletions int    `json:"deletions"`
	Viewed    bool   `json:"viewed"`
}

func (c *reviewLsCommand) Run(ctx context.Context, api *client.Client) error {
	changes, err := c.changes(ctx, api, c.Session, "")
	if err != nil {
		return err
	}
	review, err := readReview(ctx, api, changes.session)
	if err != nil {
		return err
	}
	files := []reviewedFile{}
	for _, f := range changes.Files {
		viewed := slices.Contains(review.Viewed, model.ViewedFile{Path: f.Path, Fingerprint: f.Fingerprint})
		files = append(files, reviewedFile{f.Path, f.Status, f.Additions, f.Deletions, viewed})
	}
	if c.JSON {
		return printJSON(map[string]any{"files": files, "drafts": review.Drafts, "reviewedAt": review.ReviewedAt})
	}

	printReviewedFiles(files)
	if changes.Truncated {
		tell("%d more files have changed.", changes.Total-len(files))
	}
	for i, d := range review.Drafts {
		indented := strings.ReplaceAll(inert(d.Text), "\n", "\n   ")
		stdout.line("\n%d. %s\n   %s", i+1, inline(look.CommentPlace(d.Comment)), indented)
	}
	return nil
}

func printReviewedFiles(files []reviewedFile) {
	t := table{columns: []column{
		{title: "file", elastic: true}, {title: "status"}, {title: "+", number: true}, {title: "-", number: true}, {},
	}}
	for _, f := range files {
		var mark cell
		if f.Viewed {
			mark = word("viewed")
		}
		t.add(word(f.Path), word(f.Status), countCell(f.Additions), countCell(f.Deletions), mark)
	}
	t.print()
	if len(files) == 0 {
		note("Nothing has changed.")
	}
}

type reviewSendCommand struct {
	ofSession
	Text []string `arg:"" optional:"" text:"" help:"What to say about the changes as a whole. With -, standard input."`
	waitFlags
}

func (c *reviewSendCommand) Run(ctx context.Context, api *client.Client) error {
	s, err := findSession(ctx, api, c.Session)
	if err != nil {
		return err
	}
	var request model.ReviewRequest
	if request.Text, err = textOf(ctx, c.Text); err != nil {
		return err
	}
	review, err := readReview(ctx, api, s)
	if err != nil {
		return err
	}
	for _, d := range review.Drafts {
		request.Drafts = append(request.Drafts, d.ID)
	}
	var sent model.SentReview
	if err := api.Do(ctx, "POST "+reviewPath(s), request, &sent); err != nil {
		return err
	}
	if sent.Warning != "" {
		tell("The review is queued, but %s.", inline(sent.Warning))
	}
	if c.JSON && !c.Wait {
		return printJSON(sent)
	}
	return c.finishQueued(ctx, api, s, sent.Queued, c.JSON)
}

type reviewViewedCommand struct {
	ofSession
	Files []string `arg:"" complete:"changed" help:"As the review lists them."`
	Undo  bool     `help:"Take the marks away."`
	sinceFlag
}

func (c *reviewViewedCommand) Run(ctx context.Context, api *client.Client) error {
	changes, err := c.changes(ctx, api, c.Session, "")
	if err != nil {
		return err
	}
	s := changes.session
	var marks []model.ViewedFile
	for _, name := range c.Files {
		name = strings.TrimPrefix(name, "./")
		i := slices.IndexFunc(changes.Files, func(f model.ChangedFile) bool { return f.Path == name })
		switch {
		case c.Undo:
			marks = append(marks, model.ViewedFile{Path: name})
		case i < 0:
			return errNotChanged(s, name)
		default:
			marks = append(marks, model.ViewedFile{Path: name, Fingerprint: changes.Files[i].Fingerprint})
		}
	}
	for _, mark := range marks {
		if err := api.Do(ctx, "PUT "+reviewPath(s)+"/viewed", mark, nil); err != nil {
			return err
		}
	}
	if c.JSON {
		return printJSON(marks)
	}
	return nil
}

func errNotChanged(s model.Session, path string) error {
	return fault.NotFound("%.200q is not among the changes; `commander review %s` lists them", path, shortID(s.ID))
}

type reviewDoneCommand struct{ ofSession }

func (c *reviewDoneCommand) Run(ctx context.Context, api *client.Client) error {
	s, err := findSession(ctx, api, c.Session)
	if err != nil {
		return err
	}
	var review model.Review
	if err := api.Do(ctx, "POST "+reviewPath(s)+"/done", nil, &review); err != nil {
		return err
	}
	if c.JSON {
		return printJSON(review)
	}
	note("Recorded. `commander review %s --since review` lists what changes from now on.", shortID(s.ID))
	return nil
}

// suggestChanged completes the name of a file that a session has changed.
func suggestChanged(ctx context.Context, api *client.Client, session string) (all []suggestion) {
	changes, _ := sinceFlag{}.changes(ctx, api, session, "") // a failure suggests nothing
	for _, f := range changes.Files {
		all = append(all, suggestion{f.Path, f.Status})
	}
	return all
}
