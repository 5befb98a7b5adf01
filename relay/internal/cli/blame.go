package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"
	"github.com/google/uuid"

	"commander/relay/internal/cli/client"
	"commander/relay/internal/cli/look"
	"commander/shared/fault"
	"commander/shared/model"
)

type blameCommand struct {
	File    string `arg:"" name:"file[:line]" help:"The file, and perhaps a line, or a range such as 12-20."`
	Project string `short:"p" placeholder:"NAME|DIR" complete:"projects" help:"The project that a relative path starts in. Defaults to this directory."`
	Node    string `placeholder:"NAME" help:"The node that has the file, if there are several."`
	Read    bool   `xor:"then" help:"Print the conversation that wrote the line, from its prompt on."`
	Fork    bool   `xor:"then" help:"Start a session on a fork of the conversation that wrote the line."`
	redaction
	remote
}

func (*blameCommand) Help() string {
	return "It follows a line through later edits, reindenting and merges from worktrees. " +
		"A line that no agent's editing tool is known to have written is shown as not known.\n\n" +
		"    commander blame src/cart.go\n" +
		"    commander blame src/cart.go:42 --fork"
}

func (c *blameCommand) Run(ctx context.Context, api *client.Client) error {
	done := busy("Blaming")
	blamed, err := c.fetch(ctx, api)
	done()
	if err != nil {
		return err
	}
	if blamed.Line > 0 {
		blamed = onlyNamedLines(blamed)
	}
	if !blamed.Complete {
		defer note("Not every edit could be read yet, so more lines may have a known author.")
	}
	switch {
	case c.Read || c.Fork:
		return c.open(ctx, api, blamed)
	case c.JSON:
		return printJSON(blamed)
	case !stdout.terminal():
		printBlameTable(blamed)
	case blamed.Line > 0 && len(blamed.Lines) == 1:
		printBlamedLine(blamed, c.File)
	default:
		printBlame(blamed)
	}
	return nil
}

// onlyNamedLines keeps the lines that were named after the path, and their conversations.
func onlyNamedLines(blamed model.Blame) model.Blame {
	named := model.LineRange{First: blamed.Line, Last: blamed.LastLine}
	blamed.Lines = slices.DeleteFunc(blamed.Lines, func(l model.BlamedLine) bool { return !named.Has(l.Line) })
	blamed.Conversations = slices.DeleteFunc(blamed.Conversations, func(c model.BlamedConversation) bool {
		isItsLine := func(l model.BlamedLine) bool { return l.SID != nil && *l.SID == c.SID }
		return !slices.ContainsFunc(blamed.Lines, isItsLine)
	})
	return blamed
}

// fetch joins the pages of a file's blame.
func (c *blameCommand) fetch(ctx context.Context, api *client.Client) (model.Blame, error) {
	route, q, err := c.source(ctx, api)
	if err != nil {
		return model.Blame{}, err
	}
	lines := []model.BlamedLine{}
	var conversations []model.BlamedConversation
	for {
		page, err := client.Get[model.Blame](ctx, api, route, c.mask(q))
		if err != nil {
			return model.Blame{}, err
		}
		lines = append(lines, page.Lines...)
		conversations = joinConversations(conversations, page.Conversations)
		if page.NextCursor == nil {
			page.Lines, page.Conversations = lines, conversations
			return page, nil
		}
		q["cursor"] = *page.NextCursor
	}
}

// source returns where to ask: in the project that was named, or else by the file's whole path.
func (c *blameCommand) source(ctx context.Context, api *client.Client) (route string, q client.Query, err error) {
	at, err := findPlace(ctx, api, c.Project, c.Node)
	switch {
	case err != nil:
		return "", nil, err
	case strings.TrimSpace(c.File) == "":
		return "", nil, fault.Invalid("name a file, such as src/main.go")
	case at.project != uuid.Nil:
		return projectPath(at.project) + "/blame", client.Query{"path": c.File}, nil
	}
	q = client.Query{"path": absoluteFile(at.dir, c.File), "node": cmp.Or(c.Node, api.Node)}
	return "/api/transcripts/blame", q, nil
}

func joinConversations(all, more []model.BlamedConversation) []model.BlamedConversation {
	all = append([]model.BlamedConversation{}, all...)
	for _, c := range more {
		if i := slices.IndexFunc(all, func(old model.BlamedConversation) bool { return old.SID == c.SID }); i >= 0 {
			all[i].Lines += c.Lines
		} else {
			all = append(all, c)
		}
	}
	return all
}

