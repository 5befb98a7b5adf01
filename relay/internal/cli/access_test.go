package cli

import (
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"rsc.io/qr"

	"commander/relay/internal/server/node"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
	"commander/relay/internal/testing/testkit"
)

func TestTheDataDirectorysTokenGoesOnlyToItsOwnServer(t *testing.T) {
	u := newUser(t)
	var requests atomic.Int32
	stranger := http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) })
	other := httptest.NewServer(stranger)
	defer other.Close()
	u.fails(exitRefused, "needs --token", "ls", "--server", other.URL)
	u.with("COMMANDER_SERVER="+other.URL).fails(exitRefused, "needs --token", "ls")

	redirect := httptest.NewServer(http.RedirectHandler(other.URL, http.StatusTemporaryRedirect))
	defer redirect.Close()
	u.fails(exitUnreachable, "redirects to", "ls", "--server", redirect.URL, "--token", u.Token)

	_, port, _ := strings.Cut(u.Config.Listen, ":")
	forms := []string{u.URL + "/", u.Config.Listen, port, "localhost:" + port, u.URL + "/sessions/1#code=x"}
	for _, own := range forms {
		equal(t, u.json("--server", own, "ls").Raw, "[]")
	}

	// Once the server has stopped, another program may take its port.
	u.Stop()
	ln, err := net.Listen("tcp", u.Config.Listen)
	must.Succeed(t, err)
	heir := &httptest.Server{Listener: ln, Config: &http.Server{Handler: stranger}}
	heir.Start()
	defer heir.Close()
	u.fails(exitUnreachable, "start it with `commander up`", "ls")
	equal(t, requests.Load(), 0)
	u.fails(exitUnreachable, "does not answer as", "ls", "--server", other.URL, "--token", "made-up")
}

func TestAStoppedServerAndARevokedTokenSayWhatToDo(t *testing.T) {
	u := newUser(t)
	u.fails(exitUnreachable, "has not run on the data directory", "ls", "--data-dir", t.TempDir())
	token := u.run("token", "create", "my", "laptop", "--expires", "30d")
	apitest.Expect(t, u.json("token").Get(`#(name=="my laptop")`), "scope", "full", "features.#", "2")
	remote := u.with(
		"COMMANDER_DATA_DIR=",
		"COMMANDER_SERVER="+u.URL,
		"COMMANDER_TOKEN= "+token+"\r\n",
		"COMMANDER_SCOPE=for another command",
	)
	remote.run("new", "shell")
	remote.fails(exitRefused, "admin", "token", "ls")
	u.run("token", "revoke", "my laptop")
	remote.fails(exitRefused, "commander token create", "ls")

	u.fails(exitFailed, "--force", "token", "revoke", "Owner of one")
	u.run("token", "revoke", "Owner of one", "--force")
	u.fails(exitRefused, "restart `commander serve`", "ls")
	u.Restart()
	u.run("ls")
	u.Stop()
	remote.fails(exitUnreachable, "start it with `commander up`", "ls")
	contains(t, u.run("--version"), "commander dev")
	out, _, code := u.try("doctor")
	equal(t, code, exitFailed)
	contains(t, out, "failed\tserver\tCommander is not running", "ok\tclaude")
}

func (u user) signsIn(link string) {
	u.t.Helper()
	_, code, _ := strings.Cut(link, "#code=")
	u.As(u.As("").Do("POST /api/sign-in", apitest.Body{"code": code}).Get("token").Str).Get("/api/sessions")
}

func TestOpenGivesABrowserALinkToTheSession(t *testing.T) {
	u := newUser(t)
	s := u.shell("work")
	opened := filepath.Join(u.Home.Dir, "opened")
	must.Succeed(t, os.WriteFile(u.Home.Dir+"/bin/browser", []byte("#!/bin/sh\nprintf %s \"$1\" >"+opened), 0o700))
	u = u.with("BROWSER=browser")
	u.signsIn(u.run("open"))
	u.atTerminal(200, "open", "work")
	var link []byte
	apitest.Eventually(t, func() string {
		if link, _ = os.ReadFile(opened); len(link) == 0 {
			return "no browser was started"
		}
		return ""
	})
	contains(t, string(link), u.URL+s.Path[len("/api"):]+"#code=")
	u.signsIn(string(link))
}

func TestPairDrawsItsLinkAsAQRCode(t *testing.T) {
	u := newUser(t)
	out, errs, _ := u.try("pair")
	contains(t, errs, "only on this machine", "--public-url", "type this code")
	u.signsIn("#code=" + u.json("pair").Get("code").Str)
	lines := strings.Split(strings.TrimSuffix(out, "\n"), "\n")
	link := lines[len(lines)-1]
	u.signsIn(link)
	code, err := qr.Encode(link, qr.L)
	must.Succeed(t, err)
	for y := -qrMargin; y < code.Size+qrMargin; y++ {
		for x, block := range []rune(lines[(y+qrMargin)/2]) {
			light := block == '█' || block == []rune("▀▄")[(y+qrMargin)%2]
			equal(t, light, !code.Black(x-qrMargin, y))
		}
	}
}

func TestDoctorChecksHTTPSFromOutside(t *testing.T) {
	var fault atomic.Value
	var behind atomic.Pointer[url.URL]
	proxy := httptest.NewUnstartedServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(behind.Load())
		if header, _ := fault.Load().(string); header == "path" {
			r.Out.URL.Path = "/api/elsewhere"
		} else {
			r.Out.Header.Del(header)
		}
	}})
	proxy.Config.ErrorLog = log.New(io.Discard, "", 0)
	proxy.StartTLS()
	t.Cleanup(proxy.Close)
	u := newUser(t, func(cfg *node.Config, _ *testkit.Home) { cfg.PublicURL = proxy.URL })
	for _, slowToStart := range []string{"gemini", "opencode"} {
		must.Succeed(t, os.Remove(filepath.Join(u.Home.Dir, "bin", slowToStart)))
	}
	target, err := url.Parse(u.URL)
	must.Succeed(t, err)
	behind.Store(target)
	says := func(code int, verdict, cause string) {
		t.Helper()
		out, _, got := u.try("doctor")
		_, line, _ := strings.Cut(out, verdict+"\thttps\t")
		if line, _, _ = strings.Cut(line, "\n"); got != code || !strings.Contains(line, cause) {
			t.Fatalf("exit %d, want %d and https %s about %q:\n%s", got, code, verdict, cause, out)
		}
	}
	says(exitFailed, failure, "certificate")

	trusted := filepath.Join(u.Home.Dir, "trusted.pem")
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: proxy.Certificate().Raw})
	must.Succeed(t, os.WriteFile(trusted, certificate, 0o600))
	u = u.with("SSL_CERT_FILE=" + trusted)
	says(0, passed, "passes requests and WebSockets on")
	contains(t, u.json("pair").Get("url").Str, proxy.URL+"/#code=")
	for header, cause := range map[string]string{
		"Upgrade":       "not WebSockets",
		"Authorization": "drops the Authorization",
		"path":          "is not Commander",
	} {
		fault.Store(header)
		says(exitFailed, failure, cause)
	}

	// A terminal on this machine does not depend on the proxy.
	proxy.Close()
	says(exitFailed, failure, "cannot reach")
	w := u.window(80, 24, "commander", "new", "shell")
	w.await(w.raw, "attached")
	w.press(detach)
	w.exits(0)
}
