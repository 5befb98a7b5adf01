package schedule

import (
	"context"
	"net/http"

	"github.com/google/uuid"

	"commander/shared/calendar"
	"commander/shared/fault"
	"commander/shared/model"
	"commander/shared/store"
)

// launch starts a run in the background, unless that is under way. The channel is closed once that is over.
func (r *Runner) launch(run uuid.UUID) <-chan struct{} {
	done := make(chan struct{})
	r.work.Go(func() {
		defer close(done)
		_, _, _ = r.starts.Do(run.String(), func() (any, error) {
			r.startInTurn(run)
			return nil, nil
		})
	})
	return done
}

// startInTurn waits until few enough starts are under way, and then starts a run.
func (r *Runner) startInTurn(run uuid.UUID) {
	r.turns <- struct{}{}
	defer func() { <-r.turns }()
	err := r.start(r.life, run)
	if err != nil && !fault.IsNotFound(err) && r.life.Err() == nil {
		r.Log.Warn("a scheduled run is left for the next sweep", "run", run, "err", err)
	}
}

// start gives a starting run its session, or records why it has none. After an error the run is still starting.
func (r *Runner) start(ctx context.Context, id uuid.UUID) error {
	run, err := r.Store.ScheduleRun(ctx, id)
	if err != nil || run.State != model.Starting {
		return err
	}
	schedule, err := r.Store.Schedule(ctx, run.ScheduleID)
	if err != nil {
		return err
	}
	isStarted, err := r.findStarted(ctx, &run)
	if err != nil {
		return err
	}
	if !isStarted {
		err = r.startAgent(ctx, schedule, &run)
	}
	if err == nil {
		return r.Store.BeginRun(ctx, run)
	}
	reason := store.Explain(err)
	if reason.Code == model.CodeNodeDown { // the machine's next link goes on with it
		return err
	}
	if reason.Status == http.StatusInternalServerError && ctx.Err() == nil {
		r.Log.Error("cannot start a scheduled run", "schedule", schedule.ID, "err", err)
	}
	return r.end(ctx, store.RunEnd{ID: id, ScheduleID: schedule.ID, State: model.Failed, Reason: reason.Message})
}

// findStarted fills in the session or task that a server made for the run just before it ended, if there is one.
func (r *Runner) findStarted(ctx context.Context, run *model.ScheduleRun) (bool, error) {
	task, err := r.Store.TaskStartedWith(ctx, keyOf(*run))
	if err != nil {
		return false, err
	}
	if task != nil {
		run.TaskID, run.SessionID = &task.ID, &task.Attempts[0].SessionID
		return true, nil
	}
	session, err := r.Store.Session(ctx, run.ID)
	if fault.IsNotFound(err) {
		return false, nil
	}
	run.SessionID = &session.ID
	return true, err
}

// startAgent starts the run's session or task, and fills that in.
func (r *Runner) startAgent(ctx context.Context, schedule model.Schedule, run *model.ScheduleRun) error {
	if schedule.Obstacle != nil {
		return schedule.Obstacle
	}
	project, req, err := r.Complete(ctx, r.Store, schedule)
	if err != nil {
		return err
	}
	if project.Node != r.Node {
		return fault.Conflict("the project moved to another machine as the run was starting")
	}
	zone, err := calendar.Zone(schedule.TZ)
	if err != nil {
		return err
	}
	req.ID = run.ID
	req.Name = schedule.Name + " · " + run.DueAt.In(zone).Format("Jan 2 15:04")
	if !schedule.Worktree {
		session, err := r.Sessions.Create(ctx, project, req)
		run.SessionID = &session.ID
		return err
	}
	task, err := r.Tasks.Start(ctx, project, model.NewTask{
		Name: req.Name, Prompt: req.Prompt, Key: new(keyOf(*run)),
		Attempts: []model.NewAttempt{{Options: req.Options}},
	})
	if err == nil {
		run.TaskID, run.SessionID = &task.ID, &task.Attempts[0].SessionID
	}
	return err
}

func keyOf(run model.ScheduleRun) model.StartKey {
	return model.StartKey{Key: "schedule/" + run.ID.String(), Digest: run.ScheduleID.String()}
}
