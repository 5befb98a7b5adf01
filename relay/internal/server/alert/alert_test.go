package alert_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"text/template"
	"time"

	"commander/relay/internal/server/alert/alerttest"
	"commander/relay/internal/server/node/nodetest"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/testkit"
)

func TestMain(m *testing.M) { os.Exit(testkit.Main(m)) }

type body = apitest.Body

func expectEvents(t *testing.T, r *alerttest.Receiver, want ...string) {
	t.Helper()
	r.Await(len(want))
	var got []string
	for _, a := range r.Got() {
		got = append(got, a.Get("name").Str+" "+a.Get("event").Str+a.Get("error").Str)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("got the alerts %q, want %q", got, want)
	}
}

// targetBecomes waits until the list has text in the receiver's field.
func targetBecomes(n *nodetest.Node, r *alerttest.Receiver, field, text string) {
	n.T.Helper()
	apitest.Eventually(n.T, func() string {
		targets := n.Get("/api/alert-targets")
		if !strings.Contains(targets.Get(`targets.#(id=="`+r.ID+`").`+field).Raw, text) {
			return "no " + field + " " + text + " in " + targets.Raw
		}
		return ""
	})
}

// report has a shell say, as an agent does, that it was working and then is in state.
func report(s apitest.Session, state string) {
	s.Client.T.Helper()
	s.Send(`printf '\033]7501;state=working\007\033]7501;state=` + state + `\007'`)
}

// allow answers a permission prompt. Claude ignores keys for a moment after it shows one.
func allow(s apitest.Session) {
	s.Client.T.Helper()
	s.Becomes("waitingFor", "permission")
	apitest.Eventually(s.Client.T, func() string {
		if s.Now().Get("activity").Str != "waiting" {
			return ""
		}
		s.Press("\r")
		time.Sleep(500 * time.Millisecond)
		return "the prompt is still open:\n" + s.Screen()
	})
}

func TestAPermissionPromptInAWorktreeAlertsOnceAndItsEditShowsUnderChanges(t *testing.T) {
	n := nodetest.Start(t)
	other := n.Beside("two")
	hook, push := alerttest.Webhook(other.Client), alerttest.Push(other.Client)

	s := other.Start(n.Repo, "claude", body{"worktree": "fix/login", "name": "Login", "permissionMode": "default"})
	s.Becomes("activity", "idle")
	s.Send("ESCALATE: echo private-words >> README.md")
	for _, r := range []*alerttest.Receiver{hook, push} {
		got := r.Await(1)
		apitest.Expect(t, got.JSON, "event", "waiting", "sessionId", s.ID, "name", "Login", "project", "fix/login",
			"url", n.URL+"/sessions/"+s.ID, "title", "Login needs you", "body", "shop-api · fix/login")
		if strings.Contains(got.Raw+fmt.Sprint(got.Header), "private") {
			t.Fatalf("the alert has text of the conversation: %s", got.Raw)
		}
	}
	apitest.Expect(t, other.Get(s.Path+"/changes"), "files", "[]")
	allow(s)
	s.Becomes("unread", "done")
	changes := other.Get(s.Path + "/changes")
	apitest.Expect(t, changes,
		"branch", "fix/login",
		"files.#", "1",
		"files.0.path", "README.md",
		"files.0.status", "modified")
	if patch := changes.Get("files.0.patch").Str; !strings.HasSuffix(patch, "\n+private-words\n") {
		t.Fatalf("the patch lacks the edit:\n%s", patch)
	}
	expectEvents(t, hook, "Login waiting", "Login done")

	prompt := func(file string) {
		s.Send("ESCALATE: touch " + file)
		allow(s)
		s.Becomes("activity", "idle")
	}
	watcher := s.Open()
	watcher.Await("status")
	prompt("watched")

	n.Do("PATCH /api/projects/"+n.Repo, body{"muted": true})
	watcher.Send(body{"type": "focus", "visible": false})
	prompt("muted")
	s.Becomes("unread", "done")

	// An alert from elsewhere is behind any that these two would have raised.
	report(n.Start(other.Repo, "shell", body{"name": "Last"}), "error")
	expectEvents(t, hook, "Login waiting", "Login done", "Last failed")
	expectEvents(t, push, "Login waiting", "Login done", "Last failed")
}

