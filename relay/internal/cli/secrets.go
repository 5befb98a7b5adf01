package cli

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"

	"commander/relay/internal/cli/client"
	"commander/shared/fault"
	"commander/shared/model"
)

const secretsPath = "/api/transcripts/secrets"

type secretsCommand struct {
	Conversation string `arg:"" optional:"" complete:"conversations" help:"Only this conversation."`
	Project      string `short:"p" placeholder:"NAME|DIR" complete:"projects" help:"Only this project or directory; . is the current one."`
	Agent        string `placeholder:"AGENT" complete:"agents" help:"Only this agent's."`
	Limit        limit  `short:"n" default:"100" help:"How many to list: 100 unless you say, and all for 0."`
	remote
}

func (*secretsCommand) Help() string {
	return "It never prints a secret. The first run reads every transcript; later ones read only what is new.\n\n" +
		"    commander secrets -p .\n" +
		"    commander show ID --full --message MESSAGE"
}

func (c *secretsCommand) Run(ctx context.Context, api *client.Client) error {
	q, err := c.query(ctx, api)
	if err != nil {
		return err
	}
	check, err := awaitSecretsCheck(ctx, api, q)
	if err != nil {
		return err
	}
	findings, err := client.List[model.Finding](ctx, api, secretsPath, q, "findings", c.Limit.oneMore())
	if err != nil {
		return err
	}
	findings, more := firstOf(findings, c.Limit)
	if c.JSON {
		err = printJSON(findings)
	} else {
		printFindings(findings)
	}
	if len(check.Unreadable) > 0 {
		return fmt.Errorf("%d conversations could not be checked, such as %s; `commander show` of it says why",
			len(check.Unreadable), shortID(check.Unreadable[0]))
	}
	footnote(ctx, api, len(findings), more, "No secrets were found. The rules do not know every kind.")
	return err
}

func (c *secretsCommand) query(ctx context.Context, api *client.Client) (client.Query, error) {
	if c.Conversation == "" {
		return filter{Project: c.Project, Agent: c.Agent}.query(ctx, api)
	}
	if c.Project+c.Agent != "" {
		return nil, fault.Invalid("name one conversation, or else narrow the list with --project and --agent")
	}
	entry, err := redaction{Redact: true}.findConversation(ctx, api, c.Conversation)
	return client.Query{"sid": entry.ID.String()}, err
}

// awaitSecretsCheck asks until the server has been through every conversation.
func awaitSecretsCheck(ctx context.Context, api *client.Client, q client.Query) (model.SecretsCheck, error) {
	var remaining atomic.Int64
	defer progress(func() string {
		if remaining.Load() == 0 {
			return "Looking for secrets…"
		}
		return fmt.Sprintf("Looking for secrets… %d conversations to go", remaining.Load())
	})()
	for {
		check, err := client.Get[model.SecretsCheck](ctx, api, secretsPath, q)
		if err != nil || check.Remaining == 0 {
			return check, err
		}
		remaining.Store(int64(check.Remaining))
	}
}

func printFindings(findings []model.Finding) {
	t := table{columns: []column{
		{title: "id"}, {title: "title", elastic: true}, {title: "secret"}, {title: "in"},
		{title: "preview", elastic: true}, {title: "when"}, {},
	}}
	for _, f := range findings {
		rule := word(f.Rule).in(yellow)
		kind := cell{short: strings.ReplaceAll(f.Kind, "_", " "), exact: f.Kind}
		t.add(idCell(f.SID), word(f.Title), rule, kind, word(f.Preview), timeCell(f.At), cell{exact: f.MessageID})
	}
	t.print()
}
