package machinetest

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/uuid"
	"github.com/gorilla/websocket"

	"commander/relay/internal/agent"
	"commander/relay/internal/host/protocol"
	"commander/relay/internal/host/websock"
	"commander/relay/internal/machine"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
	"commander/shared/fault"
	"commander/shared/model"
)

func processes(t *testing.T, s Subject) {
	ctx, p := t.Context(), s.Processes()
	var changes atomic.Int64
	must.Succeed(t, p.Watch(ctx, func(uuid.UUID) { changes.Add(1) }))
	same(t, len(p.Sessions()), 0)

	row := model.Session{ID: uuid.New(), Agent: "shell", Surface: model.Terminal, Process: model.Live}
	row.Cols, row.Rows = 80, 24
	launch := agent.Launch{Kind: model.Blank, Dir: s.Home.Repo, Session: row.ID, Env: []string{"WORD=é"}}
	launch.Surface = model.Terminal
	launch.Args = []string{"-c", `echo "$WORD in $PWD"; read a; read b; exit $b`}
	must.Succeed(t, errors.Join(p.CheckLaunch("shell", launch), p.CheckSurface(model.Terminal)))
	absent := launch
	absent.Definition = &agent.Definition{Name: "absent", Command: []string{"no-such-program"}}
	_, err := p.Prepare(ctx, "absent", absent)
	missing, _ := errors.AsType[*machine.NoProgramError](err)
	same(t, missing.Name, "no-such-program")

	start := protocol.Start{
		Run:     uuid.New(),
		Label:   protocol.Label{Session: row},
		Launch:  launch,
		Command: must.Get(p.Prepare(ctx, "shell", launch)),
	}
	run := must.Get(p.Start(ctx, start))
	same(t, must.Get(p.Start(ctx, start)).PID, run.PID)
	same(t, p.Sessions(), []uuid.UUID{row.ID})
	same(t, p.Runs(row.ID)[0].ID, start.Run)

	ws, served := view(t, p, row)
	ws.Sees("é in " + s.Home.Repo)
	same(t, must.Get(p.Use(ctx, protocol.UseQuery{Run: run.ID})).Viewers, 1)
	ws.Type("typed\r")
	ws.Sees("typed")
	same(t, strings.Contains(must.Get(p.Text(ctx, run.ID)), "typed"), true)

	heard := changes.Load()
	must.Succeed(t, p.Input(ctx, protocol.Input{Run: run.ID, Text: "3\r"}))
	apitest.Eventually(t, func() string {
		if p.Runs(row.ID)[0].Ending == nil || changes.Load() == heard {
			return "the process has not been heard to end"
		}
		return ""
	})
	ended := must.Get(p.End(ctx, protocol.End{Run: run.ID, Reason: model.Stopped}))
	same(t, []any{ended.Ending.Reason, *ended.Ending.ExitCode}, []any{model.Exited, 3})
	same(t, strings.Contains(must.Get(p.Screen(ctx, run.ID)).Text, "typed"), true)
	must.Succeed(t, p.Forget(ctx, protocol.Forget{Run: run.ID, Ending: ended.Ending}))
	same(t, len(p.Runs(row.ID)), 0)
	is(t, p.Input(ctx, protocol.Input{Run: run.ID, Text: "x"}), model.ErrNotLive)
	ws.Await("session_dead", "exitCode", "3")

	ws.Send(apitest.Body{"type": "revive"})
	ws.Await("error", "code", "not_now")
	served.Drop(string(websock.Revoked))
	same(t, ws.Closed(), websocket.ClosePolicyViolation)
	holders, troubles := p.Holders()
	same(t, []int{len(holders), len(troubles)}, []int{0, 0})
}

// view opens a socket that the machine serves. Its requests to start the process again are refused.
func view(t *testing.T, p machine.Processes, row model.Session) (*apitest.Socket, machine.Viewer) {
	viewers := make(chan machine.Viewer, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ws := must.Get(new(websocket.Upgrader).Upgrade(w, r, nil))
		request := protocol.View{Label: protocol.Label{Session: row}, Control: true}
		viewer := must.Get(p.View(t.Context(), request, ws.NetConn()))
		viewers <- viewer
		viewer.Serve(func() error { return fault.Conflict("not now").WithCode("not_now") })
	}))
	t.Cleanup(server.Close)
	ws := apitest.Client{T: t}.Dial("ws" + strings.TrimPrefix(server.URL, "http"))
	return ws, <-viewers
}
