package mcp

import (
	"context"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/cli/client"
	"commander/shared/fault"
	"commander/shared/model"
)

// A page of the usual size fits in an answer, however long its texts are.
const (
	usualHits, mostHits                = 8, 40
	titleRoom, snippetRoom, folderRoom = 100, 400, 60
)

type searchInput struct {
	Query        string `json:"query,omitempty" jsonschema:"Words or \"quoted phrases\". All must be in one message, so give few"`
	Conversation string `json:"conversation,omitempty" jsonschema:"Search only the conversation with this id"`
	Agent        string `json:"agent,omitempty" jsonschema:"Only this agent's conversations"`
	Project      string `json:"project,omitempty" jsonschema:"Only this repository, by its full path"`
	Since        string `json:"since,omitempty" jsonschema:"With a query: such as 2026-03-01, yesterday or 7d"`
	Limit        int    `json:"limit,omitempty" jsonschema:"Default 8"`
	Cursor       string `json:"cursor,omitempty" jsonschema:"From the page before"`
}

type searchPage struct {
	Hits []struct {
		SID                                         uuid.UUID
		MessageID, Agent, Cwd, Title, Role, Snippet string
		Ts                                          time.Time
	}
	LeftOut    []model.SearchGap
	NextCursor string
}

func (t *tools) searchHistory(ctx context.Context, api *client.Client, in searchInput) (string, error) {
	q := client.Query{
		"agent": strings.ToLower(strings.TrimSpace(in.Agent)), "redact": "1", "cursor": strings.TrimSpace(in.Cursor),
		"limit": strconv.Itoa(bounded(in.Limit, usualHits, mostHits)),
	}
	if err := t.narrow(ctx, api, in.Project, q); err != nil {
		return "", err
	}
	if strings.TrimSpace(in.Query) == "" {
		if in.Conversation != "" || in.Since != "" {
			return "", fault.Invalid("conversation and since need a query; give one, or use read_conversation")
		}
		return listConversations(ctx, api, q)
	}
	if in.Since != "" {
		period, err := client.Get[struct{ From string }](ctx, api, "/api/period", client.Query{"from": in.Since})
		if err != nil {
			return "", err
		}
		q["from"] = period.From
	}
	q["q"], q["sid"], q["tools"] = in.Query, strings.TrimSpace(in.Conversation), "1"
	page, err := client.Get[searchPage](ctx, api, "/api/transcripts/search", q)
	return describeHits(page), err
}

// narrow adds a project to a query.
func (t *tools) narrow(ctx context.Context, api *client.Client, project string, q client.Query) error {
	if strings.TrimSpace(project) == "" {
		return nil
	}
	own, err := t.ownSession(ctx, api)
	switch {
	case err != nil:
	case own == nil:
		project, err = t.FindPlace(ctx, api, project)
	case !path.IsAbs(project) && uuid.Validate(project) != nil: // a session's token cannot list the projects
		err = fault.Invalid("give the project's full path, or leave it out")
	}
	q["project"], q["worktrees"] = project, "1"
	return err
}

func describeHits(page searchPage) string {
	var a answer
	for _, h := range page.Hits {
		message := ""
		if h.MessageID != "" {
			message = ", message " + h.MessageID
		}
		a.say("conversation %s%s (%s, %s, %s, in %s)",
			h.SID, message, h.Agent, h.Role, when(h.Ts), headline(path.Base(h.Cwd), folderRoom))
		a.quote("Title: " + headline(h.Title, titleRoom) + "\n" + headline(h.Snippet, snippetRoom))
	}
	if len(page.Hits) > 0 {
		a.say("For the context of a hit, call read_conversation with its conversation and message.")
	} else if page.NextCursor == "" {
		a.say("Nothing matches. Try fewer or other words.")
	}
	for _, gap := range page.LeftOut {
		a.say("The search is not complete: %s", gap.Detail)
	}
	a.offerMore(page.NextCursor)
	return a.String()
}

func listConversations(ctx context.Context, api *client.Client, q client.Query) (string, error) {
	page, err := client.Get[struct {
		Sessions   []model.Conversation
		NextCursor string
	}](ctx, api, "/api/claude-sessions", q)
	var a answer
	for _, c := range page.Sessions {
		a.say("conversation %s (%s, %s, in %s)", c.ID, c.Agent, when(c.LastTs), headline(path.Base(c.Cwd), folderRoom))
		a.quote("Title: " + headline(c.Title, titleRoom) + "\nLast reply: " + headline(c.PlainSummary, snippetRoom))
	}
	if len(page.Sessions) == 0 {
		a.say("There are no conversations.")
	}
	a.offerMore(page.NextCursor)
	return a.String(), err
}
