package agent

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"time"

	"commander/shared/model"
)

// longestRecord is the longest line that is searched for settings. Longer ones hold images and tools' output.
const longestRecord = 1 << 20

// Replay passes a transcript's records to a Watcher.
type Replay struct {
	Watcher Watcher
	// Since leaves out the records up to that time. One without a time counts as written with the one before it.
	Since time.Time

	clock time.Time // of the last record that had a time
}

// Read returns s with the changes in r, and how many bytes of r are whole lines.
func (p *Replay) Read(s model.Settings, r io.Reader, size int64) (model.Settings, int64, error) {
	bufferSize := int(min(size+1, longestRecord))
	lines := bufio.NewReaderSize(io.LimitReader(r, size), bufferSize)
	var whole int64
	var skipped int64 // of a line that is too long
	for {
		line, err := lines.ReadSlice('\n')
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			skipped += int64(len(line))
			continue
		case errors.Is(err, io.EOF):
			return s, whole, nil
		case err != nil:
			return s, whole, err
		}
		if skipped == 0 && p.isNew(line) {
			s = p.Watcher.Record(s, line)
		}
		whole += skipped + int64(len(line))
		skipped = 0
	}
}

func (p *Replay) isNew(line []byte) bool {
	var record struct{ Timestamp time.Time }
	if json.Unmarshal(line, &record) == nil && !record.Timestamp.IsZero() {
		p.clock = record.Timestamp
	}
	return p.clock.After(p.Since)
}
