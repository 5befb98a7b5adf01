package reading

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"commander/relay/internal/server/node/nodetest"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
	"commander/shared/auth"
	"commander/shared/secret/secrettest"
)

// visit returns all that a reader's browser gets for a link, but the date.
func visit(address string) (status int, whole string) {
	resp := must.Get(http.Get(address))
	defer resp.Body.Close()
	resp.Header.Del("Date")
	return resp.StatusCode, fmt.Sprint(resp.Header, string(must.Get(io.ReadAll(resp.Body))))
}

func database(n *nodetest.Node) *pgx.Conn {
	conn := must.Get(pgx.Connect(n.T.Context(), n.Config.DatabaseURL))
	n.T.Cleanup(func() { _ = conn.Close(n.T.Context()) })
	return conn
}

func TestAReaderSeesExactlyWhatWasPreviewed(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t)
	c := stateless(n)
	var s script
	first := s.ask("first prompt")
	s.ask("a mistake")
	s.parent = first
	s.ask("second prompt")
	s.use("Bash", object{"command": "make"}, "the build's output", false, nil)
	s.save(n, madeUp)

	snapshot := c.Do("POST "+at(madeUp, "snapshots"), nil)
	id := snapshot.Get("id").Str
	apitest.Expect(t, snapshot, "title", "first prompt", "messages", "3", "pages", "1", "detail", "full")
	apitest.Expect(t, c.Get("/api/shares"), "shares", "[]")
	preview := html(t, c, c.URL+"/api/snapshots/"+id)
	if !strings.Contains(preview, "the build&#39;s output") || strings.Contains(preview, "a mistake") {
		t.Errorf("the preview is %s", preview)
	}

	s.ask("a later prompt")
	s.save(n, madeUp)
	c.Refused("POST "+at(another, "shares"), apitest.Body{"snapshot": id}, 404, "another conversation")
	share := c.Do("POST "+at(madeUp, "shares"), apitest.Body{"snapshot": id})
	link := share.Get("url").Str
	same(t, "the reader's page", html(t, c.As(""), link), preview)
	same(t, "the file", html(t, c, c.URL+"/api/snapshots/"+id+"/file"), preview)
	same(t, "a repeat", c.Do("POST "+at(madeUp, "shares"), apitest.Body{"snapshot": id}).Raw, share.Raw)
	apitest.Expect(t, c.Get("/api/shares?sid="+madeUp), "shares.#", "1", "shares.0.url", link)
	if life := time.Until(share.Get("expiresAt").Time()); life.Round(time.Hour) != 7*24*time.Hour {
		t.Errorf("the link lasts %s", life)
	}

	// The link is no token, and the page names nothing else.
	c.As(link[strings.LastIndex(link, "/")+1:]).Refused("GET "+at(madeUp, "prompts"), nil, 401, "token")
	if strings.Contains(preview, madeUp) || strings.Contains(preview, id) {
		t.Error("the page has an id")
	}

	plain := html(t, c.As(""), c.Do("POST "+at(madeUp, "shares"), apitest.Body{"detail": "plain"}).Get("url").Str)
	if strings.Contains(plain, "s output") || !strings.Contains(plain, "a later prompt") {
		t.Errorf("the plain page is %s", plain)
	}
}

func TestEveryEndedLinkLooksTheSameAndGuessingIsSlowed(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t)
	var s script
	s.ask("hello")
	s.save(n, madeUp)
	s.save(n, another)
	share := func(sid string) apitest.JSON { return n.Do("POST "+at(sid, "shares"), nil) }
	kept, revoked, expired, trashed := share(madeUp), share(madeUp), share(madeUp), share(another)
	n.Do("DELETE /api/shares/"+revoked.Get("id").Str, nil)
	n.Refused("DELETE /api/shares/"+revoked.Get("id").Str, nil, 404, "no share")
	must.Get(database(n).Exec(t.Context(), `UPDATE shares SET expires_at = now() WHERE id = $1`, expired.Get("id").Str))
	n.Do("DELETE /api/claude-sessions/"+another, nil)
	n.Refused("POST "+at(another, "shares"), nil, 409, "in the trash")
	n.Do("POST "+at(another, "restore"), nil)
	n.Refused("POST "+at(madeUp, "shares"), apitest.Body{"expiresAt": time.Now().Add(-time.Minute)}, 422, "future")
	same(t, "listed", strs(n.Get("/api/shares").Get("shares.#.id")), []string{kept.Get("id").Str})

	status, unknown := visit(n.URL + "/api/shared/" + auth.NewCode())
	same(t, "status", status, 404)
	for _, ended := range []apitest.JSON{revoked, expired, trashed} {
		_, got := visit(ended.Get("url").Str)
		same(t, "an ended link", got, unknown)
	}
	status, page := visit(kept.Get("url").Str)
	if status != 200 || !strings.Contains(page, "Content-Security-Policy:[default-src 'none';") {
		t.Errorf("the kept link gives %d %s", status, page)
	}

	for tries := 0; status != http.StatusTooManyRequests; tries++ {
		if status, _ = visit(n.URL + "/api/shared/" + auth.NewCode()); tries == 100 {
			t.Fatal("guessing is not slowed")
		}
	}
	apitest.Eventually(t, func() string {
		if status, _ := visit(kept.Get("url").Str); status != 200 {
			return "the address stays locked out"
		}
		return ""
	})
}

func TestALongShareIsPagedAndSavedInParts(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t)
	var s script
	for i := range 12 {
		s.ask(fmt.Sprintf("prompt-%d %s", i, filler(200_000)))
	}
	s.save(n, madeUp)
	exclude(n, madeUpDir) // so the node reads it from its disk
	c := stateless(n)
	share := c.Do("POST "+at(madeUp, "shares"), nil)
	link, file := share.Get("url").Str, c.URL+"/api/snapshots/"+share.Get("id").Str+"/file"
	apitest.Expect(t, share, "pages", "2")
	if !strings.HasPrefix(link, c.URL+"/") || !strings.Contains(html(t, c.As(""), link+"?page=2"), "prompt-11 ") {
		t.Errorf("%s does not lead to the end", link)
	}
	status, _ := visit(link + "?page=3")
	same(t, "past the end", status, 404)
	same(
		t,
		"parts",
		string(must.Get(fetch(c, file+"?part=1")))+string(must.Get(fetch(c, file+"?part=2"))),
		html(t, c, file),
	)
}

func TestAPurgeLeavesNoShareOrFinding(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t)
	plant(n, secrettest.Fakes(7)[:1])
	sid := plantedID(0)
	n.Do("POST "+at(sid, "shares"), nil)
	n.Do("POST "+at(sid, "snapshots"), nil)
	n.Get(secrets)
	db := database(n)
	tables := []string{"shares", "share_pages", "secret_scans", "secret_checks", "secret_findings"}
	filled := func() (names []string) {
		for _, table := range tables {
			if must.Get(db.Exec(t.Context(), `SELECT FROM `+table)).RowsAffected() > 0 {
				names = append(names, table)
			}
		}
		return names
	}
	same(t, "before", filled(), tables)
	n.Do("DELETE /api/claude-sessions/"+sid+"?purge=1", nil)
	same(t, "after", filled(), nil)
}
