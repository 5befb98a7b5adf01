package client

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
)

// Lambda answers so.
func TestADownloadIsAwaitedAndItsLinkGetsNoToken(t *testing.T) {
	t.Parallel()
	bucket := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, "zip"+r.Header.Get("Authorization")) // the test reads it
	}))
	defer bucket.Close()
	var built atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if built.Swap(true) {
			http.Redirect(w, r, bucket.URL, http.StatusSeeOther)
		} else {
			w.WriteHeader(http.StatusAccepted)
		}
	}))
	defer server.Close()
	resp, err := newClient(server.URL, "secret").Download(t.Context(), "/export", nil)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	if body, err := io.ReadAll(resp.Body); string(body) != "zip" {
		t.Errorf("got %q, %v", body, err)
	}
}

func TestServersAsPeopleTypeThem(t *testing.T) {
	t.Parallel()
	for typed, want := range map[string]string{
		"7420":            "http://127.0.0.1:7420",
		"[::1]:7420":      "http://[::1]:7420",
		"localhost:7420/": "http://localhost:7420",
		"Box.example.com": "https://box.example.com",
		` "https://box.example.com/history?q=x" `: "https://box.example.com",
		"https://box.example.com/schedules/1":     "https://box.example.com",
		"https://gateway.example.com/prod/":       "https://gateway.example.com/prod",
		"https://box.example.com/api/":            "https://box.example.com",
		"ftp://box":                               "",
		"https://user:secret@box":                 "",
		"http://":                                 "",
	} {
		if got, err := address(typed); got != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %q, %v", typed, got, err)
		}
	}
}

func TestTokensAsPeopleSaveAndPasteThem(t *testing.T) {
	t.Parallel()
	for _, typed := range []string{
		"cmdr_abc", "\ufeffcmdr_abc\r\n", `Bearer "cmdr_abc"`, `"bearer cmdr_abc"`, "“cmdr_abc”\u00a0", "`cmdr_abc`",
	} {
		if got, err := secret(typed); got != "cmdr_abc" {
			t.Errorf("%q: got %q, %v", typed, got, err)
		}
	}
	if got, err := secret("cmdr_a\nbc"); err == nil {
		t.Errorf("a token over two lines reads as %q", got)
	}
}

// A path can be put after any address that is accepted, and still leads to the same server.
func FuzzAddress(f *testing.F) {
	for _, seed := range []string{"7420", "[::1]:7420", "<https://Box.example.com/prod/history?q=x#y>", "ftp://box"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		server, err := address(typed)
		if err != nil || server == "" {
			return
		}
		u, err := url.Parse(server + "/healthz")
		if err != nil || !isWebAddress(u) || !strings.HasSuffix(u.Path, "/healthz") {
			t.Fatalf("got %q: %v", server, err)
		}
	})
}

// Any token that is accepted can stand in a header.
func FuzzSecret(f *testing.F) {
	for _, seed := range []string{"cmdr_abc", "Bearer \"cmdr_abc\"\r\n", "cmdr_a\nHost: b"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		token, _ := secret(typed) // it is empty after an error
		if strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
			t.Fatalf("got %q", token)
		}
	})
}
