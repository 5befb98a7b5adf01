package cli

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"time"

	"commander/relay/internal/cli/client"
	"commander/shared/model"
)

// outcome is how a wait stands.
type outcome int

const (
	pending outcome = iota
	reached         // the session is as it was asked to be
	missed          // it has come to something else, which waiting will not change
)

func reachedIf(isGood bool) outcome {
	if isGood {
		return reached
	}
	return missed
}

// watcher polls one session for a wait.
type watcher struct {
	*waitCommand
	api *client.Client

	latest     atomic.Pointer[model.Session] // the progress line reads it too
	wasIdle    bool                          // at the last look
	toldOfPlan time.Time                     // the time of the last plan to carry on that the user was told of
}

// watch returns once there is nothing more to wait for, with the session as it was last seen.
func (c *waitCommand) watch(ctx context.Context, api *client.Client, s model.Session) (model.Session, outcome, error) {
	w := &watcher{waitCommand: c, api: api}
	w.latest.Store(&s)
	began := time.Now()
	defer progress(func() string {
		s := *w.latest.Load()
		return label(s) + " is " + status(s).short + " · " + time.Since(began).Truncate(time.Second).String()
	})()

	result, err := w.poll(ctx, sessionPath(s))
	last := *w.latest.Load()
	if w.wasIdle && errors.Is(err, errTimeout) { // it was idle in time, and only the second look came too late
		return last, reachedIf(!endedBadly(last)), nil
	}
	return last, result, err
}

func (w *watcher) poll(ctx context.Context, path string) (outcome, error) {
	answered := time.Now()
	for pause := firstPause; ; pause = min(pause+firstPause, longestPause) {
		s, shown, err := w.read(ctx, path)
		if err != nil && !isBriefOutage(err, answered) {
			return pending, err
		}
		if err == nil {
			answered = time.Now()
			w.latest.Store(&s)
			result, err := w.judge(ctx, s, shown.Text)
			if result != pending || err != nil {
				return result, err
			}
			if w.wasIdle {
				pause = settleTime
			}
		}
		if err := client.Sleep(ctx, pause); err != nil {
			return pending, err
		}
	}
}

// read returns the session and, if the wait is for a text, its screen.
func (w *watcher) read(ctx context.Context, path string) (s model.Session, shown screen, err error) {
	s, err = client.Get[model.Session](ctx, w.api, path, nil)
	if err == nil && w.Text != "" {
		shown, err = client.Get[screen](ctx, w.api, path+"/screen", nil)
	}
	return s, shown, err
}

// judge takes one look at the session. Idle counts only at the second look in a row.
func (w *watcher) judge(ctx context.Context, s model.Session, screenText string) (outcome, error) {
	activity := orEmpty(s.Activity)
	awaitsIdle := w.isPlain() || w.For == model.Idle
	awaitsActivity := w.isPlain() || w.For != "" && w.For == activity
	isIdle := false
	switch {
	case w.Text != "" && strings.Contains(screenText, w.Text):
		return reached, nil
	case awaitsIdle && s.CarryOnAt != nil && s.LastError != nil:
		if !s.CarryOnAt.Equal(w.toldOfPlan) {
			tell("%s The cause: %s", planOf(s), causeOf(s))
		}
		w.toldOfPlan = *s.CarryOnAt
	case awaitsIdle && s.Queued > 0 && isBetweenTurns(s): // the next prompt is about to be sent
		if err := errQueueHeld(ctx, w.api, s); err != nil {
			return pending, err
		}
	case hasEnded(s):
		hasDoneItsWork := w.isPlain() && endsByExiting(s)
		return reachedIf(w.For == untilExit || hasDoneItsWork), nil
	case awaitsActivity && activity == model.Waiting:
		return reachedIf(w.For == model.Waiting), nil
	case awaitsActivity && activity == model.Idle:
		if w.wasIdle {
			return reachedIf(!turnFailed(ctx, w.api, s)), nil
		}
		isIdle = true
	}
	w.wasIdle = isIdle
	return pending, nil
}

func hasEnded(s model.Session) bool { return s.Process != model.Live || s.State == model.StateTrashed }

// endsByExiting reports whether a session that has ended has thereby done its work.
func endsByExiting(s model.Session) bool {
	if s.Agent == "shell" {
		return true
	}
	return s.Opaque && hasSucceeded(s)
}

func isBetweenTurns(s model.Session) bool { return s.Activity == nil || *s.Activity == model.Idle }

func endedBadly(s model.Session) bool {
	return s.LastError != nil || orEmpty(s.Unread) == model.Failed || orEmpty(s.Unread) == model.Interrupted
}

// turnFailed asks the transcript too, because a session that somebody is watching is not marked.
func turnFailed(ctx context.Context, api *client.Client, s model.Session) bool {
	if s.LastError != nil || s.Unread != nil || s.Link == nil {
		return endedBadly(s)
	}
	c, err := client.Get[model.Conversation](ctx, api, conversationPath(*s.Link), nil)
	return err == nil && c.LastAPIError != nil && c.LastAPIError.Time.After(s.ActiveAt)
}
