package api

import (
	"context"
	"errors"
	"slices"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"commander/shared/auth"
	"commander/shared/fault"
	"commander/shared/live"
	"commander/shared/model"
	"commander/shared/store"
)

func (s *server) treeRoutes() {
	route(s, op{Route: "GET /api/sessions/{id}/tree", ID: "readTree", Need: auth.AnyToken,
		Summary: "Say who started whom in a session's whole tree, and what that has cost"}, s.readTree)
	route(s, op{Route: "POST /api/sessions/{id}/stop-tree", ID: "stopTree", Need: auth.Control,
		Summary: "End the processes of a session and of all the sessions that descend from it"}, s.stopTree)
	route(s, op{Route: "GET /api/sessions/{id}/reply", ID: "readReply", Need: auth.Transcripts,
		Summary: "Read what the agent said last since its last prompt"}, s.readReply)
}

func (s *server) readTree(ctx context.Context, in *ByID) (*body[model.Tree], error) {
	members, err := s.Store.Tree(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	conversations, err := s.Store.TreeConversations(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	prices, err := s.Store.Prices(ctx)
	if err != nil {
		return nil, err
	}

	all, own := ledger{}, map[uuid.UUID]ledger{}
	for _, m := range members {
		own[m.Session.ID] = ledger{}
	}
	for conversation, session := range conversations {
		spent, err := s.Store.Usage(ctx, store.UsageFilter{Conversation: &conversation}, store.ByModel)
		if err != nil {
			return nil, err
		}
		for _, u := range spent {
			if l := own[session]; l != nil { // otherwise it has only just been started
				l.add(u)
				all.add(u)
			}
		}
	}
	for i, m := range members {
		members[i].Session = s.forCaller(ctx, m.Session)
		members[i].CostUSD = own[m.Session.ID].tally(prices).CostUSD
	}
	total := all.tally(prices)
	return reply(model.Tree{Sessions: members, CostUSD: total.CostUSD, UnpricedModels: total.UnpricedModels}, nil)
}

type stoppedSessions struct {
	Stopped []uuid.UUID `json:"stopped" nullable:"false" doc:"Those that had a process"`
}

func (s *server) stopTree(ctx context.Context, in *ByID) (*body[stoppedSessions], error) {
	return reply(onSessionNode(ctx, s, in.ID, func(n *live.Node) (stoppedSessions, error) {
		ctx := context.WithoutCancel(ctx) // a caller that hangs up must not leave half of it running
		out := stoppedSessions{Stopped: []uuid.UUID{}}
		// An agent may start a child until it has been stopped itself, so this goes on until none is left.
		for {
			running, err := s.liveDescendants(ctx, in.ID)
			if err != nil || len(running) == 0 {
				return out, err
			}
			wasStopped := func(session model.Session) bool { return slices.Contains(out.Stopped, session.ID) }
			running = slices.DeleteFunc(running, wasStopped)
			if len(running) == 0 {
				return out, fault.Conflict("some of the tree's sessions are still live, as they are if their " +
					"project has moved to another node; stop those one by one")
			}
			if err := stopAll(ctx, n, running); err != nil {
				return out, err
			}
			for _, r := range running {
				out.Stopped = append(out.Stopped, r.ID)
			}
		}
	}))
}

// liveDescendants returns those of a session and its descendants that have a process, or plan to carry on.
func (s *server) liveDescendants(ctx context.Context, top uuid.UUID) (running []model.Session, err error) {
	members, err := s.Store.Tree(ctx, top)
	sessions := make([]model.Session, len(members))
	for i, m := range members {
		sessions[i] = m.Session
	}
	for _, m := range model.Descent(sessions, top) {
		if m.Session.Process == model.Live || m.Session.CarryOnAt != nil {
			running = append(running, m.Session)
		}
	}
	return running, err
}

func stopAll(ctx context.Context, n *live.Node, sessions []model.Session) error {
	var group errgroup.Group
	for _, session := range sessions {
		group.Go(func() error {
			if err := n.Sessions.Stop(ctx, session.ID); !errors.Is(err, model.ErrNotLive) {
				return err
			}
			return nil
		})
	}
	return group.Wait()
}
