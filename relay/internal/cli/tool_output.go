package cli

import (
	"context"
	"strconv"

	"commander/relay/internal/cli/client"
	"commander/shared/model"
)

// outputPartBytes is the most that the server gives at once.
const outputPartBytes = 300_000

type toolOutputCommand struct {
	Conversation string `arg:"" complete:"conversations" help:"The start of its id, a part of its title, or a session."`
	Message      string `arg:"" help:"The message that made the call, whose id a search gave."`
	Tool         string `placeholder:"ID" help:"Which of the message's calls. Defaults to the first."`
	Copy         string `placeholder:"COPY" help:"Which copy, if they have diverged. Defaults to the newest."`
	redaction
	remote
}

func (c *toolOutputCommand) Run(ctx context.Context, api *client.Client) error {
	entry, err := c.findConversation(ctx, api, c.Conversation)
	if err != nil {
		return err
	}
	q := client.Query{"messageId": c.Message, "toolId": c.Tool, "copy": c.Copy, "length": strconv.Itoa(outputPartBytes)}
	c.mask(q)
	var whole model.OutputPart
	var text []byte
	for {
		q["offset"] = strconv.Itoa(whole.End)
		part, err := client.Get[model.OutputPart](ctx, api, conversationPath(entry.ID)+"/tool-output", q)
		if err != nil {
			return err
		}
		text = append(text, part.Text...)
		whole.End = part.End
		if part.End >= part.Size {
			break
		}
	}
	if c.JSON {
		whole.Text, whole.Size, whole.Line = string(text), len(text), 1
		return printJSON(whole)
	}
	printBlock("", plain, string(text))
	return nil
}
