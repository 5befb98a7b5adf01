package cli

import (
	"context"
	"strings"

	"github.com/google/uuid"

	"commander/relay/internal/cli/client"
)

type briefCommand struct {
	Conversation string `arg:"" complete:"conversations" help:"The start of its id, a part of its title, or a session."`
	redaction
	remote
}

type brief struct {
	Markdown string  `json:"markdown"`
	Path     *string `json:"path"`
	Node     string  `json:"node"`
}

func writeBrief(ctx context.Context, api *client.Client, id uuid.UUID, shown redaction) (brief, error) {
	defer busy("Writing the brief")()
	query := shown.mask(client.Query{}).Encode()
	var written brief
	err := api.Do(ctx, "POST "+conversationPath(id)+"/brief"+query, nil, &written)
	return written, err
}

func (c *briefCommand) Run(ctx context.Context, api *client.Client) error {
	entry, err := c.findConversation(ctx, api, c.Conversation)
	if err != nil {
		return err
	}
	written, err := writeBrief(ctx, api, entry.ID, c.redaction)
	switch {
	case err != nil:
		return err
	case c.JSON:
		return printJSON(written)
	}
	stdout.line("%s", strings.TrimRight(inert(written.Markdown), "\n"))
	if stdout.terminal() {
		note("\n`commander new --brief %s` starts a session from it.", shortID(entry.ID))
	}
	return nil
}
