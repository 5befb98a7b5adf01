// Package reading tests the routes that read conversations out, on real nodes.
package reading

import (
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"commander/functions/api"
	"commander/relay/internal/machine/datadir"
	"commander/relay/internal/server/node"
	"commander/relay/internal/server/node/nodetest"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
	"commander/relay/internal/testing/testkit"
	"commander/shared/blob/bloburl"
	"commander/shared/store/storetest"
)

func TestMain(m *testing.M) { os.Exit(testkit.Main(m)) }

// Conversations of the corpus.
const (
	busy      = "aa000002-0000-4000-8000-000000000002" // has a subagent and a compaction
	spilling  = "aa000015-0000-4000-8000-000000000015"
	rewound   = "01a2ae3d-35f3-77e0-9be1-efcaa796b915" // Codex, in two files
	shopDir   = "-tmp-demo-shop-api"
	madeUp    = "aaaaaaaa-0000-4000-8000-000000000001" // and these are written by the tests
	another   = "bbbbbbbb-0000-4000-8000-000000000002"
	madeUpDir = "-w"
)

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%.3000s", what, diff)
	}
}

func strs(list apitest.JSON) (out []string) {
	for _, item := range list.Array() {
		out = append(out, item.String())
	}
	return out
}

func rescan(n *nodetest.Node) {
	n.T.Helper()
	apitest.Eventually(n.T, func() string {
		if status, reply := n.Try("POST /api/admin/rescan", nil); status != 200 {
			return reply.Raw
		}
		return ""
	})
}

func withCorpus(t *testing.T) *nodetest.Node {
	t.Helper()
	n := nodetest.Start(t, func(_ *node.Config, h *testkit.Home) { must.Get(0, h.SeedCorpus()) })
	rescan(n)
	return n
}

// stateless returns a client of the API as Lambda has it: the same data, and no node.
func stateless(n *nodetest.Node) apitest.Client {
	server := httptest.NewServer(api.New(api.Config{
		Store: storetest.Open(n.T, n.Config.DatabaseURL),
		Blobs: must.Get(bloburl.Open(n.T.Context(), "file://"+n.Node.Dir.Path(datadir.Blobs))),
	}))
	n.T.Cleanup(server.Close)
	return apitest.Client{T: n.T, URL: server.URL, Token: n.Token}
}

func at(sid, route string) string { return "/api/claude-sessions/" + sid + "/" + route }

// pages follows a list to its end.
func pages(c apitest.Client, path, field string) (items []apitest.JSON) {
	c.T.Helper()
	for cursor := ""; ; {
		page := c.Get(path + "&cursor=" + url.QueryEscape(cursor))
		if len(page.Raw) > 2_500_000 {
			c.T.Errorf("%s: a page has %d bytes", path, len(page.Raw))
		}
		items = append(items, page.Get(field).Array()...)
		if cursor = page.Get("nextCursor").Str; cursor == "" {
			return items
		}
	}
}

func pluck(items []apitest.JSON, field string) (out []string) {
	for _, item := range items {
		out = append(out, item.Get(field).String())
	}
	return out
}

// script writes a Claude transcript. Each record follows parent, a second later.
type script struct {
	strings.Builder
	parent string
	count  int
	now    time.Time
}

type object = map[string]any

func (s *script) add(kind string, message, more object) string {
	if s.now.IsZero() {
		s.now = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	}
	s.count, s.now = s.count+1, s.now.Add(time.Second)
	record := object{
		"type":       kind,
		"uuid":       fmt.Sprint("m", s.count),
		"parentUuid": s.parent,
		"timestamp":  s.now,
		"cwd":        "/w",
		"message":    message,
	}
	for key, value := range more {
		record[key] = value
	}
	must.Get(0, json.NewEncoder(s).Encode(record))
	s.parent = fmt.Sprint("m", s.count)
	return s.parent
}

func (s *script) ask(text string) string { return s.add("user", object{"content": text}, nil) }

// answer is a reply of a million output tokens.
func (s *script) answer(model, text string) string {
	usage := object{"output_tokens": 1e6}
	message := object{"id": fmt.Sprint(model, s.now), "model": model, "content": text, "usage": usage}
	return s.add("assistant", message, nil)
}

func (s *script) use(tool string, input object, result string, failed bool, detail object) {
	id := fmt.Sprint("t", s.count)
	s.add("assistant", object{"content": []object{{"type": "tool_use", "id": id, "name": tool, "input": input}}}, nil)
	block := object{"type": "tool_result", "tool_use_id": id, "content": result, "is_error": failed}
	s.add("user", object{"content": []object{block}}, object{"toolUseResult": detail})
}

func write(root, path, content string) {
	path = filepath.Join(root, path)
	must.Get(0, os.MkdirAll(filepath.Dir(path), 0o700))
	draft := must.Get(os.CreateTemp(root, "draft")) // where no scan looks
	must.Get(draft.WriteString(content))
	must.Get(0, draft.Close())
	must.Get(0, os.Rename(draft.Name(), path))
}

func pathOf(sid string) string { return "projects/" + madeUpDir + "/" + sid + ".jsonl" }

func (s *script) save(n *nodetest.Node, sid string) {
	n.T.Helper()
	write(n.Home.ClaudeRoot, pathOf(sid), s.String())
	rescan(n)
}

func exclude(n *nodetest.Node, dir string) {
	n.T.Helper()
	n.Do("PUT /api/transcripts/populations/"+dir+"/policy", apitest.Body{"excluded": true})
	rescan(n)
}
