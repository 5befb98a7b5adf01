package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"

	"github.com/google/uuid"

	"commander/relay/internal/cli/client"
	"commander/relay/internal/machine"
	"commander/shared/fault"
	"commander/shared/model"
)

type forwardCommand struct {
	Session string `arg:"" complete:"sessions" help:"Its name, or the start of its id."`
	Port    uint16 `arg:"" optional:"" help:"The port on the session's machine. Defaults to that of its project's run script."`
	Local   uint16 `placeholder:"PORT" help:"The port here. Defaults to the same one, or to any if that is taken."`
	remote
}

func (*forwardCommand) Help() string {
	return "It listens on this machine's loopback, reaches only that machine's, and runs until you end it.\n\n" +
		"    commander forward api 3000"
}

func (c *forwardCommand) Run(ctx context.Context, api *client.Client) error {
	s, err := c.find(ctx, api)
	if err != nil {
		return err
	}
	port, err := c.port(ctx, api, s)
	if err != nil {
		return err
	}
	if err := tryForward(ctx, api, s, port); err != nil {
		return err
	}
	listener, err := c.listen(port)
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { listener.Close() })()
	if err := c.announce(s, port, listener.Addr().(*net.TCPAddr).Port); err != nil {
		return err
	}
	for {
		conn, err := listener.AcceptTCP()
		if err != nil {
			return cmp.Or(ctx.Err(), err)
		}
		go forward(ctx, api, s, port, conn)
	}
}

// tryForward has a refusal heard now, and not at the first page. A closed port is none: the dev server may yet start.
func tryForward(ctx context.Context, api *client.Client, s model.Session, port int) error {
	trial, err := api.Forward(ctx, s, port)
	switch {
	case hasCode(err, "port_closed"):
		tell("Nothing listens on port %d of %s yet.", port, inline(s.Node))
	case err != nil:
		return err
	default:
		trial.Close()
	}
	return nil
}

// find also takes the whole id of a script's session, which no list has.
func (c *forwardCommand) find(ctx context.Context, api *client.Client) (model.Session, error) {
	if id, err := uuid.Parse(c.Session); err == nil {
		return client.Get[model.Session](ctx, api, sessionPathOf(id), nil)
	}
	return findSession(ctx, api, c.Session)
}

func (c *forwardCommand) port(ctx context.Context, api *client.Client, s model.Session) (int, error) {
	if c.Port != 0 {
		return int(c.Port), nil
	}
	scripts, err := describeScripts(ctx, api, s.ProjectID)
	if err != nil {
		return 0, err
	}
	if len(scripts.Runs) == 0 {
		return 0, fault.Invalid("no script has run in the session's project, so its port is not known; " +
			"name it, as in `commander forward SESSION 3000`")
	}
	return scripts.Runs[0].Port, nil // all of a project's scripts have the same
}

func (c *forwardCommand) listen(remotePort int) (*net.TCPListener, error) {
	on := func(port int) (*net.TCPListener, error) {
		return net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port})
	}
	listener, err := on(cmp.Or(int(c.Local), remotePort))
	switch {
	case err == nil:
		return listener, nil
	case c.Local == 0:
		return on(0)
	}
	return nil, fault.Conflict("port %d cannot be used here (%v); choose another with --local",
		c.Local, errors.Unwrap(err))
}

func (c *forwardCommand) announce(s model.Session, port, local int) error {
	address := fmt.Sprintf("http://127.0.0.1:%d/", local)
	if c.JSON {
		return errors.Join(printJSON(map[string]any{"url": address, "localPort": local, "port": port}), stdout.flush())
	}
	note("This address reaches port %d of %s, until you press Ctrl-C:", port, inline(s.Node))
	stdout.line("%s", address)
	return stdout.flush()
}

func forward(ctx context.Context, api *client.Client, s model.Session, port int, conn *net.TCPConn) {
	far, err := api.Forward(ctx, s, port)
	if err != nil {
		conn.Close()
		fmt.Fprintln(os.Stderr, inert(err.Error()))
		return
	}
	machine.Splice(conn, far)
}
