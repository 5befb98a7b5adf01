package api

import (
	"cmp"
	"context"
	"strings"
	"unicode/utf8"

	"commander/shared/archive"
	"commander/shared/auth"
	"commander/shared/fault"
	"commander/shared/model"
	"commander/shared/search"
)

// usualOutputPart is how many bytes of an output are given unless the caller asks for more.
const usualOutputPart = 8 << 10

func (s *server) toolOutputRoutes() {
	route(s, op{Route: "GET /api/claude-sessions/{sid}/tool-output", ID: "readToolOutput", Need: auth.Transcripts,
		Summary: "Read any part of a tool's output, however long"}, s.readToolOutput)
}

type toolOutputQuery struct {
	ShownConversation
	MessageID string `query:"messageId" required:"true" maxLength:"512" doc:"The message that made the call"`
	ToolID    string `query:"toolId" maxLength:"256" doc:"Which of its calls; defaults to the first"`
	Q         string `query:"q" doc:"Start shortly before the first match of this search, if there is one"`
	Offset    int    `query:"offset" minimum:"0" doc:"Otherwise, the byte to start at"`
	Length    int    `query:"length" minimum:"0" maximum:"300000" doc:"About how many bytes to give; defaults to 8,192"`
}

func (s *server) readToolOutput(ctx context.Context, in *toolOutputQuery) (*body[model.OutputPart], error) {
	var query *search.Query
	if strings.TrimSpace(in.Q) != "" {
		parsed, err := search.Parse(in.Q)
		if err != nil {
			return nil, fault.Invalid("%s", err)
		}
		query = &parsed
	}
	length := cmp.Or(in.Length, usualOutputPart)
	messageID, toolID := strings.TrimSpace(in.MessageID), strings.TrimSpace(in.ToolID)
	read := func(c archive.Conversation) (part model.OutputPart, err error) {
		thread, place, _, err := seek(ctx, c.Threads(), true, messageID, 0)
		if err != nil {
			return part, err
		}
		err = c.ReadOutput(ctx, thread, place, toolID, func(text string) {
			start, matched := in.Offset, false
			if query != nil {
				start, matched = startOfMatch(text, *query, length, start)
			}
			part = partOf(text, start, length)
			part.Matched = matched
		})
		return part, err
	}
	return reply(onShownConversation(ctx, s, in.ShownConversation, read))
}

// startOfMatch returns where to start for the match to be in the first half of a part: at a line's start, if one is
// that near.
func startOfMatch(text string, query search.Query, length, otherwise int) (start int, matched bool) {
	match, matched := query.Locate(text)
	if !matched { // a search of one conversation also matches inside words
		var end int
		match, end = query.Anchor(text)
		if end == 0 {
			return otherwise, false
		}
	}
	start = match - length/4
	if start <= 0 {
		return 0, true
	}
	return start + strings.IndexByte(text[start:match], '\n') + 1, true
}

// partOf cuts between characters. Each cut moves the same way, so that neighbouring parts fit together.
func partOf(text string, start, length int) model.OutputPart {
	cut := func(at int) int {
		at = min(at, len(text))
		for at < len(text) && !utf8.RuneStart(text[at]) {
			at++
		}
		return at
	}
	start = min(start, len(text))
	start, end := cut(start), cut(start+length)
	return model.OutputPart{
		Text:   strings.Clone(text[start:end]),
		Offset: start,
		End:    end,
		Size:   len(text),
		Line:   strings.Count(text[:start], "\n") + 1,
	}
}
