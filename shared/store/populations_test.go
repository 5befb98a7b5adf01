package store_test

import (
	"os"
	"testing"

	"github.com/google/uuid"

	"commander/shared/model"
	"commander/shared/postgres/pgtest"
	"commander/shared/store"
	"commander/shared/store/storetest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

// Statistics of the empty table and small changes come first, because Postgres keeps the plan that suited them.
func BenchmarkAnExcludedFloodComesAndGoes(b *testing.B) {
	db := storetest.New(b)
	if err := db.Tidy(b.Context(), true); err != nil {
		b.Fatal(err)
	}
	account := model.Root{Agent: "claude", Name: "claude", Path: "/root"}
	root := storetest.Node(b, db, "desk", "http://desk", account)[0].ID
	comeAndGo := func(n int) {
		files, keys := make([]store.Unstaged, n), make([]string, n)
		for i := range files {
			id := uuid.New()
			keys[i] = "bots/" + id.String() + ".jsonl"
			files[i] = store.Unstaged{Key: keys[i], Dir: "bots", Conversation: id}
		}
		if err := db.ChangeUnstaged(b.Context(), root, files, nil); err != nil {
			b.Fatal(err)
		}
		if err := db.ChangeUnstaged(b.Context(), root, nil, keys); err != nil {
			b.Fatal(err)
		}
		if left, err := db.UnstagedOf(b.Context(), root); err != nil || len(left) > 0 {
			b.Fatalf("%d files are left: %v", len(left), err)
		}
	}
	for range 10 {
		comeAndGo(20)
	}
	for b.Loop() {
		comeAndGo(50_000)
	}
}
