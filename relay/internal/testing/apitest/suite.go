package apitest

import (
	"net/url"
	"path/filepath"
	"strings"
	"testing"
)

// Suite tests the routes and sockets that every host must serve alike. c has an
// owner's token, and node is up, on this machine, with a shell.
func Suite(t *testing.T, c Client, node string) {
	for name, test := range map[string]func(*testing.T, Client, project){
		"ClientConfigNamesASocket":          clientConfig,
		"ProjectsAreAddedMovedAndRemoved":   projects,
		"ASessionIsTypedIntoAndStopped":     sessionLife,
		"ASessionIsEditedAndTrashed":        sessionEdits,
		"ARepeatedStartGivesTheFirstAnswer": repeatedStart,
		"CarryingOnNeedsAFailedTurn":        carryOnRules,
		"AQueueIsEditedAndPaused":           queueEdits,
		"AgentsAreDescribed":                agentsAreDescribed,
		"APersonaIsSavedUsedAndDeleted":     personaLife,
		"AScheduleIsSavedPausedAndDeleted":  scheduleLife,
		"ATreeIsReadAndStopped":             loneTree,
		"TypedDatesBecomeTimes":             typedDates,
		"ATaskIsStartedOnceAndRetried":      taskLife,
		"ChangesAreReviewedAndReverted":     reviewing,
		"WorkIsMergedDiscardedAndRestored":  landing,
		"AConversationIsMaskedAndShared":    maskedAndShared,
		"AFileLeadsToItsConversations":      fileHistory,
		"ARepositoryIsOneHistory":           repositoryHistory,
		"BlameRefusesWhatItCannotRead":      blameRefusals,
		"PackedFilesAreTrashedAndPurged":    packedFiles,
		"ToolOutputIsSearchedAndRead":       toolOutput,
		"AnInvitationWorksOnce":             invitation,
		"ListsArePaged":                     paging,
		"ASignInLinkWorksOnce":              signIn,
		"TokensNeverExceedTheirMaker":       delegation,
		"BadRequestsNameTheirCause":         badRequests,
	} {
		t.Run(name, func(t *testing.T) {
			c := c.In(t)
			test(t, c, newProject(t, c, node))
		})
	}
}

const noSuchID = "00000000-0000-4000-8000-000000000001"

func clientConfig(t *testing.T, c Client, p project) {
	cfg := c.Get("/api/client-config")
	socket := must(t, func() (*url.URL, error) { return url.Parse(cfg.Get("wsUrl").Str) })
	Expect(t, cfg, "wsPort", socket.Port(), "token.scope", "full")
	Expect(t, c.Get("/api/nodes"), `nodes.#(name=="`+p.node+`").up`, "true")
	Expect(t, c.As("").Get("/healthz"), "status", "ok")

	events := c.Events()
	s := c.Start(p.id, "shell")
	events.Await("session", "session.id", s.ID, "session.process", "live", "session.wsUrl", s.Get("wsUrl").Str)
	s.Post("stop")
	events.Await("session", "session.id", s.ID, "session.process", "exited")
}

func projects(t *testing.T, c Client, p project) {
	for _, typed := range []string{p.dir + "/", `"` + p.dir + `"`, " '" + p.dir + "/'\n", p.dir + "/sub/.."} {
		Expect(t, c.Do("POST /api/projects", Body{"path": typed, "node": p.node}), "id", p.id, "path", p.dir)
	}
	sub := filepath.Join(p.dir, "sub")
	folders := c.Get("/api/nodes/" + url.PathEscape(p.node) + "/folders?path=" + url.QueryEscape(p.dir))
	Expect(t, folders, "path", p.dir, "folders.0.path", sub)
	c.Refused("POST /api/projects", Body{"path": p.dir + "/gone", "node": p.node}, 422, "does not exist")

	path := "/api/projects/" + p.id
	s := c.Start(p.id, "shell")
	c.Refused("PATCH "+path, Body{"path": sub}, 409, "live sessions")
	c.Refused("DELETE "+path, nil, 409, "still has sessions")
	s.Post("stop")
	Expect(t, c.Do("PATCH "+path, Body{"path": sub, "name": "moved"}), "path", sub, "name", "moved")
	Expect(t, c.Get(path+"/birth?agent=claude"), "kind", "blank")
	s.Post("revive")
	s.Send(`echo "in ${PWD##*/}"`)
	s.Shows("in sub")
	c.Do("DELETE "+s.Path, nil)
	c.Do("DELETE "+path, nil)
	c.Refused("GET "+s.Path, nil, 404, "no session")
}

