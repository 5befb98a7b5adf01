package link

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"os"
	"sync"
	"syscall"
	"time"

	"commander/relay/internal/host/protocol"
)

// flushLimit bounds the wait for a viewer that is passed on to take the last of its frames.
const flushLimit = 2 * time.Second

// Viewer is a WebSocket that a host serves.
type Viewer struct {
	line    *net.UnixConn
	signals *json.Decoder
	socket  net.Conn
	copied  chan struct{} // nil if the host has the socket itself

	writing sync.Mutex
}

// View hands the host a WebSocket whose handshake is done, and returns once its viewer has been greeted.
// If that fails, the socket is still the caller's.
//
// A plain socket is handed over whole, which takes this process out of the path of every key. Any other stream,
// such as one under TLS, is copied to and from the host.
func (c *Client) View(ctx context.Context, view protocol.View, socket net.Conn) (_ *Viewer, err error) {
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	line, err := c.Dir.Dial(ctx)
	if err != nil {
		return nil, noAnswer(err)
	}
	stopWatching := context.AfterFunc(ctx, func() { line.Close() })
	defer stopWatching()
	v := &Viewer{line: line.(*net.UnixConn), socket: socket}
	defer func() {
		if err != nil {
			line.Close()
		}
	}()
	if err := v.ask(ctx, view); err != nil {
		return nil, err
	}

	if plain, ok := socket.(*net.TCPConn); ok {
		if err := v.handOver(plain); err != nil {
			return nil, err
		}
		plain.Close() // the host has its own descriptor
		return v, nil
	}
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	if err := v.handOver(theirs); err != nil {
		ours.Close()
		return nil, err
	}
	v.copied = make(chan struct{})
	go v.copy(ours)
	return v, nil
}

// ask sends the request, and returns once the host is ready for the socket.
func (v *Viewer) ask(ctx context.Context, view protocol.View) error {
	req, err := newRequest(ctx, protocol.PathView, view)
	if err != nil {
		return err
	}
	if err := req.Write(v.line); err != nil {
		return noAnswer(err)
	}
	in := bufio.NewReaderSize(v.line, 512)
	resp, err := http.ReadResponse(in, req)
	if err != nil {
		return noAnswer(err)
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusSwitchingProtocols {
		return refusal(resp.Body)
	}
	v.signals = json.NewDecoder(in)
	return nil
}

// handOver sends the socket's descriptor, and returns once the host has greeted the viewer.
func (v *Viewer) handOver(socket syscall.Conn) error {
	raw, err := socket.SyscallConn()
	if err != nil {
		return err
	}
	var sendErr error
	err = raw.Control(func(fd uintptr) {
		_, _, sendErr = v.line.WriteMsgUnix([]byte{0}, syscall.UnixRights(int(fd)), nil)
	})
	if err := cmp.Or(err, sendErr); err != nil {
		return noAnswer(err)
	}
	var entered protocol.Signal
	if err := v.signals.Decode(&entered); err != nil {
		return noAnswer(err)
	}
	return nil
}

func socketPair() (ours net.Conn, theirs *os.File, err error) {
	syscall.ForkLock.RLock() // macOS cannot make them close-on-exec in one step
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(pair[0])
		syscall.CloseOnExec(pair[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, nil, err
	}
	file := os.NewFile(uintptr(pair[0]), "viewer")
	defer file.Close()
	theirs = os.NewFile(uintptr(pair[1]), "viewer")
	if ours, err = net.FileConn(file); err != nil {
		theirs.Close()
		return nil, nil, err
	}
	return ours, theirs, nil
}

// copy passes bytes both ways, until either side ends.
func (v *Viewer) copy(host net.Conn) {
	defer close(v.copied)
	go func() {
		defer host.Close()
		_, _ = io.Copy(host, v.socket) // however it ends, the host learns that the peer is gone
	}()
	_, _ = io.Copy(v.socket, host)
	v.socket.Close()
}

// Serve answers the viewer's wishes for a process, until its socket has ended. It returns why the host closed that,
// or "" if it did not.
func (v *Viewer) Serve(revive func() error) (dropped string) {
	for {
		var signal protocol.Signal
		if v.signals.Decode(&signal) != nil {
			break
		}
		dropped = signal.Drop
		if signal.Revive {
			v.send(protocol.Signal{Revived: true, Refusal: protocol.ProblemOf(revive())})
		}
	}
	v.line.Close()
	if v.copied != nil {
		_ = v.socket.SetDeadline(time.Now().Add(flushLimit)) // it may be closed already
		<-v.copied
	}
	return dropped
}

// Drop has the host close the socket. Serve returns soon after, even if the host has been suspended.
func (v *Viewer) Drop(why string) {
	_ = v.line.SetDeadline(time.Now().Add(2 * flushLimit)) // it may be closed already
	v.send(protocol.Signal{Drop: why})
}

func (v *Viewer) send(signal protocol.Signal) {
	v.writing.Lock()
	defer v.writing.Unlock()
	_ = json.NewEncoder(v.line).Encode(signal) // Serve hears of a host that has gone
}
