//go:build faults

package faulttest

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"commander/relay/internal/machine/overssh"
	"commander/relay/internal/server/alert/alerttest"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/boxtest"
	"commander/relay/internal/testing/must"
)

var cuts = flag.Int("cuts", 200, "how often to break the links of machines under working agents")

// breakLink breaks a link in one of the ways that real ones do, and mends it.
func (w *world) breakLink(link *boxtest.Link, round int) {
	switch {
	case round%20 == 3: // which the two ends take some seconds to notice
		link.Orphan()
		boxtest.AwaitUp(w.Client, boxtest.Name, false)
	case round%20 == 13:
		link.Stall()
		boxtest.AwaitUp(w.Client, boxtest.Name, false)
	case round%4 == 1: // too short to be noticed
		link.Stall()
		w.pause(1500)
	case round%4 == 2: // again, somewhere in its return
		link.Cut()
		link.Mend()
		w.pause(1200)
		link.Cut()
	default:
		link.Stall() // so that calls are under way
		w.pause(200)
		link.Cut()
		w.pause(500)
	}
	link.Mend()
}

func TestLinksAreBrokenUnderWorkingAgents(t *testing.T) {
	for name, isOverSSH := range map[string]bool{"OverSSH": true, "Joined": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			breakLinks(t, isOverSSH, (*cuts+1)/2)
		})
	}
}

// onBox returns the world as it is on a new machine of its server.
func (w *world) onBox(isOverSSH bool) (*world, *boxtest.Box) {
	box := boxtest.New(w.t, w.addr)
	box.GiveSSHTo(w.home)
	far := *w
	far.home, far.project = box.Home, box.Attach(w.Client, w.binary, isOverSSH)
	far.hostsIn = box.DataDir()
	if isOverSSH {
		far.hostsIn = filepath.Join(box.Dir, overssh.Folder, w.instance[:8])
	}
	return &far, box
}

func breakLinks(t *testing.T, isOverSSH bool, rounds int) {
	w, box := newKeepingWorld(t).onBox(isOverSSH)
	hook := alerttest.Webhook(w.Client)
	asking := body{"permissionMode": "default"}
	talkers := []*talker{{Session: w.Start(w.project, "codex", blank), name: "codex", model: box.Codex}}
	if isOverSSH {
		talkers[0] = &talker{Session: w.Start(w.project, "claude", blank, asking), name: "claude", model: box.Claude}
	}
	flood := w.Start(w.project, "shell", body{"args": []string{"-c", floodScript}})
	flood.Shows("ready")

	ctx, stop := context.WithCancel(t.Context())
	var working sync.WaitGroup
	defer working.Wait()
	defer stop()
	w.setToWork(ctx, &working, talkers)
	writer := *w
	writer.rng = rand.New(rand.NewPCG(*seed, 1))
	working.Go(func() { writer.keepWriting(ctx) })

	for round := range rounds {
		w.insist("POST "+flood.Path+"/input", body{"text": fmt.Sprint(round, "\r")}, 200, 204)
		w.pause(1000)
		w.breakLink(box.Link, round)
		w.insist("GET /api/nodes/"+boxtest.Name+"/folders", nil, 200)
		verifyFlood(t, flood, round)
	}
	stop()
	working.Wait()

	w.verifyTalkers(talkers, hook)
	writer.verifyStaged()
}

// keepWriting has conversations grow, and now and then brings in enough new ones for a first index.
func (w *world) keepWriting(ctx context.Context) {
	for step := 0; ctx.Err() == nil; step++ {
		if step%400 == 0 {
			for range 120 {
				w.begin()
			}
		}
		w.talk(w.conversations[w.rng.IntN(min(len(w.conversations), 10))])
		time.Sleep(pollEvery)
	}
}

// verifyStaged holds the staged bytes, and all that is counted of them, against what was written.
func (w *world) verifyStaged() {
	w.Rescan()
	staged := w.export()
	turns := 0
	for _, c := range w.conversations {
		turns += c.turns
		if kept := must.Get(fs.ReadFile(staged, w.path(c))); !bytes.Equal(kept, c.data) {
			w.t.Fatalf("%s has %d bytes; %d are staged, or they differ", c.id, len(c.data), len(kept))
		}
		count := fmt.Sprint(c.turns)
		apitest.Expect(w.t, w.Get("/api/claude-sessions/"+c.id), "userPrompts", count, "assistantMsgs", count)
	}
	apitest.Expect(w.t, w.Get("/api/usage?by=model"), `rows.#(key=="m").outputTokens`, fmt.Sprint(tokensPerTurn*turns))
}
