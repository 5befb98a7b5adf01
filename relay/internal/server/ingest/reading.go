package ingest

import (
	"bytes"
	"cmp"
	"io"

	"commander/shared/store"
	"commander/shared/transcript"
)

// maxNames is the most of a file of names that is read at once.
const maxNames = 64 << 20

// reading is one file on its way through its parser into a batch.
type reading struct {
	file    *store.File
	format  transcript.Format
	class   transcript.File
	parser  *transcript.Parser // nil for a file that is only kept
	outputs store.OutputIndexer
	skim    bool // its messages are not wanted
	again   bool // the index has most of its messages already
}

// newReading carries on from the state that f has saved.
func newReading(format transcript.Format, f *store.File) *reading {
	r := &reading{file: f, format: format, class: format.Classify(f.Path)}
	if f.Parser == nil {
		f.Spoken = 0
	}
	r.outputs = store.OutputIndexer{File: f.ID, Source: f.ID, Growing: f.Parser != nil}
	if kind := r.class.Kind; kind != transcript.KindPrimary && kind != transcript.KindSubagent {
		f.Kind, f.Conversation = kind, idOf(r.class.Conversation)
		f.Part, f.Dir = r.class.Part, r.class.Population
		return r
	}
	var err error
	if r.parser, err = transcript.ResumeParser(format, r.class, f.Parser, f.Info); err != nil {
		// Another version saved it. What is seen twice is still counted once.
		r.parser, _ = transcript.NewParser(format, r.class, nil)
	}
	return r
}

// offset is the first byte that the reading needs.
func (r *reading) offset() int64 {
	if r.class.Spill { // it has one filter, of all of it
		return 0
	}
	if r.parser == nil {
		return r.file.Size
	}
	return r.parser.Offset()
}

// write parses the file's next bytes, and with last those left over too.
func (r *reading) write(b *batch, data []byte, last bool) {
	if r.class.Spill && !r.skim {
		b.outputs = r.outputs.AddSpill(b.outputs, r.file.Path, data, last)
	}
	if r.class.Kind == transcript.KindSide && last {
		r.file.Info.Version = transcript.Version
	}
	b.bytes += len(data)
	if r.parser == nil {
		return
	}
	if !r.skim {
		r.parser.CollectOutputs()
	}
	_, _ = r.parser.Write(data) // it never fails
	if last {
		r.parser.Flush()
	}
	r.addParsed(b)
}

// addParsed moves what the parser has found into the batch.
func (r *reading) addParsed(b *batch) {
	taken := r.parser.Take()
	begun := r.parser.Info().First // the oldest Codex records have no times of their own
	undated := cmp.Or(begun, r.file.WrittenAt)
	for i := range taken.Messages {
		m := &taken.Messages[i]
		isSaid := m.Role == transcript.RoleUser || m.Role == transcript.RoleAssistant
		if isSaid || m.Event == transcript.EventRequest {
			r.file.Spoken = m.End
		}
		m.Time = cmp.Or(m.Time, undated)
		switch {
		case r.skim || !m.Indexed():
		case r.again:
			b.messages = store.AppendKnownMessage(b.messages, r.file.ID, m)
		default:
			b.messages = store.AppendMessage(b.messages, r.file.ID, m)
		}
	}
	if !r.skim {
		b.effects.Add(r.file.ID, taken.Effects, undated)
		b.outputs = r.outputs.Add(b.outputs, taken.Outputs, undated)
	}
	for _, u := range taken.Usage {
		u.Time = cmp.Or(u.Time, begun)
		b.replies = append(b.replies, store.Reply{File: r.file.ID, Usage: u})
	}
}

// names reads a file of titles. Of one that names many conversations, only the new lines are read.
func (r *reading) names(b *batch, open func(offset int64) (io.Reader, error)) error {
	f := r.file
	if r.class.Kind != transcript.KindNames {
		return nil
	}
	from := max(f.Spoken, f.Size-maxNames)
	content, err := open(from)
	if err != nil {
		return err
	}
	data, err := io.ReadAll(io.LimitReader(content, f.Size-from))
	for _, name := range r.format.Names(r.class, data) {
		b.names = append(b.names, store.Name{
			Conversation: idOf(name.Conversation),
			RootID:       f.RootID,
			Title:        name.Title,
			WrittenAt:    f.WrittenAt,
		})
	}
	if r.class.Conversation == "" {
		f.Spoken = from + int64(bytes.LastIndexByte(data, '\n')+1)
	}
	return err
}

// save puts the file in the batch, as far as it has been read.
func (r *reading) save(b *batch) (err error) {
	f := r.file
	f.Parser = []byte("{}")
	if r.parser != nil {
		// A subagent turns out to be one only once its first line is whole, and then leaves this conversation.
		b.touched = append(b.touched, f.Conversation)
		f.Info = r.parser.Info()
		f.Kind = f.Info.Kind
		f.Conversation = idOf(f.Info.Conversation)
		f.Part = cmp.Or(f.Info.Subagent, r.class.Part)
		f.Dir = dirOf(r.class, f.Info)
		f.Parser, err = r.parser.Position()
	}
	if f.Version == 0 && f.Kind == transcript.KindPrimary {
		f.Entry = f.ID // as it most likely will be, which saves a write
	}
	b.put(*f)
	return err
}

func dirOf(class transcript.File, info transcript.Info) string {
	if class.Population == "" && info.Cwd != "" {
		return transcript.Population(info.Cwd)
	}
	return class.Population
}

// fill reads until buffer is full. At the end of the content it returns true. io.ReadFull would give the same error
// for that end as for a download that was cut short.
func fill(r io.Reader, buffer []byte) (data []byte, end bool, err error) {
	n := 0
	for n < len(buffer) && err == nil {
		var more int
		more, err = r.Read(buffer[n:])
		n += more
	}
	if err == io.EOF {
		return buffer[:n], true, nil
	}
	return buffer[:n], err != nil, err
}
