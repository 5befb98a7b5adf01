package cli

import (
	"context"
	"regexp"
	"strconv"
	"strings"

	"commander/relay/internal/cli/client"
	"commander/relay/internal/cli/look"
	"commander/shared/fault"
	"commander/shared/model"
)

type reviewCommentCommand struct {
	ofSession
	Place string   `arg:"" complete:"changed" help:"FILE, FILE:LINE or FILE:FIRST-LAST."`
	Text  []string `arg:"" text:"" help:"The comment. With -, standard input."`
	Old   bool     `help:"The lines are numbered as they were before the changes, as removed ones are."`
}

func (c *reviewCommentCommand) Run(ctx context.Context, api *client.Client) error {
	s, err := findSession(ctx, api, c.Session)
	if err != nil {
		return err
	}
	comment, err := parsePlace(c.Place)
	if err != nil {
		return err
	}
	if c.Old {
		comment.Side = model.OldSide
	}
	if comment.Text, err = textOf(ctx, c.Text); err != nil {
		return err
	}
	var draft model.Draft
	if err := api.Do(ctx, "POST "+reviewPath(s)+"/drafts", comment, &draft); err != nil {
		return err
	}
	if c.JSON {
		return printJSON(draft)
	}
	note("Saved a comment on %s. `commander review send %s` sends all of them.",
		inline(look.CommentPlace(draft.Comment)), shortID(s.ID))
	return nil
}

var placeForm = regexp.MustCompile(`^(.+?):(\d+)(?:[-–,](\d+))?:?$`)

// parsePlace returns a comment without its text. It is on the whole file unless typed ends in a line or a range.
func parsePlace(typed string) (model.Comment, error) {
	parts := placeForm.FindStringSubmatch(strings.TrimSpace(typed))
	if parts == nil {
		return model.Comment{Path: typed}, nil
	}
	path, first, last := parts[1], parts[2], parts[3]
	comment := model.Comment{Path: path}
	var err error
	if comment.Line, err = parseLineNumber(first); err != nil {
		return comment, err
	}
	if last != "" {
		comment.EndLine, err = parseLineNumber(last)
	}
	return comment, err
}

func parseLineNumber(digits string) (int, error) {
	number, err := strconv.Atoi(digits)
	if err != nil || number == 0 {
		return 0, fault.Invalid("there is no line %.40s; lines are numbered from 1", digits)
	}
	return number, nil
}

// ofDraft is the first arguments of a command about one comment.
type ofDraft struct {
	ofSession
	Comment string `arg:"" complete:"drafts" help:"The comment's number in the list, or the start of its id."`
}

// find returns the comment, and its route.
func (c *ofDraft) find(ctx context.Context, api *client.Client) (model.Draft, string, error) {
	s, err := findSession(ctx, api, c.Session)
	if err != nil {
		return model.Draft{}, "", err
	}
	review, err := readReview(ctx, api, s)
	if err != nil {
		return model.Draft{}, "", err
	}
	for i, d := range review.Drafts {
		if namesEntry(c.Comment, i, d.ID) {
			return d, reviewPath(s) + "/drafts/" + d.ID.String(), nil
		}
	}
	return model.Draft{}, "", fault.NotFound("%s has no comment %.40q; `commander review %s` lists them",
		label(s), c.Comment, shortID(s.ID))
}

type reviewEditCommand struct {
	ofDraft
	Text []string `arg:"" text:"" help:"The new text. With -, standard input."`
}

func (c *reviewEditCommand) Run(ctx context.Context, api *client.Client) error {
	draft, route, err := c.find(ctx, api)
	if err != nil {
		return err
	}
	text, err := textOf(ctx, c.Text)
	if err == nil {
		err = api.Do(ctx, "PATCH "+route, map[string]string{"text": text}, &draft)
	}
	if err != nil || !c.JSON {
		return err
	}
	return printJSON(draft)
}

type reviewRmCommand struct{ ofDraft }

func (c *reviewRmCommand) Run(ctx context.Context, api *client.Client) error {
	draft, route, err := c.find(ctx, api)
	if err == nil {
		err = api.Do(ctx, "DELETE "+route, nil, nil)
	}
	if err != nil {
		return err
	}
	if c.JSON {
		return printJSON(draft)
	}
	note("Deleted the comment on %s.", inline(look.CommentPlace(draft.Comment)))
	return nil
}

// suggestDrafts completes the number of a comment.
func suggestDrafts(ctx context.Context, api *client.Client, session string) (all []suggestion) {
	s, err := findSession(ctx, api, session)
	if err != nil {
		return nil
	}
	review, _ := readReview(ctx, api, s) // a failure suggests nothing
	for i, d := range review.Drafts {
		all = append(all, suggestion{strconv.Itoa(i + 1), look.CommentPlace(d.Comment) + " " + d.Text})
	}
	return all
}
