package node

import (
	"context"

	"github.com/google/uuid"

	"commander/relay/internal/host/chat"
	"commander/relay/internal/host/surface"
	"commander/shared/archive"
	"commander/shared/fault"
	"commander/shared/store"
	"commander/shared/transcript"
)

// chatTail is how much of a transcript's end is read, so that a long chat starts as quickly as any.
const chatTail = 16 << 20

// chatPast reads the end of a conversation for a chat. One that is not there has none.
func (n *Node) chatPast(ctx context.Context, id uuid.UUID) surface.Past {
	explain := func(err error) error {
		n.cfg.Log.Warn("cannot read a chat's earlier messages", "conversation", id, "err", err)
		return store.Explain(err)
	}
	c, err := n.readConversation(ctx, id)
	if fault.IsNotFound(err) {
		return surface.Past{}
	}
	if err != nil {
		onlyTheError := func(yield func(transcript.Message, error) bool) { yield(transcript.Message{}, explain(err)) }
		return chat.Past(onlyTheError, false)
	}

	file := c.History[len(c.History)-1].File
	from := archive.Place{File: file.ID, Batch: transcript.Cursor{Offset: max(file.Size-chatTail, 0)}}
	messages := func(yield func(transcript.Message, error) bool) {
		for m, err := range c.Threads()[0].Messages(ctx, true, from) {
			if err != nil {
				err = explain(err)
			}
			if !yield(m.Message, err) {
				return
			}
		}
	}
	return chat.Past(messages, from.Batch.Offset > 0)
}
