package node_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/gorilla/websocket"

	"commander/relay/internal/server/node"
	"commander/relay/internal/server/node/nodetest"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/testkit"
)

type body = apitest.Body

var expect = apitest.Expect

// script starts a session that runs a shell script.
func script(n *nodetest.Node, text string) apitest.Session {
	n.T.Helper()
	return n.Start(n.Repo, "shell", body{"args": []string{"-c", text}})
}

func resize(cols, rows int) body { return body{"type": "resize", "cols": cols, "rows": rows} }

func TestSocketsAreRefusedBeforeAnyProcessStarts(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t)
	parked, trashed := n.Start(n.Repo, "shell"), n.Start(n.Repo, "shell")
	n.Do("DELETE "+trashed.Path, nil)
	n.Restart()
	from := func(origin string) apitest.Client {
		c := n.Client
		c.Header = http.Header{"Origin": {origin}}
		return c
	}
	base := n.Get("/api/client-config").Get("wsUrl").Str
	url := func(session, project string) string { return base + "?session=" + session + "&project=" + project }
	good := url(parked.ID, n.Repo)
	for name, c := range map[string]struct {
		client apitest.Client
		url    string
		status int
	}{
		"no token":           {n.As(""), good, 401},
		"token in the query": {n.As(""), good + "&token=" + n.Token, 401},
		"wrong token":        {n.As("cmdr_wrong"), good, 401},
		"embedded":           {n.NewToken("embedded", "session-manager"), good, 403},
		"foreign origin":     {from("https://example.com"), good, 403},
		"another local port": {from("http://127.0.0.1:3000"), good, 403},
		"opaque origin":      {from("null"), good, 403},
		"foreign events":     {from("http://localhost:3000"), base + "/events", 403},
		"another project":    {n.Client, url(parked.ID, n.Project(n.Home.Dir)), 403},
		"no ids":             {n.Client, base, 400},
		"not a UUID":         {n.Client, url("1", n.Repo), 400},
		"unknown session":    {n.Client, url(uuid.NewString(), n.Repo), 404},
		"unknown project":    {n.Client, url(parked.ID, uuid.NewString()), 404},
		"trashed":            {n.Client, url(trashed.ID, n.Repo), 409},
		"another node":       {n.Client, strings.Replace(good, base, "ws"+n.Beside("two").URL[4:]+"/ws", 1), 421},
	} {
		if _, status, problem := c.client.TryDial(c.url); status != c.status || problem.Get("detail").Str == "" {
			t.Errorf("%s: %d %s, want %d", name, status, problem.Raw, c.status)
		}
	}
	n.Refused("GET /ws?session="+parked.ID+"&project="+n.Repo, nil, 400, "only WebSockets")
	from("http://127.0.0.1:3000").Refused("GET /api/sessions", nil, 403, "--allow-origin")
	expect(t, parked.Now(), "process", "parked")

	browser := n.As("")
	browser.Header = http.Header{"Origin": {n.URL}, "Sec-Websocket-Protocol": {"commander.v1, bearer." + n.Token}}
	ws := browser.Dial(url(strings.ToUpper(parked.ID), strings.ToUpper(n.Repo)))
	if ws.Await("status", "process", "live"); ws.Subprotocol() != "commander.v1" {
		t.Errorf("subprotocol %q", ws.Subprotocol())
	}
	if strings.Contains(n.Log(), n.Token) {
		t.Error("the log has the token")
	}
}

func TestAViewerTokenOnlyWatches(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t)
	s := n.Start(n.Repo, "shell")
	watcher := n.NewToken("viewer", "session-manager")
	ws := watcher.Dial(s.Get("wsUrl").Str)
	for _, frame := range []body{{"type": "input", "data": "exit\r"}, resize(50, 10), {"type": "revive"}} {
		ws.Send(frame)
		ws.Await("error", "code", "read_only")
	}
	s.Send("echo $((6*7))")
	ws.Sees("42")
	expect(t, s.Now(), "cols", "120")

	n.Restart()
	for _, ws := range []*apitest.Socket{watcher.Dial(s.Get("wsUrl").Str), n.Dial(s.Get("wsUrl").Str + "&resume=0")} {
		expect(t, ws.Next(), "type", "snapshot")
		ws.Sees("42")
		expect(t, ws.Next(), "type", "status", "process", "parked")
		ws.Await("session_dead", "reason", "parked")
	}
	expect(t, s.Now(), "process", "parked")
}

