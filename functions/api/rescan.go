package api

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/google/uuid"

	"commander/shared/auth"
	"commander/shared/fault"
	"commander/shared/live"
	"commander/shared/model"
	"commander/shared/store"
)

// rescanWait leaves time to answer within API Gateway's limit.
const rescanWait = 20 * time.Second

func (s *server) rescanRoutes() {
	route(s, op{
		Route:   "POST /api/admin/rescan",
		ID:      "rescan",
		Need:    auth.Admin,
		Summary: "Bring the index level with every node's disk; 202 with Retry-After if that takes over 20 s",
	}, s.rescan)
	route(s, op{Route: "POST /api/admin/reconcile-transcript-links", ID: "reconcileLinks", Need: auth.Admin,
		Summary: "Clear the links whose transcript is neither on a disk nor staged"}, s.reconcileLinks)
}

type rescanReport struct {
	Done     bool          `json:"done" doc:"False while a node is still scanning"`
	Failures []nodeFailure `json:"failures" doc:"The nodes that were down, or did not finish"`
}

type rescanOutput struct {
	Status     int
	RetryAfter string `header:"Retry-After"`
	Body       rescanReport
}

func (s *server) rescan(ctx context.Context, _ *empty) (*rescanOutput, error) {
	outcomes, err := onEveryNode(ctx, s, func(n *live.Node) (rescanReport, error) {
		done, err := awaitRescan(ctx, n.History)
		return rescanReport{Done: done}, err
	})
	out := &rescanOutput{Status: http.StatusOK, Body: rescanReport{Done: true, Failures: []nodeFailure{}}}
	for _, o := range outcomes {
		if o.err != nil {
			out.Body.Failures = append(out.Body.Failures, s.failureOf(ctx, o.node, o.err))
		} else if !o.result.Done {
			out.Status, out.RetryAfter, out.Body.Done = http.StatusAccepted, "1", false
		}
	}
	if len(outcomes) > 0 && len(out.Body.Failures) == len(outcomes) {
		err = outcomes[0].err
	}
	return out, err
}

// awaitRescan is not done if the scan outlasts rescanWait. The scan then goes on by itself.
func awaitRescan(ctx context.Context, h live.History) (done bool, err error) {
	limited, cancel := context.WithTimeout(ctx, rescanWait)
	defer cancel()
	err = h.Rescan(limited)
	if err != nil && limited.Err() != nil {
		return false, nil
	}
	return err == nil, err
}

type reconciled struct {
	Cleared []uuid.UUID `json:"cleared" doc:"The sessions whose link was cleared, or would be"`
	DryRun  bool        `json:"dryRun"`
}

func (s *server) reconcileLinks(ctx context.Context, in *struct {
	DryRun bool `query:"dryRun"`
}) (*body[reconciled], error) {
	// Whoever mistypes a dry run must not get a real one.
	for name, values := range callOf(ctx).request.URL.Query() {
		if name != "dryRun" {
			const message = "no link was cleared, because %.50q is not a parameter of this route; " +
				"for a dry run, pass dryRun=1"
			return nil, fault.Invalid(message, name)
		}
		in.DryRun = in.DryRun || values[0] == "" // a bare ?dryRun asks for one too
	}
	if err := s.rescanOwnDisk(ctx); err != nil {
		return nil, err
	}
	nodes, err := s.Store.Nodes(ctx)
	if err != nil {
		return nil, err
	}
	if why := store.BlindSpot(nodes); why != "" {
		return nil, errUncertain(why)
	}
	if !anyRoot(nodes, model.RootOK) {
		return nil, errUncertain("no account is found on any node; check the roots that `commander serve` was given")
	}
	cleared, err := s.Store.ClearLostLinks(ctx, in.DryRun)
	return reply(reconciled{cleared, in.DryRun}, err)
}

// rescanOwnDisk scans this process's node, if it has one, since a root may have gone or come back since the last scan.
// It refuses without waiting while any root's first scan is under way.
func (s *server) rescanOwnDisk(ctx context.Context) error {
	disk := s.history()
	if disk == nil {
		return nil
	}
	nodes, err := s.Store.Nodes(ctx)
	if err != nil {
		return err
	}
	if anyRoot(nodes, model.RootUnscanned) {
		return errUncertain(store.BlindSpot(nodes))
	}
	done, err := awaitRescan(ctx, disk)
	if err != nil || done {
		return err
	}
	return errUncertain("node " + s.Node.Name + " is still scanning; try again shortly")
}

func anyRoot(nodes []model.Node, status string) bool {
	return slices.ContainsFunc(nodes, func(n model.Node) bool {
		return slices.ContainsFunc(n.Roots, func(r model.Root) bool { return r.Status == status })
	})
}

func errUncertain(why string) error { return fault.Conflict("no link was cleared, because %s", why) }
