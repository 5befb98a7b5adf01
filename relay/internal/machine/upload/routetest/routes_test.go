// Package routetest tests uploads through a whole node. It stands apart so that package upload's own tests need no
// database.
package routetest

import (
	"bytes"
	"mime/multipart"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/uuid"

	"commander/relay/internal/server/node"
	"commander/relay/internal/server/node/nodetest"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/testkit"
)

func TestMain(m *testing.M) { os.Exit(testkit.Main(m)) }

const png = "\x89PNG\r\n\x1a\n\x00\xff"

// form returns a client that sends multipart bodies, and one such body with a field and these files.
func form(t *testing.T, c apitest.Client, files ...string) (apitest.Client, []byte) {
	var body bytes.Buffer
	w := multipart.NewWriter(&body)
	_ = w.WriteField("note", "ignored") // a buffer takes everything
	for _, name := range files {
		part, err := w.CreateFormFile("file", name)
		if err != nil {
			t.Fatal(err)
		}
		_, _ = part.Write([]byte(png))
	}
	w.Close()
	c.Header = http.Header{"Content-Type": {w.FormDataContentType()}}
	return c, body.Bytes()
}

func TestAnUploadIsAPrivateFileOnTheSessionsNode(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t)
	other := n.Beside("two")
	route := "POST " + n.Start(n.Repo, "shell").Path + "/uploads"
	holds := func(reply apitest.JSON, name, content string) {
		t.Helper()
		path := reply.Get("path").Str
		data, err := os.ReadFile(path)
		if err != nil || string(data) != content || filepath.Base(path) != name ||
			!strings.HasPrefix(path, string(n.Node.Dir)+"/") {
			t.Fatalf("want %s in the data directory; got %s with %d bytes, error %v", name, reply.Raw, len(data), err)
		}
		if info, _ := os.Stat(path); info.Mode().Perm() != 0o600 {
			t.Errorf("its mode is %v", info.Mode())
		}
	}

	for name, want := range map[string]string{
		"shot.png":          "shot.png",
		"":                  "upload.png",
		"..":                "upload",
		"../../../token":    "token.png",
		`C:\Users\me\a.PNG`: "a.PNG",
		"--help.txt":        "help.txt",
		".env":              "upload.env",
		"図面\u202e.pdf":      "図面.pdf",
		"\xff.png":          "upload.png",

		"Screen Shot (1) at 9.41\u202fAM.png": "Screen_Shot_1_at_9.41_AM.png",
		"$(reboot)`x`'\n\x00\x1b;.tar.gz":     "reboot_x_.tar.gz",
		strings.Repeat("図", 500) + ".jpeg":    strings.Repeat("図", 30) + ".jpeg",
	} {
		holds(n.Do(route+"?name="+url.QueryEscape(name), []byte(png)), want, png)
	}
	first := n.Do(route+"?name=a.txt", []byte("one"))
	holds(n.Do(route+"?name=a.txt", []byte("two")), "a.txt", "two")
	holds(first, "a.txt", "one")

	largest := strings.Repeat("\xfe", 4<<20)
	for _, host := range []apitest.Client{n.Client, other.Client} {
		holds(host.Do(route+"?name=big.bin", []byte(largest)), "big.bin", largest)
		host.Refused(route, []byte(largest+"x"), 413, "4194304 bytes")
		c, body := form(t, host, "dir/from form.png")
		holds(c.Do(route, body), "from_form.png", png)
		c.Refused(route, body[:len(body)-20], 422, "must be whole")
	}
	for _, files := range [][]string{{}, {"a", "b"}} {
		c, body := form(t, n.Client, files...)
		c.Refused(route, body, 422, "exactly one file")
	}
	n.Refused("POST /api/sessions/"+uuid.NewString()+"/uploads", []byte(png), 404, "no session")
	n.NewToken("viewer", "session-manager").Refused(route, []byte(png), 403, "full")
}

func TestUploadsGoOnceTheirSessionIsPurgedByAnyNode(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t)
	kept, purged := n.Start(n.Repo, "shell"), n.Start(n.Repo, "shell")
	keptFile := n.Do("POST "+kept.Path+"/uploads", []byte(png)).Get("path").Str
	purgedFile := n.Do("POST "+purged.Path+"/uploads", []byte(png)).Get("path").Str
	exists := func(path string) bool {
		_, err := os.Stat(path)
		return err == nil
	}

	n.Do("DELETE "+purged.Path, nil)
	n.Do("POST /api/admin/sweep", nil)
	if !exists(purgedFile) {
		t.Fatal("a session that can still be restored lost its upload")
	}
	n.Beside("two", func(cfg *node.Config, _ *testkit.Home) { cfg.TrashDays = new(0) })
	n.Do("POST /api/admin/sweep", nil)
	n.Do("POST /api/admin/sweep", nil)
	if exists(purgedFile) || !exists(keptFile) {
		t.Fatalf("the purged session's file exists: %v; the other's: %v", exists(purgedFile), exists(keptFile))
	}
}
