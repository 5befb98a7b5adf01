package gemini_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"commander/relay/internal/server/node/nodetest"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/testkit"
)

const corpus = "../../../../../shared/transcript/testdata/corpus/gemini/"

// export returns the files in the export of a folder's conversations.
func export(w nodetest.CLI, dir string) fs.FS {
	w.T.Helper()
	response, err := http.Get(w.Get("/api/transcripts/export?link=1&population=" + dir).Get("url").Str)
	if err != nil {
		w.T.Fatal(err)
	}
	defer response.Body.Close()
	content, _ := io.ReadAll(response.Body) // one that is cut short is no archive
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		w.T.Fatal(err)
	}
	return archive
}

func TestTheCorpusIsListedBilledSearchedAndOutlastsItsFiles(t *testing.T) {
	w := start(t)
	if err := os.CopyFS(w.Home.GeminiRoot, os.DirFS(corpus)); err != nil {
		t.Fatal(err)
	}
	w.Rescan()

	listed := w.Get("/api/claude-sessions?agent=gemini").Get("sessions")
	expect(t, listed, "#", "7")
	files := gjson.Get(apitest.ReadFile(t, corpus+"expected.json"), "files")
	of := func(key string) gjson.Result { return files.Get(`#(key=="` + key + `")`) }
	// Of a file without a header, only the start of the id is known.
	id := func(key string) string { return listed.Get(`#(id%"` + of(key).Get("id").Str[:8] + `*").id`).Str }
	path := func(key string) string { return "/api/claude-sessions/" + id(key) }
	for _, key := range []string{"tools", "parent", "rewind", "compress", "acp", "no-header"} {
		want := of(key)
		expect(t, w.Get(path(key)), "userPrompts", want.Get("prompts.#").Raw,
			"assistantMsgs", want.Get("assistant_messages").Raw, "toolUses", want.Get("tool_calls").Raw,
			"unknownLines", "0", "cwd", "/tmp/demo/shop-api", "resumable", "true")
	}
	expect(t, w.Get(path("tools")), "title", of("tools").Get("title").Str)
	expect(t, w.Get(path("fork")), "forkedFrom", id("tools"), "userPrompts", "5")

	for key, billed := range map[string][]string{
		"tools": {"tools"}, "fork": {"fork"}, "parent": {"parent", "child"}, "rewind": {"rewind"},
		"compress": {"compress"}, "acp": {"acp"}, "no-header": {"no-header"},
	} {
		sum := func(field string) (n int64) {
			for _, file := range billed {
				n += of(file).Get("tokens." + field).Int()
			}
			return n
		}
		usage := w.Get(path(key) + "/usage")
		expect(t, usage, "inputTokens", fmt.Sprint(sum("input")-sum("cached")),
			"cacheReadTokens", fmt.Sprint(sum("cached")), "outputTokens", fmt.Sprint(sum("output")+sum("thoughts")))
		if usage.Get("costUsd").Float() == 0 {
			t.Errorf("%s has no price: %s", key, usage.Raw)
		}
	}

	if err := os.RemoveAll(filepath.Join(w.Home.GeminiRoot, "tmp")); err != nil {
		t.Fatal(err)
	}
	w.Rescan()
	expect(t, w.Get(path("rewind")+"/prompts"),
		"messages.#(abandoned==true)#.text", `["Discarded question","Mock reply."]`)
	expect(t, w.Get(path("compress")+"/prompts"), "messages.#(abandoned==true)#|#", "0",
		`messages.#(event=="compaction")#|#`, "1")
	expect(t, w.Get(path("acp")+"/prompts?detail=full"), "messages.#.tools.0.result.declined", "[true]")
	expect(t, w.Get(path("parent")+"/prompts?detail=full"),
		"messages.#.tools.0.result.subagent", "["+of("child").Get("id").Raw+"]")
	for _, query := range []string{"Discarded", "%E6%97%A5%E6%9C%AC", "canceled+by+the+user&tools=1"} {
		if w.Get("/api/transcripts/search?agent=gemini&q="+query).Get("hits.#").Int() == 0 {
			t.Errorf("%s is not found", query)
		}
	}
	var exported []string
	_ = fs.WalkDir(export(w, "/tmp/demo/shop-api"), ".", func(name string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(name, ".jsonl") {
			exported = append(exported, name)
		}
		return err
	})
	if len(exported) != 8 {
		t.Errorf("the export has %q, want seven conversations and a subagent", exported)
	}

	// Gemini itself could never have resumed this one.
	w.Open(body{"birth": "resume", "from": id("no-header"), "prompt": "again"}).Answered("again", "First prompt of A")
	w.Indexed(id("no-header"), "userPrompts", "2", "currentCwd", w.Home.Repo)
}

func TestBlameFollowsARunOutsideCommander(t *testing.T) {
	w := start(t)
	file := filepath.Join(w.Home.Repo, "cart.go")
	replace := func(path, before, after string) testkit.Call {
		input := body{"file_path": path, "old_string": before, "new_string": after, "instruction": "Change it"}
		return testkit.Call{Tool: "replace", Input: input}
	}
	w.Model.Script("Write",
		testkit.Call{Tool: "write_file", Input: body{"file_path": file, "content": "func total() {\n\treturn 0\n}\n"}},
		replace("cart.go", "return 0", "return sum"),
		replace("missing.go", "absent", "never"),
	)
	const id = "chosen-by-the-user"
	w.Run("--yolo", "--session-id", id, "-p", "Write")
	w.Rescan()
	entry := w.Get("/api/claude-sessions?agent=gemini").Get("sessions.0")
	expect(t, entry, "nativeId", id, "toolUses", "3", "assistantMsgs", "1")

	key := entry.Get("id").Str
	lines := w.Get("/api/projects/" + w.Repo + "/blame?path=cart.go").Get("lines")
	expect(t, lines, "#.sid", fmt.Sprintf(`[%q,%[1]q,%[1]q]`, key), "1.prompt", "Write", "1.text", "\treturn sum")
	for line, tool := range map[string]string{"0": "write_file", "1": "replace"} {
		page := "/prompts?detail=full&limit=1&messageId=" + lines.Get(line+".messageId").Str
		expect(t, w.Get("/api/claude-sessions/"+key+page), "messages.0.tools.0.name", tool)
	}
	expect(t, w.Get("/api/transcripts/edits?path="+file), "edits.#", "2")
	expect(t, w.Get("/api/transcripts/edits?path="+filepath.Join(w.Home.Repo, "missing.go")), "edits.#", "0")
}
