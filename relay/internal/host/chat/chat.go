package chat

import (
	"cmp"
	"io"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/agent/driver"
	"commander/relay/internal/host/fanout"
	"commander/relay/internal/host/surface"
	"commander/relay/internal/machine/upload"
	"commander/shared/model"
	"commander/shared/model/wire"
	"commander/shared/transcript"
)

const (
	// maxInput has room for the largest message, and for an answer beside it.
	maxInput = 32 << 20
	// drainLimit bounds the wait for the last output, in case a spared daemon keeps a pipe open.
	drainLimit = time.Second
)

// chat is an agent behind pipes, as a [surface.Process].
type chat struct {
	stdin, stdout, stderr *os.File
	inbox                 *surface.Inbox
	process               *os.Process

	session     model.Session
	title       string // the agent's
	firstPrompt string
	hub         *fanout.Hub
	report      func(surface.Report)
	drawn       chan<- struct{}
	guard       func(func())
	uploads     upload.Dir
	log         *slog.Logger
	ready       chan struct{} // closed once the CLI has begun to read its input
	closing     chan struct{}
	ended       chan struct{} // closed once its last output has been read
	reading     sync.WaitGroup

	ordering sync.Mutex     // held from a change until it has been reported, so that old news cannot overtake new
	told     surface.Report // the activity as last reported; guarded by ordering

	mu sync.Mutex // held while the hub is fed, so that a history fits exactly between two frames
	*view
	driver       driver.Driver
	news         surface.Report // collected under mu, delivered after it
	moved        chan struct{}  // closed and replaced when the activity changes
	conversation uuid.UUID
	receipts     map[string]chan struct{} // of the prompts that a script waits for the agent to confirm
	hasAsked     bool                     // there has been a request since the last prompt
	unknown      map[string]bool          // the types of message that have been logged
	draft        string                   // what a script has typed and not submitted
	complaint    []byte                   // the end of all that the agent said outside the protocol
	aborted      string                   // why the driver ended the process
	lastOutput   time.Time
}

func newChat(k Kind, s surface.Spec, h history) *chat {
	c := &chat{
		session:     s.Session,
		title:       s.Title,
		firstPrompt: s.Prompt,
		hub:         s.Hub,
		report:      s.Report,
		drawn:       s.Drawn,
		guard:       s.Guard,
		uploads:     k.Uploads,
		log:         k.Log,
		closing:     make(chan struct{}),
		ready:       make(chan struct{}),
		ended:       make(chan struct{}),
		view:        newView(s.Session, h, readNotes(k.Uploads, s.Session.ID)),
		receipts:    map[string]chan struct{}{},
		moved:       make(chan struct{}),
		unknown:     map[string]bool{},
		lastOutput:  time.Now(),
	}
	if s.Session.Link != nil {
		c.conversation = *s.Session.Link
	}
	c.driver = s.Drive(listener{c})
	return c
}

func (c *chat) Begin() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.hub.Greet(c.greeting())
	c.driver.Start()
	first := driver.Prompt{ID: uuid.NewString(), Text: c.firstPrompt}
	if first.HasText() {
		_ = c.promptLocked(first) // nothing waits before it
	}
	c.reading.Go(func() { c.guard(c.read) })
	c.reading.Go(func() { _, _ = io.Copy(complainer{c}, c.stderr) }) // it ends with the pipe
}

// change runs f under the lock, and then reports what has become of the process.
func (c *chat) change(f func() error) error {
	c.ordering.Lock()
	defer c.ordering.Unlock()
	c.mu.Lock()
	err := f()
	now, news := c.activityLocked(), c.news
	c.news = surface.Report{}
	if now != c.told {
		close(c.moved)
		c.moved = make(chan struct{})
	}
	c.mu.Unlock()

	if now != c.told {
		c.told = now
		news.Activity, news.WaitingFor, news.Request = now.Activity, now.WaitingFor, now.Request
	}
	if news != (surface.Report{}) {
		c.report(news)
	}
	return err
}

func (c *chat) activityLocked() surface.Report {
	if len(c.requests) == 0 {
		return surface.Report{Activity: c.driver.Activity()}
	}
	first := c.requests[0]
	waiting := surface.Report{Activity: model.Waiting, WaitingFor: first.Dialog.Kind(), Request: first.current}
	if first.AfterTurn {
		waiting.WaitingFor = surface.ForPlan
	}
	return waiting
}

// sendLocked tells every viewer of a change to the view.
func (c *chat) sendLocked(f wire.Frame) {
	c.lastOutput = time.Now()
	c.hub.Send(wire.Encode(f))
}

func (c *chat) showLocked(m transcript.Message) {
	for _, changed := range c.add(m) {
		c.sendMessageLocked(changed)
	}
}

func (c *chat) sendMessageLocked(m transcript.Message) {
	c.sendLocked(wire.ChatMessage{Message: c.shown(m)})
}

// redrawLocked is for a change that no other frame can express.
func (c *chat) redrawLocked() {
	c.lastOutput = time.Now()
	c.hub.Greet(c.greeting())
}

func (c *chat) Join(q *fanout.Queue) {
	c.mu.Lock()
	defer c.mu.Unlock()
	q.Greet(c.greeting())
	c.hub.Join(q)
}

func (*chat) Resize(int, int) {}

func (*chat) Keep() {}

func (c *chat) Text() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	parts := c.paragraphs()
	// While all is well, what an agent prints beside its protocol is only its log.
	if !isClosed(c.ready) || isClosed(c.closing) {
		parts = append(parts, string(c.complaint))
	}
	if c.draft != "" {
		parts = append(parts, "❯ "+c.draft)
	}
	return screen(parts...)
}

func (c *chat) LastWords() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return cmp.Or(screen(c.aborted), screen(string(c.complaint)), c.title+" ended without saying why")
}

func (c *chat) Screen() model.Screen {
	return model.Screen{Text: c.Text(), Cols: c.session.Cols, Rows: c.session.Rows}
}

func (c *chat) LastOutput() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.lastOutput
}

func (c *chat) Close() {
	close(c.closing)
	giveUp := time.AfterFunc(drainLimit, func() { closeAll(c.stdout, c.stderr) })
	defer giveUp.Stop()
	c.reading.Wait()
	closeAll(c.stdin, c.stdout, c.stderr)
	close(c.ended)

	c.mu.Lock()
	defer c.mu.Unlock()
	if closer, ok := c.driver.(driver.Closer); ok {
		closer.Close()
	}
	for len(c.requests) > 0 {
		c.resolveLocked(c.requests[0], cancelled)
	}
	for _, m := range c.markCutOff() {
		c.sendMessageLocked(m)
	}
}