func TestANameStaysTextInAnAlert(t *testing.T) {
	n := nodetest.Start(t)
	hook, push := alerttest.Webhook(n.Client), alerttest.Push(n.Client)
	const name, shown = "<!channel> *a* &\r\nX-Evil: {{.url}} é", "<!channel> *a* & X-Evil: {{.url}} é needs you"
	s := n.Start(n.Repo, "shell", body{"name": name})
	report(s, "blocked")

	got := hook.Await(1)
	apitest.Expect(t, got.JSON, "name", name, "project", "shop-api", "mrkdwn", "false",
		"text", "&lt;!channel&gt; *a* &amp; X-Evil: {{.url}} é needs you (shop-api)\n"+n.URL+"/sessions/"+s.ID)
	headers := fmt.Sprint(got.Header)
	if strings.Contains(headers, "Evil") || got.Header.Get("X-Click") != got.Get("url").Str {
		t.Fatalf("the headers are %s", headers)
	}
	// ntfy runs these headers as Go templates on the body.
	var fields map[string]any
	if err := json.Unmarshal([]byte(got.Raw), &fields); err != nil {
		t.Fatal(err)
	}
	for header, want := range map[string]string{"X-Title": shown, "X-Message": "shop-api"} {
		var text strings.Builder
		parsed := template.Must(template.New("").Parse(got.Header.Get(header)))
		if err := parsed.Execute(&text, fields); err != nil || text.String() != want {
			t.Errorf("%s gives %q, %v", header, text.String(), err)
		}
	}
	apitest.Expect(t, push.Await(1).JSON, "title", shown)

	// The longest names, of the character that JSON makes longest.
	long := strings.Repeat("<", 200)
	n.Do("PATCH /api/projects/"+n.Repo, body{"name": long})
	s = n.Start(n.Repo, "shell", body{"name": long, "worktree": long})
	report(s, "done")
	apitest.Expect(t, push.Await(2).JSON, "sessionId", s.ID)
}

func TestAFailingTargetIsRetriedAndDelaysNothing(t *testing.T) {
	n := nodetest.Start(t)
	slow := alerttest.Webhook(n.Client)
	flaky := alerttest.Webhook(n.Client)
	refusing := alerttest.Webhook(n.Client)
	good := alerttest.Webhook(n.Client)
	expired := alerttest.Push(n.Client)
	recovered := make(chan struct{})
	slow.Answer(alerttest.Hang)
	flaky.Answer(alerttest.Status(503), alerttest.Status(429), func(_ http.ResponseWriter, r *http.Request) {
		select {
		case <-recovered:
		case <-r.Context().Done():
		}
	})
	refusing.Answer(alerttest.Status(404))
	expired.Answer(alerttest.Status(410))

	report(n.Start(n.Repo, "shell"), "done")
	good.Await(1)
	targetBecomes(n, flaky, "lastError", "429")
	close(recovered)
	targetBecomes(n, flaky, "lastError", "null")
	targetBecomes(n, refusing, "lastError", "404 Not Found")
	n.Refused("DELETE "+expired.Path, nil, 404, "no alert target")

	expectEvents(t, flaky, "Shell done", "Shell done", "Shell done")
	expectEvents(t, refusing, "Shell done")
	expectEvents(t, good, "Shell done")
	if shown := n.Get("/api/alert-targets").Raw + n.Log(); strings.Contains(shown, alerttest.SecretPath) {
		t.Fatalf("a URL got out:\n%s", shown)
	}
}

