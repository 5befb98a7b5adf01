package index

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"math/rand"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"commander/shared/transcript"
)

// One conversation in a hundred has rareWord in its first prompt, and rareOutput in the result of its first command.
const (
	rareWord   = "zebrafish"
	rareOutput = "pangolin"
)

// generator writes Claude Code transcripts, the same ones for the same Go version. Tool results are Go's own source
// and prose is its comments, so the words have natural frequencies.
type generator struct {
	*rand.Rand
	code  [][]string // files, as lines
	prose []string
}

// Generate writes conversations of about so many bytes in all, as the directory projects. Each has at least a prompt
// and a reply.
func Generate(projects string, conversations int, bytes float64) error {
	g := &generator{Rand: rand.New(rand.NewSource(1))}
	if err := g.readSource(); err != nil {
		return err
	}
	weights, sum := make([]float64, conversations), 0.0
	for i := range weights {
		weights[i] = math.Exp(1.3 * g.NormFloat64())
		sum += weights[i]
	}
	for i, weight := range weights {
		if err := g.conversation(projects, int(bytes*weight/sum), i%100 == 0); err != nil {
			return err
		}
	}
	return nil
}

func (g *generator) readSource() error {
	goroot, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		return fmt.Errorf("go env: %w", err)
	}
	src := os.DirFS(filepath.Join(strings.TrimSpace(string(goroot)), "src"))
	return fs.WalkDir(src, ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() || !strings.HasSuffix(name, ".go") || strings.Contains(name, "testdata") {
			return err
		}
		data, err := fs.ReadFile(src, name)
		if len(data) < 2000 || len(data) > 120000 || strings.Contains(string(data[:2000]), "DO NOT EDIT") {
			return err
		}
		lines := strings.Split(string(data), "\n")
		g.code = append(g.code, lines)
		for _, line := range lines[min(4, len(lines)):] {
			if line = strings.TrimSpace(line); strings.HasPrefix(line, "// ") && len(line) > 45 {
				g.prose = append(g.prose, line[3:])
			}
		}
		return err
	})
}

func (g *generator) uuid() string {
	const layout = "%08x-%04x-4%03x-a%03x-%012x"
	return fmt.Sprintf(layout, g.Uint32(), g.Intn(1<<16), g.Intn(1<<12), g.Intn(1<<12), g.Int63n(1<<48))
}

func (g *generator) id(prefix string, n int) string {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	id := []byte(prefix)
	for range n {
		id = append(id, letters[g.Intn(len(letters))])
	}
	return string(id)
}

// size is log-normal.
func (g *generator) size(median, sigma float64, most int) int {
	return min(most, 1+int(median*math.Exp(sigma*g.NormFloat64())))
}

func (g *generator) text(n int) string {
	var b strings.Builder
	for i := g.Intn(len(g.prose)); b.Len() < n; i++ {
		b.WriteString(g.prose[i%len(g.prose)] + " ")
		if g.Intn(8) == 0 {
			b.WriteString("— ✓\n\n")
			i = g.Intn(len(g.prose))
		}
	}
	return b.String()
}

func (g *generator) source(n int) string {
	var b strings.Builder
	for b.Len() < n {
		file := g.code[g.Intn(len(g.code))]
		for i := g.Intn(len(file)); i < len(file) && b.Len() < n; i++ {
			b.WriteString(file[i] + "\n")
		}
	}
	return b.String()
}

func quote(s string) string {
	var b strings.Builder
	e := json.NewEncoder(&b)
	e.SetEscapeHTML(false)
	_ = e.Encode(s) // a string into memory
	return strings.TrimSuffix(b.String(), "\n")
}

// writer is one conversation being written.
type writer struct {
	*generator
	out              *bufio.Writer
	cwd, sid, parent string
	at               time.Time
	written, context int
	planted          string // goes in the result of the next command
}

func (g *generator) conversation(projects string, budget int, rare bool) error {
	w := &writer{
		generator: g,
		cwd:       fmt.Sprintf("/home/dev/src/proj%02d", int(40*math.Pow(g.Float64(), 2))),
		sid:       g.uuid(),
		parent:    "null",
		context:   15000,
	}
	dir := filepath.Join(projects, transcript.Population(w.cwd))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	f, err := os.Create(filepath.Join(dir, w.sid+".jsonl"))
	if err != nil {
		return err
	}
	w.out = bufio.NewWriterSize(f, 1<<18)
	w.at = time.Date(2026, 9, 1, 0, 0, g.Intn(100*86400), 0, time.UTC)
	for w.written == 0 || w.written < budget {
		prompt := g.text(g.size(200, 1, 6000))
		if rare && w.written == 0 {
			prompt += " " + rareWord
			w.planted = rareOutput + "\n"
		}
		w.record(`"type":"user","message":{"role":"user","content":`+quote(prompt)+`}`, "")
		for calls := g.size(5, .8, 40); calls > 0 && w.written < budget; calls-- {
			w.call()
		}
		w.reply("end_turn", `{"type":"text","text":`+quote(g.text(g.size(1100, .8, 12000)))+`}`)
	}
	return errors.Join(w.out.Flush(), f.Close(), os.Chtimes(f.Name(), w.at, w.at))
}

