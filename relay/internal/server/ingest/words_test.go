package ingest

import (
	"fmt"
	"math/rand"
	"net/url"
	"slices"
	"strings"
	"testing"

	"commander/relay/internal/testing/must"
	"commander/shared/search"
)

// searchAll pages through a search, and returns the ids of the messages.
func (r *rig) searchAll(q string) (found []string) {
	for cursor := ""; ; {
		page := r.Get("/api/transcripts/search?limit=60&role=user&q=" + url.QueryEscape(q) + "&cursor=" + cursor)
		found = append(found, texts(page.Get("hits.#.messageId"))...)
		if cursor = page.Get("nextCursor").Str; cursor == "" {
			return found
		}
	}
}

func TestSearchAgreesWithAPlainScanHoweverTheWordsAreIndexed(t *testing.T) {
	t.Parallel()
	type prompt struct {
		chat     *chat
		id, text string
	}
	r, random := newRig(t), rand.New(rand.NewSource(1))
	frequency := rand.NewZipf(random, 1.3, 1, 3000)
	word := func() string { return fmt.Sprintf("w%dEnd", frequency.Uint64()) }
	var prompts []prompt // newest first
	compare := func(when string) {
		t.Helper()
		rare := strings.Fields(prompts[0].text)[0]
		for _, q := range []string{
			"w0End", "w1", "end", rare, rare + " w0End ", `"w0End w1End"`, word() + " " + word(), "w12", "absent", "登录",
		} {
			query := must.Get(search.Parse(q))
			var want []string
			for _, p := range prompts {
				if _, found := query.Locate(p.text); found {
					want = append(want, p.id)
				}
			}
			same(t, q+", "+when, r.searchAll(q), want)
		}
	}

	var chats []*chat
	for _, count := range []int{700, 40, 40, 90, 40, 5} {
		c := newChat(shop)
		chats = append(chats, c)
		var records []string
		for range count {
			words := []string{fmt.Sprintf("only%dx%d", len(chats), len(records)), []string{"请登录", "ok"}[random.Intn(2)]}
			for range 1 << random.Intn(9) {
				words = append(words, word())
			}
			text := strings.Join(words, " ")
			records = append(records, c.user(text))
			prompts = slices.Insert(prompts, 0, prompt{c, c.parent.(string), text})
		}
		r.say(c, records...)
		check(r.Keep(r.ctx, c.id))
		if len(chats) == 1 {
			compare("before there is a run")
		}
		r.rescan()
	}
	const runs = `SELECT (last - first + 1)::text FROM word_runs ORDER BY first`
	same(t, "the runs, merged as they came", r.sql(runs), []string{"700", "170", "40"})
	compare("with runs, and messages after them")

	const pagesWithItsWords = `SELECT run::text FROM word_pages WHERE data LIKE '%only3x%'`
	same(t, "it is indexed before the purge", len(r.sql(pagesWithItsWords)) > 0, true)
	check(r.db.TrashConversation(r.ctx, chats[2].id, 0, true))
	prompts = slices.DeleteFunc(prompts, func(p prompt) bool { return p.chat == chats[2] })
	same(t, "the purged words", r.sql(pagesWithItsWords), nil)
	compare("with a run missing after a purge")
	r.rescan()
	same(t, "the runs, made again", r.sql(runs), []string{"700", "170", "40"})
	same(t, "the purged words, by then", r.sql(pagesWithItsWords), nil)
	compare("once it is made again")
}
