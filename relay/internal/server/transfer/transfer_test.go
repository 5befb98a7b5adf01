package transfer_test

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"commander/relay/internal/server/node"
	"commander/relay/internal/server/node/nodetest"
	"commander/relay/internal/server/transfer"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
	"commander/relay/internal/testing/testkit"
	"commander/shared/blob"
	"commander/shared/blob/dirblob"
	"commander/shared/model"
	"commander/shared/postgres/pgtest"
	"commander/shared/store"
	"commander/shared/store/storetest"
)

func TestMain(m *testing.M) { os.Exit(testkit.Main(m)) }

func refused(t *testing.T, err error, cause string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) {
		t.Fatalf("got %v, want an error about %q", err, cause)
	}
}

// used returns a running node with the corpus staged, and a session with an awkward name.
func used(t *testing.T) (*nodetest.Node, transfer.Installation) {
	n := nodetest.Start(t, func(_ *node.Config, h *testkit.Home) { must.Succeed(t, h.SeedCorpus()) })
	n.Start(n.Repo, "shell", apitest.Body{"name": "a\tb\\N \\. 名"}).Post("stop")
	apitest.Eventually(t, func() string {
		if status, reply := n.Try("POST /api/admin/rescan", nil); status >= 300 || status == 202 {
			return reply.Raw + " from the rescan"
		}
		return ""
	})
	return n, transfer.Installation{DB: n.Node.Store, Blobs: n.Node.Blobs}
}

type target struct {
	transfer.Installation
	databaseURL, blobDir string
}

func empty(t *testing.T) target {
	to := target{databaseURL: pgtest.URL(t), blobDir: t.TempDir()}
	blobs, err := dirblob.Open(to.blobDir)
	must.Succeed(t, err)
	to.Installation = transfer.Installation{DB: storetest.Open(t, to.databaseURL), Blobs: blobs}
	return to
}

func copyTo(t *testing.T, from, to transfer.Installation, replace bool) (transfer.Report, error) {
	source, err := transfer.Read(t.Context(), from)
	must.Succeed(t, err)
	defer source.Close()
	return source.CopyTo(t.Context(), to, replace)
}

func backUp(t *testing.T, from transfer.Installation) (string, transfer.Report) {
	source, err := transfer.Read(t.Context(), from)
	must.Succeed(t, err)
	defer source.Close()
	path := filepath.Join(t.TempDir(), "backup.zip")
	report, err := source.WriteBackup(t.Context(), path)
	must.Succeed(t, err)
	return path, report
}

func restore(t *testing.T, path string, to transfer.Installation) (transfer.Report, error) {
	source, err := transfer.OpenBackup(t.Context(), path)
	if err != nil {
		return transfer.Report{}, err
	}
	defer source.Close()
	return source.CopyTo(t.Context(), to, false)
}

func allBlobs(t *testing.T, s blob.Store) map[string][]byte {
	blobs := map[string][]byte{}
	for info, err := range s.List(t.Context(), "") {
		must.Succeed(t, err)
		blobs[info.Key], err = blob.ReadAll(t.Context(), s, info.Key)
		must.Succeed(t, err)
	}
	return blobs
}

// answers is what a user sees of an installation.
func answers(c apitest.Client) (seen []string) {
	for _, path := range []string{
		"/api/projects", "/api/sessions", "/api/claude-sessions", "/api/transcripts/search?q=mock", "/api/usage?by=model",
		"/api/claude-sessions/aa000001-0000-4000-8000-000000000001/prompts?detail=full",
	} {
		seen = append(seen, c.Get(path).Raw)
	}
	return seen
}

