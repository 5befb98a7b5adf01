package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"commander/relay/internal/cli/client"
	"commander/shared/calendar"
	"commander/shared/fault"
	"commander/shared/model"
)

type scheduleCommand struct {
	Ls     scheduleLsCommand     `cmd:"" default:"1" aliases:"list" help:"List the schedules."`
	Show   scheduleShowCommand   `cmd:"" aliases:"runs" help:"Print a schedule, with its next times and its runs."`
	Add    scheduleAddCommand    `cmd:"" aliases:"create,new" help:"Run a prompt at set times."`
	Set    scheduleSetCommand    `cmd:"" aliases:"edit" help:"Change a schedule. An empty option is left to the project."`
	Run    scheduleRunCommand    `cmd:"" help:"Start a run now."`
	Pause  schedulePauseCommand  `cmd:"" help:"Start no runs until it is resumed."`
	Resume scheduleResumeCommand `cmd:"" help:"Go on from its next time."`
	Rm     scheduleRmCommand     `cmd:"" aliases:"delete" help:"Delete a schedule. The sessions of its runs stay."`
}

// ofSchedule is the operand and flags of a command that acts on a schedule.
type ofSchedule struct {
	Schedule string `arg:"" complete:"schedules" help:"Its name, or the start of its id."`
	remote
}

func (c *ofSchedule) find(ctx context.Context, api *client.Client) (model.Schedule, error) {
	schedules, err := listSchedules(ctx, api, nil)
	if err != nil {
		return model.Schedule{}, err
	}
	return pickItem(listing{"schedule", "commander schedule"}, c.Schedule, schedules, scheduleCandidates(schedules))
}

func listSchedules(ctx context.Context, api *client.Client, query client.Query) ([]model.Schedule, error) {
	return client.List[model.Schedule](ctx, api, "/api/schedules", query, "schedules", 0)
}

func scheduleCandidates(schedules []model.Schedule) (candidates []candidate) {
	for _, s := range schedules {
		candidates = append(candidates, candidate{s.ID, []string{s.Name}, s.Cron + " in " + s.TZ})
	}
	return candidates
}

func schedulePath(s model.Schedule) string { return "/api/schedules/" + s.ID.String() }

// tellScheduleProblems names the schedules that need the user. They have no session, and so no row in the inbox.
func tellScheduleProblems(ctx context.Context, api *client.Client) (count int, err error) {
	schedules, err := listSchedules(ctx, api, client.Query{"needsYou": "true"})
	if fault.IsNotFound(err) { // an older server has none
		return 0, nil
	}
	for _, s := range schedules {
		tell("%s: %s. See `commander schedule show %s`.", inline(s.Name), inline(s.Problem), shortID(s.ID))
	}
	return len(schedules), err
}

// clockCell is a time as the clocks of a schedule's zone show it.
func clockCell(t time.Time, s model.Schedule) cell {
	if zone, err := calendar.Zone(s.TZ); err == nil {
		t = t.In(zone)
	}
	return cell{short: t.Format("Mon 2006-01-02 15:04 MST"), exact: t.UTC().Format(time.RFC3339)}
}

var runStyles = map[string]style{
	model.Starting: cyan, model.Running: cyan, model.Done: green, model.Failed: red,
	model.Interrupted: yellow, model.Skipped: yellow,
}

func runStateCell(run model.ScheduleRun) cell { return word(run.State).in(runStyles[run.State]) }

func runRemarks(run model.ScheduleRun) string {
	var remarks []string
	switch {
	case run.Manual:
		remarks = append(remarks, "by hand")
	case run.Missed > 0:
		remarks = append(remarks, fmt.Sprintf("late, in place of %d runs", run.Missed+1))
	case run.Late:
		remarks = append(remarks, "late")
	}
	if run.Reason != "" {
		remarks = append(remarks, run.Reason)
	}
	return strings.Join(remarks, "; ")
}

type scheduleLsCommand struct{ remote }

