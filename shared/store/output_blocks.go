package store

import (
	"cmp"
	"encoding/binary"
	"iter"
	"path"
	"strconv"
	"time"

	"commander/shared/search"
	"commander/shared/transcript"
)

const (
	// A block's outputs start within one blockSpan of their file, so that a search decompresses little for each.
	blockSpan = 128 << 10
	// A block also ends once its filter has blockFilter bytes, which keeps most rows within a page.
	blockFilter = 4 << 10
	// A live conversation grows by a result at a time. Their filters are all of growingFilter bytes, so that they
	// can be merged into one row.
	growingFilter = 3 << 10
)

// MaxSpill is how much of a side file is searched.
const MaxSpill = 64 << 20

// OutputBlock is a stretch of a file, and a filter of the words of the tool output in it.
type OutputBlock struct {
	ID              int64
	File            FileID // it is found in this file's conversation
	Source          FileID // the file that has the bytes: the same, unless a fork inherits them
	Start, Stop     int64
	FirstAt, LastAt time.Time
	Filter          search.Filter
	Spill           string   // its name, if Source is a side file that is one long output
	Spills          []string // the side files that its outputs go on in
	Outputs         OutputList

	growing bool
}

func newOutputBlock(file, source FileID, start int64) OutputBlock {
	id := hashID(file.Hex(), source.Hex(), strconv.FormatInt(start, 10))
	return OutputBlock{ID: id, File: file, Source: source, Start: start, Outputs: OutputList{}}
}

// OutputIndexer makes the blocks of one file, from bytes that it is given in order.
type OutputIndexer struct {
	File, Source FileID
	// Growing says that the bytes were appended to a file that is indexed.
	Growing bool

	spill     *search.FilterBuilder
	spillSize int64
	spillTail string
}

// Add appends the blocks of some outputs. Those without a time are given undated.
func (x *OutputIndexer) Add(blocks []OutputBlock, outputs []transcript.Output, undated time.Time) []OutputBlock {
	var (
		block   OutputBlock
		builder *search.FilterBuilder // nil between blocks
	)
	finish := func() {
		minSize := 0
		block.growing = x.Growing
		if block.growing {
			minSize = growingFilter
		}
		block.Filter = builder.Finish(minSize)
		blocks, builder = append(blocks, block), nil
	}
	for _, o := range outputs {
		if o.Text == "" && o.Spilled == "" {
			continue
		}
		isNewRecord := o.Offset >= block.Stop
		isPastSpan := o.Offset/blockSpan > block.Start/blockSpan
		if builder != nil && isNewRecord && (isPastSpan || builder.Size() >= blockFilter) {
			finish()
		}
		o.Time = cmp.Or(o.Time, undated).Truncate(time.Microsecond) // as Postgres keeps it
		if builder == nil {
			block, builder = newOutputBlock(x.File, x.Source, o.Offset), search.NewFilterBuilder()
			block.FirstAt = o.Time
		}
		builder.Add(transcript.Uncoloured(o.Text))
		block.include(OutputBlock{Stop: o.End, FirstAt: o.Time, LastAt: o.Time})
		block.Outputs = block.Outputs.with(o)
		if o.Spilled != "" {
			block.Spills = append(block.Spills, o.Spilled)
		}
	}
	if builder != nil {
		finish()
	}
	return blocks
}

// include extends b by all that a later block has, apart from its filter.
func (b *OutputBlock) include(later OutputBlock) {
	if later.FirstAt.Before(b.FirstAt) {
		b.FirstAt = later.FirstAt
	}
	if later.LastAt.After(b.LastAt) {
		b.LastAt = later.LastAt
	}
	b.Stop = later.Stop
	b.Spills = append(b.Spills, later.Spills...)
	b.Outputs = append(b.Outputs, later.Outputs...)
}

// AddSpill reads the next bytes of a side file, from its start on. With the last of them, it appends the file's block.
func (x *OutputIndexer) AddSpill(blocks []OutputBlock, name string, data []byte, last bool) []OutputBlock {
	if x.spill == nil {
		x.spill = search.NewFilterBuilder()
	}
	data = data[:min(int64(len(data)), MaxSpill-x.spillSize)]
	x.spillSize += int64(len(data))
	// The tail has the start of any word or colour code that the last bytes cut.
	const tailLength = 1 << 10
	text := x.spillTail + string(data)
	x.spill.Add(transcript.Uncoloured(text))
	x.spillTail = text[max(len(text)-tailLength, 0):]
	if !last {
		return blocks
	}
	block := newOutputBlock(x.File, x.Source, 0)
	block.Stop, block.Spill, block.Filter = x.spillSize, path.Base(name), x.spill.Finish(0)
	*x = OutputIndexer{File: x.File, Source: x.Source}
	return append(blocks, block)
}

// OutputList is outputs without their text, packed. Two lists are joined by appending one to the other.
type OutputList []byte

func (l OutputList) with(o transcript.Output) OutputList {
	for _, number := range [...]int64{o.Offset, o.End - o.Offset, o.Time.UnixMicro()} {
		l = binary.AppendVarint(l, number)
	}
	for _, text := range [...]string{o.MessageID, o.ToolID, o.Tool, o.Spilled} {
		l = append(binary.AppendVarint(l, int64(len(text))), text...)
	}
	return l
}

// All yields the outputs in the order of their file.
func (l OutputList) All() iter.Seq[transcript.Output] {
	return func(yield func(transcript.Output) bool) {
		rest := l
		number := func() int64 {
			value, size := binary.Varint(rest)
			rest = rest[size:]
			return value
		}
		text := func() string {
			length := number()
			value := string(rest[:length])
			rest = rest[length:]
			return value
		}
		for len(rest) > 0 {
			var o transcript.Output
			o.Offset = number()
			o.End = o.Offset + number()
			o.Time = time.UnixMicro(number()).UTC()
			o.MessageID, o.ToolID, o.Tool, o.Spilled = text(), text(), text(), text()
			if !yield(o) {
				return
			}
		}
	}
}
