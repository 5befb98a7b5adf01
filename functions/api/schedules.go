package api

import (
	"context"
	"net/http"
	"reflect"
	"strings"
	"time"

	"commander/shared/auth"
	"commander/shared/fault"
	"commander/shared/live"
	"commander/shared/model"
	"commander/shared/store"
	"commander/shared/timetable"
)

// timesShown is how many of a cron line's next times a preview gives.
const timesShown = 3

func (s *server) scheduleRoutes() {
	route(s, op{Route: "GET /api/schedules", ID: "listSchedules", Need: auth.Watch,
		Summary: "List the schedules, oldest first"}, s.listSchedules)
	route(s, op{Route: "POST /api/schedules", ID: "addSchedule", Need: auth.Control, Status: http.StatusCreated,
		Summary: "Run a prompt at set times, for as long as the caller's token lasts"}, s.addSchedule)
	route(s, op{Route: "GET /api/schedules/{id}", ID: "getSchedule", Need: auth.Watch,
		Summary: "Get a schedule, with its last 50 runs"}, s.getSchedule)
	route(s, op{Route: "PATCH /api/schedules/{id}", ID: "editSchedule", Need: auth.Control,
		Summary: "Change, pause or resume a schedule. All but a pause or a new name ties it to the caller's token"},
		s.editSchedule)
	route(s, op{Route: "DELETE /api/schedules/{id}", ID: "deleteSchedule", Need: auth.Control,
		Summary: "Delete a schedule; the sessions of its runs stay"}, s.deleteSchedule)
	route(s, op{Route: "POST /api/schedules/{id}/run", ID: "runSchedule", Need: auth.Control,
		Status:  http.StatusCreated,
		Summary: "Add a run now. Its state says whether it started, failed or was skipped"}, s.runSchedule)
	route(s, op{Route: "GET /api/schedule-times", ID: "scheduleTimes", Need: auth.Watch,
		Summary: "Give the next three times of a cron line, or say what is wrong with it"}, s.scheduleTimes)
}

type scheduleList struct {
	Schedules []model.Schedule `json:"schedules" nullable:"false"`
	Paged
}

func (s *server) listSchedules(ctx context.Context, in *struct {
	NeedsYou bool `query:"needsYou" doc:"Only those with a problem that the user has to put right"`
	Paging
}) (*body[scheduleList], error) {
	fetch := func(page store.Page) ([]model.Schedule, error) { return s.Store.Schedules(ctx, in.NeedsYou, page) }
	position := func(c model.Schedule) store.Position { return store.Position{Time: c.CreatedAt, ID: c.ID} }
	schedules, next, err := listPage(in.Paging, fetch, position)
	return reply(scheduleList{schedules, next}, err)
}

func (s *server) getSchedule(ctx context.Context, in *ByID) (*body[model.Schedule], error) {
	return reply(s.Store.Schedule(ctx, in.ID))
}

func (s *server) addSchedule(ctx context.Context, in *body[model.NewSchedule]) (*body[model.Schedule], error) {
	req := in.Body
	schedule, err := withNextTime(model.Schedule{}, model.Schedule{
		ProjectID: req.ProjectID,
		Name:      strings.TrimSpace(req.Name),
		Cron:      req.Cron,
		TZ:        req.TZ,
		Prompt:    req.Prompt,
		Worktree:  req.Worktree,
		Options:   req.Options,
		TokenID:   &callOf(ctx).token.ID,
	})
	if err != nil {
		return nil, err
	}
	return reply(s.ifItCanStart(ctx, schedule, func() (model.Schedule, error) {
		return s.Store.AddSchedule(ctx, schedule)
	}))
}