func (c *scheduleLsCommand) Run(ctx context.Context, api *client.Client) error {
	schedules, err := listSchedules(ctx, api, nil)
	switch {
	case err != nil:
		return err
	case c.JSON:
		return printJSON(schedules)
	case len(schedules) == 0:
		note("There are no schedules. `commander schedule add --help` says how to make one.")
		return nil
	}
	t := table{columns: []column{
		{title: "id"},
		{title: "name", elastic: true},
		{title: "cron"},
		{title: "next"},
		{title: "last"},
		{title: "prompt", elastic: true},
	}}
	for _, s := range schedules {
		next, last := word("paused").in(yellow), cell{}
		if s.NextAt != nil {
			next = clockCell(*s.NextAt, s)
		}
		if len(s.Runs) > 0 {
			last = runStateCell(s.Runs[0])
		}
		t.add(idCell(s.ID), word(s.Name), word(s.Cron), next, last, word(s.Prompt))
	}
	t.print()
	for _, s := range schedules {
		if s.Problem != "" {
			note("%s: %s.", s.Name, s.Problem)
		}
	}
	return nil
}

type scheduleShowCommand struct{ ofSchedule }

func (c *scheduleShowCommand) Run(ctx context.Context, api *client.Client) error {
	s, err := c.find(ctx, api)
	if err == nil {
		s, err = client.Get[model.Schedule](ctx, api, schedulePath(s), nil) // with all its runs
	}
	switch {
	case err != nil:
		return err
	case c.JSON:
		return printJSON(s)
	}
	if err := printSchedule(ctx, api, s); err != nil {
		return err
	}
	stdout.line("\n%s", inert(s.Prompt))
	if len(s.Runs) > 0 {
		stdout.line("")
	}
	t := table{columns: []column{{title: "due"}, {title: "state"}, {title: "session"}, {title: "note", elastic: true}}}
	for _, run := range s.Runs {
		var session cell
		if run.SessionID != nil {
			session = idCell(*run.SessionID)
		}
		t.add(clockCell(run.DueAt, s), runStateCell(run), session, word(runRemarks(run)))
	}
	t.print()
	return nil
}

func printSchedule(ctx context.Context, api *client.Client, s model.Schedule) error {
	next, err := nextTimes(ctx, api, s)
	if err != nil {
		return err
	}
	projects, err := listProjects(ctx, api)
	if err != nil {
		return err
	}
	place := "removed"
	if project := projectWithID(projects, &s.ProjectID); project != nil {
		place = project.Name
	}
	if s.Worktree {
		place += ", in a new worktree"
	}
	printSettings([]setting{
		{"name", s.Name},
		{"project", place},
		{"cron", s.Cron + " in " + s.TZ},
		{"next", next},
		{"agent", s.Agent},
		{"persona", s.Persona},
		{"model", s.Model},
		{"mode", s.PermissionMode},
		{"account", s.Account},
		{"tools", s.CommanderTools},
		{"problem", s.Problem},
	})
	return nil
}

func nextTimes(ctx context.Context, api *client.Client, s model.Schedule) (string, error) {
	if s.Paused {
		return "paused", nil
	}
	query := client.Query{"cron": s.Cron, "tz": s.TZ}
	next, err := client.Get[model.ScheduleTimes](ctx, api, "/api/schedule-times", query)
	var times []string
	for _, at := range next.Times {
		times = append(times, clockCell(at, s).short)
	}
	return strings.Join(times, ", "), err
}

type scheduleRunCommand struct{ ofSchedule }

func (c *scheduleRunCommand) Run(ctx context.Context, api *client.Client) error {
	s, err := c.find(ctx, api)
	if err != nil {
		return err
	}
	var run model.ScheduleRun
	if err := api.Do(ctx, "POST "+schedulePath(s)+"/run", nil, &run); err != nil {
		return err
	}
	switch {
	case c.JSON:
		err = printJSON(run)
	case run.SessionID != nil:
		stdout.line("%s", run.SessionID)
	}
	switch run.State {
	case model.Skipped:
		return exit(exitFailed, "the run was skipped, because %s", run.Reason)
	case model.Failed:
		return exit(exitFailed, "the run failed: %s", run.Reason)
	case model.Starting:
		note("The run is still starting. `commander schedule show %s` follows it.", shortID(s.ID))
	}
	return err
}

type scheduleRmCommand struct{ ofSchedule }

func (c *scheduleRmCommand) Run(ctx context.Context, api *client.Client) error {
	s, err := c.find(ctx, api)
	if err == nil {
		err = api.Do(ctx, "DELETE "+schedulePath(s), nil, nil)
	}
	switch {
	case err != nil:
		return err
	case c.JSON:
		return printJSON(s)
	}
	note("Deleted the schedule %q.", s.Name)
	return nil
}
