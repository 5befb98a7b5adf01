package dashboard

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"commander/relay/internal/cli/client"
)

// request is some calls of the API. It runs in a goroutine of its own, so it must not touch the app.
type request[T any] func(context.Context, *client.Client) (T, error)

// route is the request for one route, such as "POST /api/tasks". Its body may be nil.
func route[T any](route string, body any) request[T] {
	return func(ctx context.Context, api *client.Client) (reply T, err error) {
		if _, isEmpty := any(reply).(nothing); isEmpty {
			return reply, api.Do(ctx, route, body, nil)
		}
		err = api.Do(ctx, route, body, &reply)
		return reply, err
	}
}

// patiently is for a request that waits for the repository's hooks or scripts, which may take minutes.
func patiently[T any](r request[T]) request[T] {
	return func(ctx context.Context, api *client.Client) (T, error) { return r(ctx, api.Patient()) }
}

// nothing is a reply that is not read.
type nothing struct{}

// try makes a request in the background, and hands its outcome to then.
func try[T any](a *app, r request[T], then func(T, error) tea.Cmd) tea.Cmd {
	return func() tea.Msg {
		var reply T
		api, err := a.Connect()
		if err == nil {
			reply, err = r(a.ctx, api)
		}
		return step(func() tea.Cmd { return then(reply, err) })
	}
}

// wait is try for the page that is shown, which says what it is doing meanwhile.
func wait[T any](a *app, doing string, r request[T], then func(T, error) tea.Cmd) tea.Cmd {
	p := a.top()
	a.busy[p] = doing
	return try(a, r, func(reply T, err error) tea.Cmd {
		delete(a.busy, p)
		return then(reply, err)
	})
}

// call is wait where a failure is only shown. The page then stays as it was, so that the user can try again.
func call[T any](a *app, doing string, r request[T], then func(T) tea.Cmd) tea.Cmd {
	return wait(a, doing, r, func(reply T, err error) tea.Cmd {
		if err != nil {
			a.fail(err)
			return nil
		}
		return then(reply)
	})
}

// finish is call for a page's last act. Once that has succeeded, the page closes and done is said.
func finish(a *app, doing, done string, r request[nothing]) tea.Cmd {
	p := a.top()
	return call(a, doing, r, func(nothing) tea.Cmd {
		a.close(p)
		a.say(done)
		return nil
	})
}
