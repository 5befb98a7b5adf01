package dashboard

import (
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"commander/relay/internal/cli/look"
	"commander/shared/model"
)

// queuePage lists the prompts that are lined up for a session.
type queuePage struct {
	app      *app
	row      row
	path     string
	queue    model.Queue
	progress queueProgress // the session's, when the queue was last read
	selected int
	top      int
}

// queueProgress is what changes in a session as its queue moves on.
type queueProgress struct{ queued, turns int }

func (a *app) openQueue(r row) tea.Cmd {
	q := &queuePage{app: a, row: r, path: sessionPath(*r.session) + "/queue"}
	q.progress = queueProgress{r.session.Queued, r.session.Turns}
	a.open(q)
	return call(a, "Reading the queue", route[model.Queue]("GET "+q.path, nil), q.show)
}

// show keeps the selection on its prompt.
func (q *queuePage) show(queue model.Queue) tea.Cmd {
	if q.selected < len(q.queue.Items) {
		id := q.queue.Items[q.selected].ID
		if i := slices.IndexFunc(queue.Items, func(item model.QueueItem) bool { return item.ID == id }); i >= 0 {
			q.selected = i
		}
	}
	q.queue, q.selected = queue, max(min(q.selected, len(queue.Items)-1), 0)
	return nil
}

func (q *queuePage) worldChanged() tea.Cmd {
	s := q.app.world.sessions[q.row.id]
	now := queueProgress{s.Queued, s.Turns}
	if now == q.progress {
		return nil
	}
	q.progress = now
	return try(q.app, route[model.Queue]("GET "+q.path, nil), func(queue model.Queue, err error) tea.Cmd {
		if err != nil {
			q.app.fail(err)
			return nil
		}
		return q.show(queue)
	})
}

func (q *queuePage) change(change string, body any) tea.Cmd {
	return call(q.app, "Changing the queue", route[model.Queue](change, body), q.show)
}

func (q *queuePage) take(in input) tea.Cmd {
	switch in.key {
	case "esc", "q":
		q.app.close(q)
		return nil
	case "p":
		return q.change("PATCH "+q.path, map[string]bool{"paused": !q.queue.Paused})
	}
	if len(q.queue.Items) == 0 {
		return nil
	}
	item := q.queue.Items[q.selected]
	path := q.path + "/" + item.ID.String()
	switch in.key {
	case "x", "delete":
		return q.change("DELETE "+path, nil)
	case "K", "shift+up":
		return q.change("PATCH "+path, model.QueueEdit{Position: new(max(q.selected-1, 0))})
	case "J", "shift+down":
		return q.change("PATCH "+path, model.QueueEdit{Position: new(q.selected + 1)})
	case "r":
		return q.change("PATCH "+path, model.QueueEdit{Resend: true})
	case "enter", "e":
		q.edit(item, path)
	default:
		q.selected, _ = moved(in.key, q.selected, len(q.queue.Items), q.app.height)
	}
	return nil
}

func (q *queuePage) edit(item model.QueueItem, path string) {
	form := &question{app: q.app, title: "Edit the queued prompt", field: editorOf(item.Text), does: "save"}
	form.submit = func(text string) tea.Cmd {
		save := route[model.Queue]("PATCH "+path, model.QueueEdit{Text: &text})
		return call(q.app, "Saving", save, func(queue model.Queue) tea.Cmd {
			q.app.close(form)
			return q.show(queue)
		})
	}
	q.app.open(form)
}

func (q *queuePage) draw(width, height int) []string {
	lines := []string{look.Bold.Paint("The queue of " + look.Inline(q.row.label()))}
	if q.queue.Hold != nil {
		lines = append(lines, paragraph(look.Yellow, q.queue.Hold.Message, width)...)
	}
	lines = append(lines, "")
	if _, isBusy := q.app.busy[q]; len(q.queue.Items) == 0 && !isBusy {
		return append(lines, "It is empty.")
	}
	room := height - len(lines)
	q.top = scrolled(q.top, q.selected, q.selected, len(q.queue.Items), room)
	for i := q.top; i < min(q.top+room, len(q.queue.Items)); i++ {
		item := q.queue.Items[i]
		text := item.Text
		if item.State != model.ItemWaiting {
			text = "(" + item.State + ") " + text
		}
		text = fmt.Sprintf("%d. %.1000s", i+1, look.Inline(text)) // no window is wider
		lines = append(lines, choice(text, i == q.selected, width))
	}
	return lines
}

func (q *queuePage) hints() []hint {
	hints := []hint{{"p", "pause"}, {"e", "edit"}, {"x", "remove"}, {"K J", "move up, down"}, {"esc", "back"}}
	if q.queue.Paused {
		hints[0].does = "resume"
	}
	if q.queue.Hold != nil && q.queue.Hold.Reason == model.HoldUnconfirmed {
		hints[0] = hint{"r", "send again"}
	}
	return hints
}
