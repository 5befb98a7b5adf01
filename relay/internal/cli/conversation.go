package cli

import (
	"context"
	"path"
	"strings"

	"github.com/google/uuid"

	"commander/relay/internal/cli/client"
	"commander/shared/fault"
	"commander/shared/model"
	"commander/shared/transcript"
)

const conversationsPath = "/api/claude-sessions"

func conversationPath(id uuid.UUID) string { return conversationsPath + "/" + id.String() }

// listConversations returns the first so many, or all for 0.
func listConversations(
	ctx context.Context,
	api *client.Client,
	q client.Query,
	most int,
) ([]model.Conversation, error) {
	return client.List[model.Conversation](ctx, api, conversationsPath, q, "sessions", most)
}

// findConversation takes an id or its start, a session that is on the conversation, or a title or part of one.
// With --redact, the conversation is masked, and so are any titles in an error.
func (r redaction) findConversation(ctx context.Context, api *client.Client, typed string) (model.Conversation, error) {
	get := func(id uuid.UUID) (model.Conversation, error) {
		return client.Get[model.Conversation](ctx, api, conversationPath(id), r.mask(client.Query{}))
	}
	typed = strings.TrimSpace(typed)
	if typed == "" {
		return model.Conversation{}, fault.Invalid("the conversation's title or id is empty")
	}
	id, err := uuid.Parse(typed)
	if err != nil {
		id = transcript.ConversationKey(typed) // it may be an agent's own id
	}
	if c, err := get(id); !fault.IsNotFound(err) {
		return c, err
	}
	id, err = r.pickConversation(ctx, api, typed)
	if err != nil {
		return model.Conversation{}, err
	}
	c, err := get(id)
	if fault.IsNotFound(err) {
		err = fault.NotFound("%q has no transcript yet; an agent writes one with its first prompt", typed)
	}
	return c, err
}

// pickConversation returns the id of the one conversation that typed fits.
func (r redaction) pickConversation(ctx context.Context, api *client.Client, typed string) (uuid.UUID, error) {
	sessions, err := loadRoster(ctx, api, untrashed)
	if err != nil {
		return uuid.Nil, err
	}
	// The excluded conversations come last, since they are many and are read from the nodes' disks.
	for _, includeExcluded := range []string{"0", "1"} {
		q := r.mask(client.Query{"match": typed, "includeArchive": "1", "includeExcluded": includeExcluded})
		entries, err := listConversations(ctx, api, q, 0)
		if err != nil {
			return uuid.Nil, err
		}
		candidates := sessions.conversationCandidates(entries, typed)
		i, err := pick("conversation", typed, candidates, inName)
		if err != nil {
			return uuid.Nil, err
		}
		if i >= 0 {
			return candidates[i].id, nil
		}
	}
	return uuid.Nil, fault.NotFound("there is no conversation %.200q; `commander history` lists them", typed)
}

// conversationCandidates has each conversation once, under its title and the names of the sessions that are on it.
func (r roster) conversationCandidates(entries []model.Conversation, typed string) (candidates []candidate) {
	places := map[uuid.UUID]int{}
	offer := func(c candidate) {
		if i, seen := places[c.id]; seen {
			candidates[i].names = append(candidates[i].names, c.names...)
		} else {
			places[c.id] = len(candidates)
			candidates = append(candidates, c)
		}
	}
	for _, c := range entries {
		offer(candidate{c.ID, []string{c.Title}, path.Base(c.Cwd) + ", " + ago(c.At)})
	}
	for i, c := range r.candidates() {
		conversation := r.sessions[i].Link
		if conversation == nil {
			continue
		}
		if startsID(c, typed) && len(typed) >= len(shortID(c.id)) { // a shorter start is taken for a conversation's
			c.names = append(c.names, typed)
		}
		offer(candidate{*conversation, c.names, "a session in " + c.detail})
	}
	return candidates
}
