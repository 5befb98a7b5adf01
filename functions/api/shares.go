package api

import (
	"cmp"
	"context"
	"net/http"
	"path"
	"time"

	"github.com/google/uuid"

	"commander/shared/archive"
	"commander/shared/auth"
	"commander/shared/fault"
	"commander/shared/model"
	"commander/shared/store"
)

// shareLife is how long a link works, unless its maker says otherwise.
const shareLife = 7 * 24 * time.Hour

func (s *server) shareRoutes() {
	route(s, op{Route: "POST /api/claude-sessions/{sid}/snapshots", ID: "previewShare", Need: auth.Transcripts,
		Status:  http.StatusCreated,
		Summary: "Take a masked snapshot of a conversation, to look at, save or share within an hour"}, s.previewShare)
	route(s, op{Route: "POST /api/claude-sessions/{sid}/shares", ID: "shareConversation", Need: auth.Control,
		Status:  http.StatusCreated,
		Summary: "Make a link to a masked snapshot of a conversation"}, s.shareConversation)
	route(s, op{Route: "GET /api/shares", ID: "listShares", Need: auth.Control,
		Summary: "List the shares whose links work, newest first"}, s.listShares)
	route(s, op{Route: "DELETE /api/shares/{id}", ID: "revokeShare", Need: auth.Control,
		Summary: "Revoke a share, and delete its snapshot"}, s.revokeShare)
	s.sharePageRoutes()
}

// SnapshotRequest says what a snapshot holds.
type SnapshotRequest struct {
	Detail string `json:"detail,omitempty" enum:"full,plain" doc:"plain leaves out thinking, tool details and subagents. Defaults to full."`
}

type shareRequest struct {
	SnapshotRequest
	Snapshot  *uuid.UUID `json:"snapshot,omitempty" doc:"Share this snapshot, which has been previewed, in place of a new one"`
	ExpiresAt *time.Time `json:"expiresAt,omitempty" doc:"Defaults to a week from now"`
}

func (s *server) previewShare(ctx context.Context, in *struct {
	ByConversation
	Body *SnapshotRequest
}) (*body[model.Snapshot], error) {
	return reply(onConversation(ctx, s, in.ByConversation, func(c archive.Conversation) (model.Snapshot, error) {
		return s.takeSnapshot(ctx, c, orZero(in.Body))
	}))
}

func (s *server) takeSnapshot(
	ctx context.Context,
	c archive.Conversation,
	req SnapshotRequest,
) (model.Snapshot, error) {
	if c.TrashedAt != nil {
		return model.Snapshot{}, store.ErrShareTrashed()
	}
	detail := cmp.Or(req.Detail, "full")
	taken, err := c.Snapshot(ctx, detail == "full")
	if err != nil {
		return model.Snapshot{}, err
	}
	// The title is masked by now.
	about := model.Snapshot{SID: c.ID, Title: c.Title, Detail: detail, Messages: taken.Messages, Masked: taken.Masked}
	return s.Store.SavePreview(ctx, about, taken.Head, taken.Pages)
}

func (s *server) shareConversation(ctx context.Context, in *struct {
	ByConversation
	Body *shareRequest
}) (*body[model.Share], error) {
	req := orZero(in.Body)
	expiresAt := time.Now().Add(shareLife)
	if req.ExpiresAt != nil {
		expiresAt = *req.ExpiresAt
	}
	switch {
	case !expiresAt.After(time.Now()):
		return nil, fault.Invalid("the link would have expired already; choose a time in the future")
	case !fitsInJSON(expiresAt):
		return nil, fault.Invalid("the link's expiry is too far off; choose an earlier time")
	case req.Snapshot != nil && req.Detail != "":
		return nil, fault.Invalid("a snapshot is shared just as it was previewed; take another to change its detail")
	}
	if req.Snapshot != nil {
		made, err := s.Store.Publish(ctx, in.SID, *req.Snapshot, expiresAt)
		return reply(s.withLink(ctx, made), err)
	}
	made, err := onConversation(ctx, s, in.ByConversation, func(c archive.Conversation) (model.Share, error) {
		snapshot, err := s.takeSnapshot(ctx, c, req.SnapshotRequest)
		if err != nil {
			return model.Share{}, err
		}
		made, err := s.Store.Publish(ctx, in.SID, snapshot.ID, expiresAt)
		return s.withLink(ctx, made), err
	})
	// Another node may have made it, and the link is to work while that one is down.
	made.Code = path.Base(made.URL)
	return reply(s.withLink(ctx, made), err)
}

func (s *server) withLink(ctx context.Context, share model.Share) model.Share {
	share.URL = cmp.Or(s.APIURL, s.baseURL(ctx)) + sharedPath + share.Code
	return share
}

type shareList struct {
	Shares []model.Share `json:"shares"`
	Paged
}

func (s *server) listShares(ctx context.Context, in *struct {
	SID uuid.UUID `query:"sid" doc:"Only this conversation's"`
	Paging
}) (*body[shareList], error) {
	shares, next, err := listPage(in.Paging,
		func(page store.Page) ([]model.Share, error) { return s.Store.Shares(ctx, in.SID, page) },
		func(share model.Share) store.Position { return store.Position{Time: share.CreatedAt, ID: share.ID} })
	for i := range shares {
		shares[i] = s.withLink(ctx, shares[i])
	}
	return reply(shareList{shares, next}, err)
}

func (s *server) revokeShare(ctx context.Context, in *ByID) (*empty, error) {
	return nil, s.Store.RevokeShare(ctx, in.ID)
}