func TestAnExitComesAfterAllOutputAndWaitsForRevive(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t)
	s := script(n, "echo ready; read x; seq 20000; exit 3")
	ws := s.Open()
	ws.Sees("ready")
	ws.Send(body{"type": "revive"}) // means nothing yet
	ws.Type("\r")
	ws.Await("session_dead", "reason", "exited", "exitCode", "3")
	if !strings.HasSuffix(ws.Text(), "20000") {
		t.Errorf("the end is missing: %s", ws.Text())
	}
	expect(t, s.Now(), "process", "exited", "ending.exitCode", "3")

	late := s.Open()
	late.Await("session_dead", "exitCode", "3")
	if late.Text() != ws.Text() {
		t.Errorf("a later viewer sees %s", late.Text())
	}
	late.Type("x")
	late.Await("error", "code", "not_live")
	late.Send(body{"type": "revive"})
	for _, viewer := range []*apitest.Socket{ws, late} {
		viewer.Await("snapshot")
		expect(t, viewer.Next(), "type", "status", "process", "live", "viewers", "2")
		viewer.Sees("ready")
	}
}

func TestSplitCharactersAndSequencesArriveWhole(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t)
	s := script(n, `stty -echo; printf 'a\342'; read x; printf '\224\200b\033[3'; read x; `+
		`printf '1mc\033]0;\342\234\263 t\007d'; read x`)
	first := s.Open()
	first.Sees("a")
	second := s.Open()
	first.Type("\r")
	first.Sees("b")
	third := s.Open()
	third.Await("status")
	first.Type("\r")
	for _, ws := range []*apitest.Socket{first, second, third} {
		if ws.Sees("d"); ws.Text() != "a─bcd" {
			t.Errorf("a viewer sees %q", ws.Text())
		}
	}
}

func TestViewersWhoJoinDuringAFloodMissNothing(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t)
	s := script(n, `echo ready; read x; seq 150000; echo done; read x`)
	viewers := []*apitest.Socket{s.Open()}
	viewers[0].Sees("ready")
	viewers[0].Type("\r")
	for range 5 {
		viewers[0].Await("output")
		viewers = append(viewers, s.Open())
	}
	s.Shows("done")
	last := s.Open()
	last.Sees("done")
	for i, ws := range viewers {
		if ws.Sees("done"); string(ws.Terminal.Snapshot()) != string(last.Terminal.Snapshot()) {
			t.Errorf("viewer %d has another screen or scrollback", i)
		}
	}
}

func TestModesSurviveAFloodAndOnlyTheStalledViewerSkipsIt(t *testing.T) {
	t.Parallel()
	// The stalled viewer answers no ping either, for however long the flood takes.
	n := nodetest.Start(t, func(c *node.Config, _ *testkit.Home) { c.PingEvery = time.Hour })
	const size = 50 << 20
	s := script(n, fmt.Sprintf(`printf '\033[?1049h\033[?2004h\033[?1002h\033[?1006hready'; read x; `+
		`head -c %d /dev/zero | tr '\0' '#'; echo done; read x`, size))
	healthy, stalled := s.Open(), s.Open()
	healthy.Sees("ready")
	stalled.Sees("ready")
	healthy.Type("\r")
	for got := 0; got < size; {
		_, data, err := healthy.ReadMessage()
		if err != nil {
			t.Fatalf("after %d bytes: %v", got, err)
		}
		got += strings.Count(string(data), "#")
	}
	for name, ws := range map[string]*apitest.Socket{"stalled": stalled, "new": s.Open()} {
		snapshot := ws.Await("snapshot").Get("data").Str
		for _, mode := range []string{"1049", "2004", "1002", "1006"} {
			if !strings.Contains(snapshot, mode) {
				t.Errorf("the %s viewer has lost mode %s", name, mode)
			}
		}
		ws.Sees("done")
	}
}

func TestAChildThatReadsNothingBlocksNobody(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t)
	s := script(n, `stty raw -echo; echo ready; until [ -e go ]; do sleep 0.05; done; `+
		`head -c 4000000 | tr -d x | wc -c; sleep 600`)
	ws := s.Open()
	ws.Sees("ready")
	for range 8 {
		ws.Type(strings.Repeat("x", 500_000))
	}
	ws.Type(strings.Repeat("y", 500_000))
	ws.Await("error", "code", "input_full")
	ws.Send(resize(70, 20))
	ws.Await("resized", "cols", "70")
	s.Open().Sees("ready")
	script(n, "touch go")
	ws.Sees("0") // every x arrived, and no y
}

