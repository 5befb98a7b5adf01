package api

import (
	"context"
	"fmt"
	"time"

	"commander/shared/archive"
	"commander/shared/model"
	"commander/shared/search"
	"commander/shared/secret"
	"commander/shared/store"
	"commander/shared/transcript"
)

// outputPatience is how long one request reads tool output. It is well within what a gateway allows.
const outputPatience = 8 * time.Second

// searchCursor is a place in the hits: first those in what was said, and then those in tool output.
type searchCursor struct {
	model.Mark
	InOutput bool `json:",omitempty"`
}

// searcher fills one page of a search of many conversations.
type searcher struct {
	server *server
	query  store.Search   // its Limit is one more than the page holds
	mask   archive.Masker // nil unless the answer is masked

	hits   []searchHit
	resume *searchCursor // set if the page was cut short
	gaps   []model.SearchGap
}

// fill finds the hits after a cursor, in the kinds of text that the caller asked for.
func (s *searcher) fill(ctx context.Context, at searchCursor, tools bool) error {
	onlyOutput := s.query.Role == string(transcript.RoleTool)
	if !at.InOutput && !onlyOutput {
		if err := s.addMessages(ctx, at.Mark); err != nil {
			return err
		}
		at = searchCursor{}
	}
	alsoOutput := tools && s.query.Role == ""
	if s.room() > 0 && (onlyOutput || alsoOutput) {
		return s.addOutputs(ctx, at.Mark)
	}
	return nil
}

func (s *searcher) room() int { return s.query.Limit - len(s.hits) }

// addMessages goes on until the page is full, so that its length does not tell of matches that a mask hid.
func (s *searcher) addMessages(ctx context.Context, after model.Mark) error {
	q := s.query
	q.After = after
	for s.room() > 0 {
		found, err := s.server.Store.Search(ctx, q)
		if err != nil {
			return err
		}
		for _, h := range found {
			if s.room() == 0 {
				break
			}
			q.After = h.Mark
			if err := s.addMessage(ctx, h); err != nil {
				return err
			}
		}
		if len(found) < q.Limit {
			break
		}
	}
	return nil
}

func (s *searcher) addMessage(ctx context.Context, h store.Hit) error {
	if s.mask != nil {
		mask, err := s.mask(ctx, h.SID, h.Copy)
		if err != nil {
			return err
		}
		h.Body = search.Clean(mask(h.Body))
		if _, matches := s.query.Query.Locate(secret.WithoutMarks(h.Body)); !matches {
			return nil
		}
	}
	s.hits = append(s.hits, s.hitOf(h))
	return nil
}

func (s *searcher) addOutputs(ctx context.Context, after model.Mark) error {
	q := archive.OutputSearch{Search: s.query, Deadline: time.Now().Add(outputPatience), Mask: s.mask}
	q.After, q.Limit = after, s.room()
	page, err := s.server.archive().SearchOutputs(ctx, q)
	if err != nil {
		return err
	}
	for _, found := range page.Hits {
		hit := s.hitOf(found.Hit)
		hit.ToolID, hit.Tool, hit.Line = found.ToolID, found.Tool, found.Line
		hit.cursor.InOutput = true
		s.hits = append(s.hits, hit)
	}
	if page.Resume != nil && s.room() > 0 {
		s.resume = &searchCursor{*page.Resume, true}
		detail := "Tool output has been searched back to " + page.Resume.At.Format(time.DateOnly) + " so far."
		s.gaps = append(s.gaps, model.SearchGap{Reason: model.GapTime, Detail: detail})
	}
	if page.Unreadable > 0 {
		detail := "Some tool output that may match is missing from the blob store, or damaged."
		s.gaps = append(s.gaps, model.SearchGap{Reason: model.GapDamaged, Detail: detail})
	}
	return nil
}

func (s *searcher) hitOf(h store.Hit) searchHit {
	snippet := s.query.Query.Snippet(h.Body)
	return searchHit{
		SID:       h.SID,
		Copy:      h.Copy,
		MessageID: h.MessageID,
		Subagent:  h.Subagent,
		Agent:     h.Agent,
		Cwd:       h.Cwd,
		Title:     h.Title,
		Role:      h.Role,
		Ts:        h.At,
		Snippet:   snippet.Text,
		Ranges:    snippet.Ranges,
		cursor:    searchCursor{Mark: h.Mark},
	}
}

// gapsOf says what the index lacks.
func gapsOf(b store.Backlog) []model.SearchGap {
	gaps := []model.SearchGap{}
	if left := b.Unscanned + b.Outdated; left > 0 {
		detail := "Indexing has " + countFiles(left) + " to go."
		gaps = append(gaps, model.SearchGap{Reason: model.GapIndexing, Detail: detail})
	}
	if b.Stuck > 0 {
		detail := countFiles(b.Stuck) + " could not be indexed again after an upgrade; the node's log says why."
		gaps = append(gaps, model.SearchGap{Reason: model.GapUnreadable, Detail: detail})
	}
	return gaps
}

func countFiles(count int64) string {
	if count == 1 {
		return "1 file"
	}
	return fmt.Sprintf("%d files", count)
}
