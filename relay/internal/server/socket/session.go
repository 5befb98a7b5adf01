package socket

import (
	"cmp"
	"context"
	"net/http"

	"github.com/google/uuid"
	"github.com/gorilla/websocket"

	"commander/relay/internal/host/frame"
	"commander/relay/internal/host/websock"
	"commander/relay/internal/server/session"
	"commander/shared/auth"
	"commander/shared/fault"
	"commander/shared/model"
	"commander/shared/model/wire"
	"commander/shared/store"
)

// Session serves /ws?session=&project=.
func (s *Server) Session(w http.ResponseWriter, r *http.Request) {
	token, row, err := s.admitViewer(r)
	var node Reach
	if err == nil {
		node, err = s.reach(row)
	}
	if err == nil && node.Sessions != nil {
		err = node.Sessions.Admit(row)
	}
	if err != nil {
		s.refuse(w, err)
		return
	}
	query := r.URL.Query()
	rights := session.Rights{Control: token.Allows(auth.Control), Resume: query.Get("resume") != "0"}
	isHidden := query.Get("visible") == "0"
	c := &conn{token: token}
	s.serve(w, r, c, func(ws *websocket.Conn) websock.Reason {
		stopWatchingNode := context.AfterFunc(node.Lasts, func() { c.Drop(websock.Moved) })
		defer stopWatchingNode()
		if node.Sessions == nil {
			return s.showLastKnown(c, ws, row)
		}
		viewer, err := node.Sessions.Join(c.Context(), row, ws.NetConn(), rights, isHidden)
		if err != nil {
			c.Queue.Send(frame.Error(store.Explain(err), "unavailable"))
			c.Drop(websock.Failed)
			return c.sendOnly(ws)
		}
		stopWatchingSocket := context.AfterFunc(c.Context(), func() { viewer.Drop(string(c.Dropped())) })
		defer stopWatchingSocket()
		return websock.Reason(viewer.Serve(c.Context()))
	})
}

func (s *Server) admitViewer(r *http.Request) (token model.Token, row model.Session, err error) {
	ctx, cancel := context.WithTimeout(r.Context(), admitTimeout)
	defer cancel()
	if token, err = s.admit(ctx, r, auth.Watch); err != nil {
		return token, row, err
	}
	query := r.URL.Query()
	id, idErr := uuid.Parse(query.Get("session"))
	project, projectErr := uuid.Parse(query.Get("project"))
	if idErr != nil || projectErr != nil {
		return token, row, badAddress("session and project, both UUIDs; use the session's wsUrl")
	}
	if row, err = s.Store.Session(ctx, id); err != nil {
		return token, row, err
	}
	if row.ProjectID == project {
		return token, row, nil
	}
	if _, err := s.Store.Project(ctx, project); err != nil {
		return token, row, err
	}
	return token, row, fault.Forbidden("session %s does not belong to project %s; use the session's wsUrl", id, project)
}

// reach refuses a session that another node serves.
func (s *Server) reach(row model.Session) (Reach, error) {
	if row.State == model.StateTrashed {
		return Reach{}, store.ErrTrashed
	}
	if server := cmp.Or(row.Server, row.Node); server != s.Node {
		return Reach{}, fault.New(http.StatusMisdirectedRequest, "the session is on node %q; open it there", server).
			WithCode("wrong_node")
	}
	return s.Nodes(row.Node), nil
}

// showLastKnown serves a session whose machine has no link. It refuses every key, rather than hold it for later.
func (s *Server) showLastKnown(c *conn, ws *websocket.Conn, row model.Session) websock.Reason {
	refusal := frame.Error(model.ErrUnreachable(row.Node), "")
	c.Queue.Send(wire.Encode(wire.Unreachable{Node: row.Node}))
	if row.Surface == model.Terminal {
		screen, _ := s.Store.Screen(c.Context(), row.ID) // the refusals matter more
		c.Queue.Send(frame.Snapshot(screen.Snapshot, cmp.Or(screen.Cols, row.Cols), cmp.Or(screen.Rows, row.Rows)))
	}
	c.Queue.Send(wire.Encode(wire.Status{
		Process: row.Process, Activity: row.Activity, WaitingFor: row.WaitingFor, Link: row.Link, Viewers: 1,
	}))
	c.Serve(ws, func(message []byte) {
		f, err := frame.Decode(message)
		if err == nil && f.Controls() && f.Type != frame.Resize {
			c.Queue.Send(refusal)
		}
	})
	return c.Dropped()
}
