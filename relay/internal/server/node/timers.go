package node

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/host/idle"
	"commander/relay/internal/server/metrics"
	"commander/shared/live"
	"commander/shared/store"
)

// heartbeatEvery leaves room for several in a row to fail before the node counts as down.
const heartbeatEvery = 5 * time.Second

func every(ctx context.Context, interval time.Duration, job func()) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-idle.After(ctx, interval):
			job()
		}
	}
}

// heartbeat does all that an idle node has to, at one wake-up. It is the one place that logs a database which is away.
func (n *Node) heartbeat(ctx context.Context) {
	wasAway := false
	_ = n.sessions.PublishHolders(ctx) // the next heartbeat tries again, as below
	every(ctx, heartbeatEvery, func() {
		beat, cancel := context.WithTimeout(ctx, heartbeatEvery)
		defer cancel()
		hasSleepers, err := n.Store.Pulse(beat, n.Name)
		isAway := err != nil
		switch {
		case isAway && !wasAway && ctx.Err() == nil:
			n.cfg.Log.Error("the database is not answering; open terminals carry on", "err", err)
		case wasAway && !isAway:
			n.cfg.Log.Info("the database is back")
		}
		wasAway = isAway
		if hasSleepers {
			n.evictSleepers(beat)
		}
		if !isAway {
			_ = n.sessions.PublishHolders(beat)
		}
		n.sockets.Recheck()
	})
}

// evictSleepers frees whatever a suspended node has locked, such as a conversation that it was starting.
func (n *Node) evictSleepers(ctx context.Context) {
	evicted, _ := n.Store.EvictSleepers(ctx) // the next heartbeat tries again
	if len(evicted) > 0 {
		n.cfg.Log.Warn("ended the open transactions of nodes that are not answering", "nodes", evicted)
	}
}

func (n *Node) markDown() {
	ctx, cancel := context.WithTimeout(context.Background(), heartbeatEvery)
	defer cancel()
	_ = n.Store.MarkNodeDown(ctx, n.Name) // otherwise the heartbeat runs out
}

func (n *Node) listen(ctx context.Context) {
	n.Store.Listen(ctx, func(change store.Change) {
		n.notice(change)
		n.fleet.notice(ctx, change)
		n.sockets.Notice(ctx, change)
	})
}

// notice passes a change on to the parts that a machine's node has too. It does not block.
func (n *Node) notice(change store.Change) {
	n.sessions.Notice(change)
	n.queues.Notice(change)
	n.scrubber.notice(change)
	n.tasks.Notice(change)
	n.schedules.Notice(change)
	n.surveyor.Notice(change)
}

func (n *Node) sweepOnTimer(ctx context.Context) {
	if n.cfg.SweepEvery == 0 {
		return
	}
	every(ctx, n.cfg.SweepEvery, func() {
		if _, err := n.sweep(ctx); err != nil && ctx.Err() == nil {
			n.cfg.Log.Error("the sweep did not finish", "err", err)
		}
	})
}

// sweep runs every step, whichever of them fail.
func (n *Node) sweep(ctx context.Context) (live.Swept, error) {
	scheduleErr := n.schedules.Sweep(ctx) // first, since the rest may take a while
	swept, err := n.sessions.Sweep(ctx)
	if n.link == nil { // what concerns the whole installation is not done again for each machine
		purged, purgeErr := n.purgeSessions(ctx)
		swept.SessionsPurged = len(purged)
		err = errors.Join(err, purgeErr, n.Store.PurgeCredentials(ctx), n.Store.DropExpiredShares(ctx))
	}
	history, historyErr := n.scanner.Sweep(ctx)
	swept.Add(history)
	err = errors.Join(err, scheduleErr, historyErr, n.machine.Briefs().Sweep(time.Now()))
	err = errors.Join(err, n.scrubber.scrub(ctx, compactInSweep))

	result := "finished"
	if err != nil {
		result = "failed"
	}
	metrics.Sweeps.WithLabelValues(result).Inc()
	if len(swept.Parked)+swept.SessionsPurged+swept.ConversationsPurged+swept.SegmentsMerged > 0 {
		n.cfg.Log.Info("swept", "parked", len(swept.Parked), "sessionsPurged", swept.SessionsPurged,
			"conversationsPurged", swept.ConversationsPurged, "segmentsMerged", swept.SegmentsMerged)
	}
	return swept, err
}

// purgeSessions reads the retention each time, because another node may have changed it.
func (n *Node) purgeSessions(ctx context.Context) ([]uuid.UUID, error) {
	settings, err := n.Store.HistorySettings(ctx)
	if err != nil {
		return nil, err
	}
	purged, err := n.Store.PurgeSessions(ctx, settings.TrashLife())
	if len(purged) > 0 {
		err = n.Store.CountDeletion(ctx) // of their screens
	}
	return purged, err
}
