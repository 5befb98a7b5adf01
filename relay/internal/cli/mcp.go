package cli

import (
	"context"
	"runtime/debug"

	"github.com/google/uuid"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"commander/relay/internal/cli/client"
	"commander/relay/internal/cli/mcp"
	"commander/relay/internal/host/proc"
	"commander/shared/model"
)

// mcpGCPercent lets the heap grow by a quarter between two collections, where Go would let it double.
const mcpGCPercent = 25

type mcpCommand struct {
	// It has no variable, since COMMANDER_TOOLS names a folder where Commander itself is built.
	Tools string `env:"-" enum:"history,sessions" default:"sessions" help:"history only searches, reads and blames. sessions also starts and controls sessions."`
	remote
}

func (*mcpCommand) Help() string {
	return "An agent's CLI runs this, and speaks to it on standard input and output. " +
		"A session that Commander starts needs no set-up: give it --commander-tools.\n\n" +
		"    AGENT mcp add commander -- commander mcp\n" +
		"    commander new --commander-tools history"
}

func (c *mcpCommand) Run(ctx context.Context) error {
	if atTerminal() {
		note("This is an MCP server, for an agent to run; `commander mcp --help` says how. Ctrl-C ends it.")
	}
	// Every agent has one of these for as long as it runs, and a call keeps nothing.
	debug.SetGCPercent(mcpGCPercent)
	proc.ShedStartup()
	return mcp.Serve(ctx, mcp.Config{
		Tools:   c.Tools,
		Connect: c.connect,
		FindPlace: func(ctx context.Context, api *client.Client, typed string) (string, error) {
			at, err := findPlace(ctx, api, typed, "")
			return at.param(), err
		},
		FindProject: func(ctx context.Context, api *client.Client, typed string) (uuid.UUID, error) {
			return projectAt(ctx, api, typed, "")
		},
	}, &sdk.StdioTransport{})
}

// toolFlags give the sessions that a command starts Commander's tools.
type toolFlags struct {
	CommanderTools string `placeholder:"TOOLS" enum:",history,sessions,none" default:"" help:"Let the agent read history, or also start sessions: history, sessions or none."`
	HistoryScope   string `placeholder:"SCOPE" enum:",repository,all" default:"" help:"Whose history those tools read: repository, which is the default, or all."`
}

func (f toolFlags) tools() model.Tools { return model.Tools(f) }
