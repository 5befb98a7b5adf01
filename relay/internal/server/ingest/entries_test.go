package ingest

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/testing/must"
	"commander/shared/store/storetest"
)

func TestAMessageWithoutATimeHasItsConversations(t *testing.T) {
	t.Parallel()
	r, c := newRig(t), newChat(shop)
	r.say(c, `{"type":"user","message":{"role":"user","content":"timeless"}}`+"\n")
	r.rescan()
	want := r.entry(c.id).Get("firstTs").Str
	expect(t, r.Get(c.route()+"/prompts"), "messages.0.ts", want)
	expect(t, r.search("timeless", "&from=2020-01-01"), "0.ts", want)
	expect(t, r.search("timeless", "&sid="+c.id.String()), "0.ts", want)
}

func TestTitlesAndPromptsAreWhatThePersonTyped(t *testing.T) {
	t.Parallel()
	r, c := newRig(t), newChat(shop)
	r.say(c, `{"type":"summary","summary":"Another file's title","leafUuid":"`+uuid.NewString()+`"}`+"\n",
		c.user("<local-command-caveat>Caveat: ignore these</local-command-caveat>", fields{"isMeta": true}),
		c.user("<ide_opened_file>The user opened a.go</ide_opened_file>"),
		c.user("<command-name>/clear</command-name>"), c.turn("fix login"))
	r.rescan()
	expect(t, r.entry(c.id), "title", "fix login", "userPrompts", "1", "summary", "Done.", "lastApiError", "null")

	queued := fields{"type": "queued_command", "prompt": "also the pelican"}
	failure := fields{"model": "<synthetic>", "content": "API Error: 400 no"}
	r.say(c, c.record("attachment", nil, fields{"attachment": queued}),
		c.record("assistant", failure, fields{"isApiErrorMessage": true, "apiErrorStatus": 400}))
	r.rescan()
	expect(t, r.entry(c.id), "userPrompts", "2", "lastApiError.status", "400")
	same(t, "prompts", r.prompts(c.id), []string{"fix login", "also the pelican"})
	expect(t, r.search("pelican"), "0.role", "user")

	for _, title := range []string{"Okapi hunt", "Tapir hunt"} {
		write(r.claude+"/"+c.folder()+"/custom-title.json", `{"customTitle":"`+title+`"}`)
		r.rescan()
		expect(t, r.search("hunt"), "#", "1", "0.role", "title", "0.title", title)
	}
}

func TestTheProjectComesFromCwd(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	chats := []*chat{r.start("/a/b_c", "heron"), r.start("/a/b/c", "heron")}
	r.rescan()
	for _, c := range chats {
		project := storetest.Project(t, r.db, "one", c.cwd).ID.String()
		expect(t, r.index("project="+project),
			"sessions.#", "1", "sessions.0.cwd", c.cwd, "sessions.0.dir", "-a-b-c", "sessions.0.project", project)
		same(t, "hits", texts(r.search("heron", "&project="+project).Get("#.sid")), ids(c))
		same(t, "newest", must.Get(r.Newest(r.ctx, "claude", c.cwd)), []uuid.UUID{c.id})
	}
	expect(t, r.index("project=-a-b-c"), "sessions.#", "2")
}

func TestARewrittenFileStartsAGenerationAndKeepsTheOld(t *testing.T) {
	t.Parallel()
	r, c := newRig(t), newChat(shop)
	first, second := c.turn("keep apple"), c.turn("drop mango")
	r.say(c, first, second)
	r.rescan()
	old := r.entry(c.id).Get("copy").Str

	write(r.path(c), first)
	r.rescan()
	expect(t, r.index(""),
		"sessions.#.userPrompts", "[1,2]", "sessions.#.onDisk", "[true,false]", "sessions.#.generation", "[1,0]")
	same(t, "the old prompts", r.prompts(c.id, "copy="+old), []string{"keep apple", "drop mango"})
	expect(t, r.search("mango"), "0.copy", old)
	r.restore(c)
	same(t, "a file that was cut short on purpose", read(r.path(c)), first)

	st := must.Get(os.Stat(r.path(c)))
	write(r.path(c), strings.Replace(first, "apple", "lemon", 1))
	check(os.Chtimes(r.path(c), st.ModTime(), st.ModTime()))
	r.rescan()
	same(t, "the prompts", r.prompts(c.id), []string{"keep lemon"})
	files := r.export(shop)
	same(t, "the export",
		[]string{files["generations/0/"+c.name()], files[c.name()]}, []string{first + second, read(r.path(c))})
	expect(t, r.usage(c.id), "outputTokens", "20")
}

func TestAnEditInsideALargeGrowingFileIsCaughtOnceItIsQuiet(t *testing.T) {
	t.Parallel()
	r, c := newRig(t), newChat(shop)
	padding := `{"type":"api-request","pad":"` + strings.Repeat("p", verifyWhole) + "\"}\n"
	r.say(c, padding, c.turn("secret"), padding)
	r.rescan()
	write(r.path(c), strings.Replace(read(r.path(c)), "secret", "hidden", 1)+c.turn("more"))
	r.rescan()
	must.Get(r.merge(r.ctx, time.Now().Add(time.Minute)))
	same(t, "prompts", r.prompts(c.id), []string{"hidden", "more"})
}

func TestARewoundTurnIsMarkedAndStillBilledAndFound(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	c := r.start(shop, "alpha")
	afterAlpha := c.parent
	r.say(c, c.turn("bravo"))
	r.rescan()
	c.parent = afterAlpha
	r.say(c, c.turn("charlie"))
	r.rescan()
	expect(t, r.Get(c.route()+"/prompts"), `messages.#(abandoned==true)#.text`, `["bravo","Done."]`)
	brief := r.Do("POST "+c.route()+"/brief", nil).Get("markdown").Str
	if strings.Contains(brief, "bravo") || !strings.Contains(brief, "charlie") {
		t.Errorf("the brief is wrong:\n%s", brief)
	}
	expect(t, r.usage(c.id), "outputTokens", "30")
	expect(t, r.search("bravo"), "#", "1")
}
