package api

import (
	"context"
	"encoding/json"
	"net/http"
	"sync"

	"github.com/google/uuid"

	"commander/shared/live"
	"commander/shared/model"
)

// onNode runs the rest of a route on the named node. If that is the node in
// this process or one of its machines, it calls run. Otherwise it sends the caller's request there,
// where the same route arrives at run, and decodes the reply. So T must be the
// route's whole body, and the route must change nothing before this call.
func onNode[T any](ctx context.Context, s *server, name string, run func(*live.Node) (T, error)) (result T, err error) {
	if n := s.inProcess(name); n != nil {
		return run(n)
	}
	resp, err := s.forward(ctx, name)
	if err != nil {
		return result, err
	}
	defer func() { _ = resp.Body.Close() }()
	if resp.StatusCode != http.StatusNoContent {
		if err := json.NewDecoder(resp.Body).Decode(&result); err != nil {
			return result, errUnreachable(name, err)
		}
	}
	return result, nil
}

// outcome is one node's part of a route that runs on all of them.
type outcome[T any] struct {
	node   string
	result T
	err    error
}

// onEveryNode is onNode for all nodes at once. A request that was sent on
// reaches only this node. One node's failure does not stop the others.
func onEveryNode[T any](ctx context.Context, s *server, run func(*live.Node) (T, error)) ([]outcome[T], error) {
	nodes := []model.Node{{Name: sentTo(ctx)}}
	if nodes[0].Name == "" {
		var err error
		if nodes, err = s.Store.Nodes(ctx); err != nil {
			return nil, err
		}
	}
	outcomes := make([]outcome[T], len(nodes))
	var wg sync.WaitGroup
	for i, n := range nodes {
		wg.Go(func() {
			result, err := onNode(ctx, s, n.Name, run)
			outcomes[i] = outcome[T]{n.Name, result, err}
		})
	}
	wg.Wait()
	return outcomes, nil
}

type nodeFailure struct {
	Node   string `json:"node"`
	Detail string `json:"detail"`
}

func (s *server) failureOf(ctx context.Context, node string, err error) nodeFailure {
	return nodeFailure{node, s.problem(callOf(ctx).request, err).Detail}
}

func (s *server) isLocal(name string) bool { return s.Node != nil && s.Node.Name == name }

// inProcess returns the named node if it is this one, or a machine that this one has a link to. Otherwise it is nil.
func (s *server) inProcess(name string) *live.Node {
	switch {
	case s.isLocal(name):
		return s.Node
	case s.Node != nil && s.Node.Served != nil:
		return s.Node.Served(name)
	}
	return nil
}

// inProcessOrOwn is inProcess, with this node for no name.
func (s *server) inProcessOrOwn(name string) *live.Node {
	if name == "" {
		return s.Node
	}
	return s.inProcess(name)
}

// onSessionNode is onNode for the node of a session's project.
func onSessionNode[T any](
	ctx context.Context,
	s *server,
	id uuid.UUID,
	run func(*live.Node) (T, error),
) (result T, err error) {
	session, err := s.Store.Session(ctx, id)
	if err != nil {
		return result, err
	}
	return onNode(ctx, s, session.Node, run)
}

// onProjectNode is onNode for the node of a project.
func onProjectNode[T any](
	ctx context.Context,
	s *server,
	id uuid.UUID,
	run func(*live.Node, model.Project) (T, error),
) (result T, err error) {
	project, err := s.Store.Project(ctx, id)
	if err != nil {
		return result, err
	}
	return onNode(ctx, s, project.Node, func(n *live.Node) (T, error) { return run(n, project) })
}

// onChosenNode is onNode for a node that the caller has named, or left to [server.chooseNode].
func onChosenNode[T any](
	ctx context.Context,
	s *server,
	name string,
	run func(*live.Node) (T, error),
) (result T, err error) {
	node, err := s.chooseNode(ctx, name)
	if err != nil {
		return result, err
	}
	return onNode(ctx, s, node, run)
}
