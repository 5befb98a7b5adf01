package store

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/klauspost/compress/zstd"
)

// A file's Info and its parser's state would be most of its row, and often as large as a small file itself. So they
// are compressed together, in the column details. The column info then has only what queries read, and parser is
// empty, or null if there is no state. A row without details has both in full.

// detailsDictionary is what most details have in common. Stored rows need it, so it must never change.
const detailsDictionary = `,"forkedFrom":"","branched":true,"titleRank":4,"gitBranch":"master","kind":"subagent",` +
	`"plainSummary":"","currentCwd":"/Users/","openCalls":[{"messageId":"","lastCall":"","nativeId":"` +
	`{"version":3,"kind":"primary","conversation":"","title":"","titleRank":2,"summary":"…","cwd":"/home/",` +
	`"lastCwd":"/home/","gitBranch":"main","model":"claude-sonnet-4-5","first":"2026-","last":"2026-",` +
	`"userPrompts":1,"assistantMsgs":1,"toolUses":1,"contextTokens":1,"lines":2,"interactive":true,"resumable":true}` +
	"\n" + `{"offset":1,"decoder":{"records":[1],"replies":[1]},"effects":{"prompt":{"id":"","text":"…"}}}`

// The options are constant, so these cannot fail. They are made late for the sake of Lambda's cold start.
var (
	detailsEncoder = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderDictRaw(1, []byte(detailsDictionary)),
			zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderCRC(false),
			zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(64<<10), zstd.WithAllLitEntropyCompression(true))
		return e
	})
	detailsDecoder = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderDictRaw(1, []byte(detailsDictionary)))
		return d
	})
)

// queriedInfo is the part of a file's Info that SQL may read.
type queriedInfo struct {
	Subagent string    `json:"subagent,omitempty"`
	First    time.Time `json:"first,omitzero"`
	Last     time.Time `json:"last,omitzero"`
}

// storedDetails is the columns that hold a file's Info and Parser.
type storedDetails struct {
	info            queriedInfo
	parser, details []byte
}

func storeDetails(f File) (storedDetails, error) {
	rest := f.Info
	stored := storedDetails{info: queriedInfo{rest.Subagent, rest.First, rest.Last}}
	rest.Subagent, rest.First, rest.Last = "", time.Time{}, time.Time{}
	rest.PlainSummary = unlessSame(rest.PlainSummary, rest.Summary) // its readers fall back on the summary
	info, err := json.Marshal(rest)
	stored.details = detailsEncoder().EncodeAll(slices.Concat(info, []byte("\n"), f.Parser), nil)
	if f.Parser != nil {
		stored.parser = []byte{}
	}
	return stored, err
}

// fileRow is a row of [fileQuery].
type fileRow struct {
	File
	PlainInfo, Details []byte
}

func (r fileRow) read() (File, error) {
	if r.Details != nil {
		details, err := detailsDecoder().DecodeAll(r.Details, nil)
		if err != nil {
			return File{}, err
		}
		info, parser, _ := bytes.Cut(details, []byte("\n"))
		if err := json.Unmarshal(info, &r.Info); err != nil {
			return File{}, err
		}
		if r.Parser != nil {
			r.Parser = parser
		}
	}
	err := json.Unmarshal(r.PlainInfo, &r.Info)
	return r.File, err
}

// listFiles runs a query that starts with [fileQuery].
func listFiles(ctx context.Context, q querier, sql string, args ...any) ([]File, error) {
	rows, err := list[fileRow](ctx, q, sql, args...)
	if err != nil {
		return nil, err
	}
	files := make([]File, len(rows))
	for i, row := range rows {
		if files[i], err = row.read(); err != nil {
			return nil, fmt.Errorf("the index's record of %s is damaged: %w", row.Path, err)
		}
	}
	return files, nil
}
