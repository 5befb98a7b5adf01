package node_test

import (
	"slices"
	"testing"

	"commander/relay/internal/server/node/nodetest"
	"commander/relay/internal/testing/apitest"
	"commander/shared/model"
	"commander/shared/store"
	"commander/shared/store/storetest"
)

func TestOneActionResumesEveryInterruptedSession(t *testing.T) {
	const resume = "POST /api/sessions/resume-interrupted"
	one := nodetest.Start(t)
	two := one.Beside("two")
	idle := one.Start(one.Repo, "shell")
	agent := one.Start(one.Repo, "claude", apitest.Body{"prompt": "[write] a file", "permissionMode": "default"})
	agent.Becomes("waitingFor", "permission")
	far := one.Start(two.Repo, "shell", apitest.Body{"name": "Far"})
	far.Send(`printf '\033]7501;state=working\007'`)
	far.Becomes("activity", "working")
	two.Stop()
	one.Restart()

	apitest.Expect(t, one.Do(resume, nil), "resumed", `["`+agent.ID+`"]`, "failures.#.name", `["Far"]`)
	agent.Becomes("process", "live", "unread", "null", "activity", "idle")
	agent.Send("carry on")
	if history := one.Home.Claude.Wait(t, "carry on").History; !slices.Contains(history, "[write] a file") {
		t.Fatalf("the conversation was not resumed: %q", history)
	}

	two.Restart()
	apitest.Expect(t, one.Do(resume, nil), "resumed", `["`+far.ID+`"]`, "failures", "[]")
	apitest.Expect(t, one.Do(resume, nil), "resumed", "[]")
	apitest.Expect(t, idle.Now(), "process", "parked")
}

func TestACrashInterruptsNoSessionThatHadYetToStart(t *testing.T) {
	t.Parallel()
	db := storetest.New(t)
	storetest.Node(t, db, "crashed", "")
	project := storetest.Project(t, db, "crashed", "/repo")
	for waitingFor, want := range map[string]bool{"permission": true, "": true, "trust": false, "startup": false} {
		s := storetest.Session(t, db, project, nil)
		progress := store.Progress{Activity: new(model.Waiting), WaitingFor: waitingFor}
		if err := db.RecordProgress(t.Context(), "crashed", s.ID, progress); err != nil {
			t.Fatal(err)
		}
		if err := db.ParkNode(t.Context(), "crashed"); err != nil {
			t.Fatal(err)
		}
		if s, err := db.Session(t.Context(), s.ID); err != nil || (s.Unread != nil) != want {
			t.Errorf("waiting for %q: interrupted is %v, want %v (%v)", waitingFor, s.Unread != nil, want, err)
		}
	}
}
