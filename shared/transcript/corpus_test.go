package transcript_test

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"commander/shared/transcript"
	"commander/shared/transcript/formats"
)

// sample is a file and the path that it has under its root.
type sample struct {
	format transcript.Format
	path   string
	data   []byte
}

type parsed struct {
	Info     transcript.Info
	Messages []transcript.Message
	Usage    ledger
}

type ledger map[string]transcript.Usage

func (l ledger) add(u transcript.Usage) {
	if old, ok := l[u.Key]; ok {
		u = old.Merge(u)
	}
	l[u.Key] = u
}

// billed sums what is billed to owner, or to anyone if that is empty.
func (l ledger) billed(owner string) (replies int, sum transcript.Tokens) {
	for _, u := range l {
		if owner == "" || u.Owner == owner {
			replies, sum = replies+1, sum.Add(u.Tokens)
		}
	}
	return replies, sum
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func same[T any](t interface {
	Helper()
	Errorf(string, ...any)
}, what string, got, want T, options ...cmp.Option,
) {
	t.Helper()
	if diff := cmp.Diff(want, got, append(options, cmpopts.EquateEmpty())...); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func (s sample) file() transcript.File { return s.format.Classify(s.path) }

// parse scans the file as it stood at each of the sizes and then whole, each time with a new parser.
func (s sample) parse(sizes ...int) parsed {
	out := parsed{Usage: ledger{}}
	var state []byte
	for _, size := range append(sizes, len(s.data)) {
		p := must(transcript.NewParser(s.format, s.file(), state))
		for chunk := range slices.Chunk(s.data[p.Offset():size], size/7+1) {
			writeAndSpoil(p, chunk)
		}
		p.Flush()
		batch := p.Take()
		out.Info, out.Messages, state = p.Info(), append(out.Messages, batch.Messages...), must(p.State())
		for _, u := range batch.Usage {
			out.Usage.add(u)
		}
	}
	return out
}

// writeAndSpoil overwrites the bytes that the parser was given, which shows any that it has kept.
func writeAndSpoil(p *transcript.Parser, data []byte) {
	buffer := slices.Clone(data)
	must(p.Write(buffer))
	clear(buffer)
}

// read pages through the file with a new reader for each page.
func (s sample) read(full bool, limit int) []transcript.Message {
	view := transcript.View{
		Full:      full,
		Abandoned: must(transcript.Abandoned(s.format, s.file(), bytes.NewReader(s.data))),
	}
	var all []transcript.Message
	for {
		rest := bytes.NewReader(s.data[view.From.Offset:])
		page, next, err := must(transcript.NewReader(s.format, s.file(), rest, view)).Page(limit)
		if all = append(all, must(page, err)...); next == nil {
			return all
		}
		view.From = *next
	}
}

func corpusFile(agent, path string) sample {
	format, _ := formats.For(agent)
	return sample{format, path, must(os.ReadFile("testdata/corpus/" + agent + "/" + path))}
}

func corpus() []sample {
	var samples []sample
	for _, format := range formats.All() {
		add := func(path string, _ fs.DirEntry, err error) error {
			kind := format.Classify(path).Kind
			if kind == transcript.KindPrimary || kind == transcript.KindSubagent {
				samples = append(samples, corpusFile(format.Agent(), path))
			}
			return err
		}
		must(0, fs.WalkDir(os.DirFS("testdata/corpus/"+format.Agent()), ".", add))
	}
	return samples
}

func texts(messages []transcript.Message, keep func(transcript.Message) bool) []string {
	var found []string
	for _, m := range messages {
		if keep(m) {
			found = append(found, m.Text)
		}
	}
	return found
}

func typed(m transcript.Message) bool { return m.Role == transcript.RoleUser }

type claudeCounts struct {
	Prompts int   `json:"prompts"`
	Replies int   `json:"api_messages"`
	Tools   int   `json:"tool_uses"`
	Input   int64 `json:"input_tokens"`
	Write   int64 `json:"cache_creation_input_tokens"`
	Read    int64 `json:"cache_read_input_tokens"`
	Output  int64 `json:"output_tokens"`
}

func countsOf(prompts, tools int, usage ledger, owner string) claudeCounts {
	replies, sum := usage.billed(owner)
	return claudeCounts{
		prompts,
		replies,
		tools,
		sum.Input,
		sum.CacheWrite5m + sum.CacheWrite1h,
		sum.CacheRead,
		sum.Output,
	}
}

// It has forks, a queued prompt and colliding directories, as the real CLI wrote them.
func TestClaudeCorpusMeetsItsExpectedFigures(t *testing.T) {
	t.Parallel()
	var expected struct {
		Totals claudeCounts `json:"unique_totals"`
		Files  map[string]struct {
			Prompts []string     `json:"own_prompts"`
			From    string       `json:"copied_from"`
			Own     claudeCounts `json:"own"`
			InFile  claudeCounts `json:"in_file"`
		}
	}
	must(0, json.Unmarshal(corpusFile("claude", "expected.json").data, &expected))
	all, prompts, tools := ledger{}, map[string]bool{}, map[string]bool{}
	for path, want := range expected.Files {
		s := corpusFile("claude", "projects/"+path)
		got := s.parse()
		info := got.Info
		same(t, path, countsOf(info.UserPrompts, info.ToolUses, got.Usage, ""), want.InFile)
		same(t, path+" replies", info.AssistantMsgs, want.InFile.Replies)
		same(t, path+" own usage", countsOf(want.Own.Prompts, want.Own.Tools, got.Usage, info.Conversation), want.Own)
		same(t, path+" prompts", texts(got.Messages, typed)[want.InFile.Prompts-want.Own.Prompts:], want.Prompts)
		same(t, path+" parent", info.ForkedFrom[:min(8, len(info.ForkedFrom))], want.From)
		same(t, path+" population", transcript.Population(info.Cwd), s.file().Population)
		for _, u := range got.Usage {
			all.add(u)
		}
		for _, m := range got.Messages {
			if typed(m) {
				prompts[m.ID] = true
			}
			for _, tool := range m.Tools {
				tools[tool.ID] = true
			}
		}
	}
	same(t, "totals", countsOf(len(prompts), len(tools), all, ""), expected.Totals)
}

// It has forks of both formats, cached input, and a rewind into a second file.
func TestCodexCorpusMeetsItsExpectedFigures(t *testing.T) {
	t.Parallel()
	var expected []struct {
		Key, ID, File, Name string
		Prompts             []string
		Messages            int `json:"assistant_messages"`
		Tools               int `json:"tool_calls"`
		Responses           int
		Tokens              map[string]int64
	}
	must(0, json.Unmarshal(corpusFile("codex", "expected.json").data, &expected))
	index, names := corpusFile("codex", "session_index.jsonl"), map[string]string{}
	for _, name := range index.format.Names(index.file(), index.data) {
		names[name.Conversation] = name.Title
	}
	var sources []transcript.Source
	var files []parsed
	all, responses, place := ledger{}, 0, map[string]int{}
	for i, want := range expected {
		s := corpusFile("codex", want.File)
		got := s.parse()
		sources = append(sources, transcript.Source{File: s.file(), Info: got.Info})
		files = append(files, got)
		place[want.Key] = i
		same(t, want.Key+" id and name", []string{s.file().Conversation, names[want.ID]}, []string{want.ID, want.Name})
		same(t, want.Key+" prompts", texts(got.Messages, func(m transcript.Message) bool {
			return !m.Copied && (typed(m) || m.Event == transcript.EventTask)
		}), want.Prompts)
		if want.Key == "legacyfork" { // the file holds a copy of its parent
			want.Messages, want.Tools = want.Messages+3, want.Tools+1
		}
		replies, sum := got.Usage.billed(got.Info.Conversation)
		same(t, want.Key+" counts",
			[]int{got.Info.AssistantMsgs, got.Info.ToolUses, replies},
			[]int{want.Messages, want.Tools, want.Responses})
		cached := want.Tokens["cached_input"]
		same(t, want.Key+" tokens",
			sum,
			transcript.Tokens{Input: want.Tokens["input"] - cached, CacheRead: cached, Output: want.Tokens["output"]})
		responses += want.Responses
		for _, u := range got.Usage {
			all.add(u)
		}
	}
	same(t, "replies billed", len(all), responses)
	child := files[place["child"]].Info
	same(t, "child",
		[]any{child.Kind, child.Conversation, child.UserPrompts},
		[]any{transcript.KindSubagent, expected[place["parent"]].ID, 0})
	for i, m := range files[place["legacy"]].Messages {
		same(t, "id of a copy", files[place["legacyfork"]].Messages[i].ID, m.ID)
	}
	for key, want := range map[string][]string{
		"rewind2":   {"Kept prompt", "Replacement prompt"},
		"emptyfork": append(expected[place["multi"]].Prompts, "Only in the fork"),
	} {
		pieces, missing := transcript.History(sources, place[key])
		var got []string
		for _, piece := range pieces {
			isInPiece := func(m transcript.Message) bool { return typed(m) && m.Offset < piece.End }
			got = append(got, texts(files[piece.Source].Messages, isInPiece)...)
		}
		same(t, key+" history"+missing, got, want)
	}
	_, missing := transcript.History(sources[place["fork"]:], 0)
	same(t, "missing base", missing, expected[place["multi"]].ID)
}

func TestCorpusIsWhollyUnderstoodAndPagesAlike(t *testing.T) {
	t.Parallel()
	var abandoned []string
	for _, s := range corpus() {
		info := s.parse().Info
		same(t, s.path,
			[]int{info.Lines, info.UnknownLines + info.BrokenLines + info.SkippedLines},
			[]int{bytes.Count(s.data, []byte("\n")), 0})
		same(t, s.path+" pages", s.read(false, 1), s.read(false, math.MaxInt))
		full := s.read(true, math.MaxInt)
		for _, m := range full {
			if m.Abandoned && info.Branched && m.Event != transcript.EventOutput {
				abandoned = append(abandoned, strings.Fields(m.Text)[0])
			}
			if len(m.Tools) > 0 && m.Tools[0].Name == "" {
				t.Errorf("%s: result %s is not paired", s.path, m.ID)
			}
		}
	}
	undoneTurn := []string{"Discarded", "Mock"} // OpenCode and Gemini CLI have one each
	same(t, "abandoned", abandoned, slices.Concat([]string{"/model"}, undoneTurn, undoneTurn))
}

func BenchmarkParser(b *testing.B) {
	for _, format := range formats.All() {
		samples := slices.DeleteFunc(corpus(), func(s sample) bool { return s.format != format })
		b.Run(format.Agent(), func(b *testing.B) {
			for b.Loop() {
				var size int64
				for _, s := range samples {
					size += int64(must(must(transcript.NewParser(format, s.file(), nil)).Write(s.data)))
				}
				b.SetBytes(size)
			}
		})
	}
}
