package node

import (
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
)

// ownPaths are the first parts of the paths that a node serves.
var ownPaths = []string{"api", "ws", "healthz", "metrics", "assets", "sessions", "history", "usage", "settings"}

// basePath returns the escaped path of --public-url: "/commander", or "" at the root.
func (c *Config) basePath() string {
	public, _ := url.Parse(c.PublicURL) // webURL has checked it
	return public.EscapedPath()
}

// checkBase refuses a base that could not be told from what follows it, or that a browser would rewrite.
func checkBase(base string) error {
	if base != "" && base != path.Clean(base) {
		return fmt.Errorf("the path of --public-url is not a plain one; write it like %s", path.Clean(base))
	}
	for part := range strings.SplitSeq(base, "/") {
		if slices.Contains(ownPaths, part) {
			return fmt.Errorf("the path of --public-url has /%s, which is one of Commander's own; "+
				"give the address of the console's top, such as https://example.com/commander", part)
		}
	}
	return nil
}

// withoutBase serves requests with the base or without it, because only some proxies take it off.
func withoutBase(base string, next http.Handler) http.Handler {
	if base == "" {
		return next
	}
	depth := strings.Count(base, "/")
	plainBase, _ := url.PathUnescape(base) // it came from a parsed URL
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		rest, hasPrefix := strings.CutPrefix(r.URL.Path, plainBase)
		isUnderBase := hasPrefix && (rest == "" || rest[0] == '/')
		if !isUnderBase {
			next.ServeHTTP(w, r)
			return
		}
		// By parts, because a proxy may escape the base in another way than we do.
		parts := strings.Split(r.URL.EscapedPath(), "/")
		inner := r.Clone(r.Context())
		inner.URL.Path = "/" + strings.TrimPrefix(rest, "/")
		inner.URL.RawPath = "/" + strings.Join(parts[min(1+depth, len(parts)):], "/")
		next.ServeHTTP(w, inner)
	})
}
