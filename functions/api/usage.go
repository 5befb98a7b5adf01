package api

import (
	"context"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"commander/shared/archive"
	"commander/shared/auth"
	"commander/shared/fault"
	"commander/shared/model"
	"commander/shared/store"
)

func (s *server) usageRoutes() {
	route(s, op{Route: "GET /api/sessions/{id}/usage", ID: "sessionUsage", Need: auth.AnyToken,
		Summary: "Sum the tokens and cost of a session's conversation"}, s.sessionUsage)
	route(s, op{Route: "GET /api/claude-sessions/{sid}/usage", ID: "conversationUsage", Need: auth.AnyToken,
		Summary: "Sum the tokens and cost of a conversation and its subagents"}, s.conversationUsage)
	route(s, op{Route: "GET /api/usage", ID: "usageReport", Need: auth.AnyToken,
		Summary: "Sum tokens and cost by day, project, model or conversation"}, s.usageReport)
	route(s, op{Route: "GET /api/session-summaries", ID: "listSessionSummaries", Need: auth.AnyToken,
		Summary: "List the title, context and cost of the sessions' conversations"}, s.listSessionSummaries)
}

// usage is an availableUsage or an unavailableUsage.
type usage struct {
	Available bool   `json:"available"`
	Reason    string `json:"reason,omitempty"`
	*Used
}

// Used is what one conversation has used.
type Used struct {
	Tally
	ContextTokens int64 `json:"contextTokens" doc:"All the input of the newest reply"`
}

func (usage) Schema(r huma.Registry) *huma.Schema {
	type availableUsage struct {
		Available bool `json:"available" enum:"true"`
		Used
	}
	type unavailableUsage struct {
		Available bool   `json:"available" enum:"false"`
		Reason    string `json:"reason" enum:"session_not_linked,transcript_not_found,transcript_unreadable"`
	}
	return &huma.Schema{OneOf: []*huma.Schema{
		r.Schema(reflect.TypeFor[availableUsage](), true, ""), r.Schema(reflect.TypeFor[unavailableUsage](), true, ""),
	}}
}

func (s *server) sessionUsage(ctx context.Context, in *ByID) (*body[usage], error) {
	session, err := s.Store.Session(ctx, in.ID)
	if err != nil || session.Link == nil {
		return reply(usage{Reason: "session_not_linked"}, err)
	}
	return reply(s.usageOf(ctx, ByConversation{SID: *session.Link}, func(r model.Root) bool {
		return r.Node == session.Node && r.Agent == session.Agent
	}))
}

func (s *server) conversationUsage(ctx context.Context, in *ByConversation) (*body[usage], error) {
	return reply(s.usageOf(ctx, *in, func(model.Root) bool { return true }))
}

// usageOf sums a conversation's usage, or says why it cannot. One that is not found counts as unreadable if a root
// that could hold it cannot be read.
func (s *server) usageOf(ctx context.Context, in ByConversation, couldHold func(model.Root) bool) (usage, error) {
	u, err := onConversation(ctx, s, in, func(c archive.Conversation) (usage, error) {
		return s.sumConversation(ctx, c)
	})
	switch {
	case err == nil:
		return u, nil
	case isNodeDown(err), fault.From(err).Code == archive.CodeUnreadable:
		return usage{Reason: archive.CodeUnreadable}, nil
	case !fault.IsNotFound(err):
		return u, err
	}
	nodes, err := s.Store.Nodes(ctx)
	for _, n := range nodes {
		for _, root := range n.Roots {
			if root.Status == model.RootUnreadable && couldHold(root) {
				return usage{Reason: archive.CodeUnreadable}, nil
			}
		}
	}
	return usage{Reason: "transcript_not_found"}, err
}

func (s *server) sumConversation(ctx context.Context, c archive.Conversation) (usage, error) {
	if c.Lines > 0 && c.Lines == c.BrokenLines+c.SkippedLines {
		return usage{Reason: archive.CodeUnreadable}, nil
	}
	spent := ledger{}
	if c.Unstaged {
		for _, u := range c.Usage {
			if u.Owner == c.ID.String() {
				spent.add(store.Spending{Model: u.Model, Tier: u.Tier, Replies: 1, Tokens: u.Tokens})
			}
		}
	} else {
		rows, err := s.Store.Usage(ctx, store.UsageFilter{Conversation: &c.ID}, store.ByModel)
		if err != nil {
			return usage{}, err
		}
		for _, u := range rows {
			spent.add(u)
		}
	}
	prices, err := s.Store.Prices(ctx)
	if err != nil {
		return usage{}, err
	}
	return usage{Available: true, Used: &Used{spent.tally(prices), c.ContextTokens}}, nil
}
