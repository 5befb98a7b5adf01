package cli

import (
	"cmp"
	"context"
	"strings"
	"time"

	"commander/relay/internal/cli/client"
	"commander/shared/auth"
	"commander/shared/fault"
	"commander/shared/model"
)

type tokenCommand struct {
	Ls     tokenLsCommand     `cmd:"" default:"1" aliases:"list" help:"List the tokens."`
	Create tokenCreateCommand `cmd:"" aliases:"new" help:"Make a token, and print it this once."`
	Revoke tokenRevokeCommand `cmd:"" aliases:"rm" help:"Revoke a token, and those signed in through it."`
}

func listTokens(ctx context.Context, api *client.Client) ([]model.Token, error) {
	return client.List[model.Token](ctx, api, "/api/tokens", nil, "tokens", 0)
}

func tokenCandidates(tokens []model.Token) (candidates []candidate) {
	for _, t := range tokens {
		detail := string(t.Scope) + ", made " + ago(t.CreatedAt)
		candidates = append(candidates, candidate{t.ID, []string{t.Name}, detail})
	}
	return candidates
}

func tokenRow(token model.Token) []cell {
	features := word(strings.Join(token.Features, ","))
	if len(token.Features) == len(auth.Owner().Features) {
		features.short = "all"
	}
	return []cell{
		idCell(token.ID), word(token.Name), word(string(token.Scope)), features,
		timeCell(token.CreatedAt), timeOrNever(token.ExpiresAt), timeOrNever(token.LastUsedAt),
	}
}

func timeOrNever(t *time.Time) cell {
	if t == nil {
		return cell{short: "never", style: faint}
	}
	return timeCell(*t)
}

type tokenLsCommand struct{ remote }

func (c *tokenLsCommand) Run(ctx context.Context, api *client.Client) error {
	tokens, err := listTokens(ctx, api)
	switch {
	case err != nil:
		return err
	case c.JSON:
		return printJSON(tokens)
	}
	t := table{columns: []column{
		{title: "id"},
		{title: "name", elastic: true},
		{title: "scope"},
		{title: "features", elastic: true},
		{title: "made"},
		{title: "expires"},
		{title: "used"},
	}}
	for _, token := range tokens {
		t.add(tokenRow(token)...)
	}
	t.print()
	return nil
}

type tokenCreateCommand struct {
	Words    []string `arg:"" optional:"" name:"name" text:"strict" help:"What it is for."`
	Name     string   `hidden:"" help:"The same, as a flag."`
	Scope    string   `enum:"full,viewer,embedded,sweep" default:"full" help:"full may type, viewer may watch, embedded has no terminals, and sweep may only sweep."`
	Features []string `aliases:"feature" placeholder:"NAME" enum:"transcript-search,session-manager,admin,none" help:"Any of transcript-search, session-manager and admin, or none. session-manager also reads transcripts. A full token gets the first two by default, and others none."`
	Expires  string   `placeholder:"DATE" help:"When it stops working, such as 30d or 2027-01-31. Defaults to when yours does."`
	remote
}

func (c *tokenCreateCommand) Run(ctx context.Context, api *client.Client) error {
	name := cmp.Or(strings.Join(c.Words, " "), c.Name)
	if name == "" {
		return fault.Invalid("the token needs a name that says what it is for, as in `commander token create laptop`")
	}
	req := map[string]any{"name": name, "scope": c.Scope, "features": c.features()}
	if c.Expires != "" {
		end, err := parseExpiry(c.Expires)
		if err != nil {
			return err
		}
		req["expiresAt"] = end
	}
	var made model.NewToken
	if err := api.Do(ctx, "POST /api/tokens", req, &made); err != nil {
		return err
	}
	if c.JSON {
		return printJSON(made)
	}
	note("Made token %s, with scope %s and features %s. It is not shown again.",
		shortID(made.ID), made.Scope, cmp.Or(strings.Join(made.Features, ", "), "none"))
	note("It can:\n  - %s", strings.Join(made.Abilities(), "\n  - "))
	stdout.line("%s", inline(made.Secret))
	return nil
}

func (c *tokenCreateCommand) features() []string {
	if len(c.Features) == 0 && c.Scope == string(auth.Full) {
		return []string{auth.FeatureSearch, auth.FeatureSessions}
	}
	features := []string{}
	for _, feature := range c.Features {
		if feature != "none" {
			features = append(features, feature)
		}
	}
	return features
}

type tokenRevokeCommand struct {
	Name  string `arg:"" name:"token" complete:"tokens" help:"Its name, or the start of its id."`
	Force bool   `short:"f" help:"Revoke it even if it is the one in use here."`
	remote
}

func (c *tokenRevokeCommand) Run(ctx context.Context, api *client.Client) error {
	if strings.HasPrefix(c.Name, "cmdr_") { // an error would repeat it
		return fault.Invalid("that is a token's secret; name it as `commander token ls` does")
	}
	tokens, err := listTokens(ctx, api)
	if err != nil {
		return err
	}
	config, err := readConfig(ctx, api)
	if err != nil {
		return err
	}
	token, err := pickItem(listing{"token", "commander token ls"}, c.Name, tokens, tokenCandidates(tokens))
	if err != nil {
		return err
	}
	if token.ID == config.Token.ID && !c.Force {
		return fault.Conflict("that is the token that this command uses, " +
			"and every browser signed in through it would be signed out; add --force to go ahead")
	}
	if err := api.Do(ctx, "DELETE /api/tokens/"+token.ID.String(), nil, nil); err != nil {
		return err
	}
	if c.JSON {
		return printJSON(token)
	}
	tell("Revoked “%s” (%s).", inline(token.Name), shortID(token.ID))
	return nil
}