func TestTheNextEventEndsTheRetriesOfTheLast(t *testing.T) {
	n := nodetest.Start(t)
	hook := alerttest.Webhook(n.Client)
	hook.Answer(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "600")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	s := n.Start(n.Repo, "shell")
	s.Send(`printf '\033]7501;state=blocked\007'; read answer; printf '\033]7501;state=done\007'`)
	targetBecomes(n, hook, "lastError", "429")
	s.Press("\r")
	apitest.Eventually(t, func() string {
		if !strings.Contains(n.Log(), "an alert was not delivered") {
			return "the first alert is still waiting to be retried"
		}
		return ""
	})
	expectEvents(t, hook, "Shell waiting", "Shell done")
}

func TestTheTestButtonSaysWhyATargetFails(t *testing.T) {
	n := nodetest.Start(t)
	hook, push := alerttest.Webhook(n.Client), alerttest.Push(n.Client)
	for _, r := range []*alerttest.Receiver{hook, push} {
		n.Do("POST "+r.Path+"/test", nil)
		expectEvents(t, r, "Commander test")
	}
	hook.Answer(alerttest.Status(302), alerttest.Status(403))
	n.Refused("POST "+hook.Path+"/test", nil, 502, "redirects")
	n.Refused("POST "+hook.Path+"/test", nil, 502, "403 Forbidden")
	targetBecomes(n, hook, "lastError", "403")
	push.Answer(alerttest.Status(404))
	n.Refused("POST "+push.Path+"/test", nil, 502, "expired")

	closed, err := testkit.FreeAddr()
	if err != nil {
		t.Fatal(err)
	}
	for url, cause := range map[string]string{
		"http://" + closed + alerttest.SecretPath:       "connection refused",
		strings.Replace(hook.URL, "http:", "https:", 1): "not https",
	} {
		id := n.Do("POST /api/alert-targets", body{"kind": "webhook", "url": url}).Get("id").Str
		problem := n.Refused("POST /api/alert-targets/"+id+"/test", nil, 502, cause)
		if strings.Contains(problem.Raw+n.Log(), alerttest.SecretPath) {
			t.Fatalf("the URL got out: %s\n%s", problem.Raw, n.Log())
		}
	}
}

func TestTargetsAreCheckedAndKeptOnce(t *testing.T) {
	n := nodetest.Start(t)
	hook := alerttest.Webhook(n.Client)
	again := n.Do("POST /api/alert-targets", body{"kind": "webhook", "url": " <" + hook.URL + ">\n", "name": "Team"})
	apitest.Expect(t, again, "id", hook.ID, "name", "Team", "lastError", "null")

	key := n.Get("/api/alert-targets/push-key").Get("publicKey").Str
	subscription := func(p256dh, auth string) body {
		return body{
			"kind":         "webpush",
			"subscription": body{"endpoint": hook.URL, "keys": body{"p256dh": p256dh, "auth": auth}},
		}
	}
	n.Refused("POST /api/alert-targets", body{"kind": "webhook"}, 422, "url is not a web address")
	onDisk := body{"kind": "webhook", "url": "file:///notes"}
	n.Refused("POST /api/alert-targets", onDisk, 422, "url is not a web address")
	n.Refused("POST /api/alert-targets", body{"kind": "webpush"}, 422, "needs subscription")
	n.Refused("POST /api/alert-targets", subscription("AAAA", ""), 422, "p256dh")
	n.Refused("POST /api/alert-targets", subscription(key, "AAAA"), 422, "keys.auth")

	phone := n.Do("POST /api/tokens", body{"name": "Phone", "scope": "full", "features": []string{"admin"}})
	alerttest.Push(n.As(phone.Get("token").Str))
	apitest.Expect(t, n.Get("/api/alert-targets"), "targets.#.kind", `["webhook","webpush"]`)
	n.Do("DELETE /api/tokens/"+phone.Get("id").Str, nil)
	n.Do("DELETE "+hook.Path, nil)
	apitest.Expect(t, n.Get("/api/alert-targets"), "targets", "[]")

	n.Restart()
	apitest.Expect(t, n.Get("/api/alert-targets/push-key"), "publicKey", key)
}
