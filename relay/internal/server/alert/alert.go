// Package alert tells people who are away that a session needs them.
//
// An alert is written to the database together with the change that it tells of, so it outlives the server. Make a
// [Sender] with [New], call [Sender.Wake] whenever there may be new ones, and close it at the end.
//
// Only a session's own node sends its alerts, so each event is sent once to each target however many nodes there
// are. An alert carries names and states, never text from a conversation. No target delays a session or another
// target, and no error or log line holds a target's URL.
package alert

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptrace"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/server/metrics"
	"commander/shared/fault"
	"commander/shared/store"
)

// backoff is the pause before each further attempt.
var backoff = []time.Duration{
	time.Second,
	2 * time.Second,
	5 * time.Second,
	15 * time.Second,
	time.Minute,
	5 * time.Minute,
	10 * time.Minute,
}

// Marks remember the alerts whose requests have left. A server may be killed between a request and its record in the
// database, and the next must not send that again. So a mark has to be quick, and to outlive the process.
type Marks interface {
	Set(name string)
	IsSet(name string) bool
	Clear(name string)
}

// Config is what a Sender runs on.
type Config struct {
	Store *store.Store
	Marks Marks
	Log   *slog.Logger
	Node  string
	// Console is the URL that alerts link to.
	Console string
}

// Sender sends one node's alerts.
type Sender struct {
	Config
	client  *http.Client
	life    context.Context
	endLife context.CancelFunc
	work    sync.WaitGroup
	wake    chan struct{}

	underWay []*delivery // oldest first; only run uses it
}

// delivery is one alert on its way to one target.
type delivery struct {
	store.PendingAlert
	stale   chan struct{} // closed by the session's next event, after which a retry would only mislead
	isStale bool
	done    chan struct{}
}

func (d *delivery) mark() string { return d.Alert.String() + "-" + d.TargetID.String() }

func (d *delivery) isDone() bool {
	select {
	case <-d.done:
		return true
	default:
		return false
	}
}

// New returns a Sender, which begins with the alerts that an earlier server left.
func New(cfg Config) *Sender {
	s := &Sender{Config: cfg, client: newClient(), wake: make(chan struct{}, 1)}
	s.life, s.endLife = context.WithCancel(context.Background())
	s.Wake()
	s.work.Go(s.run)
	return s
}

// Close leaves what has not been delivered to the next server.
func (s *Sender) Close() {
	s.endLife()
	s.work.Wait()
	s.client.CloseIdleConnections()
}

// Wake has the pending alerts sent. It does not block.
func (s *Sender) Wake() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

func (s *Sender) run() {
	for {
		select {
		case <-s.life.Done():
			return
		case <-s.wake:
		}
		// Finished deliveries are dropped before the list is read, so that it cannot still have one of them.
		s.underWay = slices.DeleteFunc(s.underWay, (*delivery).isDone)
		pending, err := s.pending()
		if err != nil { // the heartbeat reports a database that is away
			time.AfterFunc(backoff[0], s.Wake)
		}
		for _, alert := range pending {
			s.begin(alert)
		}
	}
}

// begin sends an alert, unless that is under way. It follows the session's earlier one to the same target.
func (s *Sender) begin(alert store.PendingAlert) {
	if slices.ContainsFunc(s.underWay, func(d *delivery) bool { return d.PendingAlert == alert }) {
		return
	}
	var earlier *delivery
	for _, other := range s.underWay {
		isAboutTheSame := other.SessionID == alert.SessionID && other.ScheduleID == alert.ScheduleID
		if isAboutTheSame && other.TargetID == alert.TargetID && !other.isStale {
			earlier = other
			earlier.isStale = true
			close(earlier.stale)
		}
	}
	d := &delivery{PendingAlert: alert, stale: make(chan struct{}), done: make(chan struct{})}
	s.underWay = append(s.underWay, d)
	s.work.Go(func() {
		defer close(d.done)
		if earlier != nil {
			<-earlier.done
		}
		s.complete(d)
	})
}

