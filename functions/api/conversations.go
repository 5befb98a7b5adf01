package api

import (
	"context"
	"errors"
	"slices"

	"commander/shared/archive"
	"commander/shared/auth"
	"commander/shared/fault"
	"commander/shared/live"
	"commander/shared/model"
	"commander/shared/secret"
	"commander/shared/store"
)

// trashListed bounds the trash in a page of the index, which has 500 KB beside its entries.
const trashListed = 500

func (s *server) conversationRoutes() {
	route(s, op{Route: "GET /api/claude-sessions", ID: "listConversations", Need: auth.AnyToken,
		Summary: "List the conversations of all agents, newest first"}, s.listConversations)
	route(s, op{Route: "GET /api/claude-sessions/{sid}", ID: "getConversation", Need: auth.AnyToken,
		Summary: "Get a conversation's index entry"}, s.getConversation)
	route(s, op{
		Route:   "GET /api/claude-sessions/{sid}/exists",
		ID:      "conversationExists",
		Need:    auth.AnyToken,
		Summary: "Say whether a conversation is staged or on a disk, and whether a miss is certain",
	}, s.conversationExists)
	route(s, op{Route: "DELETE /api/claude-sessions/{sid}", ID: "trashConversation", Need: auth.Control,
		Summary: "Move a conversation to the trash, or purge it now"}, s.trashConversation)
	route(s, op{Route: "POST /api/claude-sessions/{sid}/restore", ID: "restoreConversation", Need: auth.Control,
		Summary: "Take a conversation out of the trash"}, s.restoreConversation)

	allowNull(s.component("Conversation"), "lastApiError")
}

type conversationList struct {
	Sessions []model.Conversation `json:"sessions"`
	Paged
	Trash         []store.TrashEntry `json:"trash" doc:"The 500 trashed last"`
	RetentionDays int                `json:"retentionDays"`
	Excluded      store.Hidden       `json:"excluded"`
	Archive       store.Hidden       `json:"archive"`
	Failures      []nodeFailure      `json:"failures,omitempty" doc:"With includeExcluded: the nodes whose disks could not be read"`
}

func (s *server) listConversations(ctx context.Context, in *struct {
	InProject
	Match           string `query:"match" maxLength:"512" doc:"The start of an id, or a part of a title. It does not narrow what is read from the nodes."`
	IncludeExcluded bool   `query:"includeExcluded" doc:"Also read the excluded populations, from their nodes"`
	IncludeArchive  bool   `query:"includeArchive"`
	Redaction
	Paging
}) (*body[conversationList], error) {
	size := in.size(usualPageSize)
	filter := store.ConversationFilter{
		Archive:  in.IncludeArchive,
		Excluded: in.IncludeExcluded,
		Match:    in.Match,
		Limit:    size + 1,
	}
	var err error
	if filter.Where, err = s.where(ctx, in.InProject); err != nil {
		return nil, err
	}
	if err := in.position(&filter.After); err != nil {
		return nil, err
	}
	var out conversationList
	maskers := s.maskers(in.Redaction)
	if out.Excluded, out.Archive, err = s.Store.HiddenWithin(ctx, filter.Where); err != nil {
		return nil, err
	}
	if in.Redact {
		maskPopulations(out.Excluded, out.Archive)
	}
	if in.IncludeExcluded && out.Excluded.Count > 0 {
		err := s.listUnstaged(ctx, filter, maskers, &out)
		if err != nil || sentTo(ctx) != "" {
			return reply(out, err)
		}
	}
	staged, err := s.stagedEntries(ctx, filter, maskers)
	if err != nil {
		return nil, err
	}
	entries := append(staged, out.Sessions...)
	slices.SortFunc(entries, store.NewestFirst)
	page, next, err := cutPage(entries, size, func(c model.Conversation) model.Mark { return c.Mark() })
	if err != nil {
		return nil, err
	}
	out.Sessions = append([]model.Conversation{}, page...) // never null
	out.Paged = next
	if err := s.Store.Decorate(ctx, out.Sessions); err != nil {
		return nil, err
	}
	if err := maskEach(ctx, maskers, out.Sessions, entryOf); err != nil {
		return nil, err
	}
	if hasSessionToken(ctx) { // an agent is not told where excluded conversations lie
		out.Excluded.Populations = out.Excluded.Populations[:0]
	}
	if err := s.addTrash(ctx, filter.Where, maskers, &out); err != nil {
		return nil, err
	}
	return reply(out, nil)
}

