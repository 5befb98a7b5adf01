package reading

import (
	"context"
	"fmt"
	"io"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"

	"commander/functions/api"
	"commander/relay/internal/machine/datadir"
	"commander/relay/internal/server/node/nodetest"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
	"commander/shared/blob"
	"commander/shared/blob/bloburl"
	"commander/shared/store/storetest"
)

// countedBlobs counts the blobs that are read.
type countedBlobs struct {
	blob.Store
	reads atomic.Int64
}

func (c *countedBlobs) Get(ctx context.Context, key string) (io.ReadCloser, error) {
	c.reads.Add(1)
	return c.Store.Get(ctx, key)
}

// counted is stateless, with the blobs that it reads.
func counted(n *nodetest.Node) (apitest.Client, *countedBlobs) {
	blobs := &countedBlobs{Store: must.Get(bloburl.Open(n.T.Context(), "file://"+n.Node.Dir.Path(datadir.Blobs)))}
	server := httptest.NewServer(api.New(api.Config{Store: storetest.Open(n.T, n.Config.DatabaseURL), Blobs: blobs}))
	n.T.Cleanup(server.Close)
	return apitest.Client{T: n.T, URL: server.URL, Token: n.Token}, blobs
}

// growing is a script that is appended to its file, each time as a segment of its own.
type growing struct {
	script
	node *nodetest.Node
}

// turns adds turns of a prompt, a call with its result, and a reply. It returns the id of each reply.
func (g *growing) turns(count int) (replies []string) {
	for range count {
		g.ask("prompt")
		g.use("Read", object{"file_path": "/w/a"}, strings.Repeat("result ", 500), false, nil)
		replies = append(replies, g.answer("m", "reply"))
	}
	path := filepath.Join(g.node.Home.ClaudeRoot, pathOf(madeUp))
	must.Get(0, os.MkdirAll(filepath.Dir(path), 0o700))
	file := must.Get(os.OpenFile(path, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600))
	must.Get(file.WriteString(g.String()))
	must.Get(0, file.Close())
	g.Reset()
	rescan(g.node)
	return replies
}

func outlineRows(n *nodetest.Node) (rows int) {
	db := must.Get(pgx.Connect(n.T.Context(), n.Config.DatabaseURL))
	defer db.Close(n.T.Context())
	const count = `SELECT (SELECT count(*) FROM outlines) + (SELECT count(*) FROM outline_marks)
		+ (SELECT count(*) FROM outline_keys)`
	must.Get(0, db.QueryRow(n.T.Context(), count).Scan(&rows))
	return rows
}

func TestAPageOfALargeConversationReadsOnlyWhatIsNearIt(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t)
	c, blobs := counted(n)
	g := &growing{node: n}
	var replies []string
	for range 16 {
		replies = append(replies, g.turns(40)...)
		g.ask("taken back")
		g.parent = replies[len(replies)-1]
	}

	// Each page is compared with the same messages as cursors give them, which need no outline to find their place.
	check := func(when string) {
		t.Helper()
		for _, detail := range []string{"plain", "full"} {
			route := at(madeUp, "prompts?detail="+detail)
			n.Get(route + "&before=1") // the first reader makes what is missing
			all := pages(n.Client, route, "messages")
			idAt := func(i int) string { return all[i].Get("messageId").Str }
			for query, start := range map[string]int{
				"":                                  0,
				"&before=30":                        len(all) - 30,
				"&messageId=" + idAt(len(all)-40):   len(all) - 40,
				"&before=30&messageId=" + idAt(700): 670,
				"&before=10&messageId=" + idAt(128): 118,
			} {
				blobs.reads.Store(0)
				page := c.Get(route + "&limit=30" + query)
				what := fmt.Sprintf("%s, %s%s", when, detail, query)
				same(t, what+": start", int(page.Get("start").Int()), start)
				same(t, what, pluck(page.Get("messages").Array(), "@this"), pluck(all[start:start+30], "@this"))
				if reads := blobs.reads.Load(); reads > 8 {
					t.Errorf("%s: %d of the file's segments were read", what, reads)
				}
			}
		}
	}
	abandoned := func() (count int) {
		for _, m := range pages(c, at(madeUp, "prompts?detail=full"), "messages") {
			if m.Get("abandoned").Bool() {
				count++
			}
		}
		return count
	}
	check("at first")
	same(t, "abandoned", abandoned(), 15)

	tip := g.turns(30)[29]
	blobs.reads.Store(0)
	apitest.Expect(t, c.Get(at(madeUp, "prompts?detail=full&before=1")), "messages.#.messageId", `["`+tip+`"]`)
	if reads := blobs.reads.Load(); reads > 8 {
		t.Errorf("after an append, %d segments were read", reads)
	}
	check("after an append")
	same(t, "abandoned after an append", abandoned(), 16)

	g.parent = replies[len(replies)-101]
	g.turns(25)
	same(t, "abandoned after a rewind", abandoned(), 16+3*130)
	g.parent = tip
	g.turns(25)
	same(t, "abandoned after going back to the first branch", abandoned(), 16+3*25)
	check("after rewinds")
	c.Refused("GET "+at(madeUp, "prompts?messageId=nowhere"), nil, 404, "no message")

	n.Do("DELETE /api/claude-sessions/"+madeUp+"?purge=1", nil)
	same(t, "rows of outlines after a purge", outlineRows(n), 0)
}

func TestANodeOutlinesAVeryLargeConversationBeforeItIsRead(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t)
	(&growing{node: n}).turns(2100)
	outlined := func() string {
		// Each of three outlines has a key for nearly every record or message.
		if rows := outlineRows(n); rows < 2100*(4+3+3) {
			return fmt.Sprint("rows of outlines: ", rows)
		}
		return ""
	}
	apitest.Eventually(t, outlined)

	// So it does one that was staged without outlines, and has not changed since.
	n.Stop()
	db := must.Get(pgx.Connect(t.Context(), n.Config.DatabaseURL))
	defer db.Close(t.Context())
	must.Get(db.Exec(t.Context(), `DELETE FROM outlines`))
	same(t, "rows of outlines", outlineRows(n), 0)
	n.Restart()
	apitest.Eventually(t, outlined)
}

func TestAnInputTooLargeForAPageIsLeftOutAndMarked(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t)
	var s script
	s.use("Plot", object{"points": make([]int, 2<<20)}, "drawn", false, nil)
	s.ask("next")
	s.save(n, madeUp)
	apitest.Expect(t, n.Get(at(madeUp, "prompts?detail=full")),
		"messages.#.truncated", "[true]", "messages.0.tools.0.name", "Plot", "messages.2.text", "next")
}
