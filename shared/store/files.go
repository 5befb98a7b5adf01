package store

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"strconv"
	"time"

	"github.com/google/uuid"

	"commander/shared/transcript"
)

// NewFileID returns the id of a generation of the file with that key under root.
func NewFileID(root Root, key string, generation int) FileID {
	return FileID(hashID(root.Node, root.Agent, root.Path, key, strconv.Itoa(generation)))
}

// hashID is a key that is never negative.
func hashID(parts ...string) int64 {
	joined := make([]byte, 0, 2<<10) // on the stack, which is room enough for most
	for i, part := range parts {
		if i > 0 {
			joined = append(joined, 0)
		}
		joined = append(joined, part...)
	}
	sum := sha256.Sum256(joined)
	return int64(binary.BigEndian.Uint64(sum[:]) >> 1)
}

// File is one generation of a file under a root, as far as it is staged.
type File struct {
	ID         FileID
	RootID     int64
	Key        string // see [transcript.File]
	Generation int    // 0, until the file shrinks or is rewritten
	Superseded bool   // there is a later generation
	Version    int64

	// These describe its root.
	Node, Agent, Account, RootPath string

	Path         string // under the root, where it was last seen; a compressed file's ends in .zst
	Kind         transcript.Kind
	Conversation uuid.UUID // a subagent's or side file's is its parent's; Nil for none
	Part         string
	Dir          string // the population
	Entry        FileID // the [Conversation.Copy] that it belongs to, or 0
	OnDisk       bool
	WrittenAt    time.Time

	Size   int64  // staged bytes, decompressed
	Stored int64  // what they take in the blob store
	SHA256 []byte `db:"sha256"` // of those bytes
	Info   transcript.Info

	// These let a scan carry on where it stopped.
	Stamp     int64
	HashState []byte
	Edges     int64
	Loose     int
	Parser    []byte
	Spoken    int64

	TrashedAt   *time.Time
	TrashedSize int64
	PurgedAt    *time.Time
	Retained    bool // purged, but its bytes are kept for a fork
	PurgeDone   bool // purged, and its node has dealt with it
}

// Segment is a range of a file's bytes that is one blob, or lies in one pack.
type Segment struct {
	File        FileID
	Start, Stop int64
	Sum         string // the start of the SHA-256 of the file up to Stop, in hex
	Stored      int64
	Codec       string // of a blob of its own; empty for zstd

	Pack                     int64 // 0 if it has a blob of its own
	PackRevision, PackOffset int
}

// fileQuery selects files for [listFiles]; the table is f and its root is r.
const fileQuery = `SELECT f.id, root_id, key, generation, superseded, version, r.node, r.agent, r.name AS account,
	r.path AS root_path, f.path, kind, conversation, part, dir, entry, on_disk, written_at, size, stored, sha256,
	info AS plain_info, details, stamp, hash_state, edges, loose, parser, spoken, trashed_at, trashed_size, purged_at,
	retained, buried AS purge_done
	FROM files f JOIN roots r ON r.id = f.root_id`

// Files returns those of the files that exist, in no order.
func (s *Store) Files(ctx context.Context, ids ...FileID) ([]File, error) {
	return listFiles(ctx, s.pool, fileQuery+` WHERE f.id = ANY($1)`, ids)
}

// FilesOf returns, by path, the files of an entry and any others that its history is read from.
func (s *Store) FilesOf(ctx context.Context, c Conversation) ([]File, error) {
	pieces := make([]FileID, len(c.Pieces))
	for i, p := range c.Pieces {
		pieces[i] = p.File
	}
	const query = fileQuery + ` WHERE entry = $1 OR f.id = ANY($2) ORDER BY f.path, generation, f.id`
	return listFiles(ctx, s.pool, query, c.Copy, pieces)
}

// Segments returns in order the segments of a file that have bytes from offset on.
func (s *Store) Segments(ctx context.Context, file FileID, offset int64) ([]Segment, error) {
	return segmentsOf(ctx, s.pool, file, offset)
}

func segmentsOf(ctx context.Context, q querier, file FileID, offset int64) ([]Segment, error) {
	return list[Segment](ctx, q, `SELECT * FROM segments WHERE file = $1 AND stop > $2 ORDER BY start`, file, offset)
}

// Readable reports whether the file's bytes are in the blob store.
func (f *File) Readable() bool { return f.PurgedAt == nil || f.Retained }
