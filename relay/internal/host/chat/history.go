package chat

import (
	"iter"
	"slices"

	"commander/relay/internal/agent/driver"
	"commander/relay/internal/host/surface"
	"commander/shared/fault"
	"commander/shared/transcript"
)

const (
	// What a viewer is sent on joining, and so all that a process keeps.
	maxMessages = 500
	maxHistory  = 2 << 20
	// maxMessage is the size, as JSON, that a message is cut to.
	maxMessage = 256 << 10
)

// history is the newest messages of a conversation.
type history struct {
	entries   []entry
	size      int
	truncated bool // earlier ones were left out
}

type entry struct {
	transcript.Message
	size int
}

// indexOf returns -1 for a message that is not here.
func (h *history) indexOf(id string) int {
	return slices.IndexFunc(h.entries, func(e entry) bool { return e.ID == id })
}

// put adds m, or replaces the message with its id. It returns m as it was kept.
func (h *history) put(m transcript.Message) transcript.Message {
	size := m.Fit(maxMessage)
	if i := h.indexOf(m.ID); i >= 0 {
		h.size -= h.entries[i].size
		h.entries[i] = entry{m, size}
	} else {
		h.entries = append(h.entries, entry{m, size})
	}
	h.size += size
	for h.size > maxHistory || len(h.entries) > maxMessages {
		h.size -= h.entries[0].size
		h.entries = slices.Delete(h.entries, 0, 1)
		h.truncated = true
	}
	return m
}

// add is put, except that a tool's result goes into its call if that is still here. It returns what has changed.
func (h *history) add(m transcript.Message) (changed []transcript.Message) {
	if m.Role != transcript.RoleTool {
		return []transcript.Message{h.put(m)}
	}
	var withoutCall []transcript.Tool
	for _, result := range m.Tools {
		if call, found := h.putResult(result); found {
			changed = append(changed, call)
		} else {
			withoutCall = append(withoutCall, result)
		}
	}
	if len(withoutCall) > 0 {
		m.Tools = withoutCall
		changed = append(changed, h.put(m))
	}
	return changed
}

// putResult gives a result to the latest call with its id, and returns the message that has the call.
func (h *history) putResult(result transcript.Tool) (m transcript.Message, found bool) {
	for _, e := range slices.Backward(h.entries) {
		i := slices.IndexFunc(e.Tools, func(call transcript.Tool) bool { return call.ID == result.ID })
		if i >= 0 {
			e.Tools[i].Result = result.Result
			return h.put(e.Message), true
		}
	}
	return m, false
}

// only returns a history of just the messages that keep accepts.
func (h *history) only(keep func(id string) bool) (kept history) {
	for _, e := range h.entries {
		if keep(e.ID) {
			kept.put(e.Message)
		}
	}
	return kept
}

// Past returns as much of a conversation's end as a chat shows. The agent has its own copy, so a failure to read
// it is only said.
func Past(messages iter.Seq2[transcript.Message, error], truncated bool) surface.Past {
	h := history{truncated: truncated}
	for m, err := range messages {
		if err != nil {
			h.put(driver.Remark(transcript.EventError, "Earlier messages cannot be shown: "+fault.From(err).Message))
			break
		}
		if !m.Abandoned && !m.Sidechain {
			h.add(m)
		}
	}
	past := surface.Past{Truncated: h.truncated}
	for _, e := range h.entries {
		past.Messages = append(past.Messages, e.Message)
	}
	return past
}

func historyOf(past surface.Past) history {
	h := history{truncated: past.Truncated}
	for _, m := range past.Messages {
		h.put(m)
	}
	return h
}
