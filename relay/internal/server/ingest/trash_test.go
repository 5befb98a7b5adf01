package ingest

import (
	"io"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"

	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
	"commander/shared/model"
	"commander/shared/store/storetest"
)

func TestTheTrashHidesAConversationUntilItIsRestoredOrSpokenIn(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	c := r.start(shop, "ibex")
	for _, back := range []func(){
		func() { expect(t, r.Do("POST "+c.route()+"/restore", nil), "id", c.id.String()) },
		func() { r.say(c, c.user("again")) },
	} {
		r.Do("DELETE "+c.route(), nil)
		r.say(c, `{"type":"cost-state"}`+"\n")
		r.rescan()
		index := r.index("")
		expect(t, index, "sessions.#", "0", "trash.#", "1", "trash.0.title", "ibex", "retentionDays", "30")
		same(t, "the time in the trash",
			index.Get("trash.0.purgeAt").Time().Sub(index.Get("trash.0.trashedAt").Time()), 30*24*time.Hour)
		expect(t, r.search("ibex"), "#", "0")
		back()
		r.rescan()
		expect(t, r.index(""), "sessions.#", "1", "trash.#", "0")
		expect(t, r.search("ibex"), "#", "1")
	}
	r.Refused("DELETE /api/claude-sessions/"+uuid.NewString(), nil, 404, "no conversation")
}

func TestPurgingLeavesOnlyTheUsage(t *testing.T) {
	t.Parallel()
	r, parent := newRig(t), newChat(shop)
	history := parent.turn("shared")
	fork, forked := forkOf(parent, history)
	r.say(parent, history, parent.turn("private"), `{"type":"custom-title","customTitle":"private title"}`+"\n")
	write(r.claude+"/"+parent.folder()+"/tool-results/a.txt", "private")
	r.say(fork, forked)
	r.rescan()
	usage := r.Get("/api/usage?by=project").Raw

	r.Do("DELETE "+parent.route()+"?purge=1", nil)
	same(t, "the files", tree(r.claude), map[string]string{fork.name(): forked})
	same(t, "its folder", exists(r.claude+"/"+parent.folder()), false)
	same(t, "the blobs", len(r.blobKeys()), 2)
	for _, table := range r.tables() {
		same(t, "text in "+table,
			r.sql(`SELECT t::text FROM `+table+` t WHERE t::text LIKE '%private%' OR t::text LIKE '%70726976617465%'`),
			nil)
	}
	same(t, "the usage", r.Get("/api/usage?by=project").Raw, usage)
	same(t, "hits", texts(r.search("shared").Get("#.sid")), ids(fork))
	r.rescan()
	expect(t, r.Get(parent.route()+"/exists"), "exists", "false", "complete", "true")

	// Whoever puts the file back wants it back.
	r.say(parent, history)
	r.rescan()
	expect(t, r.entry(parent.id), "userPrompts", "1")
	same(t, "the usage", r.Get("/api/usage?by=project").Get("totals").Raw, gjson.Get(usage, "totals").Raw)
}

func TestANodeDeletesOnlyWhatDidNotChangeSinceItWasTrashed(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	unchanged, continued, touched := r.start(shop, "a"), r.start(shop, "b"), r.start(shop, "c")
	side := r.claude + "/" + continued.folder() + "/tool-results/a.txt"
	write(side, "kept")
	r.rescan()
	lambda := r.lambda()
	lambda.Do("DELETE "+touched.route(), nil)
	r.say(touched, `{"type":"hologram"}`+"\n")
	r.rescan()
	r.sql(`UPDATE conversations SET trashed_at = trashed_at - interval '31 days'`)
	same(t, "purged", must.Get(r.Sweep(r.ctx)).ConversationsPurged, 1)

	// The node hears of these two only later.
	lambda.Do("DELETE "+unchanged.route()+"?purge=1", nil)
	lambda.Do("DELETE "+continued.route()+"?purge=1", nil)
	r.say(continued, continued.turn("more"))
	r.restart()
	r.rescan()
	same(t, "on disk",
		[]bool{exists(r.path(unchanged)), exists(r.path(continued)), exists(side), exists(r.path(touched))},
		[]bool{false, true, true, true})
	same(t, "listed", texts(r.index("").Get("sessions.#.id")), ids(continued))
	same(t, "the side file", r.export(shop)[continued.folder()+"/tool-results/a.txt"], "kept")
}

