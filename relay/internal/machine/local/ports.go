package local

import (
	"context"
	"errors"
	"net"
	"net/http"
	"strconv"
	"syscall"

	"commander/relay/internal/machine"
	"commander/shared/fault"
)

// Ports implements [machine.Machine].
func (*Machine) Ports() machine.Ports { return ports{} }

type ports struct{}

func (ports) AreFree(ctx context.Context, first, count int) (bool, error) {
	for port := first; port < first+count; port++ {
		// Loopback only, since listening more widely makes macOS ask the user.
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:"+strconv.Itoa(port))
		if errors.Is(err, syscall.EADDRINUSE) {
			return false, nil
		}
		if err != nil {
			return false, err
		}
		_ = listener.Close()
	}
	return true, nil
}

// Dial tries both addresses, because many dev servers listen on only one of IPv4 and IPv6.
func (ports) Dial(ctx context.Context, port int) (_ machine.Conn, err error) {
	var dialer net.Dialer
	for _, loopback := range []string{"127.0.0.1", "::1"} {
		var conn net.Conn
		conn, err = dialer.DialContext(ctx, "tcp", net.JoinHostPort(loopback, strconv.Itoa(port)))
		if err == nil {
			return conn.(*net.TCPConn), nil
		}
	}
	closed := fault.New(http.StatusBadGateway, "nothing listens on port %d there; start the dev server first", port)
	return nil, closed.WithCode("port_closed").WithCause(err)
}
