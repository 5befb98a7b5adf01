package cli

import (
	"context"
	"strings"

	"commander/relay/internal/cli/client"
	"commander/relay/internal/cli/look"
	"commander/shared/fault"
	"commander/shared/model"
)

func listShares(ctx context.Context, api *client.Client) ([]model.Share, error) {
	return client.List[model.Share](ctx, api, "/api/shares", nil, "shares", 0)
}

func shareCandidates(shares []model.Share) (candidates []candidate) {
	for _, s := range shares {
		candidates = append(candidates, candidate{s.ID, []string{s.Title}, "shared " + ago(s.CreatedAt)})
	}
	return candidates
}

type shareLsCommand struct{ remote }

func (c *shareLsCommand) Run(ctx context.Context, api *client.Client) error {
	shares, err := listShares(ctx, api)
	switch {
	case err != nil:
		return err
	case c.JSON:
		return printJSON(shares)
	case len(shares) == 0:
		note("No conversation is shared.")
	}
	t := table{columns: []column{{title: "id"}, {title: "title", elastic: true}, {title: "expires"}, {title: "link"}}}
	for _, s := range shares {
		expires := timeCell(s.ExpiresAt)
		expires.short = look.Moment(s.ExpiresAt) // a link may last only hours
		t.add(idCell(s.ID), word(s.Title), expires, word(s.URL))
	}
	t.print()
	return nil
}

type shareRevokeCommand struct {
	Share string `arg:"" complete:"shares" help:"Its link, the start of its id, or a part of its title."`
	remote
}

func (c *shareRevokeCommand) Run(ctx context.Context, api *client.Client) error {
	shares, err := listShares(ctx, api)
	if err != nil {
		return err
	}
	share, err := findShare(shares, c.Share)
	if err != nil {
		return err
	}
	if err := api.Do(ctx, "DELETE /api/shares/"+share.ID.String(), nil, nil); err != nil {
		return err
	}
	if c.JSON {
		return printJSON(share)
	}
	tell("Revoked the link to “%s” (%s).", inline(share.Title), shortID(share.ID))
	return nil
}

// findShare takes a link, the start of an id, or a part of a title.
func findShare(shares []model.Share, typed string) (model.Share, error) {
	const beforeCode = "/api/shared/"
	if strings.TrimSpace(typed) == "" {
		return model.Share{}, fault.Invalid("the share's title or id is empty")
	}
	if !strings.Contains(typed, beforeCode) {
		return pickItem(listing{"share", "commander share ls"}, typed, shares, shareCandidates(shares), inName)
	}
	// The link may have been sent under another of the server's addresses, and may name a page.
	for _, s := range shares {
		_, code, isLink := strings.Cut(s.URL, beforeCode)
		if isLink && strings.Contains(typed, beforeCode+code) {
			return s, nil
		}
	}
	return model.Share{}, fault.NotFound("that link is unknown, or has ended already; " +
		"`commander share ls` lists the others")
}