// addTrash adds to a page of the index the trash, and how long that is kept.
func (s *server) addTrash(ctx context.Context, where store.Where, m *maskers, out *conversationList) error {
	settings, err := s.Store.HistorySettings(ctx)
	if err != nil {
		return err
	}
	out.RetentionDays = settings.TrashDays
	if hasSessionToken(ctx) { // an agent may not read what is in the trash, not even its titles
		out.Trash = []store.TrashEntry{}
		return nil
	}
	if out.Trash, err = s.Store.Trash(ctx, where, trashListed); err != nil {
		return err
	}
	return maskEach(ctx, m, out.Trash, func(t store.TrashEntry) entryID { return entryID{t.ID, t.Copy} })
}

// listUnstaged adds a page from each node's excluded populations. A node to which the request has been sent
// on answers with that alone.
func (s *server) listUnstaged(
	ctx context.Context,
	filter store.ConversationFilter,
	m *maskers,
	out *conversationList,
) error {
	outcomes, err := onEveryNode(ctx, s, func(n *live.Node) (part conversationList, err error) {
		if part.Sessions, err = n.History.Unstaged(ctx, filter); err != nil {
			return part, err
		}
		if err := maskEach(ctx, m, part.Sessions, entryOf); err != nil {
			return conversationList{}, err
		}
		return part, nil
	})
	for _, o := range outcomes {
		out.Sessions = append(out.Sessions, o.result.Sessions...)
		out.Failures = append(out.Failures, o.result.Failures...)
		if o.err != nil {
			out.Failures = append(out.Failures, s.failureOf(ctx, o.node, o.err))
		}
	}
	return err
}

func (s *server) getConversation(ctx context.Context, in *ShownConversation) (*body[model.Conversation], error) {
	return reply(onConversation(ctx, s, in.ByConversation, func(c archive.Conversation) (model.Conversation, error) {
		entries := []model.Conversation{c.Conversation}
		if err := s.Store.Decorate(ctx, entries); err != nil || !in.Redact {
			return entries[0], err
		}
		masker, err := c.Masker(ctx)
		secret.Fields(masker, &entries[0])
		return entries[0], err
	}))
}

func (s *server) conversationExists(ctx context.Context, in *ByConversation) (*body[store.Presence], error) {
	p, err := s.Store.Presence(ctx, in.SID)
	if err != nil || p.Exists || s.history() == nil {
		return reply(p, err)
	}
	// This process has the disk at hand, and the file may be newer than the last scan.
	if _, err := s.history().Read(ctx, in.SID, 0); err == nil {
		p = store.Presence{Exists: true, Complete: true, OnDisk: true}
	} else if !fault.IsNotFound(err) {
		p.Complete = false
	}
	return reply(p, nil)
}

func (s *server) trashConversation(ctx context.Context, in *struct {
	ByConversation
	Purge bool `query:"purge" doc:"Delete it for good now, with its files on the nodes"`
}) (*empty, error) {
	trash := func(disk live.History) error { return s.moveToTrash(ctx, disk, in.ByConversation, in.Purge) }
	node, err := s.Store.UnstagedNode(ctx, in.SID)
	if err != nil {
		return nil, err
	}
	if node == "" {
		return nil, trash(s.history())
	}
	_, nodeErr := onNode(ctx, s, node, func(n *live.Node) (empty, error) { return empty{}, trash(n.History) })
	if !isNodeDown(nodeErr) {
		return nil, nodeErr
	}
	// What was staged before the exclusion needs no node.
	if err := trash(nil); !fault.IsNotFound(err) {
		return nil, err
	}
	return nil, nodeErr
}

// moveToTrash trashes or purges a conversation. disk is nil if this process has no node that could hold its files.
func (s *server) moveToTrash(ctx context.Context, disk live.History, in ByConversation, purge bool) error {
	// What is on the disk is staged first, or it would count as a new message and undo this.
	if disk != nil {
		if err := disk.Keep(ctx, in.SID); err != nil {
			return err
		}
	}
	err := s.Store.TrashConversation(ctx, in.SID, in.Copy.id, purge)
	if err != nil || !purge {
		return err
	}

	blobsErr := s.archive().Collect(ctx)
	var diskErr error
	if disk != nil {
		diskErr = disk.DeletePurged(ctx)
	}
	if err := errors.Join(blobsErr, diskErr, s.scrub(ctx)); err != nil {
		s.Log.Warn("a purged conversation's files are left for the next sweep", "conversation", in.SID, "err", err)
	}
	return nil
}

func (s *server) restoreConversation(ctx context.Context, in *ByConversation) (*body[model.Conversation], error) {
	if err := s.Store.UntrashConversation(ctx, in.SID, in.Copy.id); err != nil {
		return nil, err
	}
	// This may send the request on to a node, where the restore is harmless to repeat.
	return s.getConversation(ctx, &ShownConversation{ByConversation: *in})
}
