package ingest

import (
	"context"
	"io"
	"sync"
)

const (
	// filesAhead new files are on their way while the workers parse others, each up to headSize bytes.
	filesAhead = 32
	headSize   = 256 << 10
)

// opener opens new files ahead of their turn. Otherwise a first index over a network would spend its time waiting for
// round trips. A nil opener opens each when it is asked for.
type opener struct {
	ctx     context.Context
	cancel  context.CancelFunc
	targets []*target

	mu    sync.Mutex
	next  int
	early map[*target]chan *diskFile // each yields nil if the file could not be opened
}

func newOpener(ctx context.Context, targets []*target) *opener {
	o := &opener{targets: targets, early: map[*target]chan *diskFile{}}
	o.ctx, o.cancel = context.WithCancel(ctx)
	return o
}

// advance begins on the files that follow those which have been taken.
func (o *opener) advance(taken int) {
	if o == nil {
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	end := min(taken+filesAhead, len(o.targets))
	for o.next = max(o.next, taken); o.next < end; o.next++ {
		t := o.targets[o.next]
		hasRoom := len(o.early) < 2*filesAhead // a file that its worker skips stays until the end
		if t.unseen && hasRoom {
			opened := make(chan *diskFile, 1)
			o.early[t] = opened
			go func() { opened <- openWithHead(o.ctx, t) }()
		}
	}
}

func openWithHead(ctx context.Context, t *target) *diskFile {
	disk, err := t.root.open(ctx, t.entry)
	if err != nil {
		return nil
	}
	head := make([]byte, min(disk.Size, headSize))
	if _, err := disk.file.ReadAt(head, 0); err != nil {
		disk.Close()
		return nil
	}
	disk.content = withHead{head, disk.file}
	return disk
}

// open opens a file anew if another scan has staged it meanwhile, since that may have seen more of it.
func (o *opener) open(ctx context.Context, t *target, isKnown bool) (*diskFile, error) {
	if disk := o.take(t); disk != nil {
		if !isKnown {
			return disk, nil
		}
		disk.Close()
	}
	return t.root.open(ctx, t.entry)
}

func (o *opener) take(t *target) *diskFile {
	if o == nil {
		return nil
	}
	o.mu.Lock()
	opened := o.early[t]
	delete(o.early, t)
	o.mu.Unlock()
	if opened == nil {
		return nil
	}
	return <-opened
}

// close frees the files that no worker has needed.
func (o *opener) close() {
	o.cancel()
	for t := range o.early {
		if disk := o.take(t); disk != nil {
			disk.Close()
		}
	}
}

// withHead is a file whose start is in memory.
type withHead struct {
	head []byte
	rest io.ReaderAt
}

func (w withHead) ReadAt(p []byte, offset int64) (int, error) {
	n := copy(p, w.head[min(offset, int64(len(w.head))):])
	if n == len(p) {
		return n, nil
	}
	more, err := w.rest.ReadAt(p[n:], offset+int64(n))
	return n + more, err
}
