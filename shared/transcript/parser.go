package transcript

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"unsafe"

	"commander/shared/transcript/internal/raw"
)

// A line past either limit is skipped, and counted in Info.SkippedLines.
const (
	MaxLine  = 32 << 20
	MaxDepth = raw.MaxDepth
)

// Batch is what some lines held, in file order.
type Batch struct {
	Messages []Message
	Usage    []Usage
	Effects  []Effect
	Steps    []Step   // only after [Parser.CollectSteps]
	Outputs  []Output // only after [Parser.CollectOutputs]
}

// Parser indexes one file. It is not safe for concurrent use.
type Parser struct {
	state   parserState
	record  Record
	partial []byte // the bytes from state.Offset on, which do not make a line yet
	masking masking
}

type parserState struct {
	Offset   int64       `json:"offset"`
	Skipping bool        `json:"skipping,omitempty"` // Offset is inside a line that is too long
	Info     Info        `json:"info,omitzero"`
	Decoder  Decoder     `json:"decoder"`
	Effects  effectState `json:"effects,omitzero"`

	OpenCalls []Call `json:"openCalls,omitempty"`
}

// NewParser starts a file, or with the result of [Parser.State] carries on with one. Write bytes from
// [Parser.Offset] on.
func NewParser(format Format, file File, state []byte) (*Parser, error) {
	p := newParser(format, file)
	p.record.Indexing = true
	if len(state) > 0 {
		p.state.Info.Version = 0 // the first version saved none
		if err := json.Unmarshal(state, &p.state); err != nil {
			return nil, fmt.Errorf("read the parser's state: %w", err)
		}
	}
	return p, nil
}

// ResumeParser is [NewParser] for the result of [Parser.Position], and the [Parser.Info] of that moment. It also takes
// that of [Parser.State].
func ResumeParser(format Format, file File, position []byte, info Info) (*Parser, error) {
	p, err := NewParser(format, file, position)
	if err == nil && len(position) > 0 {
		p.state.Info = info.clone()
	}
	return p, err
}

// clone gives the parser values of its own to change.
func (info Info) clone() Info {
	if info.LastAPIError != nil {
		info.LastAPIError = new(*info.LastAPIError)
	}
	if info.Base != nil {
		info.Base = new(*info.Base)
	}
	return info
}

func newParser(format Format, file File) *Parser {
	p := &Parser{state: parserState{
		Info:    Info{Version: Version, Kind: file.Kind, Conversation: file.Conversation},
		Decoder: format.NewDecoder(),
	}}
	p.record = Record{File: file, Info: &p.state.Info, effects: &p.state.Effects}
	return p
}

// Write parses the whole lines in b, and holds the rest for the next call. It never fails and does not keep b.
func (p *Parser) Write(b []byte) (int, error) {
	for line := range bytes.Lines(b) {
		whole := line[len(line)-1] == '\n'
		length := len(p.partial) + len(bytes.TrimSuffix(line, []byte("\n")))
		if !p.state.Skipping && length > MaxLine {
			p.state.Info.Lines++
			p.state.Info.SkippedLines++
			p.state.Offset += int64(len(p.partial))
			p.state.Skipping, p.partial = true, nil
		}
		switch {
		case p.state.Skipping:
			p.state.Offset += int64(len(line))
			p.state.Skipping = !whole
		case !whole:
			p.partial = append(p.partial, line...)
		case len(p.partial) == 0:
			p.parse(inPlace(line), true)
		default:
			p.parse(string(p.partial)+string(line), true)
			p.partial = p.partial[:0]
		}
	}
	return len(b), nil
}

// inPlace reads bytes as a string without the copy, which would be a quarter of all that a first index allocates.
// The string changes when the bytes do, so a decoder copies whatever it keeps of a record.
func inPlace(line []byte) string { return unsafe.String(unsafe.SliceData(line), len(line)) }

// Flush parses a last line that has no newline, if it is already a whole record. Call it at the end of the bytes
// known so far; writing may go on afterwards.
func (p *Parser) Flush() {
	p.partial = p.partial[p.parse(string(p.partial), false):]
}

// parse returns how much of line it consumed. A line may hold several records, because appending to a file that
// lost its final newline must give the same result whether or not Flush came in between.
func (p *Parser) parse(line string, whole bool) int {
	r, info := &p.record, &p.state.Info
	used := 0
	for {
		rest := line[used:]
		if !strings.HasPrefix(rest, "{") {
			rest = strings.TrimLeft(rest, " \t\r\n\x00\uFEFF")
		}
		n := raw.Record(rest, &r.Object)
		if n < 0 {
			if whole {
				used = len(line)
				p.countUnread(rest, n)
			}
			p.state.Offset += int64(used)
			return used
		}
		start := len(line) - len(rest)
		used = start + n
		r.Line = rest[:n]
		r.offset = p.state.Offset + int64(start)
		r.Time = r.Get("timestamp").Time()
		info.Lines++
		r.partlyUnknown = false
		known := p.decode()
		if !known || r.partlyUnknown {
			info.UnknownLines++
		}
		if known && !r.Time.IsZero() {
			if info.First.IsZero() || r.Time.Before(info.First) {
				info.First = r.Time
			}
			if r.Time.After(info.Last) {
				info.Last = r.Time
			}
		}
	}
}

func (p *Parser) countUnread(text string, reason int) {
	if text == "" {
		return
	}
	p.state.Info.Lines++
	if reason == raw.TooDeep {
		p.state.Info.SkippedLines++
	} else {
		p.state.Info.BrokenLines++
	}
}

// Take returns what has been parsed since the last call. Call it between writes to keep memory flat.
func (p *Parser) Take() Batch {
	batch := p.record.batch
	p.record.batch = Batch{}
	return batch
}

// Info describes the file up to Offset.
func (p *Parser) Info() Info {
	if p.record.reply != "" {
		p.state.Info.Summary = Headline(p.record.reply, summaryLength)
		p.state.Info.PlainSummary = plainHeadline(p.record.reply, summaryLength)
		p.record.reply = ""
	}
	return p.state.Info
}

// Offset is the first byte that has not been parsed, where a parser made from State carries on.
func (p *Parser) Offset() int64 { return p.state.Offset }

// State returns JSON from which NewParser carries on. Store it together with what Take returned.
func (p *Parser) State() ([]byte, error) {
	p.state.Info = p.Info()
	return p.state.encode()
}

// Position is [Parser.State] without the Info, for a caller that keeps that anyway.
func (p *Parser) Position() ([]byte, error) {
	position := p.state
	position.Info = Info{}
	return position.encode()
}

func (s parserState) encode() ([]byte, error) {
	state, err := json.Marshal(s)
	if err != nil {
		return nil, fmt.Errorf("save the parser's state: %w", err)
	}
	return state, nil
}

// Skimmer is a parser of which only the Info is wanted, so that its memory stays flat.
type Skimmer struct{ *Parser }

func (s Skimmer) Write(b []byte) (int, error) {
	s.Take()
	return s.Parser.Write(b)
}
