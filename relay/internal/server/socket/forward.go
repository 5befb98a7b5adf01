package socket

import (
	"context"
	"net/http"
	"strconv"

	"github.com/google/uuid"
	"github.com/gorilla/websocket"

	"commander/relay/internal/host/websock"
	"commander/relay/internal/machine"
	"commander/relay/internal/wsconn"
	"commander/shared/auth"
	"commander/shared/model"
)

// Forward serves /ws/forward?session=&port=, which is one connection to that port on the session's machine.
func (s *Server) Forward(w http.ResponseWriter, r *http.Request) {
	token, target, err := s.admitForward(r)
	if err != nil {
		s.refuse(w, err)
		return
	}
	defer target.Close()
	c := &conn{token: token}
	s.serve(w, r, c, func(ws *websocket.Conn) websock.Reason {
		client := wsconn.New(ws)
		stopWatching := context.AfterFunc(c.Context(), func() {
			client.Close()
			target.Close()
		})
		defer stopWatching()
		machine.Splice(client, target)
		return c.Dropped()
	})
}

func (s *Server) admitForward(r *http.Request) (token model.Token, target machine.Conn, err error) {
	ctx, cancel := context.WithTimeout(r.Context(), admitTimeout)
	defer cancel()
	if token, err = s.admit(ctx, r, auth.Control); err != nil {
		return token, nil, err
	}
	id, idErr := uuid.Parse(r.URL.Query().Get("session"))
	port, portErr := strconv.ParseUint(r.URL.Query().Get("port"), 10, 16)
	if idErr != nil || portErr != nil || port == 0 {
		return token, nil, badAddress("a session's UUID, and a port up to 65535")
	}
	row, err := s.Store.Session(ctx, id)
	if err != nil {
		return token, nil, err
	}
	node, err := s.reach(row)
	if err != nil {
		return token, nil, err
	}
	if node.Ports == nil {
		return token, nil, model.ErrUnreachable(row.Node)
	}
	target, err = node.Ports.Dial(ctx, int(port))
	return token, target, err
}
