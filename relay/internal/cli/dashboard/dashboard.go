// Package dashboard shows every session in the user's terminal, and acts on them. docs/use-the-dashboard.md has its keys.
//
// It is a Bubble Tea program with a stack of pages, of which the list of sessions is the first. A feed and a preview
// follow the server's sockets in goroutines of their own, so a slow terminal or an attachment never stalls a socket.
// Nothing is polled. All text from the server is made inert as it is drawn.
package dashboard

import (
	"context"
	"errors"
	"os"

	tea "charm.land/bubbletea/v2"

	"commander/relay/internal/cli/client"
	"commander/shared/model"
)

// Config says what the dashboard shows, and where.
type Config struct {
	// Connect finds the server. It is called again for each request and connection, since a server that has restarted
	// may have another address and token.
	Connect func() (*client.Client, error)
	// Attach gives the terminal to a session until the user detaches.
	Attach func(context.Context, *client.Client, model.Session) error
	// DetachKey names the key that does so, such as "Ctrl-]".
	DetachKey string
	// IsOwn reports whether the dashboard runs inside a session, whose preview would show itself without end.
	IsOwn func(model.Session) bool
	// Agents are those that can attempt a task.
	Agents []string
	// Dir is the current directory, if the server can see it.
	Dir     string
	In, Out *os.File // both terminals
}

// Run shows the dashboard until the user quits. If the server cannot be read at first, it leaves the terminal alone.
func Run(ctx context.Context, cfg Config) error {
	running, stop := context.WithCancel(ctx)
	defer stop()
	f, err := startFeed(running, cfg.Connect)
	if err != nil {
		return err
	}
	a := newApp(running, cfg, f)
	program := tea.NewProgram(a,
		tea.WithContext(running), tea.WithInput(cfg.In), tea.WithOutput(cfg.Out), tea.WithoutSignalHandler())
	_, err = program.Run()
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return errors.Join(err, a.fatal)
}

func sessionPath(s model.Session) string { return "/api/sessions/" + s.ID.String() }

func projectPath(p model.Project) string { return "/api/projects/" + p.ID.String() }