func TestAQueryGetsOneReplyHoweverManyWatch(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t)
	s := script(n, `stty raw -echo; echo ready; for i in 0 1 3 4; do head -c 1 >/dev/null; printf '\033[H\033[6n'; `+
		`printf '%s:%s\r\n' $i "$(head -c 6 | tr '\033' E)"; done; head -c 1; sleep 600`)
	s.Shows("ready")
	var viewers []*apitest.Socket
	for _, count := range []int{0, 1, 3, 4} {
		for len(viewers) < count {
			viewers = append(viewers, s.Open())
		}
		s.Press("x")
		s.Shows(fmt.Sprintf("%d:E[1;1R", count))
	}
	s.Press("!") // the next byte that the child reads, unless a reply is left over
	for _, ws := range viewers {
		ws.Until("the last key", func(f apitest.JSON) bool {
			if strings.Contains(f.Get("data").Str, "[6n") {
				t.Errorf("a viewer was sent the query: %s", f.Raw)
			}
			return strings.HasSuffix(ws.Text(), "\n!")
		})
	}
}

func TestTheSizeFollowsWhoTypedLast(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t)
	s := script(n, `while read x; do echo "${x##*x}: $(stty size)"; done`)
	step := 0
	// ask has the child say its size, through the input route, which never changes it.
	ask := func(want string) {
		t.Helper()
		step++
		s.Send(fmt.Sprint("x", step))
		s.Shows(fmt.Sprintf("%d: %s", step, want))
	}
	desk, phone, silent := s.Open(), s.Open(), s.Open()
	desk.Await("status", "viewers", "3")
	desk.Send(resize(200, 50))
	phone.Await("resized", "cols", "200", "rows", "50")
	desk.Type("desk")
	phone.Sees("desk")
	phone.Send(resize(45, 20))
	phone.Send(body{"type": "chat_send", "text": "dropped"})
	phone.Type("\x1b[<0;3;4M\x1b[O")
	phone.Sees("4M") // echoed
	ask("50 200")

	phone.Type("phone")
	desk.Await("resized", "cols", "45", "rows", "20")
	silent.Type("silent")
	desk.Sees("silent")
	ask("20 45")
	desk.Send(body{"type": "resize", "cols": 9999, "rows": -1, "take": true})
	phone.Await("resized", "cols", "500", "rows", "5")
	ask("5 500")
	silent.Close()
	desk.Close()
	phone.Await("resized", "cols", "45")
}

func TestMalformedFramesAreDroppedAndHugeOnesEndTheSocket(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t)
	ws := n.Start(n.Repo, "shell").Open()
	const limit = 1 << 20
	for _, frame := range []string{
		"", "{", "null", "[]", `{"type":7}`, `{"type":"nonsense"}`, `{"type":"input","data":1}`, `{"type":"resize"}`,
		`{"type":"chat_send","text":"x"}`, strings.Repeat("[", limit),
	} {
		if err := ws.WriteMessage(websocket.TextMessage, []byte(frame)); err != nil {
			t.Fatal(err)
		}
	}
	ws.Type("stty size\r")
	ws.Sees("40 120")
	if count := strings.Count(n.Log(), "malformed"); count != 1 {
		t.Errorf("logged %d times", count)
	}
	ws.Type(strings.Repeat("x", limit))
	if code := ws.Closed(); code != 1009 {
		t.Errorf("closed with %d", code)
	}
}

func TestAPeerThatIgnoresPingsIsDropped(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t, func(c *node.Config, _ *testkit.Home) { c.PingEvery = time.Second })
	s := n.Start(n.Repo, "shell")
	healthy := s.Open()
	s.Open() // never read, so it answers no ping
	healthy.Await("status", "viewers", "2")
	healthy.Await("status", "viewers", "1")
	healthy.Type("echo $((6*7))\r")
	healthy.Sees("42")
}

func TestAnExpiredTokenLosesItsSockets(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t)
	soon := time.Now().Add(4 * time.Second)
	made := n.Do("POST /api/tokens", body{"name": "brief", "scope": "viewer", "expiresAt": soon})
	if code := n.As(made.Get("token").Str).Events().Closed(); code != 1008 {
		t.Errorf("closed with %d", code)
	}
}
