package apitest

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// project is the folder that one case of the suite works in.
type project struct{ id, dir, node string }

func newProject(t *testing.T, c Client, node string) project {
	t.Helper()
	parent, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	dir := filepath.Join(parent, "a|b;c 100%+&é{}") // every character that a gateway treats specially in a query
	if err := os.MkdirAll(filepath.Join(dir, "sub"), 0o700); err != nil {
		t.Fatal(err)
	}
	added := c.Do("POST /api/projects", Body{"path": dir, "node": node})
	return project{added.Get("id").Str, dir, node}
}

// claudeRoot returns where the project's node looks for Claude's transcripts.
func (p project) claudeRoot(c Client) string {
	c.T.Helper()
	root := c.Get("/api/nodes").Get(`nodes.#(name=="` + p.node + `").roots.#(agent=="claude").path`).Str
	if root == "" {
		c.T.Fatalf("the node %s has no root for Claude", p.node)
	}
	return root
}

// stage has the project's node index conversations, which are purged when the test ends.
func (p project) stage(c Client, conversations ...*Transcript) {
	c.T.Helper()
	root := p.claudeRoot(c)
	for _, conversation := range conversations {
		conversation.Save(root)
		c.T.Cleanup(func() { c.Do("DELETE /api/claude-sessions/"+conversation.ID+"?purge=1", nil) })
	}
	c.Rescan()
}

// makeRepository makes the project's folder a git repository, with an identity and one empty commit on main.
func (p project) makeRepository(t *testing.T) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "/bin/sh", "-ec", `git init -qb main
		git config user.name demo; git config user.email demo@example.com; git commit -q --allow-empty -m first`)
	cmd.Dir, cmd.Env = p.dir, []string{"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH")}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
}