// open goes on to the conversation that wrote the one line.
func (c *blameCommand) open(ctx context.Context, api *client.Client, blamed model.Blame) error {
	if blamed.Line == 0 || len(blamed.Lines) != 1 {
		return fault.Invalid("name the line whose conversation you want, as in %s:1", filepath.Base(blamed.Path))
	}
	line := blamed.Lines[0]
	if line.SID == nil {
		return fault.NotFound("it is not known which conversation wrote line %d, if any did", line.Line)
	}
	if c.Read {
		show := showCommand{Conversation: line.SID.String(), Message: line.PromptID, remote: c.remote}
		show.redaction = c.redaction
		if line.PromptID == "" {
			show.Message, show.Subagent = *line.MessageID, line.Subagent
		}
		return show.Run(ctx, api)
	}
	var fork newCommand
	if err := kong.ApplyDefaults(&fork); err != nil {
		return err
	}
	fork.Fork, fork.Node, fork.remote = line.SID.String(), c.Node, c.remote
	fork.DetachKey = cmp.Or(os.Getenv("COMMANDER_DETACH_KEY"), fork.DetachKey)
	return fork.Run(ctx, api)
}

func printBlameTable(blamed model.Blame) {
	var t table
	for _, l := range blamed.Lines {
		row := []cell{countCell(l.Line), word("-"), word("-"), word("-"), word("-"), word(orEmpty(l.Text))}
		if l.SID != nil {
			copy(row[1:], []cell{idCell(*l.SID), word(*l.MessageID), timeCell(*l.At), word(*l.Prompt)})
		}
		t.add(row...)
	}
	t.print()
}

// printBlame puts a heading above each stretch of lines that one prompt led to.
func printBlame(blamed model.Blame) {
	digits := len(strconv.Itoa(blamed.Total))
	previous := ""
	for _, l := range blamed.Lines {
		source := "none"
		if l.SID != nil {
			source = l.SID.String() + l.PromptID
		}
		if source != previous {
			stdout.line("%s", blameHeading(blamed, l))
		}
		previous = source
		number := fmt.Sprintf("  %*d │", digits, l.Line)
		stdout.line("%s %s", stdout.paint(faint, number), inline(look.WithoutTabs(orEmpty(l.Text))))
	}
	if len(blamed.Conversations) > 0 {
		note("Name a line, with --read or --fork, to go on to its conversation.")
	}
}

// blameHeading names the conversation and the prompt that led to a line.
func blameHeading(blamed model.Blame, l model.BlamedLine) string {
	if l.SID == nil {
		return stdout.paint(faint, "not known")
	}
	id := shortID(*l.SID)
	when := inline(conversationOf(blamed, l).Agent) + " · " + ago(*l.At)
	prompt := cutBeside(inline(*l.Prompt), id, when)
	return stdout.paint(cyan, id) + "  " + stdout.paint(faint, when) + "  " + stdout.paint(bold, prompt)
}

func conversationOf(blamed model.Blame, l model.BlamedLine) model.BlamedConversation {
	for _, c := range blamed.Conversations {
		if c.SID == *l.SID {
			return c
		}
	}
	return model.BlamedConversation{}
}

func printBlamedLine(blamed model.Blame, typed string) {
	l := blamed.Lines[0]
	stdout.line("%s %s", stdout.paint(faint, strconv.Itoa(l.Line)+" │"), inline(strings.TrimSpace(orEmpty(l.Text))))
	if l.SID == nil {
		stdout.line("\nIt is not known who wrote this line. `commander history --file %s` lists the file's edits.",
			inline(typed))
		return
	}
	c := conversationOf(blamed, l)
	id, agent := shortID(c.SID), c.Agent
	if l.Subagent != "" {
		agent += " subagent"
	}
	title := inline(cmp.Or(c.Title, "Untitled"))
	about := inline(agent) + " · " + look.Moment(*l.At)
	stdout.line("\n%s  %s  %s", stdout.paint(cyan, id), stdout.paint(bold, title), stdout.paint(faint, about))
	stdout.line("  %s %s", stdout.paint(marked, "you:"), inline(*l.Prompt))
	note("\nAdd --read to print the conversation from there, or --fork to go on with a copy of it.")
}
