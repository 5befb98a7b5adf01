package cli

import (
	"context"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"commander/relay/internal/cli/client"
	"commander/shared/fault"
	"commander/shared/model"
)

type queueCommand struct {
	Ls     queueLsCommand     `cmd:"" default:"withargs" aliases:"list" help:"List the prompts that are lined up."`
	Add    queueAddCommand    `cmd:"" help:"Line up a prompt, as send --queue does."`
	Edit   queueEditCommand   `cmd:"" help:"Replace a prompt's text."`
	Move   queueMoveCommand   `cmd:"" aliases:"mv" help:"Move a prompt to another place."`
	Rm     queueRmCommand     `cmd:"" aliases:"remove" help:"Take a prompt out."`
	Pause  queuePauseCommand  `cmd:"" help:"Send nothing until the queue is resumed."`
	Resume queueResumeCommand `cmd:"" help:"Go on after a pause, or after a turn that failed."`
	Resend queueResendCommand `cmd:"" help:"Send an unconfirmed prompt again."`
}

func (*queueCommand) Help() string {
	return "Each prompt is sent once, in order, when the agent is idle.\n\n" +
		"    commander send api --queue \"Now add tests\"\n" +
		"    commander queue api\n" +
		"    commander queue move api 3 1"
}

// ofSession is the first argument of a command about one session.
type ofSession struct {
	Session string `arg:"" complete:"sessions" help:"Its name, or the start of its id."`
	remote
}

// ofItem is the first arguments of a command about one queued prompt.
type ofItem struct {
	ofSession
	Item string `arg:"" complete:"queued" help:"The prompt's number in the list, or the start of its id."`
}

func queuePath(s model.Session) string { return sessionPath(s) + "/queue" }

type queueLsCommand struct{ ofSession }

func (c *queueLsCommand) Run(ctx context.Context, api *client.Client) error {
	return c.call(ctx, api, "GET", nil)
}

type queueAddCommand struct {
	ofSession
	Text []string `arg:"" optional:"" text:"" help:"The prompt. With - or nothing, standard input."`
	waitFlags
}

func (c *queueAddCommand) Run(ctx context.Context, api *client.Client) error {
	send := sendCommand{Session: c.Session, Text: c.Text, Submit: true, Queue: true}
	send.waitFlags, send.remote = c.waitFlags, c.remote
	return send.Run(ctx, api)
}

type queueEditCommand struct {
	ofItem
	Text []string `arg:"" text:"" help:"The new text. With -, standard input."`
}

func (c *queueEditCommand) Run(ctx context.Context, api *client.Client) error {
	text, err := textOf(ctx, c.Text)
	if err != nil {
		return err
	}
	return c.call(ctx, api, "PATCH", model.QueueEdit{Text: &text})
}

type queueMoveCommand struct {
	ofItem
	To int `arg:"" help:"Its new number. 1 is sent next."`
}

func (c *queueMoveCommand) Run(ctx context.Context, api *client.Client) error {
	if c.To < 1 {
		return fault.Invalid("the places in a queue are numbered from 1")
	}
	return c.call(ctx, api, "PATCH", model.QueueEdit{Position: new(c.To - 1)})
}

type queueRmCommand struct{ ofItem }

func (c *queueRmCommand) Run(ctx context.Context, api *client.Client) error {
	return c.call(ctx, api, "DELETE", nil)
}

type queueResendCommand struct{ ofItem }

func (c *queueResendCommand) Run(ctx context.Context, api *client.Client) error {
	return c.call(ctx, api, "PATCH", model.QueueEdit{Resend: true})
}

type queuePauseCommand struct{ ofSession }

func (c *queuePauseCommand) Run(ctx context.Context, api *client.Client) error {
	return c.call(ctx, api, "PATCH", map[string]bool{"paused": true})
}

type queueResumeCommand struct{ ofSession }

func (c *queueResumeCommand) Run(ctx context.Context, api *client.Client) error {
	return c.call(ctx, api, "PATCH", map[string]bool{"paused": false})
}

// call sends a request about the session's queue, and prints the queue.
func (c *ofSession) call(ctx context.Context, api *client.Client, method string, body any) error {
	s, err := findSession(ctx, api, c.Session)
	if err != nil {
		return err
	}
	var q model.Queue
	if err := api.Do(ctx, method+" "+queuePath(s), body, &q); err != nil {
		return err
	}
	return printQueue(s, q, c.JSON)
}

