package store

import (
	"context"
	"fmt"

	"github.com/google/uuid"
)

// Presence is what the index knows of a conversation's files.
type Presence struct {
	Exists   bool `json:"exists" doc:"It is staged, or on a node's disk"`
	Complete bool `json:"complete" doc:"False for a miss while some place could not be searched"`
	OnDisk   bool `json:"onDisk"`
}

// Presence looks a conversation up without asking any node.
func (s *Store) Presence(ctx context.Context, id uuid.UUID) (Presence, error) {
	p, err := one[Presence](ctx, s.pool, nil, `
		SELECT count(*) > 0 AS exists, coalesce(bool_or(on_disk), false) AS on_disk,
			count(*) > 0 OR NOT EXISTS (SELECT FROM policies WHERE excluded) AS complete
		FROM (
			SELECT on_disk FROM conversations WHERE id = $1
			UNION ALL SELECT true FROM unstaged WHERE conversation = $1
		) found`, id)
	if err != nil || p.Exists || !p.Complete {
		return p, err
	}
	nodes, err := s.Nodes(ctx)
	p.Complete = BlindSpot(nodes) == ""
	return p, err
}

// BlindSpot says why a transcript could be on the nodes' disks without the index knowing, or returns "".
func BlindSpot(nodes []Node) string {
	if len(nodes) == 0 {
		return "no node has joined yet; run `commander serve`"
	}
	for _, n := range nodes {
		if !n.Up {
			return fmt.Sprintf("node %q is down; start it, or forget it", n.Name)
		}
		for _, r := range n.Roots {
			switch r.Status {
			case RootUnscanned:
				return fmt.Sprintf("the root %s on node %q is not yet scanned; try again shortly", r.Path, n.Name)
			case RootMissing, RootUnreadable:
				const message = "the root %s on node %q is %s (%s); mend that, then rescan"
				return fmt.Sprintf(message, r.Path, n.Name, r.Status, r.Error)
			}
		}
	}
	return ""
}

// ClearLostLinks unlinks the sessions that are not live and whose conversation
// is neither staged nor on a disk, and returns them. A dry run only returns them.
func (s *Store) ClearLostLinks(ctx context.Context, dryRun bool) ([]uuid.UUID, error) {
	const lost = ` WHERE claude_session_id IS NOT NULL AND process <> 'live'
		AND NOT EXISTS (SELECT FROM conversations WHERE id = claude_session_id)
		AND NOT EXISTS (SELECT FROM unstaged WHERE conversation = claude_session_id)`
	if dryRun {
		return column[uuid.UUID](ctx, s.pool, `SELECT id FROM sessions`+lost)
	}
	return column[uuid.UUID](ctx, s.pool, `UPDATE sessions SET claude_session_id = NULL, linked_at = now(),
		link_origin = CASE link_origin WHEN 'fork' THEN 'fork' ELSE 'blank' END`+lost+` RETURNING id`)
}
