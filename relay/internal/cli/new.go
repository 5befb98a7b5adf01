package cli

import (
	"cmp"
	"context"
	"os"

	"github.com/google/uuid"
	"golang.org/x/term"

	"commander/relay/internal/cli/attach"
	"commander/relay/internal/cli/client"
	"commander/shared/fault"
	"commander/shared/model"
)

type newCommand struct {
	Words []string `arg:"" optional:"" name:"prompt" text:"strict" complete:"agents" help:"A first prompt, which may follow an agent's name. With -, standard input."`

	Name     string `short:"n" placeholder:"NAME" help:"What to call the session."`
	Agent    string `short:"a" placeholder:"AGENT" complete:"agents" help:"One of those that 'commander agents' lists. Defaults to the project's."`
	Prompt   string `placeholder:"TEXT" help:"The first prompt, as a flag."`
	Project  string `short:"p" aliases:"dir" placeholder:"NAME|DIR" complete:"projects" help:"Where to start. Defaults to the conversation's directory, else this one."`
	Node     string `placeholder:"NAME" help:"The node that has the directory, if there are several."`
	Worktree string `short:"w" filled:"" placeholder:"BRANCH" help:"Start on this new branch, in a git worktree of its own."`

	Blank  bool   `xor:"birth" help:"Start a new conversation, whatever else is open here."`
	Resume string `xor:"birth" short:"r" filled:"" placeholder:"CONVERSATION" complete:"conversations" help:"Go on with a conversation."`
	Fork   string `xor:"birth" short:"f" filled:"" placeholder:"CONVERSATION" complete:"conversations" help:"Start from a copy of a conversation, or of a session's. With --worktree, . is the project's current one."`
	Brief  string `xor:"birth" filled:"" placeholder:"CONVERSATION" complete:"conversations" help:"Start a new conversation from a brief of this one."`
	Copy   string `placeholder:"COPY" help:"Which copy to resume or fork, if they have diverged. Defaults to the one on the disk."`

	Persona        string   `placeholder:"NAME" complete:"personas" help:"One of those that 'commander persona' lists, or none. It fills in the agent and its options."`
	Surface        string   `placeholder:"KIND" enum:",terminal,chat" default:"" help:"terminal, or chat for an agent that has one."`
	Model          string   `short:"m" placeholder:"MODEL" help:"The agent's model."`
	PermissionMode string   `placeholder:"MODE" help:"One of the agent's own, such as plan or read-only."`
	Account        string   `placeholder:"NAME" help:"One of those that 'commander accounts' lists."`
	Arg            []string `sep:"none" placeholder:"ARG" help:"An extra argument for the agent; repeat it for each."`
	toolFlags

	Attach *bool `negatable:"" help:"Show it in this terminal. The default at a terminal, unless there is --wait or --json."`
	Detach bool  `short:"d" help:"The same as --no-attach."`
	detachFlag
	waitFlags
	remote
}

func (*newCommand) Help() string {
	return "If the project has an open session, the new one forks its conversation. " +
		"If it has none, and you give no prompt, the new one resumes the project's last conversation. " +
		"Use --blank, --resume or --fork to choose for yourself. Standard output gets the new session's id.\n\n" +
		"    commander new\n" +
		"    commander new -w fix-login \"Fix the login test\"\n" +
		"    commander new --resume 3f2a"
}

// takeAgent takes the first word for the agent, if it names one.
func (c *newCommand) takeAgent(ctx context.Context, api *client.Client) error {
	c.Agent = agentName(c.Agent)
	if len(c.Words) == 0 || !isAgent(ctx, api, c.Node, c.Words[0]) {
		return nil
	}
	const hint = "if the word is part of the prompt, quote the whole prompt"
	name := agentName(c.Words[0])
	isFromFlag := c.Agent != "" && c.Agent != agentName(os.Getenv("COMMANDER_AGENT"))
	if isFromFlag && c.Agent != name {
		return fault.Invalid("there are two agents, %s and %s; %s", c.Agent, name, hint)
	}
	c.Agent, c.Words = name, c.Words[1:]
	return nil
}

func (c *newCommand) Run(ctx context.Context, api *client.Client) error {
	key, err := attach.DetachKey(c.DetachKey)
	if err != nil {
		return err
	}
	attaching := atTerminal() && !c.Detach && !c.Wait && !c.JSON
	if c.Attach != nil {
		attaching = *c.Attach
	}
	if attaching && !atTerminal() {
		return errNoTerminal
	}
	req, err := c.request(ctx, api)
	if err != nil {
		return err
	}
	if attaching {
		req.Cols, req.Rows, _ = term.GetSize(int(os.Stdout.Fd())) // 0 leaves it to the node
	}
	var s model.Session
	done := busy("Starting")
	err = api.Do(ctx, "POST /api/sessions", req, &s)
	done()
	if err != nil {
		return err
	}

	if !c.JSON {
		note("Started %s%s.", label(s), origin(s.Birth))
	}
	switch {
	case attaching && s.Surface == model.Terminal:
		return attachTo(ctx, api, s, key, false)
	case c.JSON && !c.Wait:
		return printJSON(s)
	case !c.JSON:
		stdout.line("%s", s.ID)
	}
	return c.waitIfAsked(ctx, api, s, c.JSON)
}

