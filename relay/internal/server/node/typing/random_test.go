package typing_test

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"commander/relay/internal/testing/apitest"
)

func setting(t *testing.T, name, fallback string) int {
	n, err := strconv.Atoi(cmp.Or(os.Getenv(name), fallback))
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return n
}

// trial sends prompts to one session, each at a random moment of some situation.
type trial struct {
	session
	random *rand.Rand
	person *apitest.Socket
	draft  string // what the person has typed
}

// situations each set something going, and return at once.
var situations = []struct {
	name  string
	begin func(*trial)
}{
	{"idle", func(*trial) {}},
	{"starting", func(tr *trial) { tr.Post("restart-cc") }},
	{"working", func(tr *trial) { tr.Send("think it over") }},
	{"running a tool", func(tr *trial) { tr.Send("RUN: sleep 0.3") }},
	{"asking permission", func(tr *trial) { tr.Send("ESCALATE: touch approved") }},
	{"asking a question", func(tr *trial) { tr.inPlanMode("[ask]") }},
	{"offering a plan", func(tr *trial) { tr.inPlanMode("[plan]") }},
	{"in a menu", func(tr *trial) {
		const ctrlP, modelCommand = "\x10", "\x1b[200~/model \x1b[201~\r"
		switch tr.w.Agent {
		case "opencode":
			tr.person.Type(ctrlP)
		case "gemini": // it takes no Enter together with a paste
			tr.Send("/model")
		default:
			tr.person.Type(modelCommand)
		}
	}},
	{"holding a draft", func(tr *trial) {
		tr.draft = "unsent"
		tr.person.Type("\x1b[200~unsent\x1b[201~")
	}},
}

func TestPromptsAtRandomMomentsArriveOnceOrNotAtAll(t *testing.T) {
	prompts, seed := setting(t, "COMMANDER_TEST_PROMPTS", "18"), setting(t, "COMMANDER_TEST_SEED", "1")
	forAgents(t, slices.Sorted(maps.Keys(askingModes)), func(t *testing.T, w world) {
		tr := &trial{session: w.open(), random: rand.New(rand.NewPCG(uint64(seed), 0))}
		tr.Becomes("activity", "idle") // a delivery waits only so long for a CLI to start
		tr.say("begin")
		accepted, outcomes := map[string]bool{}, map[string]int{}
		var order []int
		for i := range prompts {
			if len(order) == 0 {
				order = tr.random.Perm(len(situations))
			}
			situation := situations[order[0]]
			order = order[1:]
			word := fmt.Sprintf("prompt%04dx", i)

			// A socket of its own, because one that is never read is dropped.
			tr.person = tr.Open()
			tr.person.Await("status")
			w.Model.SetLatency(tr.upTo(400 * time.Millisecond))
			situation.begin(tr)
			time.Sleep(tr.upTo(2 * time.Second))
			status, reply := tr.submit(word)
			if status != 204 && status != 409 {
				t.Fatalf("%s while %s: %d %s", word, situation.name, status, reply.Raw)
			}
			accepted[word] = status == 204
			outcomes[situation.name+" "+cmp.Or(reply.Get("code").Str, "accepted")]++

			w.Model.SetLatency(0)
			tr.returnToPrompt(word, accepted[word])
			tr.check(accepted, situation.name)
			tr.person.Close()
		}
		t.Logf("seed %d: %v", seed, outcomes)
	})
}

// upTo favours short times, where the races are.
func (tr *trial) upTo(limit time.Duration) time.Duration {
	return time.Duration(math.Pow(tr.random.Float64(), 3) * float64(limit))
}

func (tr *trial) inPlanMode(prompt string) {
	tr.setPlanMode(true)
	tr.Send(prompt)
}

func (tr *trial) setPlanMode(on bool) {
	tr.w.T.Helper()
	if tr.w.Agent == "opencode" { // it asks questions in any mode, and offers no plan
		return
	}
	if tr.w.Agent == "gemini" {
		tr.setGeminisMode(map[bool]string{true: "plan", false: "default"}[on])
		return
	}
	for range 6 {
		footer := tr.footer()
		asks := tr.w.Agent == "codex" || strings.Contains(footer, "manual mode")
		if isOn := strings.Contains(footer, "plan mode"); isOn == on && (on || asks) {
			return
		}
		tr.Press("\x1b[Z")
		apitest.Eventually(tr.w.T, func() string {
			if tr.footer() == footer {
				return "the mode stays: " + footer
			}
			return ""
		})
	}
	tr.w.T.Fatalf("the mode cannot be set:\n%s", tr.Screen())
}

// setGeminisMode goes by the session, since the mode is not in the footer.
func (tr *trial) setGeminisMode(want string) {
	next := map[string]string{"default": "auto_edit", "auto_edit": "plan", "plan": "default"}
	for mode := tr.Now().Get("permissionMode").Str; mode != want; mode = next[mode] {
		tr.Press("\x1b[Z")
		tr.Becomes("permissionMode", next[mode])
	}
}

func (tr *trial) footer() string {
	screen := strings.ToLower(tr.Screen())
	return screen[strings.LastIndex(screen, "\n")+1:]
}

// returnToPrompt says no to every request, until the agent is idle with nothing left to do.
func (tr *trial) returnToPrompt(word string, accepted bool) {
	t := tr.w.T
	if tr.draft != "" {
		tr.Shows(tr.draft)
		tr.Press("\x15")
		tr.Hides(tr.draft)
		tr.draft = ""
	}
	var calmSince time.Time
	apitest.Eventually(t, func() string {
		if request := tr.request(); request.IsObject() {
			tr.deny(request)
		}
		arrived := !accepted || strings.Contains(tr.w.Model.Heard(), word)
		if !arrived || tr.Now().Get("activity").Str != "idle" || calmSince.IsZero() {
			calmSince = time.Now()
		}
		if time.Since(calmSince) < 300*time.Millisecond {
			return fmt.Sprintf("%s (accepted: %t) has not come to rest\n%s", word, accepted, tr.Screen())
		}
		return ""
	})
	tr.setPlanMode(false)
}

// check has one more turn, whose request carries the whole conversation.
func (tr *trial) check(accepted map[string]bool, situation string) {
	t := tr.w.T
	tr.say("check")
	if got := tr.w.lastPrompt(); got != "check" {
		t.Fatalf("after %s, the next prompt arrived as %q", situation, got)
	}
	heard := tr.w.Model.Heard()
	for word, wasAccepted := range accepted {
		if n := strings.Count(heard, word); wasAccepted && n != 1 || !wasAccepted && n != 0 {
			t.Fatalf("after %s, the model has %s %d times; accepted: %t\n%s",
				situation, word, n, wasAccepted, tr.Screen())
		}
	}
	signs := []string{
		"unsent", "Implement the plan", "approved your plan", "Plan approved", "have been answered", "Set model to",
	}
	for _, sign := range signs {
		if strings.Contains(heard, sign) {
			t.Fatalf("after %s, the model heard %q", situation, sign)
		}
	}
	for _, request := range tr.w.Model.Requests() {
		if strings.Contains(request.ToolResult, "SQLite") {
			t.Fatalf("after %s, a question has been answered", situation)
		}
	}
	if tr.w.Made("approved") {
		t.Fatalf("after %s, a command has been approved", situation)
	}
}