func TestABackupOfARunningNodeRestoresToTheSameAnswers(t *testing.T) {
	t.Parallel()
	n, from := used(t)
	want, token := answers(n.Client), n.Token
	path, written := backUp(t, from)
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the backup has mode %v, error %v", info.Mode(), err)
	}

	to := empty(t)
	read, err := restore(t, path, to.Installation)
	must.Succeed(t, err)
	if read != written || read.Blobs == 0 || read.Missing != 0 {
		t.Errorf("wrote %+v, and read %+v", written, read)
	}
	if !cmp.Equal(allBlobs(t, from.Blobs), allBlobs(t, to.Blobs)) {
		t.Error("the blobs differ")
	}

	n.Config.DatabaseURL, n.Config.BlobURL, n.Config.DataDir = to.databaseURL, "file://"+to.blobDir, t.TempDir()
	n.Restart()
	if diff := cmp.Diff(want, answers(n.As(token))); diff != "" {
		t.Error(diff)
	}
	// Ids go on where they left off.
	storetest.Node(t, to.DB, "next", "http://next", model.Root{Agent: "claude", Path: "/new"})
}

// flaky counts puts, and fails those past a number.
type flaky struct {
	blob.Store
	puts, allowed atomic.Int64
}

func (f *flaky) Put(ctx context.Context, key string, data []byte) error {
	if f.puts.Add(1) > f.allowed.Load() {
		return errors.New("S3 is away")
	}
	return f.Store.Put(context.WithoutCancel(ctx), key, data) // it arrives, though a later one fails first
}

func TestACopyCanBeRunAgainUntilTheTargetIsUsed(t *testing.T) {
	t.Parallel()
	n, from := used(t)
	to := empty(t)
	blobs := &flaky{Store: to.Blobs}
	to.Blobs = blobs

	blobs.allowed.Store(5)
	_, err := copyTo(t, from, to.Installation, false)
	refused(t, err, "S3 is away")
	arrived := allBlobs(t, blobs)

	blobs.puts.Store(0)
	blobs.allowed.Store(1 << 20)
	report, err := copyTo(t, from, to.Installation, false)
	must.Succeed(t, err)
	if puts := blobs.puts.Load(); len(arrived) == 0 || puts != report.Blobs-int64(len(arrived)) {
		t.Errorf("%d of %d blobs had arrived, and %d were put", len(arrived), report.Blobs, puts)
	}

	// The source goes on after a rehearsal, and a blob rots in the target.
	n.Project(t.TempDir())
	for key := range arrived {
		must.Succeed(t, errors.Join(blobs.Delete(t.Context(), key), blobs.Put(t.Context(), key, []byte("rot"))))
	}
	again, err := copyTo(t, from, to.Installation, false)
	must.Succeed(t, err)
	if again.Rows != report.Rows+1 || !cmp.Equal(allBlobs(t, from.Blobs), allBlobs(t, blobs)) {
		t.Errorf("first %+v, then %+v; or the blobs differ", report, again)
	}

	storetest.Node(t, to.DB, "other", "http://other")
	_, err = copyTo(t, from, to.Installation, true)
	refused(t, err, "running on the target database (other)")
	must.Succeed(t, to.DB.MarkNodeDown(t.Context(), "other"))
	_, err = copyTo(t, from, to.Installation, false)
	refused(t, err, "--replace")
	_, err = to.DB.Node(t.Context(), "other")
	must.Succeed(t, err)
	_, err = copyTo(t, from, to.Installation, true)
	must.Succeed(t, err)
	_, err = to.DB.Node(t.Context(), "other")
	refused(t, err, "no node")
}

// rewrite copies a backup, with one entry changed.
func rewrite(t *testing.T, path, entry string, change func(string) string) string {
	in, err := zip.OpenReader(path)
	must.Succeed(t, err)
	defer in.Close()
	var out bytes.Buffer
	z := zip.NewWriter(&out)
	for _, f := range in.File {
		if f.Name != entry {
			must.Succeed(t, z.Copy(f))
			continue
		}
		r, err := f.Open()
		must.Succeed(t, err)
		old, err := io.ReadAll(r)
		must.Succeed(t, err)
		w, err := z.Create(entry)
		must.Succeed(t, err)
		_, err = io.WriteString(w, change(string(old)))
		must.Succeed(t, err)
	}
	must.Succeed(t, z.Close())
	return saved(t, out.Bytes())
}

func saved(t *testing.T, content []byte) string {
	path := filepath.Join(t.TempDir(), "saved.zip")
	must.Succeed(t, os.WriteFile(path, content, 0o600))
	return path
}

