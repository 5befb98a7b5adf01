package ingest

import (
	"os"
	"testing"
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
	"commander/shared/store"
	"commander/shared/store/storetest"
)

const (
	bots    = "/srv/bots"
	botsDir = "-srv-bots"
)

func (r *rig) setPolicy(dir string, policy apitest.Body) apitest.JSON {
	return r.Do("PUT /api/transcripts/populations/"+dir+"/policy", policy)
}

// pages follows the index's cursors, and returns all the ids.
func pages(c apitest.Client, query string) (all []string) {
	for cursor, more := "", true; more; more = cursor != "" {
		page := c.Get("/api/claude-sessions?limit=2&" + query + "&cursor=" + cursor)
		all, cursor = append(all, texts(page.Get("sessions.#.id"))...), page.Get("nextCursor").Str
	}
	return all
}

func TestAPolicySplitsAPopulationIntoHotAndArchive(t *testing.T) {
	t.Parallel()
	r, ancient := newRig(t), newChat(bots)
	ancient.at = ancient.at.AddDate(0, 0, -10)
	r.say(ancient, ancient.turn("ancient"))
	older, newer, other := r.start(bots, "a"), r.start(bots, "b"), r.start(shop, "c")
	r.rescan()
	for _, c := range []struct {
		policy   apitest.Body
		hot      []string
		archived string
	}{
		{apitest.Body{"maxAgeDays": 5}, ids(other, newer, older), "1"},
		{apitest.Body{"hotMax": 1, "maxAgeDays": nil}, ids(other, newer), "2"},
		{apitest.Body{"excluded": false, "hotMax": 0}, ids(other, newer, older, ancient), "0"},
	} {
		expect(t, r.setPolicy(botsDir, c.policy), "count", "3", "archive", c.archived, "cwd", bots)
		same(t, "hot", pages(r.Client, ""), c.hot)
		same(t, "all", pages(r.Client, "includeArchive=1"), ids(other, newer, older, ancient))
		expect(t, r.index(""), "archive.count", c.archived)
		expect(t, r.search("ancient"), "#", "1")
	}
	expect(t, r.Get("/api/transcripts/populations"),
		"populations.#.dir", `["-srv-bots","-srv-shop"]`, "populations.0.hotMax", "null")
	r.Refused("PUT /api/transcripts/populations/x/policy", apitest.Body{"hotMax": -1}, 422, "hotMax")
}

func TestAnExcludedPopulationIsNotStagedButIsReadOnDemand(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	early := r.start(bots, "early")
	r.rescan()
	if r.setPolicy(botsDir, apitest.Body{"excluded": true}).Get("warning").Str == "" {
		t.Error("the user is not told that it is no longer staged")
	}
	r.say(early, early.turn("later"))
	flood := []*chat{r.start(bots, "noise"), r.start(bots, "noise"), r.start(bots, "noise")}
	write(r.claude+"/"+flood[0].folder()+"/tool-results/a.txt", "side")
	opens, puts := r.tracker.roots[0].opens.Load(), r.blobs.puts.Load()
	r.rescan()
	same(t, "files opened and blobs put",
		[]int64{r.tracker.roots[0].opens.Load(), r.blobs.puts.Load()}, []int64{opens, puts})
	other := r.start(shop, "signal")
	r.rescan()
	r.changesNothing(r.rescan)

	lambda := r.lambda()
	expect(t, lambda.Get("/api/claude-sessions"),
		"sessions.#", "1", "excluded", `{"count":4,"populations":[{"dir":"-srv-bots","count":4}]}`)
	expect(t, lambda.Get(flood[0].route()+"/exists"), "exists", "true", "onDisk", "true")
	expect(t, lambda.Get("/api/claude-sessions/"+uuid.NewString()+"/exists"), "exists", "false", "complete", "false")
	expect(t, lambda.Get(early.route()), "userPrompts", "2", "shelf", "excluded")
	expect(t, lambda.Get(flood[0].route()+"/prompts"), "messages.0.text", "noise")
	expect(t, lambda.Get(flood[0].route()+"/usage"), "outputTokens", "10")
	same(t, "listed on demand", sorted(pages(lambda, "includeExcluded=1")), sorted(ids(append(flood, early, other)...)))
	expect(t, r.search("early"), "#", "0")
	expect(t, r.search("early", "&includeExcluded=1"), "#", "1")
	files := tree(r.claude)
	delete(files, other.name())
	same(t, "the export", r.export(bots), files)

	// A link makes an exception, and so does the trash.
	storetest.Session(t, r.db, storetest.Project(t, r.db, "one", bots), &flood[1].id)
	lambda.Do("DELETE "+flood[2].route()+"?purge=1", nil)
	check(os.Remove(r.path(early)))
	r.rescan()
	same(t, "hits", texts(r.search("noise").Get("#.sid")), ids(flood[1]))
	same(t, "the purged file", exists(r.path(flood[2])), false)
	expect(t, r.entry(early.id), "onDisk", "false")

	check(r.db.MarkNodeDown(r.ctx, "one"))
	lambda.Refused("GET "+flood[0].route()+"/prompts", nil, 503, "down")
	expect(t, lambda.Get("/api/claude-sessions?includeExcluded=1"), "sessions.#", "3", "failures.0.node", "one")

	r.setPolicy(botsDir, apitest.Body{"excluded": false})
	r.rescan()
	expect(t, r.index(""), "sessions.#", "4", "excluded.count", "0")
	r.stagedEqualsDisk()
}

