package node_test

import (
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"commander/relay/internal/server/node"
	"commander/relay/internal/server/node/nodetest"
	"commander/relay/internal/testing/testkit"
)

// ageTrash makes all that is in the trash 40 days old.
func ageTrash(t *testing.T, databaseURL string) {
	t.Helper()
	db, err := pgx.Connect(t.Context(), databaseURL)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close(t.Context())
	for _, table := range []string{"sessions", "conversations"} {
		backdate := "UPDATE " + table + " SET trashed_at = trashed_at - interval '40 days'"
		if _, err := db.Exec(t.Context(), backdate); err != nil {
			t.Fatal(err)
		}
	}
}

func TestOnlyAFlagThatWasGivenChangesASetting(t *testing.T) {
	t.Parallel()
	a := nodetest.Start(t, func(cfg *node.Config, home *testkit.Home) {
		cfg.Settings = node.Settings{
			TrashDays:        new(365),
			FloodThreshold:   new(7),
			FloodWindow:      new(2 * time.Hour),
			UnknownThreshold: new(0.0),
		}
		if err := home.SeedCorpus(); err != nil {
			t.Fatal(err)
		}
	})
	a.Do("POST /api/admin/rescan", nil)
	a.Do("DELETE /api/claude-sessions/"+a.Get("/api/claude-sessions").Get("sessions.0.id").Str, nil)
	a.Do("DELETE "+a.Start(a.Repo, "shell").Path, nil)
	ageTrash(t, a.Config.DatabaseURL)

	b := a.Beside("two")
	a.Config.Settings = node.Settings{}
	a.Restart()
	expect(t, sweep(b), "sessionsPurged", "0", "conversationsPurged", "0", "failures", "[]")
	expect(t, b.Get("/api/transcripts/flood-status"), "threshold", "7", "windowHours", "2")
	expect(t, b.Get("/api/transcripts/stats"), "unknownThreshold", "0")

	b.Config.TrashDays = new(30)
	b.Restart()
	b.Stop()
	expect(t, sweep(a), "sessionsPurged", "1", "conversationsPurged", "1")
	expect(t, a.Get("/api/transcripts/flood-status"), "threshold", "7")
}