func TestABackupThatWasUnpackedAndPackedAgainRestores(t *testing.T) {
	t.Parallel()
	_, from := used(t)
	path, want := backUp(t, from)
	in, err := zip.OpenReader(path)
	must.Succeed(t, err)
	defer in.Close()
	dir := t.TempDir()
	must.Succeed(t, os.CopyFS(filepath.Join(dir, "my backup"), in))
	must.Succeed(
		t,
		os.CopyFS(dir, fstest.MapFS{"my backup/blobs/.DS_Store": {}, "__MACOSX/my backup/._commander.json": {}}),
	)
	var out bytes.Buffer
	z := zip.NewWriter(&out)
	must.Succeed(t, errors.Join(z.AddFS(os.DirFS(dir)), z.Close()))

	got, err := restore(t, saved(t, out.Bytes()), empty(t).Installation)
	must.Succeed(t, err)
	if got != want {
		t.Errorf("restored %+v, want %+v", got, want)
	}
}

func TestABadBackupIsRefusedAndChangesNothing(t *testing.T) {
	t.Parallel()
	_, from := used(t)
	path, _ := backUp(t, from)
	whole, err := os.ReadFile(path)
	must.Succeed(t, err)
	flipped := slices.Clone(whole)
	flipped[bytes.Index(whole, []byte("\x28\xb5\x2f\xfd"))+8]++ // inside the first segment
	manifest := func(old, new string) string {
		return rewrite(t, path, "commander.json", func(s string) string { return strings.Replace(s, old, new, 1) })
	}
	to := empty(t)
	_, err = restore(t, path, to.Installation)
	must.Succeed(t, err)

	for cause, bad := range map[string]string{
		"no such file":           path + ".absent",
		"cut short":              saved(t, whole[:len(whole)/2]),
		"damaged":                saved(t, flipped),
		"not a Commander backup": manifest("{", "["),
		"newer format":           manifest(`"format":1`, `"format":2`),
		"from a newer Commander": manifest(`"schema":`, `"schema":9`),
		"not as schema version":  manifest(`"name":"tokens"`, `"name":"tokens; DROP TABLE nodes"`),
		"table sessions":         rewrite(t, path, "tables/sessions", func(s string) string { return s + "nonsense\n" }),
		"read back differs": rewrite(t, path, "tables/projects", func(s string) string {
			return "{" + s[:36] + "}" + s[36:]
		}),
	} {
		_, err := restore(t, bad, to.Installation)
		refused(t, err, cause)
	}
	if _, err := to.DB.Node(t.Context(), "one"); err != nil {
		t.Errorf("the target lost its rows: %v", err)
	}
}

func TestACopySaysWhenTheBlobStoreIsNotTheDatabases(t *testing.T) {
	t.Parallel()
	_, from := used(t)
	from.Blobs = empty(t).Blobs
	if _, report := backUp(t, from); report.Missing == 0 {
		t.Errorf("got %+v", report)
	}
}

// The oldest schema that has all that a load needs.
const oldSchema = 4

func TestABackupOfAnOlderSchemaIsUpgraded(t *testing.T) {
	t.Parallel()
	layout := fmt.Sprintf(
		`{"format":1,"schema":%d,"tables":[{"name":"policies","columns":["dir","excluded","max_age_days","hot_max"]}]}`,
		oldSchema)
	var file bytes.Buffer
	z := zip.NewWriter(&file)
	must.Succeed(t, errors.Join(z.AddFS(fstest.MapFS{
		"commander.json":  {Data: []byte(layout)},
		"tables/policies": {Data: []byte("-work\tf\t30\t100\n")},
	}), z.Close()))
	path, to := saved(t, file.Bytes()), empty(t)
	report, err := restore(t, path, to.Installation)
	must.Succeed(t, err)
	now, err := to.DB.Snapshot(t.Context())
	must.Succeed(t, err)
	now.Close()
	if report.Rows != 1 || now.Schema != store.SchemaVersion() {
		t.Errorf("got %+v, at schema %d", report, now.Schema)
	}
	_, err = restore(t, path, to.Installation)
	refused(t, err, "use a new database")
}
