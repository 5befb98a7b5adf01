package host

import (
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"syscall"

	"github.com/google/uuid"
	"github.com/gorilla/websocket"

	"commander/relay/internal/host/protocol"
	"commander/relay/internal/host/websock"
	"commander/shared/fault"
)

// serveView takes a socket over from the server. The viewer ends with the server's connection,
// because only the server would hear that its token has been revoked.
func (h *Host) serveView(w http.ResponseWriter, r *http.Request) {
	view, ok := decode[protocol.View](w, r)
	if !ok {
		return
	}
	line := &signalLine{revived: make(chan error, 1)}
	v, err := h.newViewer(view, line)
	if err != nil {
		refuse(w, err)
		return
	}
	defer h.removeViewer(v)

	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer conn.Close()
	ws, err := receiveSocket(conn.(*net.UnixConn))
	if err != nil {
		return // the server has gone
	}
	line.out = json.NewEncoder(conn)
	go line.listen(conn, v.conn)
	h.serve(v, ws, func() { line.send(protocol.Signal{Entered: true}) })
	line.send(protocol.Signal{Drop: string(v.conn.Dropped())})
}

var errNoDescriptor = errors.New("no descriptor came")

// receiveSocket accepts a [protocol.View], and takes up the WebSocket whose descriptor the server then sends.
func receiveSocket(conn *net.UnixConn) (*websocket.Conn, error) {
	if _, err := io.WriteString(conn, "HTTP/1.1 101 Switching Protocols\r\n\r\n"); err != nil {
		return nil, err
	}
	const descriptorSize = 4
	rights := make([]byte, syscall.CmsgSpace(descriptorSize))
	_, size, _, _, err := conn.ReadMsgUnix(make([]byte, 1), rights)
	if err != nil {
		return nil, err
	}
	messages, err := syscall.ParseSocketControlMessage(rights[:size])
	if err != nil || len(messages) == 0 {
		return nil, errors.Join(errNoDescriptor, err)
	}
	descriptors, err := syscall.ParseUnixRights(&messages[0])
	if err != nil || len(descriptors) == 0 { // as when this process has too many files open
		return nil, errors.Join(errNoDescriptor, err)
	}
	file := os.NewFile(uintptr(descriptors[0]), "viewer")
	defer file.Close()
	socket, err := net.FileConn(file)
	if err != nil {
		return nil, err
	}
	return websock.Resume(socket)
}

// signalLine is a viewer's connection to the server. Only the viewer's goroutine writes to it.
type signalLine struct {
	out     *json.Encoder
	revived chan error // closed with the connection
}

func (l *signalLine) send(signal protocol.Signal) {
	_ = l.out.Encode(signal) // listen hears of a server that has gone
}

// listen acts on the server's signals, and closes the viewer's socket once the server has gone.
func (l *signalLine) listen(in io.Reader, conn *websock.Conn) {
	defer close(l.revived)
	defer conn.Drop(websock.Shutdown)
	signals := json.NewDecoder(in)
	for {
		var signal protocol.Signal
		if signals.Decode(&signal) != nil {
			return
		}
		if signal.Drop != "" {
			conn.Drop(websock.Reason(signal.Drop))
			return
		}
		if signal.Revived {
			l.revived <- signal.Refusal.Err()
		}
	}
}

// revive asks for a process, and returns once there is one or it was refused.
func (l *signalLine) revive() error {
	if l == nil {
		return errNoServer
	}
	l.send(protocol.Signal{Revive: true})
	return <-l.revived
}

var errNoServer = fault.Unavailable("the server is not running, and only it can start a process; run `commander up`")

// serveSocket shows a session to the owner, who alone can reach the host.
func (h *Host) serveSocket(w http.ResponseWriter, r *http.Request) {
	id, _ := uuid.Parse(r.URL.Query().Get("session")) // no session has the zero id
	view := protocol.View{Control: true, Hidden: r.URL.Query().Get("visible") == "0"}
	for _, listed := range h.list() {
		if listed.Run.Session == id {
			view.Label = listed.Label
		}
	}
	if view.Label.Session.ID == uuid.Nil {
		refuse(w, errNoRun)
		return
	}
	v, err := h.newViewer(view, nil)
	if err != nil {
		refuse(w, err)
		return
	}
	defer h.removeViewer(v)
	ws, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if err != nil {
		return // Upgrade has answered
	}
	h.serve(v, ws, func() {})
}
