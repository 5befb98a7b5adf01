package api

import (
	"context"
	"strings"

	"commander/shared/archive"
	"commander/shared/fault"
	"commander/shared/live"
	"commander/shared/model"
	"commander/shared/secret"
	"commander/shared/transcript"
)

// ShownSession is the input of a route that shows a session's text.
type ShownSession struct {
	ByID
	Redaction
}

type lastReply struct {
	Reply   *transcript.Message `json:"reply,omitempty" doc:"Its reply or its error. Absent if it has said nothing yet"`
	IsFinal bool                `json:"isFinal" doc:"No call of a tool has followed it"`
}

// readReply reads the node's disk, since the index may not have the end of a turn that has just ended.
func (s *server) readReply(ctx context.Context, in *ShownSession) (*body[lastReply], error) {
	session, err := s.Store.Session(ctx, in.ID)
	if err != nil || session.Link == nil {
		return reply(lastReply{}, err)
	}
	return reply(onNode(ctx, s, session.Node, func(n *live.Node) (lastReply, error) {
		c, err := n.History.Read(ctx, *session.Link, 0)
		if fault.IsNotFound(err) {
			c, err = s.archive().Conversation(ctx, *session.Link, 0)
		}
		if fault.IsNotFound(err) {
			return lastReply{}, nil
		}
		if err == nil && in.Redact {
			err = c.Mask(ctx)
		}
		if err != nil {
			return lastReply{}, err
		}
		return lastReplyIn(ctx, c)
	}))
}

// lastReplyIn returns what the agent has said last since the last prompt, in the conversation's own thread.
func lastReplyIn(ctx context.Context, c archive.Conversation) (last lastReply, err error) {
	thread := c.Threads()[0]
	place, _, err := thread.Seek(ctx, false, "", replyMessages)
	if err != nil {
		return last, err
	}
	for m, err := range thread.Messages(ctx, false, place) {
		switch {
		case err != nil:
			return lastReply{}, err
		case m.Sidechain || m.Abandoned:
			continue
		case strings.TrimSpace(m.Text) == "":
			last.IsFinal = last.IsFinal && len(m.Tools) == 0
		case m.Role == transcript.RoleAssistant || m.Event == transcript.EventError:
			m.Fit(pageBytes)
			last = lastReply{Reply: &m.Message, IsFinal: len(m.Tools) == 0}
		case m.Role == transcript.RoleUser && m.Event == "":
			last = lastReply{}
		}
	}
	return last, nil
}

// shownScreen masks a screen if that was asked for, knowing the secrets of the session's conversation.
func (s *server) shownScreen(
	ctx context.Context,
	session model.Session,
	in Redaction,
	text string,
) (screenText, error) {
	if !in.Redact {
		return screenText{text}, nil
	}
	masker := &secret.Masker{}
	if session.Link != nil {
		var err error
		if masker, err = s.maskerOf(ctx, entryID{sid: *session.Link}); err != nil {
			return screenText{}, err
		}
	}
	return screenText{masker.Text(text)}, nil
}
