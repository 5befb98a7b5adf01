package api

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"commander/shared/archive"
	"commander/shared/auth"
	"commander/shared/fault"
	"commander/shared/model"
	"commander/shared/store"
)

// checkTime is how long one request goes on to further conversations. It leaves the last ones time to finish before
// a gateway gives up.
const checkTime = 5 * time.Second

// usualFindings is how many findings a page has unless the caller asks for another number.
const usualFindings = 200

func (s *server) secretRoutes() {
	route(s, op{Route: "GET /api/transcripts/secrets", ID: "listSecrets", Need: auth.Transcripts,
		Summary: "List where conversations hold secrets, newest first, without showing them"}, s.listSecrets)
}

type secretsQuery struct {
	SID  uuid.UUID `query:"sid" doc:"Only this conversation"`
	Copy copyParam `query:"copy" doc:"With sid, which of its entries"`
	InProject
	Paging
}

type secretList struct {
	Findings []model.Finding `json:"findings"`
	Paged
	model.SecretsCheck
}

func (s *server) listSecrets(ctx context.Context, in *secretsQuery) (*body[secretList], error) {
	size := in.size(usualFindings)
	var after model.Mark
	if err := in.position(&after); err != nil {
		return nil, err
	}
	if in.SID != uuid.Nil {
		return reply(s.secretsOf(ctx, ByConversation{in.SID, in.Copy}, after, size))
	}
	where, err := s.where(ctx, in.InProject)
	if err != nil {
		return nil, err
	}
	var out secretList
	if out.SecretsCheck, err = s.checkForSecrets(ctx, where); err != nil {
		return nil, err
	}
	findings, err := s.Store.Findings(ctx, where, after, size+1)
	if err != nil {
		return nil, err
	}
	out.Findings, out.Paged, err = cutPage(findings, size, model.Finding.Mark)
	return reply(out, err)
}

// secretsOf also serves a conversation that is in the trash, or only on a node's disk.
func (s *server) secretsOf(ctx context.Context, in ByConversation, after model.Mark, size int) (secretList, error) {
	return onConversation(ctx, s, in, func(c archive.Conversation) (secretList, error) {
		out := secretList{SecretsCheck: model.SecretsCheck{Complete: true, Unreadable: []uuid.UUID{}}}
		findings, err := c.Findings(ctx)
		if err != nil {
			return out, err
		}
		archive.SortFindings(findings)
		findings = slices.DeleteFunc(findings, func(f model.Finding) bool { return !after.Precedes(f.Mark()) })
		out.Findings, out.Paged, err = cutPage(findings, size, model.Finding.Mark)
		return out, err
	})
}

// checkForSecrets checks the conversations that have changed since they last were, for as long as a request may.
func (s *server) checkForSecrets(ctx context.Context, where store.Where) (model.SecretsCheck, error) {
	result := model.SecretsCheck{Unreadable: []uuid.UUID{}}
	backlog, err := s.Store.Backlog(ctx)
	if err != nil {
		return result, err
	}
	staged := s.archive()
	unchecked, err := staged.UncheckedForSecrets(ctx, where)
	if err != nil {
		return result, err
	}
	var mu sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(scansAtOnce)
	deadline := time.Now().Add(checkTime)
	for len(unchecked) > 0 && time.Now().Before(deadline) && ctx.Err() == nil {
		check := unchecked[0]
		unchecked = unchecked[1:]
		group.Go(func() error {
			err := staged.CheckForSecrets(ctx, check)
			if err == nil || fault.IsNotFound(err) {
				return nil
			}
			if fault.From(err).Code != archive.CodeUnreadable {
				return err
			}
			mu.Lock()
			defer mu.Unlock()
			result.Unreadable = append(result.Unreadable, check.SID)
			return nil
		})
	}
	err = group.Wait()
	result.Remaining = len(unchecked)
	result.Complete = result.Remaining == 0 && len(result.Unreadable) == 0 && backlog.Unscanned == 0
	return result, err
}
