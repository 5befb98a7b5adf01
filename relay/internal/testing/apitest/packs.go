package apitest

import (
	"fmt"
	"os"
	"testing"
	"time"
)

func packedFiles(t *testing.T, c Client, p project) {
	const enoughToPack = 32
	root := p.claudeRoot(c)
	var routes []string
	for i := range enoughToPack {
		conversation := NewTranscript(t, p.dir).Prompt(fmt.Sprintf("packed%dend", i))
		if err := os.Chtimes(conversation.Save(root), time.Time{}, time.Now().Add(-time.Hour)); err != nil {
			t.Fatal(err)
		}
		routes = append(routes, "/api/claude-sessions/"+conversation.ID)
	}
	c.Rescan()
	if swept := c.Do("POST /api/admin/sweep", nil); swept.Get("filesPacked").Int() < enoughToPack {
		t.Fatalf("the sweep gave %s", swept.Raw)
	}

	c.Do("DELETE "+routes[1], nil)
	Expect(t, c.Get("/api/transcripts/search?q=packed1end"), "hits.#", "0")
	// Each is read from what the purges before it have left of the pack, and one was in the trash meanwhile.
	for i, route := range routes {
		if i == 1 {
			c.Do("POST "+route+"/restore", nil)
		}
		word := fmt.Sprintf("packed%dend", i)
		Expect(t, c.Get(route+"/prompts"), "messages.0.text", word)
		c.Do("DELETE "+route+"?purge=1", nil)
		Expect(t, c.Get("/api/transcripts/search?q="+word), "hits.#", "0")
	}
}
