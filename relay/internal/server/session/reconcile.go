package session

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/host/protocol"
	"commander/shared/fault"
	"commander/shared/model"
	"commander/shared/store"
)

// saveTimeout bounds each write, so that a database which is away holds up no session for long.
const saveTimeout = 5 * time.Second

// reconcile makes a session's row and its runs agree, and returns the row. It needs s.op.
// A row and a run are kept in step, a row alone is parked, and a run alone is ended.
func (s *session) reconcile(ctx context.Context) (model.Session, error) {
	m := s.m
	runs := m.processes.Runs(s.id)
	for _, run := range runs {
		if err := s.record(ctx, run, nil); err != nil {
			return model.Session{}, err
		}
	}
	row, readErr := s.read(ctx)
	if readErr != nil && !fault.IsNotFound(readErr) {
		return row, readErr
	}

	if err := m.checkLinked(); err != nil { // after the read, since the row may be the next link's work
		return row, err
	}
	hasRun, hasChanged := false, false
	for _, run := range runs {
		decided := judge(row, m.Node, run)
		if err := s.carryOut(ctx, decided, run, row); err != nil {
			return row, err
		}
		hasRun = hasRun || decided != discard
		hasChanged = hasChanged || decided == conclude || decided == trash
	}
	if isLiveOn(row, m.Node) && !hasRun {
		if err := m.Store.ParkSession(ctx, m.Node, s.id); err != nil {
			return row, err
		}
		hasChanged = true
	}
	if hasChanged {
		return s.reconcile(ctx)
	}
	return row, errors.Join(readErr, s.describe(ctx, row))
}

func (s *session) read(ctx context.Context) (model.Session, error) {
	ctx, cancel := context.WithTimeout(ctx, saveTimeout)
	defer cancel()
	return s.m.Store.Session(ctx, s.id)
}

func (s *session) carryOut(ctx context.Context, decided verdict, run protocol.Run, row model.Session) error {
	switch decided {
	case conclude:
		return s.conclude(ctx, run, *run.Ending)
	case trash:
		return s.endRun(ctx, run, model.Trashed)
	case discard:
		return s.discard(ctx, run, row)
	}
	return nil
}

// record writes what has become of a run to its session's row, with the alerts that are due. It needs s.op.
func (s *session) record(ctx context.Context, run protocol.Run, ending *model.Ending) error {
	m := s.m
	known := s.recorded
	isNewRun := known.ID != run.ID
	isNews := isNewRun || hasProgressed(known.Facts, run.Facts)
	// A run that has ended is recorded once, with its ending, lest it seem idle in between.
	if ending == nil && (!isNews || run.Ending != nil) {
		return nil
	}

	ctx, cancel := context.WithTimeout(ctx, saveTimeout)
	defer cancel()
	var news store.RunProgress
	err := m.Store.RecordRun(ctx, m.Node, run.ID, func(recorded []byte) (_ store.RunProgress, err error) {
		var was protocol.Facts
		if err := json.Unmarshal(recorded, &was); err != nil {
			return news, err
		}
		news.Progress, news.Alerts = progress(was, run.Facts)
		news.Ending = ending
		news.Facts = recorded
		if run.Seq > was.Seq {
			news.Facts, err = json.Marshal(run.Facts)
		}
		return news, err
	})
	if len(news.Alerts) > 0 { // even after an error, since the commit may have happened
		m.Alerted()
	}
	if err != nil {
		return err
	}
	s.recorded = run
	if news.Typed {
		m.lastTyped.Store(s)
	}
	mayHaveWritten := news.Turns > 0 || (isNewRun && run.Turns > 0)
	if mayHaveWritten && ending == nil {
		m.background(func() { s.confirmWritten(m.life, run.Conversation) })
	}
	return nil
}

func hasProgressed(was, now protocol.Facts) bool {
	p, alerts := progress(was, now)
	return p != store.Progress{} || len(alerts) > 0
}

// confirmWritten records that a conversation has a transcript, and reports whether it has. From then on,
// its absence is a loss and no reason to start blank.
func (s *session) confirmWritten(ctx context.Context, conversation uuid.UUID) bool {
	m := s.m
	m.mu.Lock()
	isKnown := s.written == conversation
	m.mu.Unlock()
	if isKnown {
		return conversation != uuid.Nil
	}
	return s.stage(ctx, conversation)
}

// stage is confirmWritten, but always looks. That also stages the conversation's last bytes.
func (s *session) stage(ctx context.Context, conversation uuid.UUID) bool {
	m := s.m
	if conversation == uuid.Nil {
		return false
	}
	found, err := m.Transcripts.Find(ctx, conversation)
	if err != nil || !found.Resumable {
		return false // looked for again after the next turn
	}
	if m.Store.RecordProgress(ctx, m.Node, s.id, store.Progress{Written: &conversation}) != nil {
		return false
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	s.written = conversation
	return true
}

// label returns a row as a host is told of it. It needs s.op.
func (s *session) label(ctx context.Context, row model.Session) (protocol.Label, error) {
	label := protocol.Label{Session: row, Conversation: s.recorded.Conversation, Marks: s.recorded.Marks}
	for id := &row.ProjectID; id != nil; {
		project, err := s.m.Store.Project(ctx, *id)
		if err != nil {
			return label, err
		}
		label.Places = append(label.Places, project)
		id = project.Parent
	}
	return label, nil
}

// describe tells the machine of a change that only the row knows. It needs s.op.
func (s *session) describe(ctx context.Context, row model.Session) (err error) {
	summary := fmt.Sprintf("%q %s %v %v %t", row.Name, row.State, row.ProjectID, row.Link, row.Unread == nil)
	if summary == s.described {
		return nil
	}
	label := protocol.Label{Session: model.Session{ID: s.id, State: model.StateTrashed}}
	if row.ID != uuid.Nil { // otherwise it has been deleted
		if label, err = s.label(ctx, row); err != nil {
			return err
		}
	}
	if err := s.m.processes.Describe(ctx, label); err != nil {
		return err
	}
	s.described = summary
	return nil
}

// Settle implements [live.Sessions].
func (m *Manager) Settle(ctx context.Context, id uuid.UUID) error {
	return m.operate(id, func(s *session) error {
		if _, err := s.reconcile(ctx); !fault.IsNotFound(err) {
			return err
		}
		return nil
	})
}

// Notice makes the sessions here fit a change that any node announced. It does not block.
func (m *Manager) Notice(change store.Change) {
	// Another session may have been viewed, so the next key must make its own the active one again.
	last := m.lastTyped.Load()
	isAnother := last != nil && change.Kind == store.SessionChanged && change.ID != last.id
	if isAnother && m.lastTyped.CompareAndSwap(last, nil) {
		m.background(func() { m.processes.NoteViewed(m.life) })
	}

	var concerned []uuid.UUID
	m.mu.Lock()
	for id := range m.sessions {
		isAboutIt := change.Kind == store.SessionChanged && change.ID == id
		if isAboutIt || change.Kind == store.AnythingChanged {
			concerned = append(concerned, id)
		}
	}
	m.mu.Unlock()
	for _, id := range concerned {
		m.reconcileSoon(id)
	}
}
