package cli

import (
	"context"
	"os"

	"github.com/alecthomas/kong"
	"github.com/google/uuid"

	"commander/relay/internal/cli/client"
	"commander/shared/model"
)

// remote is the flags of every command that calls a server.
type remote struct {
	JSON    bool   `name:"json" group:"Common flags" help:"Write JSON."`
	Server  string `group:"Common flags" placeholder:"URL" help:"The server to call. Defaults to the data directory's."`
	Token   string `group:"Common flags" placeholder:"TOKEN" help:"Its token. Defaults to the data directory's, for that server only."`
	DataDir string `group:"Common flags" placeholder:"DIR" help:"Defaults to commander in your XDG data directory."`
}

func (r *remote) connect() (*client.Client, error) {
	return client.Find(client.Settings{Server: r.Server, Token: r.Token, DataDir: r.DataDir}, os.Environ())
}

// remoteOrHosts is remote for the commands that also work with only the hosts left.
type remoteOrHosts struct{ remote }

func (r *remoteOrHosts) connect() (*client.Client, error) {
	settings := client.Settings{Server: r.Server, Token: r.Token, DataDir: r.DataDir, OrHosts: true}
	return client.Find(settings, os.Environ())
}

// connecter is a command that embeds [remote] or [remoteOrHosts].
type connecter interface {
	connect() (*client.Client, error)
}

// connect serves the commands whose Run method asks for a client.
func connect(parsed *kong.Context) (*client.Client, error) {
	command := parsed.Selected().Target.Addr().Interface()
	return command.(connecter).connect()
}

func sessionPath(s model.Session) string { return sessionPathOf(s.ID) }

func sessionPathOf(id uuid.UUID) string { return "/api/sessions/" + id.String() }

func projectPath(id uuid.UUID) string { return "/api/projects/" + id.String() }

// serverConfig is the reply of GET /api/client-config.
type serverConfig struct {
	WSURL, Node, Version string
	Token                model.Token
}

func readConfig(ctx context.Context, api *client.Client) (serverConfig, error) {
	return client.Get[serverConfig](ctx, api, "/api/client-config", nil)
}
