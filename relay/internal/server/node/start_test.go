package node_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"commander/relay/internal/machine/datadir"
	"commander/relay/internal/server/node"
	"commander/relay/internal/server/node/nodetest"
	"commander/relay/internal/testing/testkit"
)

func TestAStartThatIsRefusedNamesTheCause(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t)
	for cause, adjust := range map[string]func(*node.Config){
		"already using the data directory": func(c *node.Config) { c.DataDir = `"` + n.Config.DataDir + `/"` },
		"already in use":                   func(c *node.Config) { c.Listen = n.Config.Listen },
		"in the clear":                     func(c *node.Config) { c.Listen = "0.0.0.0:0" },
		"an https --public-url": func(c *node.Config) {
			c.Listen, c.PublicURL = "0.0.0.0:0", "http://192.0.2.1:7420"
		},
		"not a host and port":        func(c *node.Config) { c.Listen = "localhost" },
		"go together":                func(c *node.Config) { c.TLSCert = "cert.pem" },
		"cannot be used":             func(c *node.Config) { c.TLSCert, c.TLSKey = "/no/cert.pem", "/no/key.pem" },
		"--public-url is not a web":  func(c *node.Config) { c.PublicURL = "example.com" },
		"not a web origin":           func(c *node.Config) { c.AllowOrigin = []string{"*"} },
		"negative":                   func(c *node.Config) { c.TrashDays = new(-1) },
		"to two folders":             func(c *node.Config) { c.ClaudeRoot = []string{"a=/x", "a=/y"} },
		"cannot reach the database":  func(c *node.Config) { c.DatabaseURL = "postgres://127.0.0.1:1/x" },
		"give this one its own name": func(*node.Config) {},
	} {
		cfg := n.Config
		cfg.DataDir, cfg.Listen = t.TempDir(), "127.0.0.1:0"
		adjust(&cfg)
		if started, err := node.Start(t.Context(), cfg); err == nil {
			t.Errorf("started despite %q", cause)
			started.Close()
		} else if !strings.Contains(err.Error(), cause) {
			t.Errorf("got %q, want it to say %q", err, cause)
		}
	}
	expect(t, n.Get("/api/nodes"), "nodes.0.up", "true")
}

func TestTheNameAndTheOwnersTokenAreKept(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t)
	file, token := n.Node.Dir.Path(datadir.Token), n.Token
	if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the token file: %v, %v", info, err)
	}
	n.Config.Node = ""
	if n.Restart(); n.Node.Name != "one" || n.Token != token {
		t.Errorf("the node is %q, and has the same token: %t", n.Node.Name, n.Token == token)
	}
	n.Do("DELETE /api/tokens/"+n.Get("/api/client-config").Get("token.id").Str, nil)
	n.Restart()
	expect(t, n.Get("/api/tokens"), "tokens.#", "1")
}

func TestRootsAreReadAsPeopleTypeThem(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t, func(c *node.Config, _ *testkit.Home) {
		c.ClaudeRoot = []string{`work="~/a, b/"`, "~/.claude,/x/.claude", "~/.claude/", "/y/k=v"}
	})
	roots := n.Get("/api/nodes").Get("nodes.0.roots")
	expect(t, roots, `#(agent=="claude")#.name`, `["work","claude","claude-2","k=v"]`,
		"0.path", filepath.Join(n.Home.Dir, "a, b"), "2.path", "/x/.claude",
		"4.name", "default", "4.path", n.Home.CodexRoot)
	expect(t, n.Do("POST /api/projects", body{"path": "~/"}), "path", n.Home.Dir)
}

// certify writes a new certificate for 127.0.0.1, and returns a client that trusts only that one.
func certify(t *testing.T, certFile, keyFile string) *http.Client {
	t.Helper()
	key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	der, err := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	if err != nil {
		t.Fatal(err)
	}
	keyDER, _ := x509.MarshalPKCS8PrivateKey(key)
	cert := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
	write(t, keyFile, string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER})))
	write(t, certFile, string(cert))
	pool := x509.NewCertPool()
	pool.AppendCertsFromPEM(cert)
	return &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: pool}}}
}

func TestTLSFilesMayHaveBeenSavedOnWindows(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t)
	dir := t.TempDir()
	n.Config.TLSCert, n.Config.TLSKey = filepath.Join(dir, "cert.pem"), filepath.Join(dir, "key.pem")
	n.HTTP = certify(t, n.Config.TLSCert, n.Config.TLSKey)
	for _, path := range []string{n.Config.TLSCert, n.Config.TLSKey} {
		text, err := os.ReadFile(path)
		if err == nil {
			err = os.WriteFile(path, []byte("\ufeff"+strings.ReplaceAll(string(text), "\n", "\r\n")), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	n.Restart()
	if url := n.Get("/api/client-config").Get("wsUrl").Str; !strings.HasPrefix(url, "wss://") {
		t.Errorf("wsUrl is %s", url)
	}
}

func TestTLSServesSocketsAndFollowsARenewal(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t)
	dir := t.TempDir()
	n.Config.TLSCert, n.Config.TLSKey = filepath.Join(dir, "cert.pem"), filepath.Join(dir, "key.pem")
	n.HTTP = certify(t, n.Config.TLSCert, n.Config.TLSKey)
	n.Restart()
	s := n.Start(n.Repo, "shell")
	if url := s.Get("wsUrl").Str; !strings.HasPrefix(url, "wss://") {
		t.Errorf("wsUrl is %s", url)
	}
	ws := s.Open()
	n.HTTP = certify(t, n.Config.TLSCert, n.Config.TLSKey)
	n.Do("POST "+s.Path+"/input", body{"text": "echo $((6*7))", "submit": true})
	ws.Sees("42")
}
