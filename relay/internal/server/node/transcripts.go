package node

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/server/birth"
	"commander/relay/internal/server/ingest"
	"commander/relay/internal/server/session"
	"commander/shared/archive"
	"commander/shared/model"
)

// machineScanEvery is long, because a server may have many machines. Their events come at once all the same.
const machineScanEvery = time.Minute

// lastScan is how long a shutdown waits to stage what the agents wrote as they ended.
const lastScan = 2 * time.Second

// startScanner comes before the sessions, so that it stops after them.
func (n *Node) startScanner(ctx context.Context) error {
	cfg := ingest.Config{
		Store:    n.Store,
		Blobs:    n.Blobs,
		Files:    n.machine.Files(),
		Log:      n.cfg.Log,
		Progress: n.cfg.Progress,
	}
	if n.link != nil {
		cfg.Listen, cfg.Every, cfg.IsFar = n.link.listen, machineScanEvery, true
	}
	chosen := n.machine.Layout().Chosen
	for _, root := range n.roots {
		cfg.Roots = append(cfg.Roots, ingest.Root{Root: root.Root, Optional: !slices.Contains(chosen, root.Agent)})
	}
	n.scanner = ingest.New(cfg)
	if err := n.openJournals(ctx); err != nil {
		return err
	}
	n.onClose(func() {
		ctx, cancel := context.WithTimeout(context.Background(), lastScan)
		defer cancel()
		_ = n.scanner.Rescan(ctx) // otherwise the next start does it
	})
	n.background(n.scanner.Run)
	return nil
}

// transcripts is the scanner as the sessions see it.
type transcripts struct {
	*ingest.Scanner
	archive *archive.Archive
}

func (n *Node) transcripts() session.Transcripts {
	all := transcripts{n.scanner, archive.New(n.Store, n.Blobs)}
	if n.link == nil {
		return all
	}
	return entrusted{all, n.Store, n.Name}
}

// Entrust has nothing to note, since a node that has the database can read it all.
func (transcripts) Entrust(context.Context, uuid.UUID, model.FileID) error { return nil }

func (t transcripts) Read(ctx context.Context, id uuid.UUID, copyID model.FileID) (archive.Conversation, error) {
	return t.archive.Conversation(ctx, id, copyID)
}

func (t transcripts) Find(ctx context.Context, id uuid.UUID) (birth.Conversation, error) {
	f, err := t.Scanner.Find(ctx, id)
	if err != nil {
		return birth.Conversation{}, err
	}
	var copies ingest.Copies
	if f.Exists {
		copies, err = t.Copies(ctx, id)
	}
	return birth.Conversation{
		Exists:    f.Exists,
		Resumable: f.Resumable,
		Empty:     f.Empty,
		Trashed:   f.Trashed,
		Agent:     f.Agent,
		Account:   f.Account,
		Accounts:  copies.Accounts,
		Diverged:  copies.Diverged,
		LastAt:    copies.LastAt,
	}, err
}

// readConversation stages first, because the last turn may be newer than the last scan.
func (n *Node) readConversation(ctx context.Context, id uuid.UUID) (archive.Conversation, error) {
	if err := n.scanner.Keep(ctx, id); err != nil {
		return archive.Conversation{}, err
	}
	return n.transcripts().Read(ctx, id, 0)
}
