package hosts

import (
	"context"

	"github.com/google/uuid"

	"commander/relay/internal/host/link"
	"commander/relay/internal/host/protocol"
	"commander/relay/internal/host/websock"
	"commander/shared/fault"
	"commander/shared/model"
)

// rememberedRuns is how many forgotten runs are still recognised, so that late news does not bring one back.
const rememberedRuns = 256

// nothing is the body of a call, or of a reply, that has none.
type nothing struct{}

// find returns a run as last heard. One that is unknown has no ID.
func (h *Hosts) find(run uuid.UUID) heldRun {
	h.mu.Lock()
	defer h.mu.Unlock()
	if r := h.runs[run]; r != nil {
		return *r
	}
	return heldRun{}
}

func (h *Hosts) remove(r heldRun) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.runs, r.ID)
	if len(h.forgotten) > rememberedRuns {
		h.forgotten = h.forgotten[1:]
	}
	h.forgotten = append(h.forgotten, r.ID)
	if r.host == nil && r.dir != "" {
		h.removeIfEmptyLocked(r.dir)
	}
}

// call asks the host that has a run. It returns [model.ErrNotLive] if none has.
func call[Reply any](ctx context.Context, h *Hosts, r heldRun, path string, request any) (reply Reply, err error) {
	if r.host == nil {
		return reply, model.ErrNotLive
	}
	reply, err = link.Call[Reply](ctx, r.host.Client, path, request)
	if err != nil && fault.From(err).Code == protocol.CodeNoRun {
		h.remove(r)
		h.changed(r.Session)
		return reply, model.ErrNotLive
	}
	return reply, err
}

// change makes a call that is answered by the run.
func (h *Hosts) change(ctx context.Context, r heldRun, path string, request any) (protocol.Run, error) {
	run, err := call[protocol.Run](ctx, h, r, path, request)
	if err != nil {
		return r.Run, err
	}
	return h.note(r.host, run), nil
}

// Start implements [machine.Starter].
func (h *Hosts) Start(ctx context.Context, start protocol.Start) (protocol.Run, error) {
	l, err := h.newest()
	if err != nil {
		return protocol.Run{}, err
	}
	// The command has the tools already, but a chat's driver may take them from the launch instead.
	if start.Launch, err = h.withTools(start.Launch); err != nil {
		return protocol.Run{}, err
	}
	run, err := link.Call[protocol.Run](ctx, l.Client, protocol.PathStart, start)
	if err != nil {
		return run, err
	}
	for _, v := range h.viewersOf(run.Session) {
		if v.host != l {
			v.Drop(string(websock.Moved))
		}
	}
	return h.note(l, run), nil
}

// Refresh implements [machine.Processes].
func (h *Hosts) Refresh(ctx context.Context, run uuid.UUID) (protocol.Run, error) {
	return h.change(ctx, h.find(run), protocol.PathRefresh, protocol.Target{Run: run})
}

// Input implements [machine.Processes].
func (h *Hosts) Input(ctx context.Context, input protocol.Input) error {
	_, err := h.change(ctx, h.find(input.Run), protocol.PathInput, input)
	return inDoubt(err)
}

// Answer implements [machine.Processes].
func (h *Hosts) Answer(ctx context.Context, answer protocol.Answer) error {
	_, err := h.change(ctx, h.find(answer.Run), protocol.PathAnswer, answer)
	return inDoubt(err)
}

// inDoubt keeps a caller from simply trying again what the agent may have been given.
func inDoubt(err error) error {
	if err == nil || fault.From(err).Code != link.CodeNoAnswer {
		return err
	}
	return fault.Conflict("the host that holds the agent did not answer, so it is not known whether the agent " +
		"got this; look at the session before you send it again").WithCode("not_confirmed").WithCause(err)
}

// End implements [machine.Processes].
func (h *Hosts) End(ctx context.Context, end protocol.End) (protocol.Run, error) {
	r := h.find(end.Run)
	if r.Ending != nil {
		return r.Run, nil
	}
	return h.change(ctx, r, protocol.PathEnd, end)
}

// Forget implements [machine.Processes].
func (h *Hosts) Forget(ctx context.Context, forget protocol.Forget) error {
	r := h.find(forget.Run)
	if r.host != nil {
		_, err := link.Call[nothing](ctx, r.host.Client, protocol.PathForget, forget)
		if err != nil && fault.From(err).Code != protocol.CodeNoRun {
			return err
		}
	}
	h.remove(r)
	return nil
}

// Screen implements [machine.Processes].
func (h *Hosts) Screen(ctx context.Context, run uuid.UUID) (model.Screen, error) {
	r := h.find(run)
	switch {
	case r.host != nil:
		return call[model.Screen](ctx, h, r, protocol.PathScreen, protocol.Target{Run: run})
	case r.screen != nil:
		return *r.screen, nil
	}
	return model.Screen{}, fault.NotFound("the screen was lost with its host")
}

// Text implements [machine.Processes].
func (h *Hosts) Text(ctx context.Context, run uuid.UUID) (string, error) {
	return call[string](ctx, h, h.find(run), protocol.PathText, protocol.Target{Run: run})
}

// Use implements [machine.Processes].
func (h *Hosts) Use(ctx context.Context, query protocol.UseQuery) (protocol.Use, error) {
	return call[protocol.Use](ctx, h, h.find(query.Run), protocol.PathUse, query)
}

// hostOf returns the host that has a session's live run, or nil.
func (h *Hosts) hostOf(session uuid.UUID) *linkedHost {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, r := range h.runs {
		if r.Session == session && r.Ending == nil {
			return r.host
		}
	}
	return nil
}
