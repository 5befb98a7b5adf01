// These tests have the real CLIs meet the failures of their models' APIs, and carry on after them.
package limits_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"commander/relay/internal/server/node"
	"commander/relay/internal/server/node/nodetest"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
	"commander/relay/internal/testing/testkit"
)

func TestMain(m *testing.M) { os.Exit(testkit.Main(m)) }

type body = apitest.Body

var expect = apitest.Expect

// subscriber starts a node whose user has the accounts "home" and "work" with both Claude Code and Codex. Each signs
// in with its name for a token, and neither CLI tries a request again.
func subscriber(t *testing.T) *nodetest.Node {
	t.Helper()
	return nodetest.Start(t, func(cfg *node.Config, h *testkit.Home) {
		cfg.KeepAgents = time.Minute
		// With a key, Claude Code knows nothing of a subscription's limits.
		cfg.Env = slices.DeleteFunc(cfg.Env, func(v string) bool { return strings.HasPrefix(v, "ANTHROPIC_API_KEY=") })
		for _, name := range []string{"home", "work"} {
			claude, codex := h.ClaudeRoot+"-"+name, h.CodexRoot+"-"+name
			must.Succeed(t, h.SeedClaude(claude))
			settings := `{"env": {"CLAUDE_CODE_OAUTH_TOKEN": "` + name + `", "CLAUDE_CODE_MAX_RETRIES": "0"}}`
			must.Succeed(t, os.WriteFile(filepath.Join(claude, "settings.json"), []byte(settings), 0o600))

			must.Succeed(t, h.SeedCodex(codex))
			config, err := os.ReadFile(filepath.Join(codex, "config.toml"))
			must.Succeed(t, err)
			more := "request_max_retries = 0\nstream_max_retries = 0\nexperimental_bearer_token = '" + name + "'\n"
			signedIn := strings.Replace(string(config), "wire_api", more+"wire_api", 1)
			must.Succeed(t, os.WriteFile(filepath.Join(codex, "config.toml"), []byte(signedIn), 0o600))
			cfg.Root = append(cfg.Root, "claude:"+name+"="+claude, "codex:"+name+"="+codex)
		}
	})
}

func idle(n *nodetest.Node, agent, surface string) apitest.Session {
	n.T.Helper()
	s := n.Start(n.Repo, agent, body{"surface": surface, "birth": "blank"})
	s.Becomes("activity", "idle")
	return s
}
