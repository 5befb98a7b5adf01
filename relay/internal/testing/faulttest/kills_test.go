//go:build faults

package faulttest

import (
	"context"
	"flag"
	"fmt"
	"regexp"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"commander/relay/internal/server/alert/alerttest"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
	"commander/relay/internal/testing/testkit"
)

var kills = flag.Int("kills", 200, "how often to kill the server under working agents")

const pollEvery = 50 * time.Millisecond

// talker gives one agent prompt after prompt, through whichever server is there.
type talker struct {
	apitest.Session
	name  string
	model *testkit.API
	pid   int
	// confirmed says of each prompt whether the server said that the agent had it. No prompt is sent again.
	confirmed []bool
}

func (k *talker) word(turn int) string { return fmt.Sprintf("%s-%d-end", k.name, turn) }

func (k *talker) talk(ctx context.Context, w *world) {
	for ; ctx.Err() == nil; time.Sleep(pollEvery) {
		if !k.attend(w) {
			continue
		}
		turn := len(k.confirmed)
		prompt := []string{"say ", "RUN: sleep 0.3; echo ", "ESCALATE: touch "}[turn%3] + k.word(turn)
		status, _ := w.attempt("POST "+k.Path+"/input", body{"text": prompt, "submit": true})
		k.confirmed = append(k.confirmed, status/100 == 2)
	}
}

// attend allows what the agent asks for, and reports whether it is idle.
func (k *talker) attend(w *world) bool {
	_, reply := w.attempt("GET "+k.Path+"/request", nil)
	if request := gjson.GetBytes(reply, "request"); request.IsObject() {
		allow := request.Get(`options.#(kind=="allow").id`).Str
		w.attempt("POST "+k.Path+"/answer", body{"requestId": request.Get("id").Str, "optionId": allow})
	}
	_, reply = w.attempt("GET "+k.Path, nil)
	return gjson.GetBytes(reply, "activity").Str == "idle"
}

// verify returns how many turns the agent has had.
func (k *talker) verify(w *world) (turns int) {
	apitest.Eventually(w.t, func() string {
		if !k.attend(w) {
			return k.name + " is not idle:\n" + k.Screen()
		}
		return ""
	})
	last := len(k.confirmed)
	k.Send("say " + k.word(last))
	k.confirmed = append(k.confirmed, true)
	k.model.Wait(w.t, k.word(last))
	k.Becomes("activity", "idle")

	for turn, isConfirmed := range k.confirmed {
		times := timesPrompted(k.model, k.word(turn))
		isLost := isConfirmed && times == 0
		if isLost || times > 1 {
			w.t.Errorf("the model got %s %d times (confirmed: %t)", k.word(turn), times, isConfirmed)
		}
		turns += times
	}
	if run := w.run(k.Session); run.PID != k.pid || run.Ending != nil {
		w.t.Errorf("%s had pid %d, and is now %+v", k.name, k.pid, run)
	}
	return turns
}

// churn starts and stops shells.
func churn(ctx context.Context, w *world) {
	for ; ctx.Err() == nil; time.Sleep(4 * pollEvery) {
		w.attempt("POST /api/sessions", body{"project_id": w.project, "agent": "shell", "name": "churn"})
		_, reply := w.attempt("GET /api/sessions", nil)
		for _, id := range gjson.GetBytes(reply, `sessions.#(name=="churn")#.id`).Array() {
			w.attempt("POST /api/sessions/"+id.Str+"/stop", nil)
			w.attempt("DELETE /api/sessions/"+id.Str, nil)
		}
	}
}

// floodScript answers each line with 8,000 of its own, over about a second. They fit in the scrollback.
const floodScript = `stty -echo; echo ready; while read round; do
	for part in 0 1 2 3 4 5 6 7; do seq -f "r$round-%g;" $((part*1000+1)) $((part*1000+1000)); sleep 0.1; done; done`

func verifyFlood(t *testing.T, flood apitest.Session, round int) {
	flood.Shows(fmt.Sprintf("r%d-8000;", round))
	lines := regexp.MustCompile(fmt.Sprintf(`r%d-(\d+);`, round)).FindAllStringSubmatch(snapshot(flood), -1)
	for i := range 8000 {
		if i >= len(lines) || lines[i][1] != strconv.Itoa(i+1) {
			t.Fatalf("in round %d, line %d of the flood is missing", round, i+1)
		}
	}
}

// killWhileStarting cuts a server off somewhere in its taking over of the agents.
func (w *world) killWhileStarting() {
	cmd := w.program(append([]string{"serve", "--listen", w.addr}, w.flags...)...)
	must.Succeed(w.t, cmd.Start())
	w.pause(400)
	must.Succeed(w.t, cmd.Process.Kill())
	_ = cmd.Wait() // it was killed
}

func TestTheServerIsKilledUnderWorkingAgents(t *testing.T) {
	w := newKeepingWorld(t)
	hook := alerttest.Webhook(w.Client)
	asking := body{"permissionMode": "default"}
	inChat := body{"surface": "chat"}
	talkers := []*talker{
		{Session: w.Start(w.project, "claude", blank, asking), name: "claude", model: w.home.Claude},
		{Session: w.Start(w.project, "claude", blank, asking, inChat), name: "chat", model: w.home.Claude},
		{Session: w.Start(w.project, "codex", blank), name: "codex", model: w.home.Codex},
	}
	flood := w.Start(w.project, "shell", body{"args": []string{"-c", floodScript}})
	flood.Shows("ready")

	ctx, stop := context.WithCancel(t.Context())
	var working sync.WaitGroup
	defer working.Wait()
	defer stop()
	w.setToWork(ctx, &working, talkers)
	for round := range *kills {
		flood.Press(fmt.Sprint(round, "\r"))
		w.pause(1500)
		w.server.Kill()
		if round%5 == 4 {
			w.killWhileStarting()
		}
		w.serveAgain()
		verifyFlood(t, flood, round)
	}
	stop()
	working.Wait()
	w.verifyTalkers(talkers, hook)
}

// verifyTalkers checks that each turn was counted once, and gave one alert.
func (w *world) verifyTalkers(talkers []*talker, hook *alerttest.Receiver) {
	for _, k := range talkers {
		turns := k.verify(w)
		w.t.Logf("%s had %d turns of %d prompts", k.name, turns, len(k.confirmed))
		k.Becomes("turns", strconv.Itoa(turns))
		apitest.Eventually(w.t, func() string { return wrongAlerts(hook, k.ID, turns) })
	}
}

func wrongAlerts(hook *alerttest.Receiver, session string, turns int) (complaint string) {
	seen, finished := map[string]bool{}, 0
	for _, alert := range hook.Got() {
		if seen[alert.Get("id").Str] {
			return "an alert came twice: " + alert.Raw
		}
		seen[alert.Get("id").Str] = true
		if alert.Get("sessionId").Str == session && alert.Get("event").Str == "done" {
			finished++
		}
	}
	if finished != turns {
		return fmt.Sprintf("%d turns, but %d alerts of their end", turns, finished)
	}
	return ""
}

// setToWork has the agents talk, and other sessions come and go, until ctx ends.
func (w *world) setToWork(ctx context.Context, working *sync.WaitGroup, talkers []*talker) {
	for _, k := range talkers {
		k.Becomes("activity", "idle")
		k.pid = w.run(k.Session).PID
		working.Go(func() { k.talk(ctx, w) })
	}
	working.Go(func() { churn(ctx, w) })
}
