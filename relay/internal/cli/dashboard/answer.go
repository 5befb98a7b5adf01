package dashboard

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"commander/relay/internal/cli/client"
	"commander/relay/internal/cli/look"
	"commander/shared/fault"
	"commander/shared/model"
)

type openRequest struct{ Request *model.Request }

func (a *app) openAnswer(r row) tea.Cmd {
	loading := &menu{app: a, title: r.label()}
	a.open(loading)
	read := route[openRequest]("GET "+sessionPath(*r.session)+"/request", nil)
	return wait(a, "Reading the request", read, func(open openRequest, err error) tea.Cmd {
		switch {
		case err != nil:
			a.fail(err)
		case open.Request == nil:
			a.warn(r.label() + " shows nothing that can be answered from here. Enter attaches to it.")
		default:
			a.replace(loading, a.answerMenu(r, *open.Request))
		}
		a.close(loading)
		return nil
	})
}

// answerMenu stays with one request. If another takes its place, the answer is refused, and so never lands unseen.
func (a *app) answerMenu(r row, request model.Request) *menu {
	m := &menu{app: a, title: r.title() + " asks: " + request.Title, text: request.Detail}
	inWords := func(optionID string) tea.Cmd {
		q := &question{app: a, title: m.title, about: request.Detail, does: "answer"}
		q.submit = func(text string) tea.Cmd {
			return a.answer(r, m, model.Answer{RequestID: request.ID, OptionID: optionID, Text: text})
		}
		a.open(q)
		return nil
	}
	for _, o := range request.Options {
		key := ""
		if len(o.ID) == 1 {
			key = o.ID
		}
		m.add(key, look.Option(o), func() tea.Cmd {
			if o.TakesText && o.Kind != model.Deny {
				return inWords(o.ID)
			}
			return a.answer(r, m, model.Answer{RequestID: request.ID, OptionID: o.ID})
		})
	}
	if request.TakesText {
		label := "Answer in your own words"
		if request.Kind == model.KindPermission || request.Kind == model.KindPlan {
			label = "Say no, and what to do instead"
		}
		m.add("t", label, func() tea.Cmd { return inWords("") })
	}
	return m
}

// answer goes on to the next step of a dialog that has several.
func (a *app) answer(r row, m *menu, answer model.Answer) tea.Cmd {
	path, asking := sessionPath(*r.session), a.top()
	send := func(ctx context.Context, api *client.Client) (next openRequest, err error) {
		if err = api.Do(ctx, "POST "+path+"/answer", answer, nil); err == nil {
			next, _ = client.Get[openRequest](ctx, api, path+"/request", nil) // the answer stands either way
		}
		return next, err
	}
	return wait(a, "Answering", send, func(next openRequest, err error) tea.Cmd {
		isOutdated := err != nil && fault.From(err).Code == fault.From(model.ErrAlreadyAnswered).Code
		switch {
		case isOutdated:
			a.fail(err)
		case err != nil: // the pages stay, for another try
			a.fail(err)
			return nil
		case next.Request != nil && next.Request.ID != answer.RequestID:
			a.say("Answered. This is its next request.")
			a.replace(asking, a.answerMenu(r, *next.Request))
		default:
			a.say("Answered " + r.label() + ".")
		}
		a.close(asking)
		a.close(m)
		return nil
	})
}
