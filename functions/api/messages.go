package api

import (
	"context"
	"slices"
	"strings"

	"commander/shared/archive"
	"commander/shared/auth"
	"commander/shared/fault"
	"commander/shared/live"
	"commander/shared/transcript"
)

// The subagents listed beside a page take at most 200 KB.
const (
	maxSubagents        = 300
	subagentTitleLength = 60
)

func (s *server) messageRoutes() {
	route(s, op{Route: "GET /api/claude-sessions/{sid}/prompts", ID: "readConversation", Need: auth.Transcripts,
		Summary: "Read a conversation's messages, oldest first"}, s.readConversation)
	route(s, op{Route: "POST /api/claude-sessions/{sid}/brief", ID: "writeBrief", Need: auth.Transcripts,
		Summary: "Write a brief that a fresh agent can continue from"}, s.writeBrief)
}

type messageQuery struct {
	ShownConversation
	Detail    string `query:"detail" enum:"plain,full" doc:"full adds thinking, tool inputs and results, and command output"`
	Subagent  string `query:"subagent" maxLength:"256" doc:"Read this subagent's transcript instead"`
	MessageID string `query:"messageId" maxLength:"512" doc:"Start at this message. If it is a subagent's, that transcript is read."`
	Before    int    `query:"before" minimum:"0" maximum:"1000" doc:"Start this many messages before messageId or, without one, before the end"`
	Paging
}

type messagePage struct {
	Messages  []transcript.Message `json:"messages"`
	Start     int                  `json:"start" doc:"How many messages come before this page"`
	Subagent  string               `json:"subagent,omitempty" doc:"Whose transcript this is, if not the conversation's own"`
	Subagents []subagent           `json:"subagents" doc:"The conversation's first 300"`
	Paged
}

type subagent struct {
	ID    string `json:"id"`
	Title string `json:"title"`
}

// messageCursor overrules the query, so that it may be added to a URL that has a messageId.
type messageCursor struct {
	Subagent string `json:"subagent,omitempty"`
	Full     bool   `json:"full,omitempty"`
	archive.Place
}

func (s *server) readConversation(ctx context.Context, in *messageQuery) (*body[messagePage], error) {
	at := messageCursor{Subagent: strings.TrimSpace(in.Subagent), Full: in.Detail == "full"}
	if in.Cursor != "" {
		at = messageCursor{}
	}
	if err := in.position(&at); err != nil {
		return nil, err
	}
	return reply(onShownConversation(ctx, s, in.ShownConversation, func(c archive.Conversation) (messagePage, error) {
		return in.pageOf(ctx, c, at)
	}))
}

// pageOf reads the page at a cursor or, without one, the page that the query's messageId and before ask for.
func (in *messageQuery) pageOf(ctx context.Context, c archive.Conversation, at messageCursor) (messagePage, error) {
	threads := c.Threads() // the conversation's own comes first
	named := slices.IndexFunc(threads, func(t archive.Thread) bool {
		return strings.EqualFold(t.Subagent, at.Subagent)
	})
	if named < 0 {
		const message = "conversation %s has no subagent %q; its pages list those it has"
		return messagePage{}, fault.NotFound(message, c.ID, at.Subagent)
	}
	thread, anchor := threads[named], -1
	messageID := strings.TrimSpace(in.MessageID)
	if in.Cursor == "" && (messageID != "" || in.Before > 0) {
		candidates := []archive.Thread{thread}
		if messageID != "" && named == 0 { // it may be any subagent's
			candidates = threads
		}
		var err error
		thread, at.Place, anchor, err = seek(ctx, candidates, at.Full, messageID, in.Before)
		if err != nil {
			return messagePage{}, err
		}
	}
	page, err := readPage(ctx, thread, at, anchor, in.size(maxPageSize))
	page.Subagents = subagentsOf(threads[1:])
	return page, err
}

func subagentsOf(threads []archive.Thread) []subagent {
	subagents := []subagent{}
	for _, t := range threads[:min(len(threads), maxSubagents)] {
		subagents = append(subagents, subagent{t.Subagent, transcript.Headline(t.Title, subagentTitleLength)})
	}
	return subagents
}

// seek is [archive.Thread.Seek] in the first of threads that has the message.
func seek(
	ctx context.Context,
	threads []archive.Thread,
	full bool,
	id string,
	before int,
) (archive.Thread, archive.Place, int, error) {
	for _, thread := range threads {
		place, index, err := thread.Seek(ctx, full, id, before)
		if err != nil || index >= 0 || id == "" {
			return thread, place, index, err
		}
	}
	const message = "this copy of the conversation has no message %q; some are shown only with detail=full"
	return archive.Thread{}, archive.Place{}, -1, fault.NotFound(message, id).WithCode("message_not_found")
}

// readPage reads up to size messages. If their bytes fill the page before the message at index anchor, the
// earliest give way.
func readPage(ctx context.Context, thread archive.Thread, at messageCursor, anchor, size int) (messagePage, error) {
	page := messagePage{Messages: []transcript.Message{}, Start: at.Index, Subagent: thread.Subagent}
	anchor = min(anchor, at.Index+size-1) // paging backwards wants what precedes it, and not itself
	var lengths []int                     // of the page's messages, in bytes
	total := 0
	for m, err := range thread.Messages(ctx, at.Full, at.Place) {
		if err != nil {
			return page, err
		}
		length := m.Fit(pageBytes-1) + 1 // with the comma after it
		for total+length > pageBytes && m.Place.Index <= anchor {
			total -= lengths[0]
			lengths = lengths[1:]
			page.Messages = slices.Delete(page.Messages, 0, 1)
			page.Start++
		}
		if len(page.Messages) == size || total+length > pageBytes {
			page.Paged, err = pagedAt(messageCursor{thread.Subagent, at.Full, m.Place})
			return page, err
		}
		total += length
		lengths = append(lengths, length)
		page.Messages = append(page.Messages, m.Message)
	}
	return page, nil
}

type handoff struct {
	Markdown string  `json:"markdown"`
	Path     *string `json:"path" doc:"The same text as a file on the node; null when the node is down, and with redact"`
	Node     string  `json:"node"`
}

func (s *server) writeBrief(ctx context.Context, in *ShownConversation) (*body[handoff], error) {
	return reply(onShownConversation(ctx, s, *in, func(c archive.Conversation) (handoff, error) {
		if in.Redact { // the node keeps one file for a conversation, which a session may be reading
			return handoffOf(ctx, c)
		}
		h, err := onNode(ctx, s, c.Node, func(n *live.Node) (handoff, error) {
			h, err := handoffOf(ctx, c)
			if err != nil {
				return h, err
			}
			path, err := n.SaveBrief(c.ID, h.Markdown)
			h.Path = &path
			return h, err
		})
		if isNodeDown(err) {
			return handoffOf(ctx, c)
		}
		return h, err
	}))
}

func handoffOf(ctx context.Context, c archive.Conversation) (handoff, error) {
	markdown, err := c.Brief(ctx)
	return handoff{Markdown: markdown, Node: c.Node}, err
}
