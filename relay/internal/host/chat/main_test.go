package chat_test

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"commander/relay/internal/server/node/nodetest"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/testkit"
)

func TestMain(m *testing.M) { os.Exit(testkit.Main(m)) }

type (
	body = apitest.Body
	json = apitest.JSON
)

func start(n *nodetest.Node, more ...body) apitest.Session {
	n.T.Helper()
	return n.Start(n.Repo, "claude", append([]body{{"surface": "chat"}}, more...)...)
}

// viewer keeps what a client would, by the rules in docs/reference/chat.md.
type viewer struct {
	socket   *apitest.Socket
	t        testing.TB
	history  json // the last such frame
	messages []json
	partial  string
	frames   []json
}

func watch(s apitest.Session) *viewer {
	s.Client.T.Helper()
	v := &viewer{socket: s.Open(), t: s.Client.T}
	first := v.socket.Next()
	apitest.Expect(v.t, first, "type", "chat_history")
	v.take(first)
	return v
}

func (v *viewer) take(f json) {
	v.frames = append(v.frames, f)
	switch m := f.Get("message"); f.Get("type").Str {
	case "chat_history":
		v.history, v.messages, v.partial = f, f.Get("messages").Array(), f.Get("partial.text").Str
	case "chat_delta":
		v.partial += f.Get("text").Str
	case "chat_message":
		id := m.Get("messageId").Str
		i := slices.IndexFunc(v.messages, func(old json) bool { return old.Get("messageId").Str == id })
		if i >= 0 {
			v.messages[i] = m
			return
		}
		v.messages = append(v.messages, m)
		if m.Get("role").Str == "assistant" {
			v.partial = ""
		}
	}
}

func (v *viewer) await(kind string, pairs ...string) json {
	v.t.Helper()
	pairs = append(pairs, "type", kind)
	defer func() {
		if v.t.Failed() {
			v.t.Logf("the last frames: %.600s", v.frames[max(len(v.frames)-15, 0):])
		}
	}()
	return v.socket.Until(strings.Join(pairs, " "), func(f json) bool {
		v.take(f)
		for pair := range slices.Chunk(pairs, 2) {
			if f.Get(pair[0]).String() != pair[1] {
				return false
			}
		}
		return true
	})
}

func (v *viewer) send(kind string, fields ...body) {
	v.t.Helper()
	frame := body{"type": kind}
	for _, more := range fields {
		maps.Copy(frame, more)
	}
	v.socket.Send(frame)
}

// say sends a prompt, and returns once it is being worked on.
func (v *viewer) say(text string, more ...body) {
	v.t.Helper()
	v.send("chat_send", append(more, body{"text": text})...)
	v.await("status", "activity", "working")
}

func (v *viewer) idle() {
	v.t.Helper()
	v.await("status", "activity", "idle")
}

func (v *viewer) turn(text string, more ...body) {
	v.t.Helper()
	v.say(text, more...)
	v.idle()
}

// ask sends a prompt, and returns the request that it leads to.
func (v *viewer) ask(text string) json {
	v.t.Helper()
	v.say(text)
	return v.await("chat_request")
}

func (v *viewer) answer(request json, fields body) {
	v.t.Helper()
	v.send("chat_answer", fields, body{"requestId": request.Get("requestId").Str})
}

// lines has a line for each message: who, then the text or the tool.
func (v *viewer) lines() (lines []string) {
	for _, m := range v.messages {
		who := strings.TrimSuffix(m.Get("role").Str+"/"+m.Get("event").Str, "/")
		lines = append(lines, fmt.Sprintf("%s: %s%s", who, m.Get("text").Str, m.Get("tools.0.name").Str))
	}
	return lines
}

// withoutTimes returns the messages but for when a prompt was sent, which the CLI notes a moment later.
func (v *viewer) withoutTimes() (all []string) {
	for _, m := range v.messages {
		all = append(all, strings.Replace(m.Raw, m.Get("ts").Raw, "", 1))
	}
	return all
}

// last returns the message that is back places before the last.
func (v *viewer) last(back int) json { return v.messages[len(v.messages)-1-back] }

func same(t testing.TB, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("got\n%.1000q\nwant\n%.1000q", got, want)
	}
}

func contains(t testing.TB, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Fatalf("no %q in %.2000q", want, got)
	}
}
