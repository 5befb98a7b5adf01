package surface

import (
	"errors"
	"os"
	"sync"
	"syscall"

	"commander/shared/fault"
)

// Inbox writes to a child without ever waiting for it to read.
type Inbox struct {
	file  *os.File
	limit int

	mu       sync.Mutex
	pending  []byte
	flushing bool // a goroutine is waiting for the child to read
}

// NewInbox returns an Inbox that holds up to limit bytes for file, which must
// be non-blocking. Closing file discards them.
func NewInbox(file *os.File, limit int) *Inbox { return &Inbox{file: file, limit: limit} }

// Send writes all of data, now or later, or else none of it.
func (in *Inbox) Send(data []byte) error {
	in.mu.Lock()
	defer in.mu.Unlock()
	if len(in.pending)+len(data) > in.limit {
		return fault.Conflict("the process is not reading its input, and no more than %d MiB may wait for it; "+
			"this input was not sent", in.limit>>20).WithCode("input_full")
	}
	in.sendLocked(data)
	return nil
}

// Overtake throws away what is waiting, and sends data. In between it calls discard, for what has been written
// and not read.
func (in *Inbox) Overtake(data []byte, discard func()) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.pending = nil
	discard()
	in.sendLocked(data)
}

func (in *Inbox) sendLocked(data []byte) {
	raw, err := in.file.SyscallConn()
	if err != nil {
		return
	}
	// Writing at once spares a keystroke the hand-over to another goroutine.
	// Unlike Write, Control does not wait for the child.
	if len(in.pending) == 0 {
		_ = raw.Control(func(fd uintptr) { // fails only once the child is gone
			n, _ := syscall.Write(int(fd), data)
			data = data[max(n, 0):]
		})
	}
	in.pending = append(in.pending, data...)
	if len(in.pending) > 0 && !in.flushing {
		in.flushing = true
		go func() { _ = raw.Write(in.flush) }() // this too fails only once the child is gone
	}
}

// flush writes what it can, and reports whether it is done. If not, it is called again when the child has read.
func (in *Inbox) flush(fd uintptr) (done bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for len(in.pending) > 0 {
		n, err := syscall.Write(int(fd), in.pending)
		switch {
		case errors.Is(err, syscall.EAGAIN):
			return false
		case err == nil:
			in.pending = in.pending[n:]
		case !errors.Is(err, syscall.EINTR):
			in.pending = nil // the child is gone
		}
	}
	in.pending, in.flushing = nil, false
	return true
}
