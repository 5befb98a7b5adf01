package transcript_test

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp/cmpopts"

	"commander/shared/transcript"
	"commander/shared/transcript/formats"
	"commander/shared/transcript/gemini"
	"commander/shared/transcript/opencode"
)

func TestALongLineIsReadAndOnePastTheLimitIsCounted(t *testing.T) {
	t.Parallel()
	overhead := len(prompt("2", "1", ""))
	for size, prompts := range map[int]int{15 << 20: 3, transcript.MaxLine + 1: 2} {
		s := claudeFile(
			idA,
			prompt("1", "", "before"),
			prompt("2", "1", strings.Repeat("x", size-overhead)),
			prompt("3", "2", "after"),
		)
		got := s.parse(len(s.data) - 200)
		same(t, "counts",
			[]int{got.Info.Lines, got.Info.UserPrompts, got.Info.SkippedLines},
			[]int{3, prompts, 3 - prompts})
		same(t, "last", got.Messages[prompts-1].Text, "after")
		same(t, "read", len(s.read(true, 1)), prompts)
	}
}

func TestALineNestedPastTheLimitIsCounted(t *testing.T) {
	t.Parallel()
	for depth, prompts := range map[int]int{transcript.MaxDepth: 2, transcript.MaxDepth + 1: 1, 1_000_000: 1} {
		nested := `"x":` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1)
		info := claudeFile(idA, with(nested, prompt("1", "", "deep")), prompt("2", "1", "after")).parse().Info
		same(t, "counts", []int{info.Lines, info.UserPrompts, info.SkippedLines}, []int{2, prompts, 2 - prompts})
	}
}

func TestUnknownAndBrokenLinesAreCountedAndAnUnfinishedOneWaits(t *testing.T) {
	t.Parallel()
	s := claudeFile(
		idA,
		`{"type":"hologram"}`,
		`{"type":"user","mess`,
		`[1]`,
		prompt("1", "", "one"),
		prompt("2", "1", "two"),
	)
	unfinished := s
	unfinished.data = s.data[:len(s.data)-5]
	info := unfinished.parse().Info
	same(t, "while written",
		[]int{info.Lines, info.UnknownLines, info.BrokenLines, info.UserPrompts},
		[]int{4, 1, 2, 1})
	same(t, "once whole", texts(s.parse(len(unfinished.data)).Messages, typed), []string{"one", "two"})
}

func TestTextThatPostgresRefusesIsReplaced(t *testing.T) {
	t.Parallel()
	for _, bad := range []string{`\u0000`, `\ud83d`, `\udc00`, "\xff", "\x00"} {
		got := claudeFile(idA, strings.Replace(prompt("1", "", "a @ b"), "@", bad, 1)).parse()
		same(t, bad, []string{got.Messages[0].Text, got.Info.Title}, []string{"a \uFFFD b", "a \uFFFD b"})
	}
}

func TestAFileCopiedThroughAnotherSystemReadsTheSame(t *testing.T) {
	t.Parallel()
	for _, clean := range corpus() {
		want := clean.parse()
		for name, data := range map[string][]byte{
			"CRLF":             bytes.ReplaceAll(clean.data, []byte("\n"), []byte("\r\n")),
			"BOM":              append([]byte("\uFEFF"), clean.data...),
			"blank lines":      bytes.ReplaceAll(clean.data, []byte("\n"), []byte("\n\n \t\n")),
			"no final newline": bytes.TrimSpace(clean.data),
		} {
			same(t, name+" "+clean.path,
				sample{clean.format, clean.path, data}.parse(),
				want,
				cmpopts.IgnoreFields(transcript.Message{}, "Offset", "End"))
		}
	}
}

// damaged returns a copy with some bytes overwritten by ones that matter to the parser.
func damaged(random *rand.Rand, data []byte) []byte {
	const harmful = "\n\r\x00\xff\"\\{}[ "
	data = slices.Clone(data)
	for range random.IntN(12) {
		data[random.IntN(len(data))] = harmful[random.IntN(len(harmful))]
	}
	if random.IntN(2) == 0 {
		data = bytes.Replace(data, []byte("}\n{"), []byte("}{"), 3)
	}
	return data
}

func TestAnySplitIntoAppendsGivesTheSameResult(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	for _, s := range corpus() {
		same(t, s.path+" line by line", s.parse(lineEnds(s.data)...), s.parse())
		for range 8 {
			s := sample{s.format, s.path, damaged(random, s.data)}
			ends := lineEnds(s.data)
			var cuts []int
			for range 1 + random.IntN(10) {
				cuts = append(cuts, random.IntN(len(s.data)), max(ends[random.IntN(len(ends))]-1, 0))
			}
			slices.Sort(cuts)
			same(t, s.path, s.parse(cuts...), s.parse())
		}
	}
}

