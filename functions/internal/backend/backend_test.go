package backend

import (
	"strings"
	"testing"
)

func TestTheDatabaseMayBeAURLOrAnRDSSecret(t *testing.T) {
	t.Setenv("PGSSLMODE", "")
	const (
		full = `{"engine":"postgres","host":"db","port":5433,"username":"u","password":"p@/?#%","dbname":"c"}`
		bare = ` {"host":"db","port":"5433","username":"u","password":"p"}`
	)
	for source, want := range map[string]string{
		"postgres://u:p@db/c\n":                   "postgres://u:p@db/c?pool_max_conns=2",
		"postgresql://db/c?pool_max_conns=5":      "postgresql://db/c?pool_max_conns=5",
		"postgres:///c?host=%2Fa%20b&sslmode=off": "postgres:///c?host=%2Fa%20b&sslmode=off&pool_max_conns=2",

		full: "postgres://u:p%40%2F%3F%23%25@db:5433/c?sslmode=require&pool_max_conns=2",
		bare: "postgres://u:p@db:5433/postgres?sslmode=require&pool_max_conns=2",
	} {
		if got, err := databaseURL(source); got != want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", source, got, err, want)
		}
	}
}

func TestAnUnusableDatabaseIsRefusedWithoutItsPassword(t *testing.T) {
	for _, source := range []string{
		"hunter2",
		`{"password":"hunter2"}`,
		`{"password":"hunter2`,
		"postgres://u:hunter2%zz@db",
		"mysql://u:hunter2@db",
	} {
		if _, err := databaseURL(source); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", source, err)
		}
	}
}
