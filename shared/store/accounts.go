package store

import (
	"context"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"commander/shared/model"
)

// recordAllowances keeps what a session's agent has said of its account, unless another has said something later.
func recordAllowances(ctx context.Context, tx pgx.Tx, node string, session uuid.UUID, all []model.Allowance) error {
	for _, a := range all {
		err := exec(ctx, tx, `
			INSERT INTO allowances (root_id, minutes, used_percent, resets_at, seen_at)
			SELECT r.id, $3, $4, $5, $6 FROM sessions s JOIN roots r ON r.agent = s.agent AND r.name = s.account
			WHERE s.id = $1 AND r.node = $2 AND r.position IS NOT NULL
			ON CONFLICT (root_id, minutes) DO UPDATE SET used_percent = $4, resets_at = $5, seen_at = $6
			WHERE allowances.seen_at <= $6`,
			session, node, a.Minutes, a.UsedPercent, a.ResetsAt, a.SeenAt)
		if err != nil {
			return err
		}
	}
	return nil
}

// Accounts lists every node's accounts, with what is known of their limits.
func (s *Store) Accounts(ctx context.Context) ([]model.Account, error) {
	type row struct {
		RootID int64
		model.Allowance
	}
	rows, err := list[row](ctx, s.pool, `
		SELECT root_id, minutes, CASE WHEN resets_at > now() THEN used_percent ELSE 0 END AS used_percent,
			resets_at, seen_at
		FROM allowances ORDER BY minutes`)
	if err != nil {
		return nil, err
	}
	byRoot := map[int64][]model.Allowance{}
	for _, r := range rows {
		byRoot[r.RootID] = append(byRoot[r.RootID], r.Allowance)
	}

	nodes, err := s.Nodes(ctx)
	accounts := []model.Account{}
	for _, node := range nodes {
		for _, root := range node.Roots {
			if root.Status == model.RootAbsent {
				continue
			}
			allowances := append([]model.Allowance{}, byRoot[root.ID]...)
			account := model.Account{Node: node.Name, Agent: root.Agent, Name: root.Name, Allowances: allowances}
			accounts = append(accounts, account)
		}
	}
	return accounts, err
}
