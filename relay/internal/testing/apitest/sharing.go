package apitest

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"io/fs"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/uuid"

	"commander/shared/secret/secrettest"
	"commander/shared/transcript"
)

// plantConversation has the node index a conversation of one prompt. It returns its id, and its path under the root.
func plantConversation(t *testing.T, c Client, p project, prompt string) (sid, name string) {
	root := p.claudeRoot(c)
	sid = uuid.NewString()
	name = "projects/" + transcript.Population(p.dir) + "/" + sid + ".jsonl"
	line := must(t, func() ([]byte, error) {
		return json.Marshal(Body{"type": "user", "uuid": "m1", "cwd": p.dir, "message": Body{"content": prompt}})
	})
	WriteFile(t, filepath.Join(root, name), string(line)+"\n")
	Eventually(t, func() string {
		c.Try("POST /api/admin/rescan", nil)
		return mismatch(c.Get("/api/claude-sessions?project="+p.id), []string{"sessions.0.id", sid})
	})
	return sid, name
}

// fetch reads a link as a stranger would.
func fetch(c Client, link string) (status int, body []byte) {
	c.URL, c.Token = link, ""
	return c.send("GET ", nil)
}

func unzip(t *testing.T, data []byte) *zip.Reader {
	t.Helper()
	files, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatalf("%v: %.300q", err, data)
	}
	return files
}

func maskedAndShared(t *testing.T, c Client, p project) {
	fakes := secrettest.Fakes(1)
	sid, name := plantConversation(t, c, p, "Déploie avec "+fakes[0].Text)
	conversation := "/api/claude-sessions/" + sid
	const masked = "Déploie avec [REDACTED]"
	Expect(t, c.Get(conversation+"/prompts?redact=1"), "messages.0.text", masked)
	search := "/api/transcripts/search?redact=1&tools=1&project=" + p.id + "&q="
	Expect(t, c.Get(search+"avec"), "hits.0.snippet", masked, "hits.0.title", masked)
	Expect(t, c.Get(search+fakes[0].Text), "hits", "[]")
	Expect(t, c.Get("/api/transcripts/secrets?project="+p.id),
		"findings.#.rule", `["github-pat"]`, "findings.0.messageId", "m1", "findings.0.preview", masked)

	// The export of the same conversation without the mask must not be taken for this one.
	for redact, want := range map[string]string{"0": fakes[0].Text, "1": masked} {
		var link JSON
		Eventually(t, func() string {
			status, reply := c.Try("GET /api/transcripts/export?link=1&redact="+redact+"&sid="+sid, nil)
			link = reply
			if status != http.StatusOK {
				return "the export is not ready: " + reply.Raw
			}
			return ""
		})
		_, data := fetch(c, link.Get("url").Str)
		files := unzip(t, data)
		for _, f := range files.File {
			if strings.HasSuffix(f.Name, name) {
				data = must(t, func() ([]byte, error) { return fs.ReadFile(files, f.Name) })
			}
		}
		if !strings.Contains(string(data), want) {
			t.Errorf("the export with redact=%s has %.300q", redact, data)
		}
	}

	snapshot := c.Do("POST "+conversation+"/snapshots", nil).Get("id").Str
	_, preview := c.send("GET /api/snapshots/"+snapshot, nil)
	link := c.Do("POST "+conversation+"/shares", Body{"snapshot": snapshot}).Get("url").Str
	Expect(t, c.Get("/api/shares?sid="+sid), "shares.0.url", link)
	status, page := fetch(c, link)
	if status != http.StatusOK || !bytes.Equal(page, preview) || !bytes.Contains(page, []byte("Déploie avec <mark>")) {
		t.Errorf("the link gives %d %s", status, page)
	}
	secrettest.Absent(t, "the page", string(page), fakes)
	c.Do("DELETE "+conversation+"?purge=1", nil)
	if status, _ := fetch(c, link); status != http.StatusNotFound {
		t.Errorf("after a purge the link gives %d", status)
	}
}
