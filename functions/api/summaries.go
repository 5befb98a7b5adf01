package api

import (
	"context"

	"github.com/google/uuid"

	"commander/shared/store"
)

// sessionSummary is what a list of sessions shows of one's conversation.
type sessionSummary struct {
	SID           uuid.UUID `json:"sid" doc:"A session's claude_session_id"`
	Title         string    `json:"title"`
	ContextTokens int64     `json:"contextTokens" doc:"All the input of the newest reply"`
	CostUSD       *float64  `json:"costUsd" doc:"At list prices, of the models that have one; null if none has"`
}

type sessionSummaryList struct {
	Summaries []sessionSummary `json:"summaries" doc:"One for each linked conversation that is in the index"`
	Paged
}

func (s *server) listSessionSummaries(ctx context.Context, in *struct {
	State string `query:"state" enum:"open,archived,trashed" default:"open" doc:"Of the sessions"`
	Paging
}) (*body[sessionSummaryList], error) {
	var after uuid.UUID
	if err := in.position(&after); err != nil {
		return nil, err
	}
	size := in.size(maxPageSize)
	entries, err := s.Store.LinkedConversations(ctx, in.State, after, size+1)
	if err != nil {
		return nil, err
	}
	spent, err := s.Store.Usage(ctx, store.UsageFilter{SessionState: in.State}, store.ByConversation)
	if err != nil {
		return nil, err
	}
	prices, err := s.Store.Prices(ctx)
	if err != nil {
		return nil, err
	}

	byConversation := ledgers[uuid.UUID]{}
	for _, u := range spent {
		byConversation.add(u.Conversation, u)
	}
	summaries := make([]sessionSummary, len(entries))
	for i, c := range entries {
		cost := byConversation[c.ID].tally(prices).CostUSD
		summaries[i] = sessionSummary{SID: c.ID, Title: c.Title, ContextTokens: c.ContextTokens, CostUSD: cost}
	}
	page, next, err := cutPage(summaries, size, func(last sessionSummary) uuid.UUID { return last.SID })
	return reply(sessionSummaryList{page, next}, err)
}
