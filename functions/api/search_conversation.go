package api

import (
	"cmp"
	"context"
	"slices"

	"commander/shared/archive"
	"commander/shared/model"
	"commander/shared/store"
	"commander/shared/transcript"
)

// searchConversation reads the conversation's bytes, so words match inside longer ones too.
func (s *server) searchConversation(
	ctx context.Context,
	in ShownConversation,
	q store.Search,
	size int,
) (searchResults, error) {
	return onShownConversation(ctx, s, in, func(c archive.Conversation) (searchResults, error) {
		newest := newestHits{conversation: c.Conversation, query: q, limit: size + 1, hits: []searchHit{}}
		if c.Named && q.Query.Match(c.Title) {
			mark := model.Mark{At: c.FirstTs, Key: 1}
			newest.offer(searchHit{Role: store.RoleTitle}, mark, c.Title)
		}
		find := c.Find
		if q.Role == string(transcript.RoleTool) {
			find = c.FindInOutput
		}
		for m, err := range find(ctx, q.Query) {
			if err != nil {
				return searchResults{}, err
			}
			hit := searchHit{
				MessageID: m.ID,
				Subagent:  m.Subagent,
				Role:      string(m.In),
				ToolID:    m.Tool.ID,
				Tool:      m.Tool.Name,
				Line:      m.Line,
			}
			// Among messages of one time, the key keeps a thread's order, and tells threads apart by their files.
			key := int64(m.Place.Index+1)<<32 | int64(uint32(m.Place.File))
			newest.offer(hit, model.Mark{At: m.Time, Key: key}, m.Found)
		}
		page, next, err := cutPage(newest.hits, size, func(h searchHit) model.Mark { return h.cursor.Mark })
		return searchResults{Hits: page, Complete: true, LeftOut: []model.SearchGap{}, Paged: next}, err
	})
}

// newestHits keeps the newest of a conversation's matches that a search asks for, in whatever order they come.
type newestHits struct {
	conversation model.Conversation
	query        store.Search
	limit        int
	hits         []searchHit // newest first
}

// offer completes a hit from the text that matched, and keeps it if it is wanted and among the newest.
func (n *newestHits) offer(hit searchHit, mark model.Mark, text string) {
	if !n.wants(hit.Role, mark) {
		return
	}
	c := &n.conversation
	hit.SID, hit.Copy = c.ID, c.Copy
	hit.Agent, hit.Cwd, hit.Title = c.Agent, c.Cwd, c.Title
	hit.Ts, hit.cursor = mark.At, searchCursor{Mark: mark}
	snippet := n.query.Query.Snippet(text)
	hit.Snippet, hit.Ranges = snippet.Text, snippet.Ranges

	place, _ := slices.BinarySearchFunc(n.hits, hit, func(a, b searchHit) int {
		return cmp.Or(b.Ts.Compare(a.Ts), cmp.Compare(b.cursor.Key, a.cursor.Key))
	})
	n.hits = slices.Insert(n.hits, place, hit)
	n.hits = n.hits[:min(len(n.hits), n.limit)]
}

func (n *newestHits) wants(role string, mark model.Mark) bool {
	q := &n.query
	hasRole := q.Role == "" || q.Role == role
	isInPeriod := !mark.At.Before(q.From) && (q.To.IsZero() || mark.At.Before(q.To))
	return hasRole && isInPeriod && q.After.Precedes(mark)
}
