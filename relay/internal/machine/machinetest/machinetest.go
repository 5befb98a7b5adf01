// Package machinetest has what must be true of a [machine.Machine], however it is reached.
package machinetest

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"runtime/debug"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/agent"
	"commander/relay/internal/machine"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
	"commander/relay/internal/testing/testkit"
	"commander/shared/fault"
	"commander/shared/model"
)

// Subject is a machine that nobody has used yet, on a disk that the test shares.
type Subject struct {
	machine.Machine
	Home *testkit.Home
	// Port, on the machine's loopback, leads to Listener.
	Port     int
	Listener net.Listener
}

// Suite tests every part of a machine.
func Suite(t *testing.T, s Subject) {
	for name, test := range map[string]func(*testing.T, Subject){
		"DescribesItself":             description,
		"ReadsFolders":                folders,
		"ListsAndReadsFiles":          reading,
		"WritesFilesWholeOrNotAtAll":  writing,
		"ReportsChangedFiles":         watching,
		"RunsShowsAndEndsAProcess":    processes,
		"KeepsAndDeletesAttachments":  attachments,
		"ReachesItsOwnLoopback":       ports,
		"MakesMergesAndDiscardsWork":  worktrees,
		"CarriesWorkBetweenTwoClones": carrying,
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if cause := recover(); cause != nil { // so that the machine is still cleared away
					t.Fatalf("%v\n%s", cause, debug.Stack())
				}
			}()
			test(t, s)
		})
	}
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got %.500s, want %.500s", fmt.Sprint(got), fmt.Sprint(want))
	}
}

func is(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got the error %v, want %v", err, want)
	}
}

func refused(t *testing.T, err error, status int, code string) {
	t.Helper()
	if f := fault.From(err); f.Status != status || f.Code != code {
		t.Fatalf("got %d %q (%v), want %d %q", f.Status, f.Code, err, status, code)
	}
}

func description(t *testing.T, s Subject) {
	layout := s.Layout()
	if !slices.ContainsFunc(layout.Roots, func(r agent.Root) bool { return r.Path == s.Home.ClaudeRoot }) {
		t.Fatalf("the roots are %v", layout.Roots)
	}
	root := must.Get(s.JournalRoot(t.Context(), "mine"))
	same(t, must.Get(os.Stat(root)).IsDir(), true)

	// The journals are in the data directory, beside agents.toml.
	apitest.WriteFile(t, filepath.Join(root, "..", "..", "agents.toml"), "[mine]\ncommand = [\"cat\"]\n[Bad]\n")
	same(t, s.Catalog().Named("mine").Traits().Program, "cat")
	same(t, s.Catalog().Named("nobody"), nil)
	agents := s.Agents(t.Context(), false)
	same(t, agents.Agents[0].Installed, true)
	same(t, agents.Agents[len(agents.Agents)-1].Name, "mine")
	same(t, len(agents.Problems), 1)
}

func folders(t *testing.T, s Subject) {
	same(t, must.Get(s.Folders().Resolve("~/shop-api/")), s.Home.Repo)
	_, err := s.Folders().Resolve("~/absent")
	refused(t, err, http.StatusUnprocessableEntity, "")
	repo := model.Folder{Name: "shop-api", Path: s.Home.Repo, Git: true}
	same(t, slices.Contains(must.Get(s.Folders().List("")).Folders, repo), true)
	must.Succeed(t, s.Folders().Check(s.Home.Repo))
	same(t, must.Get(s.Folders().Mark(s.Home.Repo)).Empty, false)

	same(t, must.Get(s.Sources().Read(t.Context(), s.Home.Repo, "README.md:1")).Text, "# shop-api\n")
	surveyed := must.Get(s.Sources().Survey(t.Context(), []string{s.Home.Repo, s.Home.Repo + "-gone"}))
	same(t, []any{surveyed[0].Top, surveyed[1].Gone}, []any{s.Home.Repo, true})
}

func attachments(t *testing.T, s Subject) {
	kept, gone := uuid.New(), uuid.New()
	picture := append([]byte("\x89PNG\r\n\x1a\n"), noise(3<<20)...)
	path := must.Get(s.Uploads().Save(kept, "../a b.png", picture))
	same(t, must.Get(s.Uploads().ReadImage(kept, path)), model.Image{Type: "image/png", Data: picture})
	_, err := s.Uploads().ReadImage(gone, path)
	refused(t, err, http.StatusNotFound, "")

	swept := must.Get(s.Uploads().Save(gone, "x", nil))
	must.Succeed(t, s.Uploads().Sweep(func(sessions []uuid.UUID) ([]uuid.UUID, error) {
		same(t, len(sessions), 2)
		return []uuid.UUID{gone}, nil
	}))
	same(t, []bool{exists(path), exists(swept)}, []bool{true, false})
	must.Succeed(t, s.Uploads().Purge(func([]uuid.UUID) ([]model.Visit, error) {
		return []model.Visit{
			{SessionID: kept, Began: time.Now().Add(-time.Hour), Ended: time.Now().Add(time.Hour)},
		}, nil
	}))
	same(t, exists(path), false)

	brief := must.Get(s.Briefs().Save(kept, "# A brief"))
	must.Succeed(t, s.Briefs().Sweep(time.Now()))
	same(t, apitest.ReadFile(t, brief), "# A brief")
	must.Succeed(t, s.Briefs().Purge(func(ids []uuid.UUID) ([]model.Purge, error) {
		return []model.Purge{{Conversation: ids[0], Whole: true}}, nil
	}))
	same(t, exists(brief), false)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// noise cannot be compressed.
func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.Read(data) // it never fails
	return data
}

// ports has the listener answer only once the question has ended, as some protocols do.
func ports(t *testing.T, s Subject) {
	go func() {
		if conn, err := s.Listener.Accept(); err == nil {
			defer conn.Close()
			question, _ := io.ReadAll(conn)
			_, _ = conn.Write(question) // the test says what is missing
		}
	}()
	same(t, must.Get(s.Ports().AreFree(t.Context(), s.Port, 1)), false)
	conn, question := must.Get(s.Ports().Dial(t.Context(), s.Port)), noise(2<<20)
	defer conn.Close()
	must.Get(conn.Write(question))
	must.Succeed(t, conn.CloseWrite())
	same(t, must.Get(io.ReadAll(conn)), question)
	_, err := s.Ports().Dial(t.Context(), 1)
	refused(t, err, http.StatusBadGateway, "port_closed")
}
