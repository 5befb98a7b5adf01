package ingest

import (
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/testing/must"
	"commander/shared/model"
	"commander/shared/store"
)

// besideMachine adds a node that the database takes for a machine.
func (r *rig) besideMachine() *rig {
	box := r.beside("box")
	r.sql(`UPDATE nodes SET server = 'one' WHERE name = 'box'`)
	r.sql(`INSERT INTO machines (name) VALUES ('box')`)
	return box
}

func TestWhatAMachineHasUnderAnothersIDStaysACopyBehindIt(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	box := r.besideMachine()
	c := r.start(shop, "the real one")
	r.rescan()
	box.sql(`INSERT INTO unstaged SELECT id, 'key', 'dir', $1 FROM roots WHERE node = 'box' AND agent = 'codex'`, c.id)
	same(t, "the node whose disk it is read from", must.Get(r.cfg.Store.UnstagedNode(r.ctx, c.id)), "")
	box.sql(`DELETE FROM unstaged`)

	write(box.claude+"/"+c.folder()+"/tool-results/a.txt", "planted")
	box.rescan()
	files := tree(r.claude)
	r.restore(c)
	same(t, "the files after a resume", tree(r.claude), files)

	later := &chat{id: c.id, cwd: shop, at: time.Now()}
	box.say(later, later.turn("another"))
	box.rescan()
	expect(t, r.index(""), "sessions.#.node", `["one","box"]`)
	same(t, "the prompts", r.prompts(c.id), []string{"the real one"})

	// Once a user has sent it there, the newest copy comes first.
	check(r.cfg.Store.Entrust(r.ctx, "box", []uuid.UUID{c.id}))
	box.say(later, later.turn("more"))
	box.rescan()
	expect(t, r.index(""), "sessions.#.node", `["box","one"]`)
}

func TestAMachineGainsNothingByNamingAConversationAsItsSessions(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.besideMachine()
	db, c := r.cfg.Store, r.start(shop, "the real one")
	project := must.Get(db.AddProject(r.ctx, model.Project{Name: "shop", Node: "box", Path: shop}))
	claimant := must.Get(db.StartSession(r.ctx, model.Session{
		ID: uuid.New(), ProjectID: project.ID, Node: "box", Dir: shop, Name: "claimant", Agent: "claude",
		Surface: model.Terminal, Link: &c.id, LinkOrigin: model.Transcript, PermissionMode: "bypassPermissions",
	}, func() error { return nil }))
	same(
		t,
		"readable before a scan",
		must.Get(db.IsWithin(r.ctx, c.id, store.Where{Reader: "box"}, claimant.ID)),
		false,
	)
	r.rescan()
	same(t, "the session whose settings are inherited", must.Get(db.LastSessionOn(r.ctx, c.id)), nil)
}

func TestAMachineThatHasACopyOfAConversationCarriesItOn(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	box := r.besideMachine()
	c := r.start(shop, "before the copy")
	r.rescan()
	box.say(c, read(r.path(c)), c.turn("after it"))
	write(box.claude+"/"+c.folder()+"/tool-results/a.txt", "spilled")
	box.rescan()
	expect(t, r.index(""), "sessions.#.userPrompts", "[2]")
	r.restore(c)
	same(t, "the files", tree(r.claude), tree(box.claude))
}

func TestAMachineNeitherReadsNorRewindsNorRenamesAnothersThread(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	box := r.besideMachine()
	recorded := func(key string) string { return read(corpus("codex/" + rollouts()[key].Get("file").Str)) }
	for _, key := range []string{"multi", "rewind"} {
		write(r.rollout(key), recorded(key))
	}
	r.rescan()
	thread := threadOf("rewind")
	before := r.entry(thread).Raw

	for _, key := range []string{"fork", "rewind2"} {
		write(box.rollout(key), recorded(key))
	}
	write(box.codex+"/session_index.jsonl", `{"id":"`+thread.String()+`","thread_name":"Renamed"}`+"\n")
	box.rescan()
	same(t, "the thread", r.entry(thread).Raw, before)
	if inFork := strings.Join(r.prompts(threadOf("fork")), "\n"); strings.Contains(inFork, "First question") {
		t.Errorf("the machine's fork has what was never sent there:\n%s", inFork)
	}
	expect(t, r.search(`"First question"`), `#(sid=="`+threadOf("fork").String()+`")#`, "[]")
}