func TestOldTrashIsPurgedUnlessAProcessHoldsIt(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	old, recent, held := r.start(shop, "a"), r.start(shop, "b"), r.start(shop, "c")
	for c, days := range map[*chat]int{old: 31, recent: 29, held: 31} {
		r.Do("DELETE "+c.route(), nil)
		r.sql(`UPDATE conversations SET trashed_at = now() - make_interval(days => $2) WHERE id = $1`, c.id, days)
	}
	storetest.Session(t, r.db, storetest.Project(t, r.db, "one", shop), &held.id)
	r.Refused("DELETE "+held.route()+"?purge=1", nil, 409, `the session "tab"`)
	var (
		wg     sync.WaitGroup
		purged [2]int
	)
	for i := range purged {
		wg.Go(func() { purged[i] = must.Get(r.Sweep(r.ctx)).ConversationsPurged })
	}
	wg.Wait()
	same(t, "purged by two sweeps at once", purged[0]+purged[1], 1)
	same(t, "the trash", texts(r.index("").Get("trash.#.id")), ids(recent, held))
	same(t, "files left", len(tree(r.claude)), 2)
}

func TestTheIndexSaysWhatHoldsAConversation(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	worker, tab, idle := r.start(shop, "a"), r.start(shop, "b"), r.start(shop, "c")
	r.rescan()
	session := storetest.Session(t, r.db, storetest.Project(t, r.db, "one", shop), &tab.id)
	check(r.db.PublishHolders(r.ctx, "one", []model.Holder{
		{
			Conversation: worker.id,
			Kind:         model.HeldByDaemon,
			Short:        "ab12cd34",
			Cwd:          shop,
			CLIVersion:   "2.1",
			Root:         r.claude,
		},
	}))
	index := r.index("")
	same(t, "the order", texts(index.Get("sessions.#.id")), ids(idle, tab, worker))
	expect(
		t,
		index,
		"sessions.#.active",
		"[false,true,true]",
		"sessions.1.holder.sessionId",
		session.ID.String(),
		"sessions.#.daemon",
		`[{"short":"ab12cd34","live":true,"cwd":"/srv/shop","cliVersion":"2.1","root":"`+r.claude+`"}]`,
	)
	check(r.db.MarkNodeDown(r.ctx, "one"))
	expect(t, r.index(""), "sessions.#.active", "[false,false,false]", "sessions.#.daemon", "[]")
}

func TestSmallSegmentsAreMergedAndDeletedADayLater(t *testing.T) {
	t.Parallel()
	r, c := newRig(t), newChat(shop)
	const appends = mergeAfter + 2
	for range appends {
		r.say(c, c.turn("again"))
		r.rescan()
	}
	reader := must.Get(r.archive.Conversation(r.ctx, c.id, 0))
	begun := must.Get(reader.Open(r.ctx, reader.History[0].File, 0))
	var wg sync.WaitGroup
	for range 2 {
		wg.Go(func() { must.Get(r.Sweep(r.ctx)) })
	}
	wg.Wait()
	same(t, "segments", len(r.sql(`SELECT sum FROM segments`)), 1)
	same(t, "blobs", len(r.blobKeys()), 1+appends+1)
	same(t, "a read that began before", string(must.Get(io.ReadAll(begun))), read(r.path(c)))

	r.sql(`UPDATE garbage SET due = due - interval '25 hours'`)
	r.say(c, c.turn("after the merge"))
	r.rescan()
	same(t, "merged again", must.Get(r.Sweep(r.ctx)).SegmentsMerged, 0)
	same(t, "blobs", len(r.blobKeys()), 3)
	r.stagedEqualsDisk()
}

