package released

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"commander/functions/api"
	"commander/relay/internal/machine/datadir"
	"commander/relay/internal/server/node"
	"commander/relay/internal/server/node/nodetest"
	"commander/relay/internal/server/transfer"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
	"commander/relay/internal/testing/testkit"
	"commander/shared/postgres/pgtest"
)

func TestMain(m *testing.M) { os.Exit(testkit.Main(m)) }

// changing are the fields that are not stored data. Addresses and last uses change with every start, and prices with
// every release.
var changing = []string{"wsUrl", "costUsd", "leftOut", "lastUsedAt"}

func eachRelease(t *testing.T, test func(t *testing.T, dir string)) {
	for _, release := range must.Get(os.ReadDir("testdata")) {
		t.Run(release.Name(), func(t *testing.T) { test(t, filepath.Join("testdata", release.Name())) })
	}
}

func TestEveryRouteThatWasOfferedStillIs(t *testing.T) {
	now := decode(t, must.Get(json.Marshal(api.OpenAPI())))
	eachRelease(t, func(t *testing.T, dir string) {
		for _, broken := range breaks(decode(t, must.Get(os.ReadFile(filepath.Join(dir, "openapi.json")))), now) {
			t.Error(broken)
		}
	})
}

func TestWhatWasStoredOpensWhole(t *testing.T) {
	eachRelease(t, func(t *testing.T, dir string) {
		c := open(t, dir)
		old := decode(t, must.Get(os.ReadFile(filepath.Join(dir, "answers.json")))).(map[string]any)
		for path, answer := range old {
			for _, lost := range losses(path, answer, ask(c, path), changing...) {
				t.Error(lost)
			}
		}
	})
}

// open serves a release's installation, and returns a client with the token that it had.
func open(t *testing.T, dir string) apitest.Client {
	t.Helper()
	cfg := nodetest.Config(t, testkit.NewHome(t))
	cfg.Node, cfg.DatabaseURL, cfg.Log = "", pgtest.URL(t), slog.New(slog.DiscardHandler)
	if err := os.CopyFS(cfg.DataDir, os.DirFS(filepath.Join(dir, "data"))); err != nil {
		t.Fatal(err)
	}
	token := must.Get(datadir.Dir(cfg.DataDir).Read(datadir.Token))

	backup := must.Get(transfer.OpenBackup(t.Context(), filepath.Join(dir, "backup.zip")))
	defer backup.Close()
	data := must.Get(node.OpenDataAsIs(t.Context(), datadir.Dir(cfg.DataDir), cfg.DatabaseURL, "", cfg.Log))
	defer data.Close()
	must.Get(backup.CopyTo(t.Context(), transfer.Installation{DB: data.Store, Blobs: data.Blobs}, false))

	n := must.Get(node.Start(t.Context(), cfg))
	t.Cleanup(func() { n.Close() })
	return apitest.Client{T: t, URL: n.URL, Token: token}
}

// ask returns a route's answer. For a zip, that is each transcript's checksum.
// A # after the route is followed by the gjson path of the only part that is wanted.
func ask(c apitest.Client, route string) any {
	path, part, hasPart := strings.Cut(route, "#")
	req := must.Get(http.NewRequest(http.MethodGet, c.URL+path, nil))
	req.Header.Set("Authorization", "Bearer "+c.Token)
	resp := must.Get(http.DefaultClient.Do(req))
	defer resp.Body.Close()
	data := must.Get(io.ReadAll(resp.Body))
	if resp.StatusCode != http.StatusOK {
		c.T.Fatalf("%s: %s %s", path, resp.Status, data)
	}
	if json.Valid(data) {
		anywhere := strings.ReplaceAll(string(data), c.URL, "http://server") // the port is new at each start
		if hasPart {
			anywhere = gjson.Get(anywhere, part).Raw
		}
		return decode(c.T, []byte(anywhere))
	}
	sums := map[string]any{}
	for _, f := range must.Get(zip.NewReader(bytes.NewReader(data), int64(len(data)))).File {
		if f.Name != "manifest.json" {
			sums[f.Name] = fmt.Sprintf("%x", sha256.Sum256(must.Get(io.ReadAll(must.Get(f.Open())))))
		}
	}
	return sums
}
