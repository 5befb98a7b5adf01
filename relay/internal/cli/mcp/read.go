package mcp

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"commander/relay/internal/cli/client"
	"commander/shared/fault"
	"commander/shared/transcript"
)

const (
	pageMessages = 20
	// leadIn is how many messages are shown before the one that was asked for, and leadInRoom how much of each.
	leadIn, leadInRoom = 2, 600
	// leastPiece is the smallest part of a message that is worth a place at the end of a page.
	leastPiece = 300
	mostLast   = 200
)

type readInput struct {
	Conversation string `json:"conversation" jsonschema:"Its whole id"`
	Message      string `json:"message,omitempty" jsonschema:"Read around the message with this id"`
	Last         int    `json:"last,omitempty" jsonschema:"Read only this many messages at the end"`
	Full         bool   `json:"full,omitempty" jsonschema:"Add what tools returned, and edits"`
	Cursor       string `json:"cursor,omitempty" jsonschema:"From the page before"`
}

// bookmark is a place in a conversation: so many bytes into a message's text, in one of the two views.
type bookmark struct {
	detail  string
	offset  int
	message string
}

const plainView, fullView = "plain", "full"

func (b bookmark) String() string { return fmt.Sprintf("%s:%d:%s", b.detail, b.offset, b.message) }

func parseBookmark(cursor string) (b bookmark, err error) {
	detail, rest, _ := strings.Cut(strings.TrimSpace(cursor), ":")
	offset, message, _ := strings.Cut(rest, ":")
	b = bookmark{detail: detail, message: message}
	b.offset, err = strconv.Atoi(offset)
	isView := detail == plainView || detail == fullView
	if err != nil || !isView || b.offset < 0 || message == "" {
		return b, errBadCursor
	}
	return b, nil
}

var errBadCursor error = fault.Invalid("the cursor is not one that this tool gave out; start again without it")

type messagePage struct {
	Messages []transcript.Message
	Start    int
}

func (*tools) readConversation(ctx context.Context, api *client.Client, in readInput) (string, error) {
	id := strings.TrimSpace(in.Conversation)
	if strings.Trim(id, ".") == "" {
		return "", fault.Invalid("name a conversation by its id, as search_history shows it")
	}
	at, before := bookmark{detail: plainView, message: strings.TrimSpace(in.Message)}, 0
	if in.Full {
		at.detail = fullView
	}
	switch {
	case in.Cursor != "":
		var err error
		if at, err = parseBookmark(in.Cursor); err != nil {
			return "", err
		}
	case at.message != "":
		before = leadIn
	default:
		before = bounded(in.Last, 0, mostLast)
	}

	read := func() (messagePage, error) {
		return client.Get[messagePage](ctx, api, "/api/claude-sessions/"+url.PathEscape(id)+"/prompts", client.Query{
			"redact": "1", "detail": at.detail, "messageId": at.message,
			"before": strconv.Itoa(before), "limit": strconv.Itoa(pageMessages + 1),
		})
	}
	page, err := read()
	isMissing := err != nil && fault.From(err).Code == "message_not_found"
	if isMissing && at.detail == plainView { // a tool's output is only in the full view
		at.detail = fullView
		page, err = read()
	}
	return describeMessages(page, at), err
}

// describeMessages shows as much as fits, from a bookmark on. A message that is too long goes on in the next page.
func describeMessages(page messagePage, at bookmark) string {
	var a answer
	isLeadIn := at.message != ""
	for i, m := range page.Messages {
		text, offset := plain(textOf(m)), 0
		if isLeadIn && m.ID == at.message {
			isLeadIn, offset = false, min(at.offset, len(text))
		}
		next := bookmark{at.detail, offset, m.ID}
		if i == pageMessages || a.room() < leastPiece {
			a.offerMore(next.String())
			return a.String()
		}
		a.say("%d. %s, %s, message %s", page.Start+i+1, speaker(m), when(m.Time), m.ID)
		text = text[offset:]
		if isLeadIn {
			text = clip(text, leadInRoom)
		}
		end := fitting(text, a.room())
		a.quote(text[:end])
		if end < len(text) {
			next.offset += end
			a.offerMore(next.String())
			return a.String()
		}
	}
	a.say("That is the end of the conversation.")
	return a.String()
}

func speaker(m transcript.Message) string {
	name := cmp.Or(string(m.Event), string(m.Role))
	if m.Abandoned {
		name += " (later undone)"
	}
	return name
}

// textOf returns a message with its calls. Their results and edits are there only in the full view.
func textOf(m transcript.Message) string {
	parts := []string{m.Text}
	for _, tool := range m.Tools {
		parts = append(parts, "["+cmp.Or(tool.Name, "result")+"] "+cmp.Or(tool.Command, tool.Summary))
		for _, edit := range tool.Edits {
			parts = append(parts, "[edit of "+edit.Path+"]", cmp.Or(edit.Patch, edit.New))
		}
		if tool.Result != nil {
			parts = append(parts, tool.Result.Text)
		}
	}
	return strings.TrimSpace(strings.Join(parts, "\n"))
}
