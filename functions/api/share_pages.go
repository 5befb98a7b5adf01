package api

import (
	"context"
	"io"
	"maps"
	"net/http"
	"strconv"

	"github.com/danielgtaylor/huma/v2"

	"commander/shared/auth"
	"commander/shared/fault"
	"commander/shared/share"
	"commander/shared/store"
)

const (
	sharedPath = "/api/shared/"
	// sharedPolicy also gives a page an origin of its own, since the console's token is kept under this one.
	sharedPolicy = share.Policy + "; frame-ancestors 'none'; sandbox allow-popups allow-popups-to-escape-sandbox"
)

func (s *server) sharePageRoutes() {
	route(s, op{Route: "GET " + sharedPath + "{code}", ID: "readShared", Need: auth.Public,
		Summary: "Read the conversation that a link stands for"}, s.readShared)
	route(s, op{Route: "GET /api/snapshots/{id}", ID: "readSnapshot", Need: auth.Transcripts,
		Summary: "Read a snapshot or a share just as its link shows it"}, s.readSnapshot)
	route(s, op{Route: "GET /api/snapshots/{id}/file", ID: "saveSnapshot", Need: auth.Transcripts,
		Summary: "Download a snapshot or a share as one HTML file"}, s.saveSnapshot)

	// huma cannot see what a stream holds.
	page := map[string]*huma.MediaType{"text/html": {Schema: &huma.Schema{Type: huma.TypeString}}}
	for _, path := range []string{sharedPath + "{code}", "/api/snapshots/{id}", "/api/snapshots/{id}/file"} {
		s.api.OpenAPI().Paths[path].Get.Responses["200"].Content = page
	}
}

// ByPage is the query that picks one of a snapshot's pages.
type ByPage struct {
	Page int `query:"page" minimum:"1" maximum:"100000" default:"1"`
}

// respondHTML answers with a page that may run and load nothing.
func respondHTML(status int, html string, header http.Header) *huma.StreamResponse {
	return respond(func(w http.ResponseWriter, _ *http.Request) {
		h := w.Header()
		maps.Copy(h, header)
		h.Set("Content-Type", "text/html; charset=utf-8")
		h.Set("Content-Security-Policy", sharedPolicy)
		h.Set("Referrer-Policy", "no-referrer")
		h.Set("X-Robots-Tag", "noindex, nofollow")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, html) // fails only if the caller has gone
	})
}

// readShared answers a person in a browser, so its refusals are pages too.
func (s *server) readShared(ctx context.Context, in *struct {
	Code string `path:"code"`
	ByPage
}) (*huma.StreamResponse, error) {
	request := callOf(ctx).request
	if s.shareGuesses.blocked(request.RemoteAddr) {
		notice := share.Notice("Too many tries",
			"Too many links that do not work were opened from your address. Try again in a few seconds.")
		wait := http.Header{"Retry-After": {strconv.Itoa(int(failureEvery.Seconds()))}}
		return respondHTML(http.StatusTooManyRequests, notice, wait), nil
	}
	page, err := s.Store.SharedPage(ctx, in.Code, in.Page)
	if fault.IsNotFound(err) {
		s.shareGuesses.fail(request.RemoteAddr)
		notice := share.Notice("This link does not work",
			"It is mistyped, has expired or was revoked. Ask the person who sent it for a new one.")
		return respondHTML(http.StatusNotFound, notice, nil), nil
	}
	var html string
	if err == nil {
		html, err = layOut(share.Page, page, in.Page)
	}
	if err != nil {
		problem := s.problem(request, err)
		notice := share.Notice("This page cannot be shown", "Check its address, or try again in a moment.")
		return respondHTML(problem.Status, notice, nil), nil
	}
	return respondHTML(http.StatusOK, html, nil), nil
}

// layOut makes HTML of a stored page, with [share.Page] or [share.FilePart].
func layOut(
	with func(head string, page []byte, number, pages int) (string, error),
	page store.SharePage,
	number int,
) (string, error) {
	if page.Body == nil {
		return "", fault.NotFound("the snapshot ends at page %d", page.Pages)
	}
	return with(page.Head, page.Body, number, page.Pages)
}

func (s *server) readSnapshot(ctx context.Context, in *struct {
	ByID
	ByPage
}) (*huma.StreamResponse, error) {
	page, err := s.Store.SnapshotPage(ctx, in.ID, in.Page)
	if err != nil {
		return nil, err
	}
	html, err := layOut(share.Page, page, in.Page)
	return respondHTML(http.StatusOK, html, nil), err
}

func (s *server) saveSnapshot(ctx context.Context, in *struct {
	ByID
	Part int `query:"part" minimum:"1" maximum:"100000" doc:"Only this part of the file, which has one for each page. Each fits in a reply from Lambda."`
}) (*huma.StreamResponse, error) {
	const mostAtOnce = 16 // pages, which are held in memory
	var file []byte
	for number := max(in.Part, 1); ; number++ {
		page, err := s.Store.SnapshotPage(ctx, in.ID, number)
		if err != nil {
			return nil, err
		}
		if in.Part == 0 && page.Pages > mostAtOnce {
			return nil, fault.Invalid("the file is too long for one reply; ask for its %d parts in turn", page.Pages)
		}
		part, err := layOut(share.FilePart, page, number)
		if err != nil {
			return nil, err
		}
		file = append(file, part...)
		if in.Part != 0 || number == page.Pages {
			break
		}
	}
	header := http.Header{"Content-Disposition": {`attachment; filename="conversation.html"`}}
	return respondHTML(http.StatusOK, string(file), header), nil
}
