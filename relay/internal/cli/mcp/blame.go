package mcp

import (
	"cmp"
	"context"
	"path/filepath"
	"strconv"
	"strings"

	"commander/relay/internal/cli/client"
	"commander/relay/internal/cli/look"
	"commander/shared/fault"
	"commander/shared/model"
)

const promptRoom = 300

type blameInput struct {
	Path   string `json:"path" jsonschema:"A file, perhaps with lines: src/cart.go:12-40"`
	Cursor string `json:"cursor,omitempty" jsonschema:"From the page before"`
}

// stretch is neighbouring lines that one edit wrote, or that none is known to have.
type stretch struct {
	model.BlamedLine
	last int
}

func (t *tools) blame(ctx context.Context, api *client.Client, in blameInput) (string, error) {
	if strings.TrimSpace(in.Path) == "" {
		return "", fault.Invalid("name a file, as in src/cart.go:12-40")
	}
	from, err := strconv.Atoi(cmp.Or(strings.TrimSpace(in.Cursor), "1"))
	if err != nil {
		return "", errBadCursor
	}
	route, q, err := t.blameRoute(ctx, api, strings.TrimSpace(in.Path))
	if err != nil {
		return "", err
	}
	var stretches []stretch
	for {
		page, err := client.Get[model.Blame](ctx, api, route, q)
		if err != nil {
			return "", err
		}
		last := cmp.Or(page.LastLine, page.Total)
		for _, line := range page.Lines {
			if line.Line >= max(from, page.Line) && line.Line <= last {
				stretches = extend(stretches, line)
			}
		}
		if page.NextCursor == nil {
			return describeBlame(page, stretches), nil
		}
		q["cursor"] = *page.NextCursor
	}
}

func (t *tools) blameRoute(ctx context.Context, api *client.Client, path string) (string, client.Query, error) {
	own, err := t.ownSession(ctx, api)
	if err != nil {
		return "", nil, err
	}
	if own != nil {
		return sessionPath(*own) + "/blame", client.Query{"path": path}, nil
	}
	if !strings.HasPrefix(path, "~") {
		if path, err = filepath.Abs(path); err != nil {
			return "", nil, err
		}
	}
	return "/api/transcripts/blame", client.Query{"path": path, "node": api.Node, "redact": "1"}, nil
}

// extend adds a line to the last stretch if the same edit wrote both, and otherwise begins a new one.
func extend(stretches []stretch, line model.BlamedLine) []stretch {
	if len(stretches) > 0 {
		previous := &stretches[len(stretches)-1]
		if look.OrEmpty(previous.MessageID) == look.OrEmpty(line.MessageID) {
			previous.last = line.Line
			return stretches
		}
	}
	return append(stretches, stretch{line, line.Line})
}

func describeBlame(file model.Blame, stretches []stretch) string {
	var a answer
	a.say("%s has %d lines.", headline(file.Path, promptRoom), file.Total)
	if !file.Complete {
		a.say("Not every edit could be read yet, so more lines may have a known author.")
	}
	isQuoted := map[string]bool{}
	for _, s := range stretches {
		if a.room() < 2*promptRoom {
			a.offerMore(strconv.Itoa(s.Line))
			break
		}
		if s.SID == nil {
			a.say("lines %d-%d: no agent is known to have written them", s.Line, s.last)
			continue
		}
		a.say("lines %d-%d: conversation %s, message %s, %s", s.Line, s.last, s.SID, *s.MessageID, when(*s.At))
		if !isQuoted[*s.MessageID] {
			isQuoted[*s.MessageID] = true
			a.quote("Prompt: " + headline(*s.Prompt, promptRoom))
		}
	}
	return a.String()
}
