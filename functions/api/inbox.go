package api

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"commander/shared/auth"
	"commander/shared/live"
	"commander/shared/model"
	"commander/shared/store"
)

const (
	maxInboxRows = 200
	// inboxPatience is how long the rows' details may take. Those that are not known by then are left out.
	inboxPatience = 10 * time.Second
	// inboxReaders is how many rows have their details read at once.
	inboxReaders = 4
	// replyMessages is how far from a conversation's end its last reply is looked for.
	replyMessages = 20
	// replyLength is how many characters of that reply a row has.
	replyLength = 500
	// For indexLag after a prompt, the index may still end with the turn before, so the file is read instead.
	indexLag = 10 * time.Second
	// maxInboxDetail bounds a request's detail, which may be a whole plan.
	maxInboxDetail = 2000
)

func (s *server) inboxRoutes() {
	route(s, op{
		Route: "GET /api/inbox",
		ID:    "readInbox",
		Need:  auth.Watch,
		Summary: "List up to 200 sessions that need the user, " +
			"with their request or last reply and the size of their diff",
	}, s.readInbox)
}

func (s *server) readInbox(ctx context.Context, in *struct {
	Sessions []string `query:"sessions" maxItems:"200" doc:"Give the rows of these sessions, whether they need the user or not"`
}) (*body[model.Inbox], error) {
	sessions, err := s.Store.Sessions(ctx, store.SessionFilter{})
	if err != nil {
		return nil, err
	}
	isNamed := map[uuid.UUID]bool{}
	for _, text := range in.Sessions {
		if id, err := uuid.Parse(strings.TrimSpace(text)); err == nil {
			isNamed[id] = true
		}
	}
	sessions = slices.DeleteFunc(sessions, func(session model.Session) bool {
		if len(in.Sessions) > 0 {
			return !isNamed[session.ID]
		}
		return session.Urgency() == 0
	})
	slices.SortStableFunc(sessions, func(a, b model.Session) int { return cmp.Compare(a.Urgency(), b.Urgency()) })
	sessions = sessions[:min(len(sessions), maxInboxRows)]

	outcomes, err := onEveryNode(ctx, s, func(n *live.Node) (model.Inbox, error) {
		return s.inboxOf(ctx, n, sessions), nil
	})
	known := map[uuid.UUID]model.InboxRow{}
	for _, o := range outcomes { // a node that cannot be asked leaves its rows bare
		for _, row := range o.result.Rows {
			if row.Session.Node == o.node { // it also has a bare row for each of the others'
				known[row.Session.ID] = row
			}
		}
	}
	inbox := model.Inbox{Rows: []model.InboxRow{}}
	for _, session := range sessions {
		row := known[session.ID]
		row.Session = s.forCaller(ctx, session)
		inbox.Rows = append(inbox.Rows, row)
	}
	return reply(inbox, err)
}

// inboxOf returns the rows of those sessions that are on n.
func (s *server) inboxOf(ctx context.Context, n *live.Node, sessions []model.Session) (inbox model.Inbox) {
	ctx, cancel := context.WithTimeout(ctx, inboxPatience)
	defer cancel()
	for _, session := range sessions {
		if session.Node == n.Name {
			inbox.Rows = append(inbox.Rows, model.InboxRow{Session: session, Request: briefRequest(n, session.ID)})
		}
	}

	mayRead := callOf(ctx).token.Allows(auth.Transcripts)
	diffs := map[string]func() *model.DiffTotals{} // sessions in one folder share a reading
	var readers errgroup.Group
	readers.SetLimit(inboxReaders)
	for i := range inbox.Rows {
		row := &inbox.Rows[i]
		folder := row.Session.WorkDir()
		if diffs[folder] == nil {
			diffs[folder] = sync.OnceValue(func() *model.DiffTotals { return s.diffOf(ctx, n, row.Session) })
		}
		diff := diffs[folder]
		readers.Go(func() error {
			if mayRead && row.Session.Link != nil {
				row.Reply = endOf(s.lastReply(ctx, n, row.Session), replyLength)
			}
			row.Diff = diff()
			return nil
		})
	}
	_ = readers.Wait() // none of them fails
	return inbox
}

// briefRequest returns what a session waits at, with its detail cut short, or nil.
func briefRequest(n *live.Node, session uuid.UUID) *model.Request {
	open := n.Requests.Request(session)
	if open == nil {
		return nil
	}
	brief := *open
	if detail := []rune(brief.Detail); len(detail) > maxInboxDetail {
		brief.Detail = string(detail[:maxInboxDetail]) + "…"
	}
	return &brief
}

// diffOf returns the size of a session's changes, or nil if they cannot be read. The route for the changes says why.
func (s *server) diffOf(ctx context.Context, n *live.Node, session model.Session) *model.DiffTotals {
	project, err := s.workFolder(ctx, session)
	if err != nil {
		return nil
	}
	totals, err := n.Workspaces.Totals(ctx, project)
	if err != nil {
		return nil
	}
	return &totals
}

// lastReply returns what the agent said last since it was given a prompt, or "" if that cannot be read.
func (s *server) lastReply(ctx context.Context, n *live.Node, session model.Session) string {
	c, err := s.archive().Conversation(ctx, *session.Link, 0)
	if err != nil || time.Since(session.ActiveAt) < indexLag {
		c, err = n.History.Read(ctx, *session.Link, 0)
	}
	if err != nil {
		return ""
	}
	last, err := lastReplyIn(ctx, c)
	if err != nil || last.Reply == nil {
		return ""
	}
	return last.Reply.Text
}

// endOf returns the last characters of text, from the start of a word if there is one near.
func endOf(text string, length int) string {
	const longWord = 40
	all := []rune(strings.TrimSpace(text))
	if len(all) <= length {
		return string(all)
	}
	end := all[len(all)-length:]
	if space := slices.IndexFunc(end[:longWord], unicode.IsSpace); space >= 0 {
		end = end[space:]
	}
	return "…" + strings.TrimSpace(string(end))
}
