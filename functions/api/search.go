package api

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"commander/shared/auth"
	"commander/shared/fault"
	"commander/shared/model"
	"commander/shared/search"
	"commander/shared/store"
)

// usualHits is how many hits a page has unless the caller asks for another number.
const usualHits = 50

func (s *server) searchRoutes() {
	route(s, op{Route: "GET /api/transcripts/search", ID: "search", Need: auth.Transcripts,
		Summary: "Search titles, prompts, replies and tool inputs, and then tool output, each newest first"}, s.search)
	s.toolOutputRoutes()
}

type searchInput struct {
	Q    string    `query:"q" required:"true" doc:"Words and \"quoted phrases\", of at most 256 characters. All must match, and the last word may be unfinished."`
	SID  uuid.UUID `query:"sid" doc:"Search only this conversation, with its tool results; words then match inside longer ones too"`
	Copy copyParam `query:"copy" doc:"With sid, which of its entries"`
	InProject
	Period
	Role            string `query:"role" enum:"user,assistant,system,tool,title"`
	Tools           bool   `query:"tools" doc:"Also search tool output, whose hits come last and have the role tool. With role=tool, only that is searched."`
	IncludeExcluded bool   `query:"includeExcluded" doc:"Also search what was staged of populations that are now excluded"`
	Redaction
	Paging
}

type searchHit struct {
	SID       uuid.UUID    `json:"sid"`
	Copy      model.FileID `json:"copy"`
	MessageID string       `json:"messageId" doc:"Empty for a title"`
	Subagent  string       `json:"subagent,omitempty" doc:"The id of the subagent whose message it is"`
	Agent     string       `json:"agent"`
	Cwd       string       `json:"cwd"`
	Title     string       `json:"title"`
	Role      string       `json:"role" enum:"user,assistant,system,tool,title"`
	Ts        time.Time    `json:"ts"`
	Snippet   string       `json:"snippet"`
	Ranges    [][2]int     `json:"ranges" doc:"The matches in the snippet, as [start, end) in UTF-16 units"`
	ToolID    string       `json:"toolId,omitempty" doc:"For tool output, which of the message's calls it answers"`
	Tool      string       `json:"tool,omitempty" doc:"For tool output, the tool's name"`
	Line      int          `json:"line,omitempty" doc:"For tool output, the line of the match, from 1"`

	cursor searchCursor
}

type searchResults struct {
	Hits     []searchHit       `json:"hits"`
	Complete bool              `json:"complete" doc:"False if there may be matches that could not be searched yet"`
	LeftOut  []model.SearchGap `json:"leftOut" doc:"Why it is not complete"`
	Paged
}

func (s *server) search(ctx context.Context, in *searchInput) (*body[searchResults], error) {
	size := in.size(usualHits)
	q := store.Search{Role: in.Role, Excluded: in.IncludeExcluded, Limit: size + 1}
	var err error
	if q.Query, err = search.Parse(in.Q); err != nil {
		return nil, fault.Invalid("%s", err)
	}
	if q.From, q.To, err = in.bounds(); err != nil {
		return nil, err
	}
	if q.Where, err = s.where(ctx, in.InProject); err != nil {
		return nil, err
	}
	var at searchCursor
	if err := in.position(&at); err != nil {
		return nil, err
	}
	if in.SID != uuid.Nil {
		q.After = at.Mark
		conversation := ShownConversation{ByConversation{in.SID, in.Copy}, in.Redaction}
		return reply(s.searchConversation(ctx, conversation, q, size))
	}
	// The backlog is read first, since the search may miss a file whose indexing ends while it runs.
	backlog, err := s.Store.Backlog(ctx)
	if err != nil {
		return nil, err
	}
	maskers := s.maskers(in.Redaction)
	page := searcher{server: s, query: q, mask: maskers.ofTexts(), hits: []searchHit{}, gaps: gapsOf(backlog)}
	if err := page.fill(ctx, at, in.Tools); err != nil {
		return nil, err
	}
	for i := range page.hits {
		if err := page.hits[i].maskLabels(ctx, maskers); err != nil {
			return nil, err
		}
	}
	hits, next, err := cutPage(page.hits, size, func(h searchHit) searchCursor { return h.cursor })
	if err == nil && next.NextCursor == nil && page.resume != nil {
		next, err = pagedAt(page.resume)
	}
	hits = slices.CompactFunc(hits, isSameMessage)
	return reply(searchResults{Hits: hits, Complete: len(page.gaps) == 0, LeftOut: page.gaps, Paged: next}, err)
}

// maskLabels masks what a hit has beside its snippet, which was cut from masked text.
func (h *searchHit) maskLabels(ctx context.Context, maskers *maskers) error {
	m, err := maskers.For(ctx, h.SID, h.Copy)
	h.Title = m.Excerpt(h.Title)
	h.Cwd = m.Text(h.Cwd)
	h.Tool = m.Text(h.Tool)
	return err
}

// isSameMessage is true of the hits in the several rows of a long message.
func isSameMessage(a, b searchHit) bool {
	if a.cursor.InOutput || b.cursor.InOutput {
		return false
	}
	return a.Copy == b.Copy && a.MessageID == b.MessageID && a.Ts.Equal(b.Ts)
}
