package apitest

import (
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func (p project) blame(path string) string {
	return "/api/projects/" + p.id + "/blame?path=" + url.QueryEscape(path)
}

func fileHistory(t *testing.T, c Client, p project) {
	first := NewTranscript(t, p.dir).Prompt("Add a cart")
	wrote := first.Write("sub/cart.go", "package shop\nvar items []Item\n")
	first.Write("notes.md", "# Notes\n")
	second := NewTranscript(t, p.dir+"/.claude/worktrees/otter").Prompt("Count the items")
	edited := second.Edit("sub/cart.go", "var items []Item", "var items []Item\nvar count int")
	p.stage(c, first, second)
	file := filepath.Join(p.dir, "sub/cart.go")
	WriteFile(t, file, "\uFEFFpackage shop\r\n// by hand\r\nvar items []Item\r\n\tvar count int")

	for _, typed := range []string{"sub/cart.go", "./sub/../sub/cart.go", file, " " + file + ":4 ", "sub/cart.go:4:2"} {
		blamed := c.Get(p.blame(typed))
		Expect(t, blamed, "path", file, "lines.#.line", "[1,2,3,4]", "conversations.#.lines", "[2,1]")
		Expect(t, blamed.Get("lines.0"), "sid", first.ID, "messageId", wrote, "prompt", "Add a cart")
		Expect(t, blamed, "lines.0.text", "package shop", "lines.1.sid", "null", "lines.1.text", "// by hand")
		Expect(t, blamed.Get("lines.3"), "sid", second.ID, "messageId", edited)
		Expect(t, c.Get("/api/transcripts/edits?project="+p.id+"&path="+url.QueryEscape(typed)),
			"edits.#.messageId", `["`+edited+`","`+wrote+`"]`, "edits.1.path", file, "edits.1.title", "Add a cart")
	}
	onNode := "/api/transcripts/blame?node=" + url.QueryEscape(p.node)
	Expect(t, c.Get(onNode+"&path="+url.QueryEscape(file+":3")), "line", "3")
	Expect(t, c.Get(p.blame(file+":2-9")), "line", "2", "lastLine", "4")
	Expect(t, c.NewToken("viewer", "transcript-search").Get(p.blame(file)),
		"lines.0.text", "package shop", "lines.1.text", "")

	edits := "/api/transcripts/edits?limit=1&path=" + url.QueryEscape(file)
	page := c.Get(edits)
	Expect(t, page, "edits.#.sid", `["`+second.ID+`"]`)
	page = c.Get(edits + "&cursor=" + page.Get("nextCursor").Str)
	Expect(t, page, "edits.#.sid", `["`+first.ID+`"]`, "nextCursor", "null")
	files := c.Get("/api/claude-sessions/" + first.ID + "/files")
	Expect(t, files, "files.#", "2", "files.1.path", file, "files.1.edits", "1")

	recent := "/api/transcripts/files?worktrees=1&project=" + p.id
	page = c.Get(recent + "&limit=1")
	Expect(t, page, "files.#.name", `["sub/cart.go"]`, "files.0.path", file, "files.0.last.messageId", edited)
	page = c.Get(recent + "&cursor=" + page.Get("nextCursor").Str)
	Expect(t, page, "files.#.name", `["notes.md"]`, "nextCursor", "null")
	for _, match := range []string{"CART", "./sub/", "sub/cart.go:4", file} {
		Expect(t, c.Get(recent+"&match="+url.QueryEscape(match)), "files.#.name", `["sub/cart.go"]`)
	}
	inWorktree := url.QueryEscape(p.dir + "/.claude/worktrees/otter/sub/")
	Expect(t, c.Get("/api/transcripts/files?match="+inWorktree), "files.#", "1", "files.0.name", file)

	c.Do("DELETE /api/claude-sessions/"+second.ID, nil)
	Expect(t, c.Get(p.blame(file)), "lines.3.sid", "null", "lines.2.sid", first.ID)
	Expect(t, c.Get(edits), "edits.#.sid", `["`+first.ID+`"]`)
	Expect(t, c.Get(recent+"&match=cart"), "files.0.last.sid", first.ID)
}

func repositoryHistory(t *testing.T, c Client, p project) {
	main := NewTranscript(t, p.dir).Prompt("zebrafinch in the main checkout")
	main.Call("Bash", Body{"command": "git worktree add -b fix ../fix && echo made"}, nil)
	made := NewTranscript(t, filepath.Dir(p.dir)+"/fix").Prompt("zebrafinch in a worktree that is gone")
	own := NewTranscript(t, p.dir+"/.claude/worktrees/otter").Prompt("zebrafinch in Claude's own worktree")
	other := NewTranscript(t, p.dir+"-other").Prompt("zebrafinch in another repository")
	for _, conversation := range []*Transcript{made, own, other} {
		conversation.Write("a.txt", "a\n")
	}
	p.stage(c, main, made, own, other)

	population := c.Get("/api/claude-sessions/" + made.ID).Get("dir").Str
	for _, name := range []string{p.id, p.dir, filepath.Dir(p.dir) + "/fix", population} {
		for flag, count := range map[string]string{"": "1", "&worktrees=1": "3"} {
			query := "?project=" + url.QueryEscape(name) + flag
			Expect(t, c.Get("/api/claude-sessions"+query), "sessions.#", count)
			Expect(t, c.Get("/api/transcripts/search"+query+"&q=zebrafinch&role=user"), "hits.#", count)
			Expect(t, c.Get("/api/usage"+query+"&by=conversation"), "rows.#", count)
		}
	}

	var link string
	Eventually(t, func() string {
		if link = c.Get("/api/transcripts/export?link=1&worktrees=1&project=" + p.id).Get("url").Str; link == "" {
			return "the export is still being built"
		}
		return ""
	})
	status, data := fetch(c, link)
	var names string
	for _, f := range unzip(t, data).File {
		names += f.Name + "\n"
	}
	for _, conversation := range []*Transcript{main, made, own, other} {
		isWanted := conversation != other
		if status != http.StatusOK || strings.Contains(names, conversation.ID) != isWanted {
			t.Errorf("the export has:\n%s", names)
		}
	}
}

func blameRefusals(t *testing.T, c Client, p project) {
	outside := filepath.Join(filepath.Dir(p.dir), "outside.txt")
	WriteFile(t, outside, "private\n")
	WriteFile(t, p.dir+"/logo.png", "\x89PNG\r\n\x1a\n\x00\x00")
	WriteFile(t, p.dir+"/large.txt", strings.Repeat("a line\n", 400_000))
	WriteFile(t, p.dir+"/odd:2", "one\n")
	WriteFile(t, p.dir+"/empty", "")
	for _, err := range []error{os.Symlink(outside, p.dir+"/link"), syscall.Mkfifo(p.dir+"/pipe", 0o600)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	for path, cause := range map[string]string{
		outside: "outside the project", "../outside.txt": "outside the project", "../missing": "outside the project",
		"link": "outside the project", "~/.profile": "outside the project",
		"logo.png": "binary", "large.txt": "up to 2 MiB", "sub": "is a folder", "pipe": "not an ordinary file",
		"empty:5": "no line 5", " ": "name a file",
	} {
		c.Refused("GET "+p.blame(path), nil, 422, cause)
	}
	c.Refused("GET "+p.blame("missing.go:3"), nil, 404, "no file")
	Expect(t, c.Get(p.blame("odd:2")), "total", "1", "line", "")
	Expect(t, c.Get(p.blame("empty")), "lines", "[]")
	onNode := "GET /api/transcripts/blame?node=" + url.QueryEscape(p.node)
	c.Refused(onNode+"&path="+url.QueryEscape(outside), nil, 422, "outside every project")

	for _, path := range []string{outside, "../outside.txt", "~/.profile"} {
		edits := "GET /api/transcripts/edits?project=" + p.id + "&path=" + url.QueryEscape(path)
		c.Refused(edits, nil, 422, "outside the project")
	}
	c.Refused("GET /api/transcripts/edits?path=cart.go", nil, 422, "not a full path")
}
