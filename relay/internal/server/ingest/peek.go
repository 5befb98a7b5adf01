package ingest

import (
	"context"
	"io"

	"commander/shared/transcript"
)

// A file's directory is looked for in steps of peekStep bytes, as far as peekLimit.
const (
	peekStep  = 32 << 10
	peekLimit = 1 << 20
)

// opening returns what the start of a transcript says.
func (t *target) opening(disk *diskFile) transcript.Info {
	parser, _ := transcript.NewParser(t.root.format, t.file, nil) // only a saved state can be wrong
	content, err := disk.from(0)
	for read := 0; err == nil && parser.Info().Cwd == "" && read < peekLimit; read += peekStep {
		_, err = io.CopyN(transcript.Skimmer{Parser: parser}, content, peekStep)
	}
	parser.Flush()
	return parser.Info()
}

// peek reads the start of a transcript to learn its place, and remembers it.
func (t *target) peek(disk *diskFile) place {
	info := t.opening(disk)
	p := place{dirOf(t.file, info), info.Conversation}
	if p.dir != "" {
		t.root.rememberPlace(t.entry, p)
	}
	return p
}

// population returns a transcript's population, reading its start if need be.
func (t *target) population(ctx context.Context) string {
	if t.dir == "" {
		if disk, err := t.root.open(ctx, t.entry); err == nil {
			defer disk.Close()
			t.place = t.peek(disk)
		}
	}
	return t.dir
}