func TestLostLinksAreClearedOnlyWhenThatIsCertain(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	const reconcile = "POST /api/admin/reconcile-transcript-links"
	staged, project := r.start(shop, "staged"), storetest.Project(t, r.db, "one", shop)
	lost := storetest.Session(t, r.db, project, new(uuid.New()))
	storetest.Session(t, r.db, project, &staged.id)
	check(r.db.ParkNode(r.ctx, "one"))
	storetest.Session(t, r.db, project, new(uuid.New())) // live, and yet to write anything
	miss := "/api/claude-sessions/" + lost.Link.String() + "/exists"
	refused := func(cause string) {
		t.Helper()
		r.Refused(reconcile, nil, 409, cause)
		expect(t, r.Get(miss), "exists", "false", "complete", "false")
	}
	refused("not yet scanned")
	r.rescan()

	check(os.Rename(r.claude, r.claude+".away"))
	refused("missing")
	write(r.claude, "a file")
	refused("unreadable")
	check(os.Remove(r.claude))
	check(os.Rename(r.claude+".away", r.claude))
	r.rescan()
	check(os.Rename(r.claude+"/projects", r.claude+"/elsewhere"))
	check(os.Symlink("/nowhere/mounted", r.claude+"/projects"))
	refused("unreadable")
	expect(t, r.entry(staged.id), "onDisk", "true")
	check(os.Remove(r.claude + "/projects"))

	storetest.Node(t, r.db, "two", "")
	check(r.db.MarkNodeDown(r.ctx, "two"))
	refused(`"two" is down`)
	expect(t, r.Do("POST /api/admin/rescan", nil), "done", "true", "failures.0.node", "two")
	r.Do("DELETE /api/nodes/two", nil)

	cleared := `["` + lost.ID.String() + `"]`
	expect(t, r.Get(miss), "exists", "false", "complete", "true")
	expect(t, r.Do(reconcile+"?dryRun=1", nil), "cleared", cleared, "dryRun", "true")
	expect(t, r.Do(reconcile+"?dryRun", nil), "cleared", cleared, "dryRun", "true")
	r.Refused(reconcile+"?dry-run=1", nil, 422, "pass dryRun=1")
	r.Refused(reconcile+"?dryRun=1%", nil, 422, "not URL-encoded")
	expect(t, r.lambda().Do(reconcile, nil), "cleared", cleared, "dryRun", "false")
	expect(t, r.Do(reconcile, nil), "cleared", "[]")

	r.sql(`UPDATE roots SET status = 'absent'`)
	r.lambda().Refused(reconcile, nil, 409, "no account")
}

func TestAPurgeKeepsTheHistoryOfAForkThatIsNotStaged(t *testing.T) {
	t.Parallel()
	for _, forked := range []string{"before the trash", "in the trash"} {
		r := newRig(t)
		r.setPolicy("%2Ftmp%2Fdemo%2Fshop-api", apitest.Body{"excluded": true})
		for _, key := range []string{"rewind", "rewind2"} {
			write(r.rollout(key), read(corpus("codex/"+rollouts()[key].Get("file").Str)))
		}
		parent := "/api/claude-sessions/" + threadOf("rewind").String()
		if forked == "in the trash" {
			r.Do("DELETE "+parent, nil)
		}
		fork := r.forkOfRewound()
		files := tree(r.codex)
		r.rescan()
		if forked == "in the trash" {
			r.sql(`UPDATE conversations SET trashed_at = trashed_at - interval '31 days'`)
			same(t, "purged", must.Get(r.Sweep(r.ctx)).ConversationsPurged, 1)
		} else {
			r.Do("DELETE "+parent+"?purge=1", nil)
			expect(t, r.Get("/api/transcripts/storage"), "conversations", "1")
		}
		r.rescan()
		same(t, "the files of a fork made "+forked, tree(r.codex), files)
		check(os.RemoveAll(r.codex))
		r.rescan()
		same(t, "the history of a fork made "+forked, r.prompts(fork), []string{"Kept prompt", "Replacement prompt"})
	}
}

func TestTheExportOfAnExcludedPopulationLeavesOutTheTrash(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.setPolicy(botsDir, apitest.Body{"excluded": true})
	kept, trashed := r.start(bots, "a"), r.start(bots, "b")
	write(r.claude+"/"+trashed.folder()+"/tool-results/a.txt", "output")
	r.rescan()
	r.Do("DELETE "+trashed.route(), nil)
	same(t, "the export", r.export(bots), map[string]string{kept.name(): read(r.path(kept))})
	r.say(trashed, trashed.user("again"))
	same(t, "the export after a new message", r.export(bots), tree(r.claude))
}
