package client

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/gorilla/websocket"

	"commander/shared/model"
	"commander/shared/model/wire"
)

const (
	dialLimit  = 15 * time.Second
	writeLimit = 10 * time.Second
	// silenceLimit is two of the node's pings, and a little.
	silenceLimit = 45 * time.Second
)

// Socket is an open socket. One goroutine may read it, and one other write.
type Socket struct {
	client *Client
	ws     *websocket.Conn
}

// Join opens a session's socket, and with resume starts its process if it is parked.
func (c *Client) Join(ctx context.Context, s model.Session, resume bool) (*Socket, error) {
	if c.WithoutServer() {
		return c.joinAtHost(ctx, s.ID)
	}
	if resume {
		return c.Dial(ctx, c.socketOf(s), "")
	}
	return c.Dial(ctx, c.socketOf(s)+"&resume=0", "")
}

// Peek opens a session's socket as one that nobody is looking at, which holds back no alert.
func (c *Client) Peek(ctx context.Context, s model.Session) (*Socket, error) {
	return c.Dial(ctx, c.socketOf(s)+"&resume=0&visible=0", "")
}

func (c *Client) socketOf(s model.Session) string {
	if cmp.Or(s.Server, s.Node) == c.Node { // its published address may work only from outside
		s = s.Via(c.Node, c.URL)
	}
	return s.WSURL
}

// Events opens the socket that reports changes.
func (c *Client) Events(ctx context.Context) (*Socket, error) {
	if c.Node != "" {
		return c.Dial(ctx, model.SocketURL(c.URL)+"/events", "")
	}
	config, err := Get[struct{ WSURL string }](ctx, c, "/api/client-config", nil)
	if err != nil {
		return nil, err
	}
	if config.WSURL == "" {
		return nil, unreachablef("no node of %s is up; start one with `commander serve`", c.URL)
	}
	return c.Dial(ctx, config.WSURL+"/events", "")
}

// Dial opens a socket, as a page from origin would if that is not empty.
func (c *Client) Dial(ctx context.Context, address, origin string) (*Socket, error) {
	header := c.header()
	if origin != "" {
		header.Set("Origin", origin)
	}
	dialer := websocket.Dialer{Proxy: http.ProxyFromEnvironment, HandshakeTimeout: dialLimit}
	return c.dial(ctx, dialer, address, header)
}

func (c *Client) dial(
	ctx context.Context,
	dialer websocket.Dialer,
	address string,
	header http.Header,
) (*Socket, error) {
	ws, resp, err := dialer.DialContext(ctx, address, header)
	if resp != nil {
		defer resp.Body.Close()
	}
	switch {
	case errors.Is(err, websocket.ErrBadHandshake):
		return nil, c.refusal(resp)
	case err != nil:
		return nil, c.unreachable(ctx, err)
	}
	pong := ws.PingHandler()
	ws.SetPingHandler(func(data string) error {
		err := ws.SetReadDeadline(time.Now().Add(silenceLimit))
		return errors.Join(err, pong(data))
	})
	return &Socket{c, ws}, nil
}

// Read waits for the next frame. Its error is [Passing] unless the token was revoked.
func (s *Socket) Read() (f wire.Frame, err error) {
	_ = s.ws.SetReadDeadline(time.Now().Add(silenceLimit)) // a closed socket fails the read
	_, data, err := s.ws.ReadMessage()
	if websocket.IsCloseError(err, websocket.ClosePolicyViolation) {
		return f, s.client.badToken()
	}
	if err == nil {
		f, err = wire.Decode(data)
	}
	if err != nil {
		return f, unreachablef("the connection was lost: %v", err)
	}
	return f, nil
}

// Write sends a frame. If it cannot, the socket is closed and Read says so.
func (s *Socket) Write(f wire.Frame) {
	_ = s.ws.SetWriteDeadline(time.Now().Add(writeLimit)) // a closed socket fails the write
	if s.ws.WriteMessage(websocket.TextMessage, wire.Encode(f)) != nil {
		s.ws.Close()
	}
}

// Close ends the socket, after what has been written.
func (s *Socket) Close() {
	goodbye := websocket.FormatCloseMessage(websocket.CloseNormalClosure, "")
	_ = s.ws.WriteControl(websocket.CloseMessage, goodbye, time.Now().Add(time.Second)) // it may have ended already
	s.ws.Close()
}
