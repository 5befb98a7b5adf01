package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/cli/client"
	"commander/relay/internal/cli/look"
	"commander/shared/fault"
	"commander/shared/model"
)

type shareCommand struct {
	Create shareCreateCommand `cmd:"" default:"withargs" aliases:"new" help:"Make a link to a masked snapshot of a conversation."`
	Ls     shareLsCommand     `cmd:"" aliases:"list" help:"List the links that work."`
	Revoke shareRevokeCommand `cmd:"" aliases:"rm" help:"End a link, and delete its snapshot."`
}

func (*shareCommand) Help() string {
	return "A link needs no account. At a terminal you see the page first, and are asked.\n\n" +
		"    commander share \"fix login\" --expires 2d\n" +
		"    commander share \"fix login\" --output login.html\n" +
		"    commander share revoke \"fix login\""
}

type shareCreateCommand struct {
	Conversation string `arg:"" optional:"" complete:"conversations" help:"The start of its id, a part of its title, or a session."`
	Expires      string `placeholder:"DATE" help:"When the link stops working, such as 12h, 30d or 2027-01-31. Defaults to a week."`
	Plain        bool   `help:"Leave out thinking, tool details and subagents."`
	Output       string `short:"o" placeholder:"FILE" help:"Save it as one HTML file, or with - print it, and make no link."`
	Force        bool   `short:"f" help:"Replace a file that exists."`
	Snapshot     string `placeholder:"ID" help:"Share exactly what --output saved within the last hour."`
	Yes          bool   `short:"y" help:"Make the link without showing the page first."`
	Copy         string `placeholder:"COPY" help:"Which copy, if they have diverged. Defaults to the newest."`
	remote
}

func (c *shareCreateCommand) Run(ctx context.Context, api *client.Client) error {
	request, err := c.request()
	if err != nil {
		return err
	}
	entry, err := redaction{Redact: true}.findConversation(ctx, api, c.Conversation)
	if err != nil {
		return err
	}
	if c.Snapshot == "" {
		snapshot, err := c.takeSnapshot(ctx, api, entry.ID)
		switch {
		case err != nil:
			return err
		case c.Output != "":
			return c.save(ctx, api, snapshot)
		case !c.Yes && c.canAsk():
			if err := confirmShare(ctx, api, snapshot); err != nil {
				return err
			}
		}
		request["snapshot"] = snapshot.ID
	}
	var made model.Share
	if err := api.Do(ctx, "POST "+conversationPath(entry.ID)+"/shares", request, &made); err != nil {
		return err
	}
	if c.JSON {
		return printJSON(made)
	}
	stdout.line("%s", inline(made.URL))
	note("Anyone who has this link can read it until %s. `commander share revoke %s` ends it.",
		look.Moment(made.ExpiresAt), shortID(made.ID))
	if client.IsLoopback(made.URL) {
		tell("%s This address works only on this machine. Send a file made with --output, or %s.",
			stderr.paint(marked, "Not yet reachable."), outsideRecipe)
	}
	return nil
}

// request checks the flags before any work is done, and returns what they ask of the link.
func (c *shareCreateCommand) request() (map[string]any, error) {
	switch {
	case strings.TrimSpace(c.Conversation) == "":
		return nil, fault.Invalid("name the conversation to share; `commander share ls` lists those that are shared")
	case c.Output != "" && c.Expires+c.Snapshot != "":
		return nil, fault.Invalid("--output makes no link, so it takes neither --expires nor --snapshot")
	case c.Output == "-" && (c.JSON || stdout.terminal()):
		return nil, fault.Invalid("the page cannot go to a terminal, or along with --json; redirect it, or name a file")
	case c.Snapshot != "" && c.Plain:
		return nil, fault.Invalid("a snapshot is shared just as it was saved; save another with --plain")
	}
	request := map[string]any{}
	if c.Snapshot != "" {
		id, err := uuid.Parse(strings.TrimSpace(c.Snapshot))
		if err != nil {
			return nil, fault.Invalid("--snapshot takes the whole id that --output printed")
		}
		request["snapshot"] = id
	}
	if c.Expires != "" {
		end, err := parseExpiry(c.Expires)
		if err != nil {
			return nil, err
		}
		if !end.After(time.Now()) {
			return nil, fault.Invalid("--expires: the link would have expired already; choose a time in the future")
		}
		request["expiresAt"] = end
	}
	return request, nil
}

func (c *shareCreateCommand) takeSnapshot(
	ctx context.Context,
	api *client.Client,
	sid uuid.UUID,
) (snapshot model.Snapshot, err error) {
	defer busy("Masking secrets")()
	detail := "full"
	if c.Plain {
		detail = "plain"
	}
	path := conversationPath(sid) + "/snapshots" + client.Query{"copy": c.Copy}.Encode()
	err = api.Do(ctx, "POST "+path, map[string]any{"detail": detail}, &snapshot)
	return snapshot, err
}

func (c *shareCreateCommand) save(ctx context.Context, api *client.Client, snapshot model.Snapshot) error {
	if c.Output == "-" {
		return writeSnapshot(ctx, api, snapshot, os.Stdout)
	}
	path := expand(c.Output)
	if isFolder(path) || strings.HasSuffix(c.Output, "/") {
		path = filepath.Join(path, "conversation-"+shortID(snapshot.SID)+".html")
	}
	if err := saveSnapshot(ctx, api, snapshot, path, c.Force); err != nil {
		return err
	}
	if c.JSON {
		return printJSON(map[string]any{"path": path, "snapshot": snapshot})
	}
	stdout.line("%s", inline(path))
	note("%s For a link to exactly this, within an hour:\n  commander share %s --snapshot %s",
		describeSnapshot(snapshot), shortID(snapshot.SID), snapshot.ID)
	return nil
}

func describeSnapshot(s model.Snapshot) string {
	return fmt.Sprintf("Messages: %d. Places where a secret is masked: %d. Masking does not catch everything.",
		s.Messages, s.Masked)
}

// confirmShare shows the user what a reader would see, and returns nil only if they agree to share it.
func confirmShare(ctx context.Context, api *client.Client, snapshot model.Snapshot) error {
	dir, err := os.MkdirTemp("", "commander-share-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "preview.html")
	if err := saveSnapshot(ctx, api, snapshot, path, false); err != nil {
		return err
	}
	tell("“%s”\n%s", inline(snapshot.Title), describeSnapshot(snapshot))
	if openInBrowser(path) {
		tell("Your browser is opening what the reader will see: %s", inline(path))
	} else {
		tell("Open this in a browser to see what the reader will: %s", inline(path))
	}
	if isWanted, _ := confirm(ctx, "Make a link to it?"); !isWanted { // an interruption is no
		return cmp.Or(ctx.Err(), exit(exitFailed, "nothing was shared"))
	}
	return nil
}
