package testkit

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"
)

// GitHub is a scripted GitHub API on loopback, for the real gh. It has one repository, acme/shop-api.
type GitHub struct {
	// Remote is the bare repository that pushes to origin go to.
	Remote string

	home  *Home
	mu    sync.Mutex
	pulls []object
}

// GitHub gives Repo an origin on a scripted GitHub, and gives the user a gh that is signed in to it.
func (h *Home) GitHub(t testing.TB) *GitHub {
	t.Helper()
	g := &GitHub{Remote: filepath.Join(h.Dir, "origin.git"), home: h}
	server := httptest.NewServer(g)
	t.Cleanup(server.Close)
	gh, err := exec.LookPath("gh")
	if err != nil {
		t.Fatalf("testkit: %v", err)
	}
	// gh speaks plain HTTP to this one host, and so can be led here as to a proxy.
	wrapper := fmt.Sprintf("#!/bin/sh\nHTTP_PROXY=%s HTTPS_PROXY=%[1]s exec '%s' \"$@\"\n", server.URL, gh)
	const signedIn = "github.localhost:\n  user: demo\n  oauth_token: dummy\n"
	bin := filepath.Join(h.Dir, "bin")
	err = errors.Join(
		write(bin, "gh", wrapper),
		os.Chmod(filepath.Join(bin, "gh"), 0o700),
		write(filepath.Join(h.Dir, ".config", "gh"), "hosts.yml", signedIn),
	)
	if err != nil {
		t.Fatalf("testkit: %v", err)
	}
	const addRemote = `git clone -q --bare . "$0" && git remote add origin http://github.localhost/acme/shop-api.git &&
		git remote set-url --push origin "$0"`
	if out, err := h.Command(t.Context(), "/bin/sh", "-c", addRemote, g.Remote).CombinedOutput(); err != nil {
		t.Fatalf("testkit: %v: %s", err, out)
	}
	return g
}

// Pulls returns the pull requests that have been opened, by GitHub's own field names.
func (g *GitHub) Pulls() (pulls []map[string]any) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, pull := range g.pulls {
		pulls = append(pulls, maps.Clone(pull))
	}
	return pulls
}

// Set changes a field of the latest pull request, such as "reviewDecision".
func (g *GitHub) Set(field string, value any) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.pulls[len(g.pulls)-1][field] = value
}

// Merge marks the latest pull request as merged, now.
func (g *GitHub) Merge() {
	g.Set("closedAt", time.Now())
	g.Set("state", "MERGED")
}

// SetChecks gives the latest pull request check runs and commit statuses.
func (g *GitHub) SetChecks(checks ...map[string]any) {
	rollup := object{"statusCheckRollup": object{"contexts": object{"nodes": checks}}}
	g.Set("statusCheckRollup", object{"nodes": []object{{"commit": rollup}}})
}

var operationName = regexp.MustCompile(`(?:query|mutation) (\w+)`)

func operationOf(query string) string {
	if match := operationName.FindStringSubmatch(query); match != nil {
		return match[1]
	}
	return ""
}

func (g *GitHub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Query     string
		Variables struct {
			HeadRefName string
			Input       object
		}
	}
	_ = json.NewDecoder(r.Body).Decode(&request) // what is not GraphQL is not scripted
	g.mu.Lock()
	defer g.mu.Unlock()
	repository := object{
		"id": "R1", "name": "shop-api", "owner": object{"login": "acme"}, "viewerPermission": "WRITE",
		"defaultBranchRef": object{"name": "main"},
	}
	var data object
	var failures []object
	switch name := operationOf(request.Query); name {
	case "RepositoryInfo":
		data = object{"repository": repository}
	case "RepositoryNetwork":
		data = object{"viewer": object{"login": "demo"}, "repo_000": repository}
	case "PullRequestForBranch":
		found := object{"nodes": g.pullsOf(request.Variables.HeadRefName)}
		data = object{"repository": object{"pullRequests": found, "defaultBranchRef": object{"name": "main"}}}
	case "PullRequestCreate":
		if input := request.Variables.Input; g.tipOf(r, input["baseRefName"]) == "" {
			failures = []object{{"type": "UNPROCESSABLE", "message": "Base ref must be a branch"}}
		} else {
			data = object{"createPullRequest": object{"pullRequest": g.open(r, input)}}
		}
	default:
		http.Error(w, `{"message": "not scripted: `+name+`"}`, http.StatusNotFound)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(object{"data": data, "errors": failures}) // fails only if gh has gone
}

// pullsOf lists a branch's pull requests, newest first.
func (g *GitHub) pullsOf(branch string) (found []object) {
	for _, pull := range g.pulls {
		if pull["headRefName"] == branch {
			found = append([]object{pull}, found...)
		}
	}
	return found
}

// tipOf returns a branch's commit, or "" unless it was pushed.
func (g *GitHub) tipOf(r *http.Request, branch any) string {
	ref := fmt.Sprint("refs/heads/", branch)
	tip, _ := g.home.Command(r.Context(), "git", "-C", g.Remote, "rev-list", "-1", ref).Output()
	return strings.TrimSpace(string(tip))
}

func (g *GitHub) open(r *http.Request, input object) object {
	number := len(g.pulls) + 1
	pull := object{
		"id": fmt.Sprint("PR", number), "number": number, "state": "OPEN", "isDraft": input["draft"],
		"url":   fmt.Sprint("http://github.localhost/acme/shop-api/pull/", number),
		"title": input["title"], "body": input["body"],
		"baseRefName": input["baseRefName"], "headRefName": input["headRefName"],
		"headRefOid": g.tipOf(r, input["headRefName"]), "headRepositoryOwner": object{"login": "acme"},
	}
	g.pulls = append(g.pulls, pull)
	return pull
}