// origin says which conversation a session came from, as the end of a sentence.
func origin(b model.Birth) string {
	if b.From == nil {
		return ""
	}
	from := shortID(*b.From)
	switch b.Kind {
	case model.Fork:
		return ", a fork of conversation " + from
	case model.Resume:
		return ", resuming conversation " + from
	case model.Attach:
		return ", attached to the background worker of conversation " + from
	}
	return ""
}

// checkFlags refuses the flags that do not go together.
func (c *newCommand) checkFlags() error {
	if c.Copy != "" && c.Resume == "" && c.Fork == "" {
		return fault.Invalid("--copy needs --resume or --fork")
	}
	if c.Prompt != "" && len(c.Words) > 0 {
		return fault.Invalid("there are two prompts: --prompt, and %.40q; quote the whole prompt, and give it once",
			c.Words[0])
	}
	return nil
}

func (c *newCommand) options() model.Options {
	return model.Options{
		Agent:          c.Agent,
		Surface:        c.Surface,
		Account:        c.Account,
		Model:          c.Model,
		PermissionMode: c.PermissionMode,
		Args:           c.Arg,
		Persona:        c.Persona,
		Tools:          c.tools(),
	}
}

func (c *newCommand) request(ctx context.Context, api *client.Client) (req model.NewSession, err error) {
	if err := c.takeAgent(ctx, api); err != nil {
		return req, err
	}
	if err := c.checkFlags(); err != nil {
		return req, err
	}
	req = model.NewSession{Name: c.Name, Worktree: c.Worktree, Options: c.options()}
	if c.Copy != "" {
		if err := req.Copy.UnmarshalText([]byte(c.Copy)); err != nil {
			return req, err
		}
	}
	prompt, err := textOf(ctx, c.Words)
	if err != nil {
		return req, err
	}
	req.Prompt = cmp.Or(prompt, c.Prompt)

	source, err := c.chooseConversation(ctx, api, &req)
	if err != nil {
		return req, err
	}
	if c.Project == "" && source.Cwd != "" {
		req.ProjectID, err = projectFor(ctx, api, source, c.Node)
	} else {
		req.ProjectID, err = projectAt(ctx, api, cmp.Or(c.Project, "."), c.Node)
	}
	return req, err
}

// chooseConversation says in req how the session's conversation begins. It returns the one that was named, if any.
func (c *newCommand) chooseConversation(
	ctx context.Context,
	api *client.Client,
	req *model.NewSession,
) (source model.Conversation, err error) {
	if c.Blank {
		req.Birth = model.Blank
	}
	if c.Fork == "." && c.Worktree != "" { // the server knows the project's current conversation
		req.Birth = model.Fork
		return source, nil
	}
	named := cmp.Or(c.Resume, c.Fork, c.Brief)
	if named == "" {
		return source, nil
	}
	source, err = redaction{}.findConversation(ctx, api, named)
	if err != nil {
		return source, err
	}
	req.Agent = cmp.Or(req.Agent, source.Agent)
	switch {
	case c.Resume != "":
		req.Birth, req.From = model.Resume, &source.ID
	case c.Fork != "":
		req.Birth, req.From = model.Fork, &source.ID
	default:
		written, err := writeBrief(ctx, api, source.ID, redaction{})
		if err != nil {
			return source, err
		}
		// The agent gets the text itself, since the file may be on another node or need permission to be read.
		req.Birth = model.Blank
		req.Prompt = written.Markdown + "\n\n" + cmp.Or(req.Prompt, "Continue from this handoff.")
	}
	return source, nil
}

// projectFor returns the project to continue a conversation in: that of the folder that it last worked in, wherever
// that has moved, or for a worktree that is gone its repository's.
func projectFor(ctx context.Context, api *client.Client, source model.Conversation, node string) (uuid.UUID, error) {
	projects, err := listProjects(ctx, api)
	if err != nil {
		return uuid.Nil, err
	}
	if own := projectWithID(projects, source.Project); own != nil {
		hasMoved := own.Path != source.Cwd || own.Node != source.Node
		if hasMoved && (node == "" || node == own.Node) {
			return own.ID, nil
		}
	}
	dir := cmp.Or(source.CurrentCwd, source.Cwd)
	node = cmp.Or(node, source.Node)
	query := client.Query{"path": dir, "node": node}
	folder, err := client.Get[destination](ctx, api, "/api/projects/destination", query)
	instead := projectWithID(projects, cmp.Or(folder.Project, source.Project))
	if err != nil || !folder.Gone || instead == nil { // the start says what is wrong, if anything is
		return projectAt(ctx, api, dir, node)
	}
	if instead.Path != dir {
		tell("The folder %s is gone, so this starts in %s.", inline(tilde(dir)), inline(tilde(instead.Path)))
	}
	return instead.ID, nil
}

// destination says whether a folder is gone, and which project then stands for it.
type destination struct {
	Gone    bool       `json:"gone"`
	Project *uuid.UUID `json:"project"`
}
