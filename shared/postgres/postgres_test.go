package postgres

import (
	"context"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

func TestTheVariablesForOtherDatabasesAreIgnored(t *testing.T) {
	for name, value := range map[string]string{
		"PGAPPNAME":            "psql",
		"PGCHANNELBINDING":     "require",
		"PGCLIENTENCODING":     "LATIN1",
		"PGCONNECT_TIMEOUT":    "soon",
		"PGDATA":               "/nowhere",
		"PGDATABASE":           "shop",
		"PGHOST":               "/nowhere",
		"PGMAXPROTOCOLVERSION": "2",
		"PGMINPROTOCOLVERSION": "9",
		"PGOPTIONS":            "-c default_transaction_read_only=on",
		"PGPASSWORD":           "secret",
		"PGPORT":               "1,2",
		"PGREQUIREAUTH":        "scram-sha-256",
		"PGSERVICE":            "shop",
		"PGSERVICEFILE":        "/nowhere",
		"PGSSLCERTMODE":        "",
		"PGSSLMODE":            "verify-full",
		"PGSSLNEGOTIATION":     "direct",
		"PGSSLROOTCERT":        "system",
		"PGTARGETSESSIONATTRS": "standby",
		"PGTZ":                 "Nowhere/Land",
		"PGUSER":               "shop",
	} {
		t.Setenv(name, value)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	srv, err := Start(ctx, Config{Dir: t.TempDir(), Ephemeral: true})
	if err != nil {
		t.Fatal(err)
	}
	defer func() {
		if err := srv.Stop(); err != nil {
			t.Error(err)
		}
	}()
	conn, err := pgx.Connect(ctx, srv.URL())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(ctx)
	var got string
	err = conn.QueryRow(ctx, `SELECT concat_ws(' ', current_user, current_database(),
		current_setting('timezone'), current_setting('transaction_read_only'))`).Scan(&got)
	if want := "commander postgres UTC off"; got != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

// logTo returns a logger that calls hear with each line.
func logTo(hear func(line string)) *slog.Logger {
	return slog.New(slog.NewTextHandler(listener(hear), nil))
}

type listener func(string)

func (l listener) Write(p []byte) (int, error) {
	l(string(p))
	return len(p), nil
}

func TestAnErrorThatRepeatsIsLogged(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	way, err := openSocket(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = way.close() }()
	hangsUp, err := net.Listen("unix", filepath.Join(way.dir, socketName))
	if err != nil {
		t.Fatal(err)
	}
	defer hangsUp.Close()
	go func() {
		for conn, err := hangsUp.Accept(); err == nil; conn, err = hangsUp.Accept() {
			conn.Close()
		}
	}()

	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var logged string
	s := &Server{socket: way, cfg: Config{Dir: dir, Log: logTo(func(line string) {
		logged = line
		cancel()
	})}}
	if _, err := s.ensure(ctx); err == nil || !strings.Contains(logged, "failed to connect") {
		t.Errorf("got %v, and logged %q", err, logged)
	}
}

func TestADownloadThatCannotBeLoadedNamesTheCauseAndTheWayOut(t *testing.T) {
	bin := t.TempDir()
	loader := "#!/bin/sh\necho \"libc.so.6: version GLIBC_2.36 not found\" >&2\nexit 1\n"
	if err := os.WriteFile(filepath.Join(bin, "postgres"), []byte(loader), 0o700); err != nil {
		t.Fatal(err)
	}
	err := checkDownload(t.Context(), bin, 0)
	for _, want := range []string{"GLIBC_2.36 not found", installHint(0), "--database-url"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestEachSystemIsToldAPackageThatIsNewEnough(t *testing.T) {
	t.Parallel()
	const rocky = "ID=\"rocky\"\nID_LIKE=\"rhel centos fedora\"\n"
	for _, c := range []struct {
		goos, release string
		major         int
		want          string
	}{
		{"darwin", "", 0, "`brew install postgresql@18`"},
		{"linux", "ID=ubuntu\nID_LIKE=debian\n", 0, "apt install postgresql`"},
		{"linux", "VERSION_ID=\"12\"\nID=debian\n", 15, "apt install postgresql-15`"},
		{"linux", "ID=\"amzn\"\nID_LIKE=\"fedora\"\n", 0, "dnf install postgresql16-server`"},
		{"linux", rocky + "PLATFORM_ID=\"platform:el9\"\n", 0, "dnf module install postgresql:16/server`"},
		{"linux", rocky + "PLATFORM_ID=\"platform:el10\"\n", 0, "dnf install postgresql-server`"},
		{"linux", "ID=nixos\n", 0, "initdb on the PATH"},
	} {
		if got := installHintFor(c.goos, c.release, c.major); !strings.Contains(got, c.want) {
			t.Errorf("%s %q: got %q, want %q", c.goos, c.release, got, c.want)
		}
	}
}
