package apitest

import (
	"cmp"
	"maps"
	"net/http"
	"strings"
)

// Session is a session as it was created.
type Session struct {
	JSON
	ID     string
	Path   string // "/api/sessions/<id>"
	Client Client
}

// Start creates a session, with any further fields of the request.
func (c Client) Start(project, agent string, more ...Body) Session {
	c.T.Helper()
	body := Body{"project_id": project, "agent": agent}
	for _, fields := range more {
		maps.Copy(body, fields)
	}
	created := c.Do("POST /api/sessions", body)
	id := created.Get("id").Str
	return Session{created, id, "/api/sessions/" + id, c}
}

// Now returns the session as it is now.
func (s Session) Now() JSON {
	s.Client.T.Helper()
	return s.Client.Get(s.Path)
}

// Post calls one of the session's actions, such as "stop".
func (s Session) Post(action string) JSON {
	s.Client.T.Helper()
	return s.Client.Do("POST "+s.Path+"/"+action, nil)
}

// Edit changes the session.
func (s Session) Edit(fields Body) JSON {
	s.Client.T.Helper()
	return s.Client.Do("PATCH "+s.Path, fields)
}

// Send submits text.
func (s Session) Send(text string) {
	s.Client.T.Helper()
	s.Client.Do("POST "+s.Path+"/input", Body{"text": text, "submit": true})
}

// Move gives the session another surface, once the commands that a CLI runs for itself after a turn have ended.
func (s Session) Move(surface string) (moved JSON) {
	s.Client.T.Helper()
	Eventually(s.Client.T, func() string {
		var status int
		status, moved = s.Client.Try("POST "+s.Path+"/surface", Body{"surface": surface})
		if status < http.StatusMultipleChoices {
			return ""
		}
		if moved.Get("code").Str != "busy" {
			s.Client.T.Fatalf("moving to %s: %d %s", surface, status, moved.Raw)
		}
		return moved.Raw
	})
	return moved
}

// Press types keys.
func (s Session) Press(keys string) {
	s.Client.T.Helper()
	s.Client.Do("POST "+s.Path+"/input", Body{"text": keys})
}

// Screen returns the visible text.
func (s Session) Screen() string {
	s.Client.T.Helper()
	return s.Client.Get(s.Path + "/screen").Get("text").Str
}

// glimpse is the screen for a complaint, or why there is none. A wait goes on while a host that has died is found out.
func (s Session) glimpse() string {
	_, reply := s.Client.Try("GET "+s.Path+"/screen", nil)
	return cmp.Or(reply.Get("text").Str, reply.Get("detail").Str)
}

// Shows waits until text is on the screen, and returns the screen.
func (s Session) Shows(text string) (screen string) {
	s.Client.T.Helper()
	Eventually(s.Client.T, func() string {
		if screen = s.Screen(); strings.Contains(screen, text) {
			return ""
		}
		return "no " + text + " on the screen:\n" + screen
	})
	return screen
}

// Hides waits until text is no longer on the screen.
func (s Session) Hides(text string) {
	s.Client.T.Helper()
	Eventually(s.Client.T, func() string {
		if screen := s.Screen(); strings.Contains(screen, text) {
			return text + " is still on the screen:\n" + screen
		}
		return ""
	})
}

// Becomes waits until the session meets pairs, as for [Expect], and returns it.
func (s Session) Becomes(pairs ...string) (now JSON) {
	s.Client.T.Helper()
	Eventually(s.Client.T, func() string {
		now = s.Now()
		if complaint := mismatch(now, pairs); complaint != "" {
			return complaint + "\n" + s.glimpse()
		}
		return ""
	})
	return now
}

// Link waits until the session is linked to a conversation other than old, and returns that.
func (s Session) Link(old string) (link string) {
	s.Client.T.Helper()
	Eventually(s.Client.T, func() string {
		link = s.Now().Get("claude_session_id").Str
		if link == "" || link == old {
			return "the link is still " + old + "\n" + s.glimpse()
		}
		return ""
	})
	return link
}

// Open opens the session's socket.
func (s Session) Open() *Socket {
	s.Client.T.Helper()
	return s.Client.Dial(s.Get("wsUrl").Str)
}
