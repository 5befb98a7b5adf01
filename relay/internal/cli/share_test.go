package cli

import (
	"archive/zip"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
	"commander/shared/secret/secrettest"
	"commander/shared/transcript"
)

func readLink(t *testing.T, link string) (status int, page string) {
	t.Helper()
	resp, err := http.Get(link)
	must.Succeed(t, err)
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	must.Succeed(t, err)
	return resp.StatusCode, string(data)
}

func savedPage(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must.Succeed(t, err)
	return string(data)
}

func TestSecretsAreListedAndMaskedOnRequest(t *testing.T) {
	u, fakes := newUser(t), secrettest.Fakes(1)
	contains(t, u.json("secrets").Raw, "[]")
	u.record(plum, "2026-03-01", "Deploy with "+fakes[0].Text, "export KEY="+fakes[8].Text)
	u.record(pear, "2026-03-02", "Deploy nothing", "Done")
	apitest.Expect(t, u.json("secrets", "-p", "."), "#.rule", `["stripe-access-token","github-pat"]`, "0.sid", plum)
	apitest.Expect(t, u.json("secrets", pear), "#", "0")
	screen, _ := u.atTerminal(130, "secrets")
	contains(t, screen, "Deploy with [REDACTED]", "github-pat", "export KEY=[REDACTED]")

	for _, args := range [][]string{
		{"secrets"},
		{"history", "--redact"},
		{"show", "--redact", "--full", plum},
		{"brief", "--redact", plum},
		{"search", "--redact", "deploy"},
		{"search", "--redact", "--in", plum, "deploy"},
	} {
		out := u.run(args...) + u.json(args...).Raw
		secrettest.Absent(t, args[0], out, fakes)
		contains(t, out, "Deploy with [REDACTED]")
	}
	secrettest.Absent(t, "an error", u.fails(exitNotFound, "[REDACTED]", "show", "--redact", "Deploy"), fakes)
	contains(t, u.run("show", plum), fakes[0].Text)

	saved, err := zip.OpenReader(filepath.Join(u.Home.Repo, u.run("export", "--redact", "-c", plum)))
	must.Succeed(t, err)
	defer saved.Close()
	content, err := fs.ReadFile(saved, "projects/"+transcript.Population(u.Home.Repo)+"/"+plum+".jsonl")
	must.Succeed(t, err)
	secrettest.Absent(t, "the export", string(content), fakes)
}

func TestAConversationIsSavedSharedAndRevoked(t *testing.T) {
	u := newUser(t)
	u.record(plum, "2026-03-01", "Pick the plum", "It is ripe")
	saved := u.json("share", "plum", "-o", "plum.html")
	page := savedPage(t, filepath.Join(u.Home.Repo, "plum.html"))
	contains(t, page, "It is ripe")
	u.fails(exitFailed, "exists", "share", "plum", "-o", "plum.html")
	u.fails(exitUsage, "future", "share", "plum", "--expires", "2020-01-01")
	u.fails(exitUsage, "name the conversation", "share")
	apitest.Expect(t, u.json("share", "ls"), "#", "0")

	link := u.run("share", "plum", "--snapshot", saved.Get("snapshot.id").Str, "--expires", "2d")
	_, shared := readLink(t, link)
	equal(t, shared, page)
	contains(t, u.run("share", "ls"), "Pick the plum", link)
	contains(t, u.run(completeWord, "share", "revoke", ""), "Pick the plum")
	contains(t, u.run(completeWord, "share", ""), "revoke", "aaaa1111")
	u.run("share", "revoke", " "+link+"?page=1\n")
	status, _ := readLink(t, link)
	equal(t, status, http.StatusNotFound)
	u.fails(exitNotFound, "has ended", "share", "revoke", link)
}

func TestAtATerminalThePageIsShownBeforeItIsShared(t *testing.T) {
	u := newUser(t)
	u.record(plum, "2026-03-01", "Pick the plum", "It is ripe")
	ask := func(answer string, code int) (preview string) {
		w := u.window(400, 30, "commander", "share", "plum")
		w.shows("[y/N]")
		path := regexp.MustCompile(`/\S+preview.html`).FindString(w.text())
		preview = savedPage(t, path)
		w.press(answer)
		w.exits(code)
		if _, err := os.Stat(path); err == nil {
			t.Error("the preview is left behind")
		}
		return preview
	}
	ask("\r", exitFailed)
	ask("\x03", exitInterrupted)
	apitest.Expect(t, u.json("share", "ls"), "#", "0")
	preview := ask("y\r", 0)
	_, shared := readLink(t, u.json("share", "ls").Get("0.url").Str)
	equal(t, shared, preview)
}
