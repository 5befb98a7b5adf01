package reading

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/tidwall/gjson"

	"commander/relay/internal/machine/datadir"
	"commander/relay/internal/server/node/nodetest"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
)

const export = "/api/transcripts/export?"

// tree is the content of files by path.
type tree = map[string]string

func fetch(c apitest.Client, address string) ([]byte, error) {
	req := must.Get(http.NewRequest(http.MethodGet, address, nil))
	if c.Token != "" {
		req.Header.Set("Authorization", "Bearer "+c.Token)
	}
	resp := must.Get(http.DefaultClient.Do(req))
	defer resp.Body.Close()
	return io.ReadAll(resp.Body)
}

// unzip checks the manifest against the files, and returns both.
func unzip(t *testing.T, c apitest.Client, path string) (tree, apitest.JSON) {
	t.Helper()
	data := must.Get(fetch(c, c.URL+path))
	r, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatalf("%s: %v: %.300s", path, err, data)
	}
	files, sums, listed := tree{}, tree{}, tree{}
	for _, f := range r.File {
		if content := must.Get(fs.ReadFile(r, f.Name)); f.Name != "manifest.json" {
			files[f.Name], sums[f.Name] = string(content), fmt.Sprintf("%d %x", len(content), sha256.Sum256(content))
		}
	}
	manifest := gjson.ParseBytes(must.Get(fs.ReadFile(r, "manifest.json")))
	for _, f := range manifest.Get("files").Array() {
		listed[f.Get("path").Str] = f.Get("size").Raw + " " + f.Get("sha256").Str
	}
	same(t, "manifest", listed, sums)
	return files, manifest
}

func exported(t *testing.T, c apitest.Client, query string) tree {
	t.Helper()
	files, _ := unzip(t, c, export+query)
	return files
}

func onDisk(root string, folders ...string) tree {
	files := tree{}
	for _, folder := range folders {
		must.Get(0, fs.WalkDir(os.DirFS(root), folder, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				files[path] = string(must.Get(os.ReadFile(filepath.Join(root, path))))
			}
			return err
		}))
	}
	return files
}

func TestAnExportIsByteForByteAfterTheFilesAreDeleted(t *testing.T) {
	t.Parallel()
	n := withCorpus(t)
	all := onDisk(n.Home.ClaudeRoot, "projects")
	maps.Copy(all, onDisk(n.Home.CodexRoot, "sessions", "archived_sessions", "session_index.jsonl"))
	shop := onDisk(n.Home.ClaudeRoot, "projects/"+shopDir)
	for path, content := range all {
		if gjson.Get(content, "payload.cwd").Str == "/tmp/demo/shop-api" {
			shop[path] = content
		}
		if strings.HasPrefix(path, "sessions/") { // as Codex compresses old rollouts
			write(n.Home.CodexRoot, path+".zst", string(must.Get(zstd.NewWriter(nil)).EncodeAll([]byte(content), nil)))
			must.Get(0, os.Remove(filepath.Join(n.Home.CodexRoot, path)))
		}
	}
	must.Get(0, os.RemoveAll(n.Home.ClaudeRoot+"/projects"))
	rescan(n)

	same(t, "all", exported(t, n.Client, ""), all)
	same(t, "the population", exported(t, n.Client, "population="+shopDir), shop)
	isOfAPI := func(_, content string) bool { return strings.Contains(content, `"cwd":"/tmp/demo/shop/api"`) }
	maps.DeleteFunc(shop, isOfAPI)
	same(t, "one of its folders", exported(t, n.Client, "population="+url.QueryEscape("/tmp/demo/shop-api/")), shop)
	one := maps.Clone(all)
	maps.DeleteFunc(one, func(path, _ string) bool { return !strings.Contains(path, busy) })
	same(t, "one conversation", exported(t, n.Client, "sid="+busy), one)
	n.Refused("GET "+export+"sid="+madeUp, nil, 404, "no conversation")
	n.Refused("GET "+export+"population=../..", nil, 404, "no transcripts")
	n.Refused("GET "+export+"population="+n.Repo, nil, 404, "no transcripts")
	n.Refused("GET "+export+"scope=warm", nil, 422, "hot, archive, both")
}

func TestAnExportFollowsScopesGenerationsTheTrashAndRoots(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t)
	var old, first, second script
	old.ask("old")
	old.WriteString("broken \xff\x00\r\nunfinished")
	old.save(n, another)
	first.now, second.now = old.now, old.now.AddDate(0, 0, 1)
	first.ask("before the rewrite")
	first.save(n, madeUp)
	second.ask("after")
	second.save(n, madeUp)
	n.Do("PUT /api/transcripts/populations/-w/policy", apitest.Body{"hotMax": 1})

	hot := tree{pathOf(madeUp): second.String()}
	cold := tree{pathOf(another): old.String(), "generations/0/" + pathOf(madeUp): first.String()}
	same(t, "hot", exported(t, n.Client, "population=-w&scope=hot"), hot)
	same(t, "archive", exported(t, n.Client, "population=-w&scope=archive"), cold)
	n.Do("DELETE /api/claude-sessions/"+another, nil)
	same(t, "trashed", exported(t, n.Client, "sid="+another), tree{pathOf(another): old.String()})
	copyID := n.Get("/api/claude-sessions/" + madeUp).Get("copy").Str
	same(t, "a copy", exported(t, n.Client, "sid="+madeUp+"&copy="+copyID), hot)
	delete(cold, pathOf(another))
	maps.Copy(cold, hot)
	same(t, "both", exported(t, n.Client, "population=-w"), cold)

	second.save(n.Beside("two"), madeUp)
	same(t, "two nodes", slices.Sorted(maps.Keys(exported(t, n.Client, "population=-w&scope=hot"))),
		[]string{"one/default/" + pathOf(madeUp), "two/default/" + pathOf(madeUp)})
}

