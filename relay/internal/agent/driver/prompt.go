package driver

import (
	"strings"
	"time"

	"commander/shared/fault"
	"commander/shared/transcript"
)

// Prompt is what the user sends.
type Prompt struct {
	ID     string
	Text   string
	Images []Image
}

// Image is an upload that goes to the model.
type Image struct {
	Path string
	Type string // its media type
	Data []byte
}

// HasText reports whether p has more text than blanks.
func (p Prompt) HasText() bool { return strings.TrimSpace(p.Text) != "" }

// Message returns p as it is shown.
func (p Prompt) Message() transcript.Message {
	return transcript.Message{
		ID:     p.ID,
		Role:   transcript.RoleUser,
		Text:   p.Text,
		Images: len(p.Images),
		Time:   time.Now().UTC(),
	}
}

// Unread is what a chat says of a prompt that was interrupted before the agent had it.
func Unread(c Chat) transcript.Message {
	return Remark(transcript.EventInterrupt, "[Interrupted before "+c.Title()+" had read the message]")
}

// maxQueue is how many bytes of prompts may wait in a driver.
const maxQueue = 32 << 20

// Queue has the prompts that an agent cannot take yet, oldest first.
type Queue []Prompt

// Add refuses a prompt for which there is no room.
func (q *Queue) Add(p Prompt) error {
	longer := append(*q, p)
	size := 0
	for _, waiting := range longer {
		size += len(waiting.Text)
		for _, image := range waiting.Images {
			size += len(image.Data)
		}
	}
	if size > maxQueue {
		return fault.Conflict("no more than %d MiB of messages may wait for the agent; "+
			"this one was not sent", maxQueue>>20).WithCode("input_full")
	}
	*q = longer
	return nil
}

// Next takes the oldest prompt out. There must be one.
func (q *Queue) Next() Prompt {
	p := (*q)[0]
	(*q)[0] = Prompt{} // frees its images
	*q = (*q)[1:]
	return p
}

// Drop empties the queue, and says so.
func (q *Queue) Drop(c Chat) {
	if len(*q) > 0 {
		*q = nil
		c.Show(Unread(c))
	}
}
