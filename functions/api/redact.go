package api

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"commander/shared/archive"
	"commander/shared/fault"
	"commander/shared/model"
	"commander/shared/search"
	"commander/shared/secret"
	"commander/shared/store"
)

// scansAtOnce is how many conversations one request searches for secrets together. It leaves readers their turns.
const scansAtOnce = 4

// Redaction is the query of a route whose answer can be masked.
type Redaction struct {
	Redact bool `query:"redact" doc:"Mask secrets"`
}

// ShownConversation is the input of a route that shows a conversation's text.
type ShownConversation struct {
	ByConversation
	Redaction
}

// onShownConversation is [onConversation] on a conversation that is masked, if the caller asked for that.
func onShownConversation[T any](
	ctx context.Context,
	s *server,
	in ShownConversation,
	run func(archive.Conversation) (T, error),
) (T, error) {
	return onConversation(ctx, s, in.ByConversation, func(c archive.Conversation) (result T, err error) {
		if in.Redact {
			if err := c.Mask(ctx); err != nil {
				return result, err
			}
		}
		return run(c)
	})
}

// maskers gives one request the masker of each conversation that its answer quotes. It is safe for concurrent use.
// A nil one, for a request without redact, gives nil maskers, which mask nothing.
type maskers struct {
	server *server
	mu     sync.Mutex
	known  map[entryID]*secret.Masker
}

// entryID names an entry of the index. The copy 0 stands for the conversation's newest.
type entryID struct {
	sid  uuid.UUID
	copy model.FileID
}

func (s *server) maskers(in Redaction) *maskers {
	if !in.Redact {
		return nil
	}
	return &maskers{server: s, known: map[entryID]*secret.Masker{}}
}

// For returns the masker of an entry.
func (m *maskers) For(ctx context.Context, sid uuid.UUID, copyID model.FileID) (*secret.Masker, error) {
	if m == nil {
		return nil, nil
	}
	id := entryID{sid, copyID}
	m.mu.Lock()
	masker := m.known[id]
	m.mu.Unlock()
	if masker != nil {
		return masker, nil
	}
	masker, err := m.server.maskerOf(ctx, id)
	if err != nil {
		return nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.known[id] = masker
	return masker, nil
}

// ofTexts returns the maskers as a search takes them, or nil.
func (m *maskers) ofTexts() archive.Masker {
	if m == nil {
		return nil
	}
	return func(ctx context.Context, sid uuid.UUID, copyID model.FileID) (func(string) string, error) {
		masker, err := m.For(ctx, sid, copyID)
		return masker.Excerpt, err
	}
}

// maskerOf goes by the rules alone for a conversation that has gone since it was listed.
func (s *server) maskerOf(ctx context.Context, id entryID) (*secret.Masker, error) {
	node, err := s.Store.UnstagedNode(ctx, id.sid)
	if err != nil {
		return nil, err
	}
	var c archive.Conversation
	n := s.inProcess(node)
	if n != nil {
		c, err = n.History.Read(ctx, id.sid, id.copy)
	}
	if n == nil || fault.IsNotFound(err) {
		c, err = s.archive().Conversation(ctx, id.sid, id.copy)
	}
	if fault.IsNotFound(err) {
		return &secret.Masker{}, nil
	}
	if err != nil {
		return nil, err
	}
	return c.Masker(ctx)
}

// maskEach masks every text of each item, with the masker of the conversation that it is from.
func maskEach[T any](ctx context.Context, m *maskers, items []T, from func(T) entryID) error {
	if m == nil {
		return nil
	}
	byEntry := map[entryID][]*T{}
	for i := range items {
		id := from(items[i])
		byEntry[id] = append(byEntry[id], &items[i])
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(scansAtOnce)
	for id, own := range byEntry {
		group.Go(func() error {
			masker, err := m.For(ctx, id.sid, id.copy)
			for _, item := range own {
				secret.Fields(masker, item)
			}
			return err
		})
	}
	return group.Wait()
}

func entryOf(c model.Conversation) entryID { return entryID{c.ID, c.Copy} }

func entryOfEdit(e model.AgentEdit) entryID { return entryID{e.SID, e.Copy} }

// stagedEntries is [store.Store.Conversations]. For a masked answer it leaves out the titles that match only inside
// a secret, and fills the page up again, so that nothing confirms a guess.
func (s *server) stagedEntries(
	ctx context.Context,
	filter store.ConversationFilter,
	m *maskers,
) ([]model.Conversation, error) {
	if m == nil || filter.Match == "" {
		return s.Store.Conversations(ctx, filter)
	}
	var kept []model.Conversation
	for {
		entries, err := s.Store.Conversations(ctx, filter)
		if err != nil {
			return nil, err
		}
		masked := slices.Clone(entries)
		if err := maskEach(ctx, m, masked, entryOf); err != nil {
			return nil, err
		}
		for i, c := range masked {
			if entryMatches(c, filter.Match) {
				kept = append(kept, entries[i])
			}
		}
		if len(entries) < filter.Limit || len(kept) >= filter.Limit {
			return kept, nil
		}
		filter.After = entries[len(entries)-1].Mark()
	}
}

// entryMatches is the test that [store.ConversationFilter.Match] stands for.
func entryMatches(c model.Conversation, match string) bool {
	startsID := strings.HasPrefix(c.ID.String(), strings.ToLower(match)) || strings.HasPrefix(c.NativeID, match)
	return startsID || search.Contains(c.Title, match)
}

// maskPopulations hides the names of populations, which are encoded so that no rule would find a secret in them. None
// of their conversations is read, so their secrets are not known either.
func maskPopulations(shelves ...store.Hidden) {
	for _, shelf := range shelves {
		for i := range shelf.Populations {
			shelf.Populations[i].Dir = secret.Mark
		}
	}
}