func (w *writer) record(body, tail string) {
	w.at = w.at.Add(time.Duration(200+w.Intn(6000)) * time.Millisecond)
	id := w.uuid()
	const line = `{"parentUuid":%s,"isSidechain":false,%s,"uuid":"%s","timestamp":"%s"%s,"userType":"external",` +
		`"entrypoint":"cli","cwd":"%s","sessionId":"%s","version":"2.1.100","gitBranch":"main"}` + "\n"
	at := w.at.Format("2006-01-02T15:04:05.000Z")
	n, _ := fmt.Fprintf(w.out, line, w.parent, body, id, at, tail, w.cwd, w.sid) // Flush reports a failure
	w.written, w.parent = w.written+n, `"`+id+`"`
}

// reply writes a line for each content block, repeating the id and the usage.
func (w *writer) reply(stop string, blocks ...string) {
	message, request, output, cached := w.id("msg_01", 22), w.id("req_011", 21), 50+w.Intn(900), w.Intn(4000)
	w.context = w.context%180000 + cached
	const body = `"message":{"model":"claude-sonnet-4-5-20250929","id":"%s","type":"message","role":"assistant",` +
		`"content":[%s],"stop_reason":"%s","stop_sequence":null,` +
		`"usage":{"input_tokens":4,"cache_creation_input_tokens":%d,"cache_read_input_tokens":%d,` +
		`"cache_creation":{"ephemeral_5m_input_tokens":%[4]d,"ephemeral_1h_input_tokens":0},` +
		`"output_tokens":%[6]d,"service_tier":"standard"}},"requestId":"%s","type":"assistant"`
	for _, block := range blocks {
		w.record(fmt.Sprintf(body, message, block, stop, cached, w.context, output, request), "")
	}
}

func (w *writer) call() {
	var blocks []string
	if w.Intn(5) == 0 {
		thinking := quote(w.text(w.size(400, .8, 6000)))
		blocks = append(blocks, `{"type":"thinking","thinking":`+thinking+`,"signature":"`+w.id("E", 400)+`"}`)
	}
	if w.Intn(2) == 0 {
		blocks = append(blocks, `{"type":"text","text":`+quote(w.text(w.size(250, .7, 3000)))+`}`)
	}
	id, path := w.id("toolu_01", 22), fmt.Sprintf("%s/pkg%d/file%d.go", w.cwd, w.Intn(20), w.Intn(30))
	var name, input, result, detail string
	switch kind := w.Intn(10); {
	case kind < 4:
		content, lines := w.source(w.size(3500, 1.1, 90000)), 0
		var numbered strings.Builder
		for line := range strings.Lines(content) {
			lines++
			fmt.Fprintf(&numbered, "%6d\t%s", lines, line)
		}
		name, input, result = "Read", `{"file_path":"`+path+`"}`, quote(numbered.String())
		const file = `{"filePath":"%s","content":%s,"numLines":%d,"startLine":1,"totalLines":%[3]d}`
		detail = fmt.Sprintf(`{"type":"text","file":`+file+`}`, path, quote(content), lines)
	case kind < 8:
		name, result = "Bash", quote(w.source(w.size(700, 1.3, 30000))+w.planted)
		w.planted = ""
		input = fmt.Sprintf(`{"command":"go test ./pkg%d/... 2>&1 | tail -50","description":"Run tests"}`, w.Intn(20))
		detail = `{"stdout":` + result + `,"stderr":"","interrupted":false,"isImage":false}`
	default:
		before, after := quote(w.source(w.size(200, .8, 4000))), quote(w.source(w.size(300, .8, 4000)))
		name, input = "Edit", `{"file_path":"`+path+`","old_string":`+before+`,"new_string":`+after+`}`
		result = quote("The file " + path + " has been updated successfully.")
		detail = `{"filePath":"` + path + `","oldString":` + before + `,"newString":` + after + `,"originalFile":` +
			quote(w.source(w.size(5000, .9, 90000))) + `,"structuredPatch":[],"userModified":false,"replaceAll":false}`
	}
	w.reply("tool_use", append(blocks, `{"type":"tool_use","id":"`+id+`","name":"`+name+`","input":`+input+`}`)...)
	answer := `{"tool_use_id":"` + id + `","type":"tool_result","content":` + result + `}`
	w.record(`"type":"user","message":{"role":"user","content":[`+answer+`]}`, `,"toolUseResult":`+detail)
}
