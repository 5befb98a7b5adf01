package host

import (
	"bytes"
	"time"

	"commander/relay/internal/agent"
	"commander/relay/internal/agent/failure"
	"commander/relay/internal/host/surface"
	"commander/shared/model"
)

const (
	// recordLag is how long after it has reported a failure an agent may take to record it.
	recordLag = 2 * time.Second
	// oldestRecord is the age beyond which a recorded failure cannot be the one that has just been reported.
	oldestRecord = 30 * time.Second
	recordPoll   = 50 * time.Millisecond
)

// explain adds to news why its turn failed, and what is left of the account's limits. The news waits for that, so
// that nobody hears of a failure without its cause. Reports come one at a time.
func (r *run) explain(news surface.Report) surface.Report {
	hasFailed := news.Outcome == model.Failed
	if hasFailed || news.Trouble != "" {
		news.Failure = new(failure.Read(news.Trouble, news.TroubleStatus, time.Now()))
	}
	explainer, explains := r.agent.(agent.Explainer)
	if !explains || news.Outcome == "" {
		return news
	}

	var standing agent.Standing
	if hasFailed {
		var isRecorded bool
		standing, isRecorded = r.awaitRecordedFailure(explainer)
		if isRecorded {
			news.Failure = &standing.Failure
			r.explained = standing.Failure.At
		}
	} else {
		standing = r.readStanding(explainer)
	}

	// What was recorded before this process may be about another account.
	limits := standing.Allowances
	areCurrent := len(limits) > 0 && limits[0].SeenAt.After(r.started)
	if areCurrent && news.Allowances == nil {
		news.Allowances = &model.Allowances{Limits: limits}
	}
	return news
}

// awaitRecordedFailure reads the transcript until it has the failure that was just reported, or time is up.
func (r *run) awaitRecordedFailure(explainer agent.Explainer) (standing agent.Standing, isRecorded bool) {
	began := time.Now()
	for {
		standing = r.readStanding(explainer)
		at := standing.Failure.At
		isRecorded = at.After(r.explained) && began.Sub(at) < oldestRecord
		if isRecorded || time.Since(began) >= recordLag || isClosed(r.exited) {
			return standing, isRecorded
		}
		time.Sleep(recordPoll)
	}
}

// readStanding reads the end of the transcript. One that cannot be read says nothing.
func (r *run) readStanding(explainer agent.Explainer) (standing agent.Standing) {
	const tailBytes = 512 << 10
	tail, _ := r.readTail(tailBytes)
	for line := range bytes.Lines(tail) {
		standing = explainer.Explain(standing, line)
	}
	return standing
}
