package api

import (
	"encoding/json"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/google/uuid"

	"commander/shared/transcript"
	"commander/shared/transcript/formats"
)

// conversationParam is what every route calls a conversation in its path or query.
const conversationParam = "sid"

// replaceNativeIDs replaces an agent's own ids in a request with the UUIDs that they are kept under, so that handlers
// see only those. bodyField names the field of the body that holds one, if any does.
func (s *server) replaceNativeIDs(c *call, bodyField string) error {
	r := c.request
	key, err := s.keyOf(r, r.PathValue(conversationParam))
	if err != nil {
		return err
	}
	if key != "" {
		r.SetPathValue(conversationParam, key)
	}

	query := r.URL.Query()
	if key, err = s.keyOf(r, query.Get(conversationParam)); err != nil {
		return err
	}
	if key != "" {
		query.Set(conversationParam, key)
		r.URL.RawQuery = query.Encode()
	}

	if bodyField == "" {
		return nil
	}
	return s.replaceNativeIDInBody(c, bodyField)
}

func (s *server) replaceNativeIDInBody(c *call, field string) error {
	var fields map[string]json.RawMessage
	var given string
	if json.Unmarshal(c.body, &fields) != nil || json.Unmarshal(fields[field], &given) != nil {
		return nil //nolint:nilerr // the route says what is wrong with its body
	}
	key, err := s.keyOf(c.request, given)
	if err != nil || key == "" {
		return err
	}
	fields[field] = json.RawMessage(`"` + key + `"`)
	c.body, err = json.Marshal(fields)
	return err
}

// keyOf returns the key of a native id. It returns "" for a UUID, and for text that is no agent's id.
func (s *server) keyOf(r *http.Request, given string) (string, error) {
	given = strings.TrimSpace(given)
	if given == "" || uuid.Validate(given) == nil {
		return "", nil
	}
	key := transcript.ConversationKey(given)
	if formats.IsNativeID(given) {
		return key.String(), nil
	}
	isKnown, err := s.Store.IsKnownConversation(r.Context(), key)
	if err != nil || !isKnown {
		return "", err
	}
	return key.String(), nil
}

// describeNativeIDs says in the document what replaceNativeIDs lets a caller send.
func (s *server) describeNativeIDs() {
	for _, item := range s.api.OpenAPI().Paths {
		for _, operation := range []*huma.Operation{item.Get, item.Post, item.Patch, item.Delete} {
			if operation == nil {
				continue
			}
			for _, param := range operation.Parameters {
				if param.Name == conversationParam {
					param.Description = strings.TrimLeft(param.Description+". An index entry's id or nativeId.", ". ")
				}
			}
		}
	}
}
