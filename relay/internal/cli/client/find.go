package client

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"commander/relay/internal/agent"
	"commander/relay/internal/machine/datadir"
	"commander/shared/fault"
)

// usualServer is where `commander serve` listens unless it is told otherwise.
const usualServer = "http://127.0.0.1:7420"

// Settings are what the user said of the server, as it was typed. Any may be empty.
type Settings struct {
	Server, Token, DataDir string
	// OrHosts lets the owner's client answer from the data directory's hosts, while its server is not running.
	OrHosts bool
}

// StoppedError is an [UnreachableError] that starting a server with its defaults would mend. Nothing has been sent.
type StoppedError struct {
	Dir datadir.Dir
	error
}

func (e *StoppedError) Unwrap() error { return e.error }

// Find returns a client of the server that s names, or else of the data directory's.
// The data directory's token goes only to the address that its server wrote there, and only while that server runs.
func Find(s Settings, env agent.Environment) (*Client, error) {
	c, err := find(s, env)
	if err == nil {
		c.sandboxed = isSandboxed(env)
	}
	return c, err
}

func find(s Settings, env agent.Environment) (*Client, error) {
	server, err := address(s.Server)
	if err != nil {
		return nil, err
	}
	token, err := secret(s.Token)
	if err != nil {
		return nil, err
	}
	dir, err := datadir.Find(s.DataDir, env)
	var own string
	if err == nil {
		own, err = dir.Read(datadir.URL)
	}
	if server == "" && token == "" && hasJoined(dir) {
		return nil, fault.Unauthorized("this machine has joined a server, and keeps no token for it; " +
			"run this on the server, or give --server and --token")
	}
	isOwn := own != "" && (server == "" || sameServer(server, own))
	hasNeverRun := errors.Is(err, fs.ErrNotExist) || err == nil && own == ""
	switch {
	case !isOwn && token != "":
		return newClient(cmp.Or(server, usualServer), token), nil
	case !isOwn && server != "":
		return nil, fault.Unauthorized("%s needs --token or COMMANDER_TOKEN, "+
			"because the data directory's token goes only to its own server; "+
			"make one with `commander token create` on that machine", server)
	case hasNeverRun:
		message := fmt.Sprintf("Commander has not run on the data directory %s; start it with `commander up`, "+
			"or say where it is with --data-dir, or with --server and --token", dir)
		return nil, &StoppedError{dir, &UnreachableError{message}}
	case err != nil:
		return nil, fmt.Errorf("the data directory cannot be read (%w); "+
			"run this as its owner, or give --server and --token", err)
	}
	if token != "" && server != "" {
		c := newClient(server, token)
		c.dir = dir
		return c, nil
	}
	return local(dir, own, token, s.OrHosts && token == "")
}

// hasJoined reports whether a data directory is that of a machine which another's server runs.
func hasJoined(dir datadir.Dir) bool {
	_, err := dir.Read(datadir.Membership)
	return err == nil
}

// local returns a client of a data directory's own server. Without a token, it takes that directory's.
func local(dir datadir.Dir, server, token string, orHosts bool) (*Client, error) {
	// While the server is stopped, something else may have its port, and that is not to get the token.
	if dir.Unused() && (!orHosts || len(runningHosts(dir)) == 0) {
		return nil, errStopped(dir, server)
	}
	c := newClient(server, token)
	c.dir, c.orHosts = dir, orHosts
	if identity, err := dir.Identity(); err == nil {
		c.Node = identity.Name
	}
	if token != "" {
		return c, nil
	}
	c.tokenFile = dir.Path(datadir.Token)
	var err error
	if c.token, err = readToken(dir); err != nil {
		return nil, fault.Unauthorized("the token in %s cannot be read (%v); "+
			"give --token, or restart `commander serve`, which writes a new one", c.tokenFile, err)
	}
	return c, nil
}

// errStopped is a [StoppedError], unless the server had a database or an address that would need its flags again.
func errStopped(dir datadir.Dir, server string) error {
	_, err := os.Stat(dir.Path(datadir.Postgres))
	hasDefaults := err == nil && sameServer(server, usualServer)
	if !hasDefaults {
		return notRunning(dir)
	}
	return &StoppedError{dir, notRunning(dir)}
}

func readToken(dir datadir.Dir) (string, error) {
	text, err := dir.Read(datadir.Token)
	if err != nil {
		return "", err
	}
	token, err := secret(text)
	if err == nil && token == "" {
		err = errors.New("the file is empty")
	}
	return token, err
}