func TestTheStateStaysSmallHoweverLongTheFile(t *testing.T) {
	t.Parallel()
	s := claudeFile(idA)
	p := must(transcript.NewParser(s.format, s.file(), nil))
	for i := range 2000 {
		id := transcript.Digest(string(rune(i)))
		must(p.Write(jsonl(answer(id, "", id, strings.Repeat("x", 1000), `"output_tokens":1`))))
	}
	if size := len(must(p.State())); size > 4096 {
		t.Errorf("the state has %d bytes", size)
	}
}

func TestAMessageTooBigForAPageIsCutToFit(t *testing.T) {
	t.Parallel()
	const limit = 20_000
	big := strings.Repeat("é\x01<", limit)
	for name, m := range map[string]transcript.Message{
		"text":   {Text: big, Thinking: big},
		"input":  {Tools: []transcript.Tool{{Input: []any{big}, Command: big, Edits: []transcript.Edit{{Old: big, New: big}}}}},
		"result": {Tools: []transcript.Tool{{Result: &transcript.Result{Text: big}}}},
		"many":   {Tools: make([]transcript.Tool, limit)},
		"small":  {Text: big[:limit/4]},
	} {
		size := m.Fit(limit)
		same(t, name,
			[]any{size, size <= limit, size > limit/10, m.Truncated},
			[]any{len(must(json.Marshal(m))), true, true, name != "small"})
		storable(t, m.Text)
	}
}

func storable(t *testing.T, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !utf8.ValidString(text) || strings.Contains(text, "\x00") {
			t.Errorf("Postgres would refuse %q", text)
		}
	}
}

func fuzzParser(f *testing.F, empty sample) {
	for _, s := range corpus() {
		if s.format != empty.format {
			continue
		}
		isLong := func(line []byte) bool { return len(line) > 1500 }
		short := slices.DeleteFunc(slices.Collect(bytes.Lines(s.data)), isLong)
		for lines := range slices.Chunk(short, 8) {
			f.Add(bytes.Join(lines, nil), uint(len(lines[0])-1))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte, cut uint) {
		s := sample{empty.format, empty.path, data}
		got := s.parse()
		same(t, "split", s.parse(int(cut%uint(len(data)+1))), got)
		storable(t, got.Info.Title, got.Info.Summary, got.Info.Cwd, got.Info.GitBranch, got.Info.Model)
		for _, m := range got.Messages {
			storable(t, m.ID, m.SearchText())
		}
		for _, u := range got.Usage {
			storable(t, u.Key, u.Model)
		}
		same(t, "pages", s.read(false, 1), s.read(false, math.MaxInt))
		must(json.Marshal(s.read(true, 2)))
	})
}

func FuzzClaude(f *testing.F) { fuzzParser(f, claudeFile(idA)) }
func FuzzCodex(f *testing.F)  { fuzzParser(f, codexFile()) }

func FuzzGemini(f *testing.F) {
	fuzzParser(f, sample{format: gemini.Format{}, path: gemini.Path(idA, "")})
}

func FuzzOpenCode(f *testing.F) {
	fuzzParser(f, sample{format: opencode.Format{}, path: opencode.Path("ses_a", "ses_a")})
}

func FuzzPathsAndNames(f *testing.F) {
	f.Add("session_index.jsonl", []byte(`{"id":"`+idA+`","thread_name":"x"}`))
	f.Add("projects/p/"+idA+"/custom-title.json", []byte(`{"customTitle":"x\u0000"}`))
	f.Add("sessions/"+rollout+".zst", []byte{})
	f.Fuzz(func(t *testing.T, path string, data []byte) {
		for _, format := range formats.All() {
			file := format.Classify(path)
			same(t, "id", transcript.ConversationID(file.Conversation), file.Conversation)
			for _, name := range format.Names(file, data) {
				storable(t, name.Title)
			}
		}
	})
}

func TestAParserKeepsNothingOfTheBytesThatItIsGiven(t *testing.T) {
	t.Parallel()
	for _, s := range corpus() {
		yield := func(write func(*transcript.Parser)) []any {
			p := must(transcript.NewParser(s.format, s.file(), nil))
			p.CollectOutputs()
			write(p)
			return []any{p.Take(), string(must(p.State()))}
		}
		intact := yield(func(p *transcript.Parser) { must(p.Write(s.data)) })
		spoilt := yield(func(p *transcript.Parser) {
			for line := range bytes.Lines(s.data) {
				writeAndSpoil(p, line)
			}
		})
		same(t, s.path, spoilt, intact)
	}
}
