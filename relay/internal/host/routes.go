package host

import (
	"context"
	"encoding/json"
	"io"
	"net/http"

	"github.com/google/uuid"

	"commander/relay/internal/host/protocol"
	"commander/shared/fault"
	"commander/shared/model"
)

type nothing struct{}

func (h *Host) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc(protocol.PathLink, h.serveLink)
	mux.HandleFunc(protocol.PathView, h.serveView)
	mux.HandleFunc(protocol.PathSocket, h.serveSocket)

	handle(mux, protocol.PathStart, func(_ context.Context, start protocol.Start) (any, error) {
		return h.start(start)
	})
	handle(mux, protocol.PathDescribe, func(_ context.Context, label protocol.Label) (any, error) {
		h.describe(label)
		return nothing{}, nil
	})
	handle(mux, protocol.PathViewed, func(context.Context, nothing) (any, error) {
		h.lastTypist.Store(nil)
		return nothing{}, nil
	})
	handle(mux, protocol.PathList, func(context.Context, nothing) (any, error) { return h.list(), nil })

	handle(mux, protocol.PathRefresh, func(_ context.Context, target protocol.Target) (any, error) {
		return h.change(target.Run, func(r *run) error {
			r.guard(r.refresh)
			return nil
		})
	})
	handle(mux, protocol.PathInput, func(ctx context.Context, input protocol.Input) (any, error) {
		return h.change(input.Run, func(r *run) error { return r.input(ctx, input.Text, input.Submit) })
	})
	handle(mux, protocol.PathAnswer, func(ctx context.Context, answer protocol.Answer) (any, error) {
		return h.change(answer.Run, func(r *run) error { return r.answer(ctx, answer.Answer) })
	})
	handle(mux, protocol.PathEnd, func(_ context.Context, end protocol.End) (any, error) {
		return h.change(end.Run, func(r *run) error {
			r.end(end.Reason, end.Replace)
			return nil
		})
	})
	handle(mux, protocol.PathForget, func(_ context.Context, forget protocol.Forget) (any, error) {
		return h.change(forget.Run, func(r *run) error {
			r.end(model.Parked, false) // no process may be left that nobody knows of
			r.forget(forget.Ending)
			return nil
		})
	})

	handleRead(h, mux, protocol.PathScreen, (*run).screen)
	handleRead(h, mux, protocol.PathText, (*run).text)
	handle(mux, protocol.PathUse, func(_ context.Context, query protocol.UseQuery) (any, error) {
		r, err := h.find(query.Run)
		if err != nil {
			return nil, err
		}
		use := r.use()
		use.RunsCommand = query.WithCommands && r.runsCommand()
		return use, nil
	})
	return mux
}

// change does something to a run, and returns its state afterwards.
func (h *Host) change(id uuid.UUID, do func(*run) error) (protocol.Run, error) {
	r, err := h.find(id)
	if err != nil {
		return protocol.Run{}, err
	}
	err = do(r)
	return r.state(), err
}

// handleRead registers a call that only reads something of a run.
func handleRead[Reply any](h *Host, mux *http.ServeMux, path string, read func(*run) Reply) {
	handle(mux, path, func(_ context.Context, target protocol.Target) (any, error) {
		r, err := h.find(target.Run)
		if err != nil {
			return nil, err
		}
		return read(r), nil
	})
}

// handle registers a call whose request and reply are each one JSON value.
func handle[Request any](mux *http.ServeMux, path string, call func(context.Context, Request) (any, error)) {
	mux.HandleFunc("POST "+path, func(w http.ResponseWriter, r *http.Request) {
		request, ok := decode[Request](w, r)
		if !ok {
			return
		}
		reply, err := call(r.Context(), request)
		if err != nil {
			refuse(w, err)
			return
		}
		_ = json.NewEncoder(w).Encode(reply) // the caller may have gone
	})
}

// decode reads the body to its end, since only then does a request's context end with its connection.
func decode[Request any](w http.ResponseWriter, r *http.Request) (request Request, ok bool) {
	body, err := io.ReadAll(r.Body)
	if err == nil {
		err = json.Unmarshal(body, &request)
	}
	if err != nil {
		refuse(w, fault.Invalid("the host cannot read the request: %v", err))
	}
	return request, err == nil
}

func refuse(w http.ResponseWriter, err error) {
	problem := protocol.ProblemOf(err)
	w.WriteHeader(problem.Status)
	_ = json.NewEncoder(w).Encode(problem) // the caller may have gone
}