func TestAPurgedParentIsExportedOnlyAsFarAsItsForkInherits(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t)
	line := func(kind, payload string) string {
		return `{"timestamp":"2026-01-01T00:00:00Z","type":"` + kind + `","payload":{` + payload + "}}\n"
	}
	path := func(id string) string { return "sessions/2026/01/01/rollout-2026-01-01T00-00-00-" + id + ".jsonl" }
	shared := line("session_meta", `"id":"`+madeUp+`","cwd":"/parent"`) +
		line("event_msg", `"type":"user_message","message":"shared"`)
	base := fmt.Sprintf(`{"thread_id":%q,"end_byte_offset":%d}`, madeUp, len(shared))
	fork := line("session_meta", fmt.Sprintf(`"id":%q,"cwd":"/w","history_base":%s`, another, base))
	write(n.Home.CodexRoot, path(madeUp), shared+line("event_msg", `"type":"user_message","message":"secret"`))
	write(n.Home.CodexRoot, path(another), fork)
	rescan(n)
	n.Do("DELETE /api/claude-sessions/"+madeUp+"?purge=1", nil)
	same(t, "export", exported(t, n.Client, "population=/w"), tree{path(madeUp): shared, path(another): fork})
	apitest.Expect(t, n.Get(at(another, "prompts")), typed, `["shared"]`)
}

func TestALinkNeedsNoTokenAndEndsWithTheOneThatMadeIt(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t)
	var s script
	s.ask("x")
	s.save(n, madeUp)
	reader := apitest.Body{"name": "reader", "scope": "embedded", "features": []string{"transcript-search"}}
	token := n.Do("POST /api/tokens", reader)
	link := n.As(token.Get("token").Str).Get(export + "population=-w&link=1").Get("url").Str
	path := strings.TrimPrefix(link, n.URL)
	same(t, "secrets in "+link, strings.Contains(link, "?") || strings.Contains(link, token.Get("token").Str), false)
	files, _ := unzip(t, n.As(""), path)
	same(t, "files", files, tree{pathOf(madeUp): s.String()})
	n.As("").Refused("GET "+path+"x", nil, 401, "link")
	n.As(filepath.Base(path)).Refused("GET /api/usage", nil, 401, "token")
	n.Do("DELETE /api/tokens/"+token.Get("id").Str, nil)
	n.As("").Refused("GET "+path, nil, 401, "link")
}

func TestAnExcludedPopulationIsExportedByItsNode(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t)
	var grown, first, second script
	grown.ask("staged")
	grown.save(n, madeUp)
	staged := grown.String()
	first.ask("before the rewrite")
	first.save(n, another)
	exclude(n, madeUpDir)
	grown.ask("not staged")
	grown.save(n, madeUp)
	second.ask("after")
	second.save(n, another)

	c := stateless(n)
	files, manifest := unzip(t, c, export+"population=-w")
	same(t, "files", files, tree{
		pathOf(madeUp):                     grown.String(),
		pathOf(another):                    second.String(),
		"generations/0/" + pathOf(another): first.String(),
	})
	apitest.Expect(t, manifest, "leftOut", "[]")
	same(t, "one conversation", exported(t, c, "sid="+madeUp), tree{pathOf(madeUp): grown.String()})

	n.Stop()
	files, manifest = unzip(t, c, export+"population=-w")
	same(t, "with the node down", files, tree{pathOf(madeUp): staged, pathOf(another): first.String()})
	apitest.Expect(t, manifest, "leftOut|@ugly", `[{"node":"one","dir":"-w","count":2}]`)
}

func TestMissingBytesNeverGiveAZipThatLooksWhole(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t)
	noise := make([]byte, 1<<20)
	must.Get(rand.NewChaCha8([32]byte{}).Read(noise))
	var big, small script
	big.use("Read", nil, fmt.Sprintf("%x", noise), false, nil)
	big.save(n, madeUp)
	small.ask("x")
	small.save(n, another)
	lose := func(sid string) {
		id := n.Get("/api/claude-sessions/" + sid).Get("copy").Str
		for _, blob := range must.Get(filepath.Glob(n.Node.Dir.Path(datadir.Blobs) + "/transcripts/*/" + id + "-*.zst")) {
			must.Get(0, os.Remove(blob))
		}
	}
	lose(another)
	if _, err := fetch(n.Client, n.URL+export); err == nil {
		t.Error("the download ended as if it were whole")
	}
	lose(madeUp)
	n.Refused("GET "+export, nil, 500, "missing or damaged")
	n.Refused("GET "+at(madeUp, "prompts"), nil, 500, "missing or damaged")
}
