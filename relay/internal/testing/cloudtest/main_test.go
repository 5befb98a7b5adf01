//go:build cloud

package cloudtest_test

import (
	"archive/zip"
	"bytes"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/tidwall/gjson"

	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/cloudtest"
	"commander/relay/internal/testing/must"
	"commander/relay/internal/testing/testkit"
	"commander/shared/testtool"
)

func TestMain(m *testing.M) { os.Exit(testkit.Main(m)) }

// known is a conversation of the corpus.
const known = "aa000001-0000-4000-8000-000000000001"

func inCheckout(t *testing.T, path string) string {
	root, err := testtool.Root()
	must.Succeed(t, err)
	return filepath.Join(root, path)
}

// stack is a cloud, and a client of its gateway.
type stack struct {
	*cloudtest.Cloud
	api apitest.Client
}

func deploy(t *testing.T) *stack {
	cloud, err := cloudtest.Open(t.Context())
	must.Succeed(t, err)
	t.Cleanup(func() { must.Succeed(t, cloud.Close()) })
	t.Cleanup(func() {
		for name, f := range cloud.Functions {
			logOnFailure(t, name, f.Log())
		}
	})
	return &stack{cloud, apitest.Client{T: t, URL: cloud.URL, HTTP: cloud.HTTP}}
}

var emulatorLine = regexp.MustCompile(`(?m)^(START|END|REPORT) RequestId.*\n`)

func logOnFailure(t *testing.T, name, log string) {
	if t.Failed() {
		log = emulatorLine.ReplaceAllString(log, "")
		t.Logf("the log of %s ends:\n%s", name, log[max(0, len(log)-3000):])
	}
}

// newNode makes a node, with the corpus in its roots if asked.
func (s *stack) newNode(t *testing.T, name string, corpus bool) *cloudtest.Node {
	n, err := s.NewNode(t.Context(), name, "--park-after=1ms")
	must.Succeed(t, err)
	if corpus {
		must.Succeed(t, n.SeedCorpus())
	}
	t.Cleanup(func() {
		log, _ := os.ReadFile(n.ServerLog())
		logOnFailure(t, name, string(log))
	})
	return n
}

// addNode starts a node and waits for its first scan. The gateway's client takes its owner token.
func (s *stack) addNode(t *testing.T, name string, corpus bool) *cloudtest.Node {
	n := s.newNode(t, name, corpus)
	must.Succeed(t, n.Start(t.Context()))
	var err error
	s.api.Token, err = n.Token()
	must.Succeed(t, err)
	rescan(s.api)
	return n
}

func rescan(c apitest.Client) {
	c.T.Helper()
	apitest.Eventually(c.T, func() string {
		if status, reply := c.Try("POST /api/admin/rescan", nil); status >= 300 || status == http.StatusAccepted {
			return "the rescan is not done: " + reply.Raw
		}
		return ""
	})
}

// direct returns a client that goes to the node, past the gateway.
func (s *stack) direct(t *testing.T, n *cloudtest.Node) apitest.Client {
	c := s.api.In(t)
	c.URL = n.URL
	return c
}

func project(c apitest.Client, n *cloudtest.Node) string {
	return c.Do("POST /api/projects", apitest.Body{"path": n.Repo, "node": n.Name}).Get("id").Str
}

// event returns a file of events/ with a real token in it.
func (s *stack) event(t *testing.T, name string) []byte {
	text, err := os.ReadFile(inCheckout(t, "events/"+name))
	must.Succeed(t, err)
	return bytes.ReplaceAll(text, []byte("COMMANDER_TOKEN"), []byte(s.api.Token))
}

func (s *stack) sweep(t *testing.T) apitest.JSON {
	t.Helper()
	reply, err := s.Functions["SweepFunction"].Invoke(s.event(t, "sweep.json"))
	must.Succeed(t, err)
	return gjson.ParseBytes(reply)
}

// send follows redirects, and returns the last response with its body.
func (s *stack) send(t *testing.T, method, url string, header http.Header) (*http.Response, []byte) {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, url, nil)
	must.Succeed(t, err)
	req.Header = header
	resp, err := s.HTTP.Do(req)
	must.Succeed(t, err)
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	must.Succeed(t, err)
	return resp, body
}

func (s *stack) bearer() http.Header { return http.Header{"Authorization": {"Bearer " + s.api.Token}} }

// export downloads every transcript as a client would, and checks that S3 served them.
func (s *stack) export(t *testing.T) fs.FS {
	t.Helper()
	var resp *http.Response
	var body []byte
	apitest.Eventually(t, func() string {
		resp, body = s.send(t, http.MethodGet, s.URL+"/api/transcripts/export", s.bearer())
		if resp.StatusCode == http.StatusAccepted {
			return "the export is still being built"
		}
		return ""
	})
	if resp.StatusCode != http.StatusOK || "http://"+resp.Request.URL.Host != s.S3.URL() {
		t.Fatalf("the export gave %s from %s: %.500s", resp.Status, resp.Request.URL.Host, body)
	}
	return unzip(t, body)
}

func unzip(t *testing.T, body []byte) fs.FS {
	t.Helper()
	z, err := zip.NewReader(bytes.NewReader(body), int64(len(body)))
	must.Succeed(t, err)
	return z
}

// exported fails unless the zip has a conversation's file exactly as it is on a node's disk.
func exported(t *testing.T, z fs.FS, n *cloudtest.Node, conversation string) {
	t.Helper()
	onDisk, _ := filepath.Glob(filepath.Join(n.ClaudeRoot, "projects", "*", conversation+".jsonl"))
	inZip, _ := fs.Glob(z, n.Name+"/*/projects/*/"+conversation+".jsonl")
	if len(inZip) == 0 { // with one root, paths have no node
		inZip, _ = fs.Glob(z, "projects/*/"+conversation+".jsonl")
	}
	if len(onDisk) != 1 || len(inZip) != 1 {
		t.Fatalf("on disk %q, in the zip %q", onDisk, inZip)
	}
	want, err := os.ReadFile(onDisk[0])
	must.Succeed(t, err)
	got, err := fs.ReadFile(z, inZip[0])
	must.Succeed(t, err)
	if !bytes.Equal(got, want) {
		t.Errorf("the zip has %d bytes of %s, and the disk %d", len(got), conversation, len(want))
	}
}
