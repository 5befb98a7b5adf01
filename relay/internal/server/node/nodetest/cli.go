package nodetest

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"commander/relay/internal/server/node"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/testkit"
	"commander/shared/transcript"
)

// CLI is a node, and one of the real CLIs with the scripted API that it talks to.
type CLI struct {
	*Node
	Agent string
	Model *testkit.API
}

// StartCLI starts a node for a test of one agent, which then runs in parallel with others.
func StartCLI(t *testing.T, agent string, adjust ...func(*node.Config, *testkit.Home)) CLI {
	t.Helper()
	t.Parallel()
	return Start(t, adjust...).CLI(agent)
}

// CLI returns the node with one of its agents.
func (n *Node) CLI(agent string) CLI {
	return CLI{n, agent, n.Home.API(agent)}
}

// Open starts a session in the repository.
func (c CLI) Open(fields ...apitest.Body) Session {
	c.T.Helper()
	return c.OpenIn(c.Repo, fields...)
}

// OpenIn starts a session in a project.
func (c CLI) OpenIn(project string, fields ...apitest.Body) Session {
	c.T.Helper()
	return Session{c.Start(project, c.Agent, fields...), c}
}

// Run runs the CLI outside Commander, in the repository, and returns what it printed.
func (c CLI) Run(args ...string) string {
	c.T.Helper()
	out, err := c.Home.Command(c.T.Context(), c.Agent, args...).CombinedOutput()
	if err != nil {
		c.T.Fatalf("%s %q: %v\n%s", c.Agent, args, err, out)
	}
	return string(out)
}

// Made reports whether a file is in the repository.
func (n *Node) Made(file string) bool {
	_, err := os.Stat(filepath.Join(n.Home.Repo, file))
	return err == nil
}

// Indexed waits, without asking for a scan, until the index has these values for a conversation.
func (n *Node) Indexed(id string, pairs ...string) (entry apitest.JSON) {
	n.T.Helper()
	apitest.Eventually(n.T, func() string {
		_, entry = n.Try("GET /api/claude-sessions/"+id, nil)
		for pair := range slices.Chunk(pairs, 2) {
			if entry.Get(pair[0]).String() != pair[1] {
				return "want " + pair[0] + " = " + pair[1] + " in " + entry.Raw
			}
		}
		return ""
	})
	return entry
}

// Session is a session of a real CLI.
type Session struct {
	apitest.Session
	CLI CLI
}

// Say has a whole turn, and checks that the model was sent exactly these earlier prompts with it.
func (s Session) Say(prompt string, earlier ...string) testkit.Request {
	s.CLI.T.Helper()
	s.Becomes("activity", "idle")
	s.Submit(prompt)
	return s.Answered(prompt, earlier...)
}

// Answered is [Session.Say] for a prompt that has been sent.
func (s Session) Answered(prompt string, earlier ...string) testkit.Request {
	s.CLI.T.Helper()
	request := s.Heard(prompt, func(r testkit.Request) bool {
		return strings.TrimSpace(r.Prompt) == strings.TrimSpace(prompt)
	})
	isSlashCommand := func(text string) bool { return strings.HasPrefix(text, "<") }
	before := slices.Clone(request.History[:len(request.History)-1])
	before = slices.DeleteFunc(before, isSlashCommand)
	if !slices.Equal(before, earlier) {
		s.CLI.T.Fatalf("%.60q came after %.60q, want %.60q", prompt, before, earlier)
	}
	// Not every CLI tells its model which conversation it is on.
	conversation := transcript.ConversationKey(cmp.Or(request.Conversation, s.Link("")))
	s.Becomes("activity", "idle", "unread", "done", "claude_session_id", conversation.String())
	return request
}

// Heard waits for the model to be sent a request that matches.
func (s Session) Heard(what string, match func(testkit.Request) bool) (request testkit.Request) {
	s.CLI.T.Helper()
	apitest.Eventually(s.CLI.T, func() string {
		requests := s.CLI.Model.Requests()
		if i := slices.IndexFunc(requests, match); i >= 0 {
			request = requests[i]
			return ""
		}
		return "the model was not sent " + what + "\n" + s.Now().Raw + "\n" + s.Screen()
	})
	return request
}

// ToolResult waits for the end of a turn in which a tool returned a text.
func (s Session) ToolResult(text string) {
	s.CLI.T.Helper()
	s.Heard(text, func(r testkit.Request) bool { return strings.Contains(r.ToolResult, text) })
	s.Becomes("activity", "idle")
}