// complete sends an alert and records that it is dealt with, unless the Sender is closed first.
func (s *Sender) complete(d *delivery) {
	if !s.Marks.IsSet(d.mark()) {
		if err := s.keepTrying(d); err != nil && s.life.Err() == nil {
			s.Log.Warn("an alert was not delivered", "session", d.SessionID, "target", d.TargetID, "err", err)
		}
	}
	for s.life.Err() == nil {
		if s.Store.FinishAlert(s.life, d.PendingAlert) == nil {
			s.Marks.Clear(d.mark())
			return
		}
		s.pause(backoff[0], nil)
	}
}

// keepTrying repeats an attempt until it succeeds or there is no point, and returns its last error.
func (s *Sender) keepTrying(d *delivery) error {
	failures := 0
	for {
		err := s.attempt(d)
		if err == nil || s.life.Err() != nil {
			return err
		}
		refusal, isTheTargets := errors.AsType[*targetError](err)
		if !isTheTargets { // the database is away, and the target has not been tried
			s.pause(backoff[0], nil)
			continue
		}
		s.Marks.Clear(d.mark())
		if refusal.final || failures == len(backoff) {
			return err
		}
		askedFor := min(refusal.retryAfter, slices.Max(backoff))
		if !s.pause(max(backoff[failures], askedFor), d.stale) {
			return err
		}
		failures++
	}
}

// pause reports whether the time passed before stop or the Sender was closed.
func (s *Sender) pause(length time.Duration, stop <-chan struct{}) bool {
	select {
	case <-time.After(length):
		return true
	case <-stop:
	case <-s.life.Done():
	}
	return false
}

// attempt reads the rows anew, so that muting a project or removing a target also ends the retries.
func (s *Sender) attempt(d *delivery) error {
	subject, err := s.subjectOf(d.PendingAlert)
	var target store.AlertTarget
	if err == nil {
		target, err = s.Store.AlertTarget(s.life, d.TargetID)
	}
	switch {
	case fault.IsNotFound(err), subject.Muted:
		return nil
	case err != nil:
		return err
	}
	m := describe(d.Event, d.SessionID, subject, s.Console)
	m.ID = d.Alert
	if d.ScheduleID != uuid.Nil {
		m = m.aboutSchedule(d.ScheduleID, s.Console)
	}
	// WroteRequest is called when the request is in its buffer, just before the one write that sends it.
	leaving := &httptrace.ClientTrace{WroteRequest: func(httptrace.WroteRequestInfo) { s.Marks.Set(d.mark()) }}
	return s.deliver(httptrace.WithClientTrace(s.life, leaving), target, m)
}

// Test makes one attempt to send a target a test alert.
func (s *Sender) Test(ctx context.Context, target store.AlertTarget) error {
	err := s.deliver(ctx, target, testMessage(s.Console))
	if refusal, ok := errors.AsType[*targetError](err); ok {
		return fault.New(http.StatusBadGateway, "the test alert was not delivered: %s", refusal.reason).
			WithCode("alert_failed")
	}
	return err
}

// deliver sends m once, and keeps the outcome with the target.
func (s *Sender) deliver(ctx context.Context, target store.AlertTarget, m message) error {
	err := s.send(ctx, target, m)
	refusal, isTheTargets := errors.AsType[*targetError](err)
	var result string
	var recordErr error
	switch {
	case err == nil:
		result = "delivered"
		recordErr = s.Store.RecordDelivery(ctx, target.ID, "")
	case !isTheTargets:
		return err
	case refusal.expired:
		result = "expired"
		recordErr = s.Store.RemoveAlertTarget(ctx, target.ID)
	default:
		result = "failed"
		recordErr = s.Store.RecordDelivery(ctx, target.ID, refusal.reason)
	}
	metrics.Alerts.WithLabelValues(target.Kind, result).Inc()
	// That the outcome cannot be recorded is no reason to send the alert again.
	if recordErr != nil && !fault.IsNotFound(recordErr) && ctx.Err() == nil {
		s.Log.Warn("cannot record how an alert went", "target", target.ID, "err", recordErr)
	}
	return err
}
