package client

import (
	"net"
	"net/url"
	"regexp"
	"strings"

	"commander/shared/fault"
)

var (
	portOnly  = regexp.MustCompile(`^:?\d+$`)
	tokenForm = regexp.MustCompile(`^(?i:bearer\s+)?["']?([!#-&(-~]*)$`)
)

// unwrapped drops what a file, a message or a document puts around a value.
func unwrapped(typed string) string {
	return strings.Trim(typed, " \t\r\n\u00a0\ufeff\"'`“”‘’<>")
}

// address takes a server as people type or paste it: a port, a host, a URL, or a page of the console.
func address(typed string) (string, error) {
	text := unwrapped(typed)
	if text == "" {
		return "", nil
	}
	if portOnly.MatchString(text) {
		text = "127.0.0.1:" + strings.TrimPrefix(text, ":")
	}
	if !strings.Contains(text, "://") {
		scheme := "https://"
		if IsLoopback(scheme + text) {
			scheme = "http://"
		}
		text = scheme + text
	}
	u, err := url.Parse(text)
	if err != nil || !isWebAddress(u) {
		return "", fault.Invalid("--server is not a web address; " +
			"write it like https://commander.example.com or 127.0.0.1:7420")
	}
	// Any path but a page's is kept: an API Gateway stage is one.
	path := consolePage.ReplaceAllString(u.EscapedPath(), "")
	origin := url.URL{Scheme: u.Scheme, Host: strings.ToLower(u.Host)}
	return origin.String() + strings.TrimRight(path, "/"), nil
}

func isWebAddress(u *url.URL) bool {
	isWeb := u.Scheme == "http" || u.Scheme == "https"
	return isWeb && u.Hostname() != "" && u.User == nil
}

// consolePage is the API, or one of the console's pages, with all that follows it.
var consolePage = regexp.MustCompile(`/(api|sessions|tasks|schedules|history|usage|settings)(/.*)?$`)

// secret takes a token as people save and paste it.
func secret(typed string) (string, error) {
	found := tokenForm.FindStringSubmatch(unwrapped(typed))
	if found == nil {
		return "", fault.Unauthorized("the token holds a character that no token has; copy it again")
	}
	return found[1], nil
}

func sameServer(a, b string) bool {
	plain := strings.NewReplacer("://localhost:", "://127.0.0.1:")
	return strings.EqualFold(plain.Replace(a), plain.Replace(b))
}

// IsLoopback reports whether a URL works only on the machine that serves it.
func IsLoopback(address string) bool {
	u, err := url.Parse(address)
	return err == nil && (strings.EqualFold(u.Hostname(), "localhost") || net.ParseIP(u.Hostname()).IsLoopback())
}
