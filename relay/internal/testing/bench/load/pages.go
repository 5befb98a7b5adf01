package load

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"commander/relay/internal/machine/datadir"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/bench"
	"commander/relay/internal/testing/bench/rig"
	"commander/relay/internal/testing/cloudtest"
)

const (
	shortMessages, longMessages = 100, 100_000
	pageSize                    = 50
	pageSamples                 = 41
)

// pageKind is a way of asking for a page. Its query may differ from one sample to the next.
type pageKind struct {
	name  string
	query func(c *conversation, sample int) string
}

var pageKinds = []pageKind{
	{"the first page", func(*conversation, int) string { return "" }},
	{"the last page", func(*conversation, int) string { return fmt.Sprint("&before=", pageSize) }},
	{"a page back", func(c *conversation, sample int) string {
		return fmt.Sprint("&before=", pageSize, "&messageId=", c.spread(sample, pageSize))
	}},
	{"a page around a search hit", func(c *conversation, sample int) string {
		return fmt.Sprint("&before=", pageSize/2, "&messageId=", c.spread(sample, pageSize/2))
	}},
}

// spread returns a message for each sample, evenly over the conversation. A page that starts so many messages before
// it is always whole.
func (c *conversation) spread(sample, before int) string {
	return c.messages[before+(len(c.messages)-pageSize-1)*sample/pageSamples]
}

// pager compares the pages of a long conversation with those of a short one.
type pager struct {
	apitest.Client
	node        apitest.Client // where Client is not a node
	root        string
	short, long *conversation
}

func newPager(reader, node apitest.Client, root string) *pager {
	p := &pager{Client: reader, node: node, root: root, short: newConversation(root), long: newConversation(root)}
	p.short.talk(shortMessages)
	p.long.talk(longMessages)
	rescan(node)
	// This waits for the outlines, or makes them.
	for _, detail := range []string{"full", "plain"} {
		node.Get("/api/claude-sessions/" + p.long.id + "/prompts?before=1&detail=" + detail)
	}
	return p
}

func (p *pager) page(c *conversation, query string) time.Duration {
	var page apitest.JSON
	took := bench.Timed(func() {
		page = p.Get(fmt.Sprint("/api/claude-sessions/", c.id, "/prompts?detail=full&limit=", pageSize, query))
	})
	apitest.Expect(p.T, page, "messages.#", fmt.Sprint(pageSize))
	return took
}

// compare has the two conversations take turns, so that both meet the same noise.
func (p *pager) compare(name string, measure func(c *conversation, sample int) time.Duration) bench.Row {
	var short, long []time.Duration
	for sample := range pageSamples {
		short = append(short, measure(p.short, sample))
		long = append(long, measure(p.long, sample))
	}
	return bench.Row{
		Name: name, Ours: bench.Median(long), Unit: "ms", PeerName: "100 messages", Peer: bench.Median(short), Limit: 2,
	}
}

func (p *pager) rows(where string) (rows []bench.Row) {
	name := func(kind string) string { return fmt.Sprintf("100,000 messages%s: %s", where, kind) }
	for _, kind := range pageKinds {
		rows = append(rows, p.compare(name(kind.name), func(c *conversation, sample int) time.Duration {
			return p.page(c, kind.query(c, sample))
		}))
	}
	// Each append is a blob of its own, so the short one grows by the same appends. Midway it has 100 messages.
	p.short = newConversation(p.root)
	p.short.talk(shortMessages - pageSamples - 1)
	rescan(p.node)
	return append(rows, p.compare(name("the last page after an append"), p.pageAfterAppend))
}

func (p *pager) pageAfterAppend(c *conversation, _ int) time.Duration {
	c.talk(2)
	rescan(p.node)
	return p.page(c, fmt.Sprint("&before=", pageSize))
}

// Pages measures the pages on a node.
func Pages(ctx context.Context) ([]bench.Row, error) {
	return rig.Run(ctx, quiet, func(r *rig.Rig) []bench.Row {
		p := newPager(r.Client, r.Client, r.Home.ClaudeRoot)
		rows := p.rows("")
		p.short = newConversation(p.root)
		p.short.talk(shortMessages)
		rescan(r.Client)
		r.Do("POST /api/admin/sweep", nil) // which merges the appends
		joinFrames(filepath.Join(r.Server.DataDir, datadir.Blobs))
		return append(rows, p.rows(", stored by the first release")...)
	})
}

// joinFrames makes each segment in a blob directory one frame, as the first release wrote them.
func joinFrames(blobs string) {
	decoder := rig.Must(zstd.NewReader(nil))
	defer decoder.Close()
	encoder := rig.Must(zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(512<<10)))
	for _, name := range rig.Must(filepath.Glob(filepath.Join(blobs, "transcripts", "*", "*.zst"))) {
		frames := rig.Must(os.ReadFile(name))
		data := rig.Must(decoder.DecodeAll(frames, nil))
		rig.Check(os.Remove(name))
		rig.Check(os.WriteFile(name, encoder.EncodeAll(data, nil), 0o600))
	}
}

// LambdaPages measures the pages through the api function, as cloudtest runs it.
func LambdaPages(ctx context.Context) ([]bench.Row, error) {
	return rig.Script(func(t testing.TB) []bench.Row {
		cloud := rig.Must(cloudtest.Open(ctx))
		t.Cleanup(func() { cloud.Close() })
		node := rig.Must(cloud.NewNode(ctx, "bench"))
		rig.Check(node.Start(ctx))
		lambda := apitest.Client{T: t, URL: cloud.URL, HTTP: cloud.HTTP, Token: rig.Must(node.Token())}
		direct := lambda
		direct.URL = node.URL
		return newPager(lambda, direct, node.ClaudeRoot).rows(", through Lambda")
	})
}
