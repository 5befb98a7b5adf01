package chat

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"commander/relay/internal/agent/driver"
	"commander/relay/internal/host/surface"
	"commander/shared/transcript"
)

const (
	// maxComplaint is how much of the end of stderr is kept.
	maxComplaint = 4 << 10
	// maxUnknown bounds how many unknown types of message a process logs.
	maxUnknown = 20
	readSize   = 64 << 10
)

// read gives the driver each line of the agent's output.
func (c *chat) read() {
	lines := bufio.NewReaderSize(c.stdout, readSize)
	_ = c.change(func() error { return nil }) // reports the activity
	for {
		line, size, err := readLine(lines)
		_ = c.change(func() error {
			c.hearLocked(line, size)
			return nil
		})
		if err != nil {
			return
		}
		surface.Signal(c.drawn)
		c.hub.Pace(c.closing)
	}
}

// readLine returns a line and its size. Of one that is too long, it keeps nothing.
func readLine(r *bufio.Reader) (line []byte, size int, err error) {
	for {
		chunk, err := r.ReadSlice('\n')
		size += len(chunk)
		if size > transcript.MaxLine {
			line = nil
		} else {
			line = append(line, chunk...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, size, err
		}
	}
}

// hearLocked gives the driver a line, or counts it as skipped.
func (c *chat) hearLocked(line []byte, size int) {
	message := bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF")))
	switch {
	case size > transcript.MaxLine:
		c.skipLocked(&c.skipped.Oversized)
		const words = "%s sent an event of %d MiB, which is over the limit of %d MiB and was skipped. " +
			"If the turn does not go on, interrupt it."
		why := fmt.Sprintf(words, c.title, size>>20, transcript.MaxLine>>20)
		c.showLocked(driver.Remark(transcript.EventError, why))
		return
	case len(message) == 0:
		return
	case message[0] != '{':
		c.skipLocked(&c.skipped.Broken)
		if !json.Valid(message) { // it is meant for people, unlike a broken message, which may hold anything
			c.complainLocked(line)
		}
		return
	}

	c.lastOutput = time.Now()
	err := c.driver.Hear(message)
	if unknown, ok := errors.AsType[driver.UnknownError](err); ok {
		c.skipLocked(&c.skipped.Unknown)
		c.logUnknownLocked(transcript.Headline(string(unknown), 60))
	} else if err != nil {
		c.skipLocked(&c.skipped.Broken)
	}
}

func (c *chat) skipLocked(count *int) {
	*count++
	c.sendLocked(c.skipped)
}

func (c *chat) logUnknownLocked(kind string) {
	if c.unknown[kind] || len(c.unknown) == maxUnknown {
		return
	}
	c.unknown[kind] = true
	c.log.Warn("skipping chat events of an unknown type; the chat carries on", "session", c.session.ID, "type", kind)
}

// complainer takes the agent's stderr.
type complainer struct{ *chat }

func (c complainer) Write(text []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.complainLocked(text)
	return len(text), nil
}

// complainLocked keeps the end of what the agent says outside the protocol.
func (c *chat) complainLocked(text []byte) {
	c.lastOutput = time.Now()
	c.complaint = append(c.complaint, text...)
	c.complaint = slices.Clone(c.complaint[max(len(c.complaint)-maxComplaint, 0):])
}
