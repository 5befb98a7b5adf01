package released

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"testing"

	"commander/functions/api"
	"commander/relay/internal/machine/datadir"
	"commander/relay/internal/server/transfer"
	"commander/relay/internal/testing/must"
)

var freeze = flag.String("freeze", "", "the name under which to keep this release in testdata")

// notInABackup are the fields that also depend on the agents' own files, which a backup leaves out.
var notInABackup = append([]string{"onDisk"}, changing...)

// Without -freeze, the result is only checked.
func TestFreezeThisRelease(t *testing.T) {
	dir := t.TempDir()
	if *freeze != "" {
		dir = filepath.Join("testdata", *freeze)
	}
	write := func(name string, data []byte) {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.MkdirAll(filepath.Join(dir, "data"), 0o755); err != nil {
		t.Fatal(err)
	}
	n, paths := populate(t)
	source := must.Get(transfer.Read(t.Context(), transfer.Installation{DB: n.Node.Store, Blobs: n.Node.Blobs}))
	must.Get(source.WriteBackup(t.Context(), filepath.Join(dir, "backup.zip")))
	source.Close()
	for _, entry := range []string{datadir.Token, "node.json"} {
		write(filepath.Join("data", entry), must.Get(os.ReadFile(n.Node.Dir.Path(entry))))
	}
	write("openapi.json", must.Get(json.Marshal(api.OpenAPI())))

	restored, answers := open(t, dir), map[string]any{}
	for _, path := range paths {
		answers[path] = ask(restored, path)
		for _, lost := range losses(path, ask(n.Client, path), answers[path], notInABackup...) {
			t.Error(lost)
		}
	}
	write("answers.json", must.Get(json.MarshalIndent(answers, "", " ")))
}