// call sends a request about the item, and prints the queue.
func (c *ofItem) call(ctx context.Context, api *client.Client, method string, body any) error {
	s, err := findSession(ctx, api, c.Session)
	if err != nil {
		return err
	}
	q, err := client.Get[model.Queue](ctx, api, queuePath(s), nil)
	if err != nil {
		return err
	}
	for i, item := range q.Items {
		if !namesEntry(c.Item, i, item.ID) {
			continue
		}
		var changed model.Queue
		if err := api.Do(ctx, method+" "+queuePath(s)+"/"+item.ID.String(), body, &changed); err != nil {
			return err
		}
		return printQueue(s, changed, c.JSON)
	}
	return fault.NotFound("%s has no queued prompt %.40q; `commander queue %s` lists them",
		label(s), c.Item, shortID(s.ID))
}

// namesEntry reports whether typed is the number of a list's entry, or at least four characters of its id.
func namesEntry(typed string, index int, id uuid.UUID) bool {
	const shortestID = 4
	typed = strings.ToLower(strings.TrimSpace(typed))
	isItsID := len(typed) >= shortestID && strings.HasPrefix(id.String(), typed)
	return isItsID || typed == strconv.Itoa(index+1)
}

// suggestQueued completes the number of a prompt in a session's queue.
func suggestQueued(ctx context.Context, api *client.Client, session string) (all []suggestion) {
	s, err := findSession(ctx, api, session)
	if err != nil {
		return nil
	}
	q, _ := client.Get[model.Queue](ctx, api, queuePath(s), nil) // a failure suggests nothing
	for i, item := range q.Items {
		all = append(all, suggestion{strconv.Itoa(i + 1), item.Text})
	}
	return all
}

func printQueue(s model.Session, q model.Queue, asJSON bool) error {
	if asJSON {
		return printJSON(q)
	}
	t := table{columns: []column{
		{title: "#", number: true}, {title: "id"}, {title: "state"}, {title: "prompt", elastic: true},
	}}
	for i, item := range q.Items {
		t.add(countCell(i+1), idCell(item.ID), word(item.State), word(item.Text))
	}
	t.print()
	if len(q.Items) == 0 {
		note("Nothing is queued for %s.", label(s))
	} else if problem := q.Items[0].Problem; problem != "" {
		tell("At the last attempt, %s.", inline(problem))
	}
	if q.Hold != nil {
		tell("%s", describeHold(s, q))
	}
	return nil
}

// describeHold says why a queue stands still, and which command sets it going.
func describeHold(s model.Session, q model.Queue) string {
	message, id := inline(q.Hold.Message), shortID(s.ID)
	switch {
	case q.Hold.Reason == model.HoldUnconfirmed:
		return message + " Use `commander queue rm " + id + " 1` or `commander queue resend " + id + " 1`."
	case q.Hold.Reason == model.HoldLimit:
		return message + " `commander carry-on " + id + " --now` does that at once."
	case q.Hold.Reason == model.HoldFailed && s.LastError != nil:
		return message + " The cause: " + causeOf(s) + "\n`commander carry-on " + id + "` takes the turn up again, " +
			"and `commander queue resume " + id + "` goes on without it."
	case q.Paused:
		return message + " `commander queue resume " + id + "` goes on."
	case q.Hold.Reason == model.HoldEnded:
		return message + " `commander restart " + id + "` does that."
	}
	return message
}

// finishQueued ends a command that has lined up a prompt.
func (f waitFlags) finishQueued(
	ctx context.Context,
	api *client.Client,
	s model.Session,
	queued model.Queued,
	asJSON bool,
) error {
	if !f.Wait && asJSON {
		return printJSON(queued)
	}
	note("Queued for %s as number %d.", label(s), len(queued.Items))
	if queued.Hold != nil && !f.Wait {
		tell("%s", describeHold(s, queued.Queue))
	}
	return f.waitIfAsked(ctx, api, s, asJSON)
}

// errQueueHeld returns an error that says why a session's queue will not go on, or nil if it will.
func errQueueHeld(ctx context.Context, api *client.Client, s model.Session) error {
	q, err := client.Get[model.Queue](ctx, api, queuePath(s), nil)
	if err != nil || q.Hold == nil || len(q.Items) == 0 {
		return nil // the next look at the session meets the same failure
	}
	code := exitWaiting
	switch q.Hold.Reason {
	case model.HoldLimit:
		return nil
	case model.HoldFailed, model.HoldInterrupted:
		code = exitTurnFailed
	case model.HoldEnded:
		code = exitEnded
	}
	return exit(code, "%s has prompts that were not sent. %s", label(s), describeHold(s, q))
}
