// Package schedule starts the runs of schedules, and records how they end.
//
// A run begins as a row, which is written in the transaction that moves its schedule on to the next time. So each time
// gets one run, however many sweep. Its session or task is named after that row, so a server that was killed while it
// started one goes on, and starts no second.
package schedule

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/singleflight"

	"commander/relay/internal/host/idle"
	"commander/shared/live"
	"commander/shared/model"
	"commander/shared/store"
	"commander/shared/timetable"
)

const (
	// lateAfter leaves room for a sweep that comes once a minute, and not on the dot.
	lateAfter = 2 * time.Minute
	// mostMissed bounds the count of the times that passed while no server ran.
	mostMissed = 1000
	// startPatience bounds a caller's wait for runs to start, which go on without it. A node has 25 s to answer.
	startPatience = 10 * time.Second
	startsAtOnce  = 8
	retryAfter    = 5 * time.Second
)

// Config is what a Runner works with.
type Config struct {
	Store    *store.Store
	Log      *slog.Logger
	Node     string
	Sessions live.Sessions
	Tasks    live.Tasks
	// Complete returns a schedule's project, and the request for a session with all that the schedule leaves out.
	Complete func(context.Context, *store.Store, model.Schedule) (model.Project, model.NewSession, error)
	// Alerted is called when there may be new alerts to send.
	Alerted func()
	// KeepsTime has runs start at their time. Otherwise they wait for a sweep.
	KeepsTime bool
}

// Runner runs one node's schedules.
type Runner struct {
	Config
	life    context.Context
	endLife context.CancelFunc
	work    sync.WaitGroup

	starts singleflight.Group // by run
	turns  chan struct{}      // has a value for each start that is under way

	timesChanged, runsChanged signal
}

// signal wakes a loop, once for any number of raises.
type signal chan struct{}

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// New returns a Runner, which is to be told of every change, and closed at the end.
func New(cfg Config) *Runner {
	r := &Runner{
		Config: cfg, turns: make(chan struct{}, startsAtOnce),
		timesChanged: make(signal, 1), runsChanged: make(signal, 1),
	}
	r.life, r.endLife = context.WithCancel(context.Background())
	r.work.Go(r.followRuns)
	if cfg.KeepsTime {
		r.work.Go(r.keepTime)
	}
	return r
}

// Close leaves the runs that have not started to the next server.
func (r *Runner) Close() {
	r.endLife()
	r.work.Wait()
}

// Notice has the Runner look again after a change that any node announced. It does not block.
func (r *Runner) Notice(change store.Change) {
	switch change.Kind {
	case store.ScheduleChanged, store.ProjectChanged, store.AnythingChanged:
		r.timesChanged.raise()
		r.runsChanged.raise()
	case store.SessionChanged, store.TaskChanged:
		r.runsChanged.raise()
	}
}

// Sweep starts what is due, and waits a while for that. It is safe to run twice at once.
func (r *Runner) Sweep(ctx context.Context) error {
	r.timesChanged.raise() // a timer stands still while the machine sleeps
	starts, err := r.startDue(ctx)
	await(ctx, starts...)
	return err
}

// RunNow adds a run beside the schedule's own times, and returns it once it has started, failed or been skipped.
// One that is slow to start is returned as starting.
func (r *Runner) RunNow(ctx context.Context, schedule uuid.UUID) (model.ScheduleRun, error) {
	if err := r.recordEnds(ctx); err != nil {
		return model.ScheduleRun{}, err
	}
	run, err := r.Store.AddManualRun(ctx, schedule)
	if err != nil {
		return run, err
	}
	await(ctx, r.launch(run.ID))
	return r.Store.ScheduleRun(ctx, run.ID)
}

// await waits for the starts to be over, but only for startPatience.
func await(ctx context.Context, starts ...<-chan struct{}) {
	ctx, cancel := context.WithTimeout(ctx, startPatience)
	defer cancel()
	for _, done := range starts {
		select {
		case <-done:
		case <-ctx.Done():
		}
	}
}

// keepTime starts each run at its time. It sleeps while there is none.
func (r *Runner) keepTime() {
	for r.life.Err() == nil {
		_, err := r.startDue(r.life)
		next, nextErr := r.Store.NextDue(r.life, r.Node)
		waiting, cancel := context.WithCancel(r.life)
		var due <-chan struct{}
		switch {
		case err != nil || nextErr != nil: // the sweep reports it
			due = idle.After(waiting, retryAfter)
		case next != nil:
			due = idle.After(waiting, shortOf(time.Until(*next)))
		}
		select {
		case <-due:
		case <-r.timesChanged:
		case <-waiting.Done():
		}
		cancel()
	}
}

// shortOf ends a long wait early, because only a short one of package idle is exact.
func shortOf(wait time.Duration) time.Duration {
	const margin = 3 * time.Second
	if wait > margin {
		return wait - margin
	}
	return wait
}

// startDue records a run for each schedule that is due, and launches all that are yet to start.
func (r *Runner) startDue(ctx context.Context) (starts []<-chan struct{}, err error) {
	if err := r.recordEnds(ctx); err != nil { // first, lest a run be skipped for one that is over
		return nil, err
	}
	now := time.Now()
	due, err := r.Store.DueSchedules(ctx, r.Node, now)
	for _, schedule := range due {
		err = errors.Join(err, r.addRun(ctx, schedule, now))
	}
	starting, listErr := r.Store.StartingRuns(ctx, r.Node)
	for _, id := range starting {
		starts = append(starts, r.launch(id))
	}
	return starts, errors.Join(err, listErr)
}

func (r *Runner) addRun(ctx context.Context, schedule model.Schedule, now time.Time) error {
	table, problem := timetable.Parse(schedule.Cron, schedule.TZ)
	if schedule.TokenID == nil {
		problem = schedule.Obstacle
	}
	if problem != nil {
		defer r.Alerted()
		return r.Store.HaltSchedule(ctx, r.Node, schedule.ID, problem.Error())
	}
	return r.Store.AddDueRun(ctx, schedule, dueRun(table, *schedule.NextAt, now), table.Next(now))
}

// dueRun returns the one run that stands for all the times from due until now.
func dueRun(table timetable.Table, due, now time.Time) model.ScheduleRun {
	run := model.ScheduleRun{DueAt: due}
	for at := table.Next(due); !at.After(now) && run.Missed < mostMissed; at = table.Next(at) {
		run.Missed++
	}
	run.Late = run.Missed > 0 || now.Sub(due) > lateAfter
	return run
}

func (r *Runner) followRuns() {
	for {
		select {
		case <-r.life.Done():
			return
		case <-r.runsChanged:
			_ = r.recordEnds(r.life) // the sweep tries again, and reports it
		}
	}
}

func (r *Runner) recordEnds(ctx context.Context) error {
	ends, err := r.Store.RunEnds(ctx)
	for _, end := range ends {
		err = errors.Join(err, r.end(ctx, end))
	}
	return err
}

func (r *Runner) end(ctx context.Context, end store.RunEnd) error {
	defer r.Alerted() // even after an error, since the commit may have happened
	return r.Store.EndRun(ctx, r.Node, end)
}
