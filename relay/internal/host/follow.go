package host

import (
	"bytes"
	"io"
	"os"
	"time"

	"commander/relay/internal/agent"
	"commander/relay/internal/agent/screen"
	"commander/relay/internal/host/rules"
	"commander/relay/internal/host/surface"
	"commander/shared/transcript"
	"commander/shared/transcript/formats"
)

const (
	followEvery = 200 * time.Millisecond
	// filesLag is how long after it has drawn an agent may still be writing its files.
	filesLag = 2 * time.Second
)

// hear takes what the process says about itself.
func (r *run) hear(news surface.Report) {
	if news.Title != "" {
		r.title.Store(&news.Title)
	}
	isOnlyTitle := news == surface.Report{Title: news.Title}
	if !isOnlyTitle {
		r.session.send(rules.Reported{Run: r.id, News: r.explain(news)})
	}
}

// follow reads the agent's files until it exits. A process that changes its conversation or its settings also draws,
// so one that is quiet costs no timer.
func (r *run) follow() {
	for {
		select {
		case <-r.exited:
			return
		case <-time.After(followEvery):
		}
		r.observe()
		r.readSettings(locateEvery)
		if time.Since(r.process.LastOutput()) < filesLag {
			continue
		}

		select {
		case <-r.exited:
			return
		case <-r.drawn:
		}
	}
}

// refresh takes in all that the process's files and screen say at this moment.
func (r *run) refresh() {
	r.observe()
	r.readSettings(0)
}

// observe reads which conversation the process is on, and what it is doing.
func (r *run) observe() {
	r.observing.Lock()
	defer r.observing.Unlock()
	p := agent.Process{PID: r.family.Leader, Launch: r.launch, Started: r.started, Conversation: r.state().Conversation}
	if title := r.title.Load(); title != nil {
		p.Title = *title
	}
	r.session.send(rules.Reported{Run: r.id, News: r.agent.Observe(p), FromFiles: true})
}

// pending reads what the agent may be asking about: its calls that have no result yet and, for a plan,
// its last reply. Without them a request only says that it is cut, so a failure gives none.
func (r *run) pending(kind string) []string {
	const tailBytes, pageSize = 1 << 20, 1000
	format, hasTranscripts := formats.For(r.agent.Traits().Name)
	if !hasTranscripts || r.settings == nil {
		return nil
	}
	tail, offset := r.readTail(tailBytes)
	primary := transcript.File{Kind: transcript.KindPrimary}
	view := transcript.View{Full: true, From: transcript.Cursor{Offset: offset}}
	reader, err := transcript.NewReader(format, primary, bytes.NewReader(tail), view)
	if err != nil {
		return nil
	}

	var messages []transcript.Message
	for {
		page, next, err := reader.Page(pageSize)
		messages = append(messages, page...)
		if err != nil || next == nil {
			return screen.Unsettled(messages, kind)
		}
	}
}

// readTail returns the last bytes of the run's transcript, and where in the file they begin. It returns none if the
// transcript cannot be read.
func (r *run) readTail(limit int64) (tail []byte, offset int64) {
	r.observe() // its first turn may be over before its conversation is known
	file, err := os.Open(r.settings.transcript(r.launch.Root, r.state().Conversation))
	if err != nil {
		return nil, 0
	}
	defer file.Close()
	size, _ := file.Seek(0, io.SeekEnd) // a plain file can always seek
	offset = max(size-limit, 0)
	tail = make([]byte, size-offset)
	n, _ := file.ReadAt(tail, offset)
	return tail[:n], offset
}