func TestAnExcludedCodexFileIsReadOnceToLearnItsDirectory(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.setPolicy("%2Ftmp%2Fdemo%2Fshop-api", apitest.Body{"excluded": true})
	for _, key := range []string{"multi", "fork", "parent", "child"} {
		write(r.rollout(key), read(corpus("codex/"+rollouts()[key].Get("file").Str)))
	}
	r.rescan()
	same(t, "opened and put", []int64{r.tracker.roots[1].opens.Load(), r.blobs.puts.Load()}, []int64{4, 0})
	r.restart()
	r.rescan()
	same(t, "opened after a restart", r.tracker.roots[1].opens.Load(), 0)
	r.changesNothing(r.rescan)
	expect(t, r.index(""), "sessions.#", "0", "excluded.count", "3")
	expect(t, r.index("includeExcluded=1"), "sessions.#", "3")
	same(t, "a fork's prompts", len(r.prompts(threadOf("fork"))), 4)
	same(t, "to resume", must.Get(r.Find(r.ctx, threadOf("fork"))).Resumable, true)
}

func TestAFloodIsReportedAndHidesNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	check(r.db.SetHistorySettings(r.ctx, store.HistorySettings{FloodThreshold: 3, FloodWindow: 2 * time.Hour}))
	project := storetest.Project(t, r.db, "one", bots)
	for dir, ages := range map[string][]int{bots: {0, 1, 1, 3}, shop: {0, 1, 3, 3}} {
		for _, hours := range ages {
			at := time.Now().Add(-time.Duration(hours) * time.Hour)
			check(os.Chtimes(r.path(r.start(dir, "hello")), at, at))
		}
	}
	r.rescan()
	expect(t, r.Get("/api/transcripts/flood-status"),
		"threshold", "3", "windowHours", "2", "alerts.#", "1", "alerts.0.dir", botsDir, "alerts.0.recent", "3",
		"alerts.0.total", "4", "alerts.0.project", project.ID.String())
	expect(t, r.index(""), "sessions.#", "8")

	r.setPolicy(botsDir, apitest.Body{"hotMax": 2})
	expect(t, r.Get("/api/transcripts/flood-status"), "alerts.0.limited", "true")
	r.setPolicy(botsDir, apitest.Body{"hotMax": 0})
	expect(t, r.Get("/api/transcripts/flood-status"), "alerts.0.limited", "false")
}

func TestAFloodNamesTheDirectoryThatMostOfItIsIn(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	check(r.db.SetHistorySettings(r.ctx, store.HistorySettings{FloodThreshold: 3, FloodWindow: time.Hour}))
	project := storetest.Project(t, r.db, "one", "/a/b/c")
	for _, dir := range []string{"/a/b/c", "/a/b/c", "/a/b_c"} {
		r.start(dir, "hello")
	}
	r.rescan()
	expect(t, r.Get("/api/transcripts/flood-status"), "alerts.0.cwd", "/a/b/c", "alerts.0.project", project.ID.String())
}
