package hosts

import (
	"context"
	"maps"
	"net"
	"slices"

	"github.com/google/uuid"

	"commander/relay/internal/host/link"
	"commander/relay/internal/host/protocol"
	"commander/relay/internal/machine"
)

// viewer is a socket that has been handed to a host.
type viewer struct {
	*link.Viewer
	hosts   *Hosts
	host    *linkedHost
	session uuid.UUID
}

// View implements [machine.Processes].
func (h *Hosts) View(ctx context.Context, view protocol.View, socket net.Conn) (_ machine.Viewer, err error) {
	v := &viewer{hosts: h, session: view.Label.Session.ID}
	v.host = h.hostOf(v.session)
	if v.host == nil {
		if v.host, err = h.newest(); err != nil {
			return nil, err
		}
	}
	if v.Viewer, err = v.host.View(ctx, view, socket); err != nil {
		return nil, err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.viewers[v] = true
	return v, nil
}

func (v *viewer) Serve(revive func() error) string {
	dropped := v.Viewer.Serve(revive)
	v.hosts.mu.Lock()
	defer v.hosts.mu.Unlock()
	delete(v.hosts.viewers, v)
	return dropped
}

func (h *Hosts) viewersOf(session uuid.UUID) (viewers []*viewer) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for v := range h.viewers {
		if v.session == session {
			viewers = append(viewers, v)
		}
	}
	return viewers
}

// Describe implements [machine.Processes].
func (h *Hosts) Describe(ctx context.Context, label protocol.Label) error {
	concerned := map[*linkedHost]bool{}
	for _, v := range h.viewersOf(label.Session.ID) {
		concerned[v.host] = true
	}
	if l := h.hostOf(label.Session.ID); l != nil {
		concerned[l] = true
	}
	for l := range concerned {
		if _, err := link.Call[nothing](ctx, l.Client, protocol.PathDescribe, label); err != nil {
			return err
		}
	}
	return nil
}

// NoteViewed implements [machine.Processes].
func (h *Hosts) NoteViewed(ctx context.Context) {
	h.mu.Lock()
	all := slices.Collect(maps.Keys(h.linked))
	h.mu.Unlock()
	for _, l := range all {
		// A host that misses this reports typing again within seconds anyway.
		_, _ = link.Call[nothing](ctx, l.Client, protocol.PathViewed, nothing{})
	}
}
