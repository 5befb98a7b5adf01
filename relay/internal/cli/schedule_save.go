package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"
	"unicode"

	"commander/relay/internal/cli/client"
	"commander/shared/fault"
	"commander/shared/model"
)

// scheduleFlags have no variables, so that one which was set for `new` does not slip into a schedule.
type scheduleFlags struct {
	Cron *string `env:"-" xor:"when" placeholder:"LINE" help:"The minute, hour, day, month and weekday, in quotes; or @hourly, @daily, @weekly, @monthly or @yearly."`
	At   string  `env:"-" xor:"when" placeholder:"TIME" help:"A time of day, such as 9:30 or 6pm, in place of --cron."`
	On   string  `env:"-" placeholder:"DAYS" help:"With --at: weekdays, weekends, or days such as mon,thu. Defaults to every day."`
	TZ   *string `env:"-" name:"tz" placeholder:"ZONE" help:"Such as Europe/Paris. A new schedule defaults to this machine's."`

	Name     *string `env:"-" placeholder:"NAME" help:"What to call the schedule, its sessions and its branches."`
	Worktree *bool   `env:"-" short:"w" negatable:"" help:"Give each run a new worktree."`
	Project  string  `env:"-" short:"p" aliases:"dir" placeholder:"NAME|DIR" complete:"projects" help:"A new schedule defaults to this directory."`
	Node     string  `placeholder:"NAME" help:"The node that has the directory, if there are several."`

	Agent          *string `env:"-" short:"a" placeholder:"AGENT" complete:"agents" help:"Defaults to the project's."`
	Persona        *string `env:"-" placeholder:"NAME" complete:"personas" help:"A persona, or none."`
	Model          *string `env:"-" short:"m" placeholder:"MODEL" help:"The agent's model."`
	PermissionMode *string `env:"-" placeholder:"MODE" help:"One of the agent's own, such as acceptEdits or workspace-write."`
	Account        *string `env:"-" placeholder:"NAME" help:"One of those that 'commander accounts' lists."`
	CommanderTools *string `env:"-" placeholder:"TOOLS" help:"Let the agent read history, or also start sessions: history, sessions or none."`
	HistoryScope   *string `env:"-" placeholder:"SCOPE" help:"Whose history those tools read: repository or all."`
}

func (f *scheduleFlags) edit(ctx context.Context, api *client.Client) (model.ScheduleEdit, error) {
	e := model.ScheduleEdit{
		Cron: f.Cron, TZ: f.TZ, Name: f.Name, Worktree: f.Worktree,
		Persona: f.Persona, Model: f.Model, PermissionMode: f.PermissionMode, Account: f.Account,
		CommanderTools: f.CommanderTools, HistoryScope: f.HistoryScope,
	}
	if f.Agent != nil {
		e.Agent = new(agentName(*f.Agent))
	}
	if f.At != "" || f.On != "" {
		line, err := cronOf(f.At, f.On)
		if err != nil {
			return e, err
		}
		e.Cron = &line
	}
	if f.Project == "" {
		return e, nil
	}
	project, err := projectAt(ctx, api, f.Project, f.Node)
	e.ProjectID = &project
	return e, err
}

var plainDays = strings.NewReplacer(
	"weekdays", "mon-fri", "weekends", "sat,sun",
	"monday", "mon", "tuesday", "tue", "wednesday", "wed", "thursday", "thu", "friday", "fri",
	"saturday", "sat", "sunday", "sun",
)

// cronOf returns the line for a time of day and days of the week, as people type them. The server checks the days.
func cronOf(at, on string) (string, error) {
	if at == "" {
		return "", fault.Invalid("--on needs --at, the time of day")
	}
	days := strings.FieldsFunc(strings.ToLower(on), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
	weekdays := cmp.Or(plainDays.Replace(strings.Join(days, ",")), "*")
	timeOfDay := strings.ToLower(strings.ReplaceAll(at, " ", ""))
	for _, layout := range []string{"15:04", "15.04", "15", "3:04pm", "3pm"} {
		if clock, err := time.Parse(layout, timeOfDay); err == nil {
			return fmt.Sprintf("%d %d * * %s", clock.Minute(), clock.Hour(), weekdays), nil
		}
	}
	return "", fault.Invalid("--at %.100q is not a time of day; give one such as 9:30, 18:00 or 6pm", at)
}

// saveSchedule sends a request that is answered with a schedule, and says when that will run.
func saveSchedule(ctx context.Context, api *client.Client, flags remote, route string, body any) error {
	var saved model.Schedule
	if err := api.Do(ctx, route, body, &saved); err != nil {
		return err
	}
	if flags.JSON {
		return printJSON(saved)
	}
	return printSchedule(ctx, api, saved)
}

type scheduleAddCommand struct {
	Words []string `arg:"" name:"prompt" text:"strict" help:"What each run is to do. With -, standard input."`
	scheduleFlags
	remote
}

func (*scheduleAddCommand) Help() string {
	return "Each run starts blank, and its result waits in `commander inbox`.\n\n" +
		"    commander schedule add --at 7:30 --on weekdays \"Sum up yesterday's commits\"\n" +
		"    commander schedule add --cron '0 3 * * sun' --worktree --name Upgrades - < upgrade.md"
}

func (c *scheduleAddCommand) Run(ctx context.Context, api *client.Client) error {
	if c.Cron == nil && c.At == "" {
		return fault.Invalid("say when it is to run, with --at TIME or --cron LINE")
	}
	prompt, err := textOf(ctx, c.Words)
	if err != nil {
		return err
	}
	c.Project = cmp.Or(c.Project, ".")
	edit, err := c.edit(ctx, api)
	if err != nil {
		return err
	}
	_, here := localZone()
	s := model.Schedule{TZ: here}.Edited(edit)
	return saveSchedule(ctx, api, c.remote, "POST /api/schedules", model.NewSchedule{
		ProjectID: s.ProjectID, Name: s.Name, Cron: s.Cron, TZ: s.TZ, Prompt: prompt, Worktree: s.Worktree,
		Options: s.Options,
	})
}

func (c *ofSchedule) change(ctx context.Context, api *client.Client, edit model.ScheduleEdit) error {
	s, err := c.find(ctx, api)
	if err != nil {
		return err
	}
	return saveSchedule(ctx, api, c.remote, "PATCH "+schedulePath(s), edit)
}

type scheduleSetCommand struct {
	ofSchedule
	Prompt *string `env:"-" placeholder:"TEXT" help:"What each run is to do. With -, standard input."`
	scheduleFlags
}

func (c *scheduleSetCommand) Run(ctx context.Context, api *client.Client) error {
	edit, err := c.edit(ctx, api)
	if err != nil {
		return err
	}
	if edit.Prompt, err = textOfFlag(ctx, c.Prompt); err != nil {
		return err
	}
	if edit == (model.ScheduleEdit{}) {
		return fault.Invalid("say what to change; `commander schedule set --help` lists the flags")
	}
	return c.change(ctx, api, edit)
}

type schedulePauseCommand struct{ ofSchedule }

func (c *schedulePauseCommand) Run(ctx context.Context, api *client.Client) error {
	return c.change(ctx, api, model.ScheduleEdit{Paused: new(true)})
}

type scheduleResumeCommand struct{ ofSchedule }

func (c *scheduleResumeCommand) Run(ctx context.Context, api *client.Client) error {
	return c.change(ctx, api, model.ScheduleEdit{Paused: new(false)})
}
