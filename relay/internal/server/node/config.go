package node

import (
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"strings"
	"time"

	"commander/relay/internal/agent"
	"commander/relay/internal/host"
	"commander/relay/internal/machine/folders"
	"commander/shared/model"
)

// Config is the flags of `commander serve`, and what the node takes from the process that it runs in.
type Config struct {
	DataDir string `placeholder:"DIR" help:"Where to keep everything. Defaults to commander in your XDG data directory."`
	Node    string `placeholder:"NAME" help:"This node's name. Defaults to the host name at the first start, and is remembered."`

	Listen      string   `default:"127.0.0.1:7420" help:"Any host but loopback needs --tls-cert and --tls-key, or --public-url."`
	TLSCert     string   `name:"tls-cert" placeholder:"FILE" help:"A PEM certificate chain. It is read again when it is renewed."`
	TLSKey      string   `name:"tls-key" placeholder:"FILE" help:"Its PEM key."`
	PublicURL   string   `name:"public-url" placeholder:"URL" help:"Where browsers and other nodes reach this node, such as a TLS proxy."`
	APIURL      string   `name:"api-url" placeholder:"URL" help:"Where the console sends its requests, if not to this node."`
	AllowOrigin []string `placeholder:"URL" help:"Another web origin whose pages may use this node."`

	DatabaseURL string `name:"database-url" placeholder:"URL" help:"A Postgres to use in place of the private one."`
	BlobURL     string `name:"blob-url" placeholder:"URL" help:"file:// or s3://. Defaults to blobs in the data directory."`

	Root   []string `sep:"none" placeholder:"AGENT:[NAME=]DIR" help:"Where an agent keeps its files; repeat it for each agent and account."`
	Agents string   `placeholder:"FILE" help:"Your own agents. Defaults to agents.toml in the data directory."`

	ClaudeRoot []string `sep:"none" placeholder:"[NAME=]DIR" help:"The same as --root claude:[NAME=]DIR."`
	CodexRoot  []string `sep:"none" placeholder:"[NAME=]DIR" help:"The same as --root codex:[NAME=]DIR."`
	PassEnv    []string `placeholder:"NAME" help:"A variable that sessions get although Commander would hide it, such as AWS_*."`

	KeepAgents time.Duration `default:"15m" help:"How long agents go on once the server has ended. With 0, they are parked as it stops."`
	ParkAfter  time.Duration `default:"30m" help:"How long an archived session may be idle before its process is ended."`
	SweepEvery time.Duration `default:"1m" help:"How often to sweep. With 0, only when asked through the API."`

	Settings `embed:""`

	Prices string `placeholder:"FILE" help:"A JSON file of model prices that add to or replace the built-in ones, here and on Lambda."`

	Env agent.Environment `kong:"-"`
	Log *slog.Logger      `kong:"-"`
	// Progress hears how indexing is getting on.
	Progress func(model.Indexing) `kong:"-"`
	// LaunchHost is for tests, whose binary is not Commander.
	LaunchHost func(host.Config) error `kong:"-"`
	// PingEvery is for tests, which cannot wait out the usual interval.
	PingEvery time.Duration `kong:"-"`
	// LinkPatience is the same for how long a machine may be silent.
	LinkPatience time.Duration `kong:"-"`
}

// olderRootFlags returns the released flags that name one agent's roots, by agent.
func (c *Config) olderRootFlags() map[string]*[]string {
	return map[string]*[]string{"claude": &c.ClaudeRoot, "codex": &c.CodexRoot}
}

// check refuses what cannot work, and tidies the URLs.
func (c *Config) check() (err error) {
	switch {
	case c.ParkAfter < 0 || c.SweepEvery < 0:
		return errors.New("--park-after and --sweep-every cannot be negative")
	case c.KeepAgents < 0:
		return errors.New("--keep-agents cannot be negative; give 0 to park the agents as the server stops")
	case (c.TLSCert == "") != (c.TLSKey == ""):
		return errors.New("--tls-cert and --tls-key go together")
	}
	if err := c.checkSettings(); err != nil {
		return err
	}
	if c.PublicURL, err = webURL("--public-url", c.PublicURL); err != nil {
		return err
	}
	c.APIURL, err = webURL("--api-url", c.APIURL)
	return err
}

// webURL returns a flag's address without a slash at its end.
func webURL(flag, raw string) (string, error) {
	raw = strings.TrimSpace(raw)
	if raw == "" {
		return "", nil
	}
	u, err := url.Parse(raw)
	if err != nil || !isPlainWebURL(u) {
		return "", fmt.Errorf("%s is not a web address; write it like https://commander.example.com", flag)
	}
	return strings.TrimRight(u.String(), "/"), nil
}

func isPlainWebURL(u *url.URL) bool {
	isWeb := u.Scheme == "http" || u.Scheme == "https"
	hasExtras := u.User != nil || u.RawQuery != "" || u.Fragment != ""
	return isWeb && u.Hostname() != "" && !hasExtras
}

func (c *Config) home() folders.Home { return folders.Home(c.Env.Get("HOME")) }
