package api

import (
	"context"
	"slices"
	"sync"

	"github.com/google/uuid"

	"commander/shared/auth"
	"commander/shared/live"
	"commander/shared/model"
	"commander/shared/store"
)

func (s *server) interruptedRoutes() {
	route(s, op{Route: "POST /api/sessions/resume-interrupted", ID: "resumeInterrupted", Need: auth.Control,
		Summary: "Revive every session whose turn a node's restart cut short"}, s.resumeInterrupted)
}

type resumeRequest struct {
	Continue bool        `json:"continue,omitempty" doc:"Also tell each agent to carry on with its turn"`
	Sessions []uuid.UUID `json:"sessions,omitempty" maxItems:"1000" doc:"Only those of these that are interrupted"`
}

type resumeReport struct {
	Resumed  []uuid.UUID     `json:"resumed"`
	Failures []resumeFailure `json:"failures" doc:"The sessions that are still interrupted"`
}

type resumeFailure struct {
	SessionID uuid.UUID `json:"sessionId"`
	Name      string    `json:"name"`
	Detail    string    `json:"detail"`
}

func (s *server) resumeInterrupted(ctx context.Context, in *body[*resumeRequest]) (*body[resumeReport], error) {
	req := orZero(in.Body)
	sessions, err := s.Store.Sessions(ctx, store.SessionFilter{})
	if err != nil {
		return nil, err
	}
	byNode := map[string][]model.Session{}
	for _, session := range sessions {
		isWanted := req.Sessions == nil || slices.Contains(req.Sessions, session.ID)
		if isWanted && session.IsInterrupted() {
			byNode[session.Node] = append(byNode[session.Node], session)
		}
	}
	outcomes, err := onEveryNode(ctx, s, func(n *live.Node) (resumeReport, error) {
		resume := func(id uuid.UUID) error { return s.resumeOne(ctx, n, id, req.Continue) }
		return s.resumeEach(ctx, byNode[n.Name], resume), nil
	})
	all := resumeReport{Resumed: []uuid.UUID{}, Failures: []resumeFailure{}}
	for _, o := range outcomes {
		if o.err != nil {
			o.result = s.resumeEach(ctx, byNode[o.node], func(uuid.UUID) error { return o.err })
		}
		all.Resumed = append(all.Resumed, o.result.Resumed...)
		all.Failures = append(all.Failures, o.result.Failures...)
	}
	return reply(all, err)
}

func (s *server) resumeOne(ctx context.Context, n *live.Node, id uuid.UUID, carryOn bool) error {
	if carryOn {
		return n.Starts.CarryOn(ctx, id)
	}
	if err := n.Sessions.Revive(ctx, id); err != nil {
		return err
	}
	_, err := s.Store.EditSession(ctx, id, store.SessionEdit{Dismiss: true}) // a viewer may have started it already
	return err
}

// resumeEach resumes the sessions all at once, since each waits for its agent. One's failure does not stop the others.
func (s *server) resumeEach(ctx context.Context, sessions []model.Session, resume func(uuid.UUID) error) resumeReport {
	errs := make([]error, len(sessions))
	var wg sync.WaitGroup
	for i, session := range sessions {
		wg.Go(func() { errs[i] = resume(session.ID) })
	}
	wg.Wait()

	var report resumeReport
	for i, session := range sessions {
		if errs[i] == nil {
			report.Resumed = append(report.Resumed, session.ID)
			continue
		}
		detail := s.problem(callOf(ctx).request, errs[i]).Detail
		report.Failures = append(report.Failures, resumeFailure{session.ID, session.Name, detail})
	}
	return report
}
