package session

import (
	"context"
	"reflect"
	"slices"
	"sync"

	"commander/shared/fault"
	"commander/shared/model"
)

// holderLog is what has been said about holders, so that it is not said again.
type holderLog struct {
	mu       sync.Mutex
	found    []model.Holder // as last published; nil until the first time
	troubles map[string]error
}

// PublishHolders tells every node which conversations are open on this one, beyond its sessions' own.
func (m *Manager) PublishHolders(ctx context.Context) error {
	log := &m.holders
	log.mu.Lock()
	defer log.mu.Unlock()

	holders, troubles := m.processes.Holders()
	for root, err := range troubles {
		if log.troubles[root] == nil {
			m.Log.Warn("cannot tell all that is running", "root", root, "err", err)
		}
	}
	log.troubles = troubles

	for i, h := range holders {
		if h.SessionID == nil {
			continue
		}
		row, err := m.Store.Session(ctx, *h.SessionID)
		if err != nil && !fault.IsNotFound(err) {
			return err
		}
		holders[i].Name = row.Name
	}
	slices.SortFunc(holders, func(a, b model.Holder) int {
		return slices.Compare(a.Conversation[:], b.Conversation[:])
	})
	if log.found != nil && reflect.DeepEqual(holders, log.found) {
		return nil
	}
	log.found = nil
	if err := m.Store.PublishHolders(ctx, m.Node, holders); err != nil {
		return err
	}
	log.found = holders
	return nil
}
