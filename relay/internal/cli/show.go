package cli

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"commander/relay/internal/cli/client"
	"commander/relay/internal/cli/look"
	"commander/shared/model"
	"commander/shared/transcript"
)

type showCommand struct {
	Conversation string `arg:"" complete:"conversations" help:"The start of its id, a part of its title, or a session."`
	Last         limit  `short:"n" placeholder:"N" help:"Only the last N messages, up to 1,000."`
	Full         bool   `short:"f" help:"Add thinking, edits and tool results."`
	Files        bool   `help:"List the files that it edited instead."`
	Message      string `placeholder:"ID" help:"Begin at this message, whose id a search gave."`
	Subagent     string `placeholder:"ID" help:"Show this subagent's transcript instead."`
	Copy         string `placeholder:"COPY" help:"Which copy, if they have diverged. Defaults to the newest."`
	redaction
	remote
}

func (c *showCommand) Run(ctx context.Context, api *client.Client) error {
	entry, err := c.findConversation(ctx, api, c.Conversation)
	if err != nil {
		return err
	}
	if c.Files {
		return c.listFiles(ctx, api, entry)
	}
	const mostLast = 1000
	q := client.Query{
		"before":    strconv.Itoa(min(int(c.Last), mostLast)),
		"messageId": c.Message,
		"subagent":  c.Subagent,
		"copy":      c.Copy,
	}
	c.mask(q)
	if c.Full {
		q["detail"] = "full"
	}
	path := conversationPath(entry.ID) + "/prompts"
	if c.JSON {
		done := busy("Reading")
		messages, err := client.List[transcript.Message](ctx, api, path, q, "messages", 0)
		done()
		if err != nil {
			return err
		}
		return printJSON(messages)
	}

	printTitle(entry)
	var speaker string
	return client.Pages(ctx, api, path, q, "messages", 0, func(page []transcript.Message) (bool, error) {
		for _, m := range page {
			speaker = printMessage(m, entry.Agent, speaker)
		}
		return true, stdout.flush()
	})
}

func printTitle(c model.Conversation) {
	stdout.line("%s", stdout.paint(bold, inline(cmp.Or(c.Title, "Untitled"))))
	facts := c.ID.String()
	for _, fact := range []string{tilde(c.Cwd), c.GitBranch, c.Model} {
		if fact != "" {
			facts += " · " + fact
		}
	}
	stdout.line("%s", stdout.paint(faint, inline(facts)))
}

// printMessage writes a heading unless the agent goes on speaking, and returns who spoke. Text is
// indented, so that none of it can pass for a heading.
func printMessage(m transcript.Message, agent, previous string) (speaker string) {
	speaker, colour := agent, heading
	switch m.Role {
	case transcript.RoleUser:
		speaker, colour = "you", marked
	case transcript.RoleSystem:
		speaker, colour = cmp.Or(string(m.Event), string(m.Role)), faint
	}
	if m.Sidechain {
		speaker += " (subagent)"
	}
	if m.Abandoned {
		speaker, colour = speaker+" (abandoned)", faint
	}
	if speaker != previous || m.Role == transcript.RoleUser {
		when := ""
		if !m.Time.IsZero() {
			when = "  " + look.Moment(m.Time)
		}
		stdout.line("\n%s%s", stdout.paint(colour, inline(speaker)), stdout.paint(faint, when))
	}
	printBlock("  ┆ ", faint, m.Thinking)
	printBlock("  ", plain, m.Text)
	if m.Images > 0 {
		printBlock("  ", faint, fmt.Sprintf("[images: %d]", m.Images))
	}
	for _, tool := range m.Tools {
		printTool(tool)
	}
	if m.Truncated {
		printBlock("  ", yellow, "[cut short; `commander export` has all of it]")
	}
	return speaker
}

func printBlock(indent string, st style, text string) {
	for line := range strings.Lines(strings.TrimRight(inert(text), "\n ")) {
		stdout.line("%s", stdout.paint(st, strings.TrimRight(indent+line, "\n ")))
	}
}

// signStyles has the style of a patch's line, by its first character.
var signStyles = map[byte]style{'-': red, '+': green}

func printTool(tool transcript.Tool) {
	stdout.line("  %s %s", stdout.paint(cyan, "▸ "+inline(cmp.Or(tool.Name, "result"))), inline(tool.Summary))
	if tool.Command != tool.Summary {
		printBlock("    $ ", plain, tool.Command)
	}
	for _, edit := range tool.Edits {
		if len(tool.Edits) > 1 {
			printBlock("    ", bold, edit.Path)
		}
		printBlock("    -", red, edit.Old)
		printBlock("    +", green, edit.New)
		for line := range strings.Lines(edit.Patch) {
			printBlock("    ", signStyles[line[0]], line)
		}
	}
	if r := tool.Result; r != nil {
		colour := faint
		if r.Failed {
			colour = red
		}
		printBlock("    │ ", colour, r.Text)
		if r.Subagent != "" {
			printBlock("    ", faint, "[its transcript: --subagent "+r.Subagent+"]")
		}
	}
}