func sessionLife(t *testing.T, c Client, p project) {
	s := c.Start(p.id, "shell", Body{"cols": 90, "rows": 30})
	Expect(t, s.JSON, "project_id", p.id, "process", "live", "state", "open", "surface", "terminal",
		"claude_session_id", "null", "activity", "null", "unread", "null", "birth.kind", "blank")
	ws := s.Open()
	Expect(t, ws.Next(), "type", "snapshot", "cols", "90", "rows", "30")
	Expect(t, ws.Next(), "type", "status", "process", "live", "viewers", "1")
	ws.Type("echo $((6*7))é\r")
	ws.Sees("42é")
	s.Shows("42é")

	Expect(t, c.Get(s.Path+"/request"), "request", "null")
	Expect(t, c.Get("/api/requests"), "requests", "[]")
	c.Refused("POST "+s.Path+"/answer", Body{"requestId": "gone", "optionId": "1"}, 409, "already been answered")

	Expect(t, s.Post("restart-cc"), "process", "live")
	ws.Await("snapshot")
	s.Send("echo $((7*8))")
	ws.Sees("56")

	Expect(t, s.Post("stop"), "process", "exited")
	ws.Await("session_dead", "reason", "stopped")
	if screen := s.Screen(); !strings.Contains(screen, "56") {
		t.Errorf("the last screen is lost: %q", screen)
	}
	c.Refused("POST "+s.Path+"/stop", nil, 409, "no live process")
	c.Refused("POST "+s.Path+"/restart-cc", nil, 409, "no live process")
	c.Refused("POST "+s.Path+"/input", Body{"text": "x"}, 409, "no live process")
}

func sessionEdits(t *testing.T, c Client, p project) {
	s := c.Start(p.id, "shell", Body{"name": "-x '$(y)'"})
	Expect(t, c.Get("/api/sessions/"+strings.ToUpper(s.ID)), "name", "-x '$(y)'")
	link := "ABCDEF00-0000-4000-8000-000000000001"
	Expect(t, s.Edit(Body{"name": " 名 ", "archived": true, "claude_session_id": link}),
		"name", "名", "state", "archived", "claude_session_id", strings.ToLower(link))
	c.Refused("PATCH "+s.Path, Body{"name": "other", "claude_session_id": "nope"}, 422, "UUID")
	Expect(t, s.Now(), "name", "名", "claude_session_id", strings.ToLower(link))
	Expect(t, s.Edit(Body{"claude_session_id": nil, "archived": false}), "claude_session_id", "null", "state", "open")

	ws := s.Open()
	c.Do("DELETE "+s.Path, nil)
	ws.Await("session_dead", "reason", "trashed")
	s.Becomes("state", "trashed", "process", "exited")
	Expect(t, c.Get("/api/sessions?project="+p.id), "sessions", "[]")
	Expect(t, c.Get("/api/sessions?state=trashed&project="+p.id), "sessions.0.id", s.ID)
	ws.Send(Body{"type": "revive"})
	ws.Await("error", "code", "trashed")
	Expect(t, s.Post("restore"), "state", "open", "process", "exited")
}

func paging(t *testing.T, c Client, p project) {
	var ids []string
	for range 3 {
		s := c.Start(p.id, "shell")
		s.Post("stop")
		ids = append(ids, s.ID)
	}
	list := "/api/sessions?limit=2&project=" + p.id
	first := c.Get(list)
	Expect(t, first, "sessions.#", "2", "sessions.0.id", ids[0], "sessions.1.id", ids[1], "sessions.1.name", "Shell 2")
	second := c.Get(list + "&cursor=" + url.QueryEscape(first.Get("nextCursor").Str))
	Expect(t, second, "sessions.#", "1", "sessions.0.id", ids[2], "nextCursor", "")
	c.Refused("GET "+list+"&cursor=nonsense", nil, 422, "cursor")
}

func badRequests(t *testing.T, c Client, p project) {
	create := func(fields Body, status int, cause string) {
		t.Helper()
		fields["project_id"] = p.id
		c.Refused("POST /api/sessions", fields, status, cause)
	}
	create(Body{"agent": "vim"}, 422, "agent")
	create(Body{"agent": "shell", "surface": "chat"}, 422, "no chat surface")
	create(Body{"agent": "shell", "prompt": "hello"}, 422, "takes no prompt")
	create(Body{"agent": "claude", "birth": "resume"}, 422, "needs from")
	create(Body{"agent": "claude", "birth": "fork", "from": noSuchID}, 404, "neither on disk nor kept")
	create(Body{"agent": "claude", "account": "nobody"}, 422, `account named "nobody"`)
	create(Body{"agent": "claude", "permissionMode": "anything"}, 422, "acceptEdits")
	create(Body{"agent": "claude", "args": []string{"--resume=x"}}, 422, "--resume")
	create(Body{"agent": "shell", "name": "a\x00b"}, 422, "NUL")
	create(Body{"agent": "claude", "prompt": strings.Repeat("x", 100_001)}, 422, "100000 bytes")
	c.Refused("POST /api/sessions", Body{"project_id": noSuchID, "agent": "shell"}, 404, "no project")
	c.Refused("POST /api/sessions", []byte(`{"project_id":`), 400, "JSON")
	c.Refused("POST /api/sessions", make([]byte, 2<<20+1), 413, "limit")
	c.Refused("GET /api/sessions/nope", nil, 422, "id")
	c.Refused("GET /api/nothing", nil, 404, "no route")
	Expect(t, c.Get("/api/sessions?state=open,archived,trashed&project="+p.id), "sessions", "[]")
}