func (s *server) editSchedule(ctx context.Context, in *struct {
	ByID
	Body model.ScheduleEdit
}) (*body[model.Schedule], error) {
	if err := requireName(in.Body.Name); err != nil {
		return nil, err
	}
	edit := func(was model.Schedule) (model.Schedule, error) {
		now := was.Edited(in.Body)
		if !in.Body.OnlyPausesOrRenames() { // or else a token could leave work behind that outlives it
			now.TokenID = &callOf(ctx).token.ID
		}
		return withNextTime(was, now)
	}
	save := func() (model.Schedule, error) { return s.Store.EditSchedule(ctx, in.ID, edit) }

	was, err := s.Store.Schedule(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	now, err := edit(was)
	if err != nil {
		return nil, err
	}
	isResumed := was.Paused && !now.Paused
	if startsTheSame(was, now) && !isResumed {
		return reply(save()) // this works while its node is down
	}
	return reply(s.ifItCanStart(ctx, now, save))
}

// startsTheSame reports whether the runs of two schedules would start alike, whenever they do.
func startsTheSame(a, b model.Schedule) bool {
	isSameWork := a.ProjectID == b.ProjectID && a.Prompt == b.Prompt && a.Worktree == b.Worktree
	return isSameWork && reflect.DeepEqual(a.Options, b.Options)
}

// withNextTime gives a schedule its next time. One whose times are as they were keeps that, since it may be due.
func withNextTime(was, now model.Schedule) (model.Schedule, error) {
	table, err := timetable.Parse(now.Cron, now.TZ)
	if err != nil {
		return now, err
	}
	now.Cron, now.TZ = table.Cron, table.Zone.String()
	switch {
	case now.Paused:
		now.NextAt = nil
	case was.Paused || now.Cron != was.Cron || now.TZ != was.TZ:
		now.NextAt = new(table.Next(time.Now()))
	}
	return now, nil
}

func (s *server) deleteSchedule(ctx context.Context, in *ByID) (*empty, error) {
	return nil, s.Store.DeleteSchedule(ctx, in.ID)
}

func (s *server) runSchedule(ctx context.Context, in *ByID) (*body[model.ScheduleRun], error) {
	schedule, err := s.Store.Schedule(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	project, err := s.Store.Project(ctx, schedule.ProjectID)
	if schedule.Obstacle != nil && (err != nil || schedule.TokenID == nil) {
		return nil, schedule.Obstacle
	}
	if err != nil {
		return nil, err
	}
	return reply(onNode(ctx, s, project.Node, func(n *live.Node) (model.ScheduleRun, error) {
		return n.RunSchedule(ctx, schedule.ID)
	}))
}

func (s *server) scheduleTimes(_ context.Context, in *struct {
	Cron string `query:"cron" maxLength:"200"`
	TZ   string `query:"tz" maxLength:"64" doc:"Defaults to UTC"`
}) (*body[model.ScheduleTimes], error) {
	table, err := timetable.Parse(in.Cron, in.TZ)
	if err != nil {
		return nil, err
	}
	times := table.Upcoming(time.Now(), timesShown)
	for i, at := range times {
		times[i] = at.In(table.Zone)
	}
	return reply(model.ScheduleTimes{Times: times}, nil)
}

// ifItCanStart calls save on the schedule's node, unless a run would fail to start there.
func (s *server) ifItCanStart(
	ctx context.Context,
	schedule model.Schedule,
	save func() (model.Schedule, error),
) (model.Schedule, error) {
	project, req, err := s.scheduledSession(ctx, schedule)
	if err != nil {
		return schedule, err
	}
	return onNode(ctx, s, project.Node, func(n *live.Node) (model.Schedule, error) {
		if err := s.checkOnNode(ctx, n, req.Options); err != nil {
			return schedule, err
		}
		for _, agent := range n.Agents(ctx, false).Agents {
			if agent.Name == req.Agent && !agent.Can.Prompt && req.Surface != model.Chat {
				const message = "%s takes no first prompt, so it cannot be scheduled; choose another agent"
				return schedule, fault.Invalid(message, agent.Name)
			}
		}
		if schedule.Worktree {
			if _, err := n.Workspaces.Branches(ctx, project); err != nil { // such as outside a repository
				return schedule, err
			}
		}
		return save()
	})
}

// ScheduledSession returns the project of a schedule, and the complete request for the session of a run that is to
// start now. A node needs it for the runs that no route has asked for.
func ScheduledSession(
	ctx context.Context,
	db *store.Store,
	schedule model.Schedule,
) (model.Project, model.NewSession, error) {
	s := server{Config: Config{Store: db}}
	return s.scheduledSession(ctx, schedule)
}

func (s *server) scheduledSession(
	ctx context.Context,
	schedule model.Schedule,
) (project model.Project, req model.NewSession, err error) {
	if err := checkStoredPrompt("schedule", schedule.Prompt); err != nil {
		return project, req, err
	}
	if project, err = s.Store.Project(ctx, schedule.ProjectID); err != nil {
		return project, req, err
	}
	if req, err = s.completeUnattended(ctx, schedule.Options, schedule.Prompt, project.Defaults); err != nil {
		return project, req, err
	}
	return project, req, checkNewSession(req)
}
