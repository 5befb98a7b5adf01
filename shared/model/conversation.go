package model

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"commander/shared/fault"
	"commander/shared/transcript"
)

// Conversation is an entry of the index: a conversation, or one of its copies that diverged.
type Conversation struct {
	ID           uuid.UUID `json:"id"`
	NativeID     string    `json:"nativeId" doc:"The agent's own id, which every route takes too. If it is not a UUID, id is derived from it."`
	Copy         FileID    `json:"copy" doc:"Tells apart the entries of one id"`
	Generation   int       `json:"generation" doc:"How often its file had been rewritten"`
	Agent        string    `json:"agent"`
	Node         string    `json:"node"`
	Account      string    `json:"account"`
	Dir          string    `json:"dir" doc:"Its population"`
	Shelf        string    `json:"shelf" enum:"hot,archive,excluded"`
	Cwd          string    `json:"cwd"`
	CurrentCwd   string    `json:"currentCwd" doc:"Where the agent last moved it, as with /cd or a worktree of its own; else cwd"`
	GitBranch    string    `json:"gitBranch"`
	Model        string    `json:"model"`
	Title        string    `json:"title"`
	Summary      string    `json:"summary" doc:"The start of the newest reply"`
	PlainSummary string    `json:"plainSummary" doc:"The same, without Markdown's marks"`

	UserPrompts   int   `json:"userPrompts"`
	AssistantMsgs int   `json:"assistantMsgs"`
	ToolUses      int   `json:"toolUses"`
	Lines         int   `json:"lines"`
	UnknownLines  int   `json:"unknownLines" doc:"Records of a type that this version does not know, or with such a part"`
	BrokenLines   int   `json:"brokenLines"`
	SkippedLines  int   `json:"skippedLines" doc:"Too long or too deeply nested to index; they are still kept"`
	SizeBytes     int64 `json:"sizeBytes"`
	ContextTokens int64 `json:"contextTokens" doc:"All the input of the newest reply"`

	FirstTs      time.Time            `json:"firstTs"`
	LastTs       time.Time            `json:"lastTs"`
	At           time.Time            `json:"listedAt" doc:"What the index is ordered by: lastTs, or its file's time in an excluded population"`
	LastAPIError *transcript.APIError `json:"lastApiError" doc:"Null once a reply has followed it"`
	ForkedFrom   *uuid.UUID           `json:"forkedFrom,omitempty"`
	ContinuedIn  *uuid.UUID           `json:"continuedIn,omitempty" doc:"The conversation that a background worker carried it on as"`
	Interactive  bool                 `json:"interactive" doc:"A person drove it, not only a script"`
	Resumable    bool                 `json:"resumable" doc:"False while it holds only metadata"`
	OnDisk       bool                 `json:"onDisk"`
	TrashedAt    *time.Time           `json:"trashedAt,omitempty"`

	// The store sets these apart from the rest, in Decorate.
	Active  bool       `json:"active" db:"-" doc:"A live process holds it"`
	Holder  *Holder    `json:"holder,omitempty" db:"-"`
	Daemon  *Daemon    `json:"daemon,omitempty" db:"-" doc:"Only while a live background worker holds it"`
	Project *uuid.UUID `json:"project,omitempty" db:"-" doc:"The project of its directory, if there is one"`

	WrittenAt time.Time  `json:"-"`
	RootID    int64      `json:"-"`
	Places    []string   `json:"-"` // the [Place] of every copy
	Named     bool       `json:"-"` // the title is not just the first prompt
	Pieces    []Piece    `json:"-"`
	Needs     []FileID   `json:"-"`
	Awaits    *uuid.UUID `json:"-"`
}

// Piece is one file's share of a conversation's history.
type Piece struct {
	File FileID `json:"file"`
	End  int64  `json:"end"` // see [transcript.Piece]
	// Inherited describes the share of another conversation's file. It is nil for a file of this one.
	Inherited *transcript.Info `json:"inherited,omitempty"`
}

// Place names a folder on a node.
func Place(node, cwd string) string { return node + "\n" + cwd }

// IsAt reports whether a copy of c is in p's folder.
func (c *Conversation) IsAt(p Project) bool { return slices.Contains(c.Places, Place(p.Node, p.Path)) }

// Unexported is the transcripts of an excluded population that only a node's disk has in full.
type Unexported struct {
	Node  string `json:"node"`
	Dir   string `json:"dir"`
	Count int64  `json:"count"`
	URL   string `json:"-"` // the node's, or "" if it is down
}

// FileID names one generation of one file, on any database. As text it is 16 hex digits.
type FileID int64

// Hex returns the id as the API and the blob keys have it.
func (id FileID) Hex() string { return fmt.Sprintf("%016x", int64(id)) }

// MarshalText implements [encoding.TextMarshaler].
func (id FileID) MarshalText() ([]byte, error) { return []byte(id.Hex()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (id *FileID) UnmarshalText(text []byte) error {
	n, err := strconv.ParseUint(strings.TrimSpace(string(text)), 16, 63)
	if err != nil {
		return fault.Invalid("copy must be the 16 hex digits that an index entry gives")
	}
	*id = FileID(n)
	return nil
}

// Purge is the latest purge of any entry of a conversation.
type Purge struct {
	Conversation uuid.UUID
	At           time.Time
	Whole        bool // no other entry of it is left
}

// Visit is a time during which a session was on one conversation.
type Visit struct {
	SessionID uuid.UUID
	Began     time.Time
	Ended     time.Time
}

// Mark is a place in a list that is ordered by time, then key, newest first. The zero Mark is the start.
type Mark struct {
	At  time.Time
	Key int64
}

// OrStart returns m, or for the zero Mark one that all rows come after.
func (m Mark) OrStart() Mark {
	if m == (Mark{}) {
		m.At = time.Date(20000, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	return m
}

// Precedes reports whether other comes later in the list than m.
func (m Mark) Precedes(other Mark) bool {
	m = m.OrStart()
	if other.At.Equal(m.At) {
		return other.Key < m.Key
	}
	return other.At.Before(m.At)
}

// Mark returns the entry's place in the index.
func (c *Conversation) Mark() Mark { return Mark{c.At, int64(c.Copy)} }
