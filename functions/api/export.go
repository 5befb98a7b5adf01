package api

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"reflect"
	"slices"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/google/uuid"

	"commander/shared/archive"
	"commander/shared/auth"
	"commander/shared/fault"
	"commander/shared/model"
	"commander/shared/store"
	"commander/shared/transcript"
)

const (
	exportPath   = "/api/transcripts/export"
	downloadPath = "/api/transcripts/downloads/"
	zipType      = "application/zip"
	// exportBuffer is how much of a zip is held back. A failure within that much can still be told as a problem.
	exportBuffer = 256 << 10
)

func (s *server) exportRoutes() {
	route(s, op{Route: "GET " + exportPath, ID: "exportTranscripts", Need: auth.Transcripts,
		Summary: "Download a population's or a conversation's files as a zip"}, s.export)
	route(s, op{Route: "GET " + downloadPath + "{code}", ID: "downloadExport", Need: auth.Public,
		Summary: "Download the export that a link stands for"}, s.download)

	// huma cannot see what a stream holds.
	doc := s.api.OpenAPI()
	zip := &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}
	link := &huma.MediaType{Schema: doc.Components.Schemas.Schema(reflect.TypeFor[exportLink](), true, "")}
	doc.Paths[downloadPath+"{code}"].Get.Responses["200"].Content = map[string]*huma.MediaType{zipType: zip}
	responses := doc.Paths[exportPath].Get.Responses
	responses["200"].Content = map[string]*huma.MediaType{zipType: zip, "application/json": link}
	responses["202"] = &huma.Response{
		Description: "The zip is being built; repeat the request after Retry-After seconds",
	}
	responses["303"] = &huma.Response{Description: "The zip is at Location, which needs no token"}
}

type exportLink struct {
	URL       string             `json:"url"`
	ExpiresAt time.Time          `json:"expiresAt"`
	LeftOut   []model.Unexported `json:"leftOut" doc:"The transcripts of excluded populations that the zip lacks"`
}

// sendTo answers with a link, or else redirects to it.
func sendTo(link exportLink, asLink bool) *huma.StreamResponse {
	return respond(func(w http.ResponseWriter, r *http.Request) {
		if !asLink {
			http.Redirect(w, r, link.URL, http.StatusSeeOther)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(link) // fails only if the caller has gone
	})
}

type exportQuery struct {
	Population string    `query:"population" maxLength:"4096" doc:"A project's id, a directory's path or a population's dir; all of them if left out"`
	Project    string    `query:"project" maxLength:"4096" doc:"The same as population"`
	Worktrees  bool      `query:"worktrees" doc:"With either: also its repository's other worktrees, and those that were removed"`
	Scope      string    `query:"scope" enum:"hot,archive,both" default:"both"`
	SID        uuid.UUID `query:"sid" doc:"One conversation, in place of a population and a scope"`
	Copy       copyParam `query:"copy" doc:"With sid, only this one of its entries"`
	Link       bool      `query:"link" doc:"Answer with a short-lived URL that needs no token"`
	Redaction
}

func (s *server) export(ctx context.Context, in *exportQuery) (*huma.StreamResponse, error) {
	e, err := s.exportOf(ctx, in)
	if err != nil {
		return nil, err
	}
	e.Redact = in.Redact
	owner, err := s.diskFor(ctx, e)
	if err != nil {
		return nil, err
	}
	base := s.baseURL(ctx)
	switch {
	case owner.Node != "" && s.inProcess(owner.Node) == nil: // the caller downloads it from the node with the disk
		base = owner.URL
	case s.StartExport != nil:
		return s.exportByJob(ctx, e, in.Link)
	case !in.Link:
		return s.streamExport(ctx, e, owner)
	}
	leftOut, err := s.leftOut(ctx, e, owner.Node)
	if err != nil {
		return nil, err
	}
	code, expiresAt, err := s.Store.DownloadCode(ctx, callOf(ctx).token.ID, e)
	return sendTo(exportLink{base + downloadPath + code, expiresAt, leftOut}, in.Link), err
}

func (s *server) download(ctx context.Context, in *struct {
	Code string `path:"code"`
}) (*huma.StreamResponse, error) {
	e, err := s.Store.Download(ctx, in.Code)
	if err != nil {
		return nil, err
	}
	owner, err := s.diskFor(ctx, e)
	if err != nil {
		return nil, err
	}
	if s.StartExport != nil {
		return s.exportByJob(ctx, e, false)
	}
	return s.streamExport(ctx, e, owner)
}

// exportOf returns the export that a query asks for. It refuses a conversation or a place that is not known.
func (s *server) exportOf(ctx context.Context, in *exportQuery) (store.Export, error) {
	if in.SID == uuid.Nil {
		place := InProject{Project: cmp.Or(in.Population, in.Project), Worktrees: in.Worktrees}
		return s.exportOfPlace(ctx, place, in.Scope)
	}
	e := store.Export{Scope: "both", SID: in.SID, Copy: in.Copy.id}
	node, err := s.Store.UnstagedNode(ctx, e.SID)
	if err == nil && node == "" {
		_, err = s.Store.Conversation(ctx, e.SID, e.Copy)
	}
	return e, err
}

// exportOfPlace returns the export of a project, folder or population that has transcripts, or of all for no name.
func (s *server) exportOfPlace(ctx context.Context, in InProject, scope string) (store.Export, error) {
	where, err := s.whereExactly(ctx, in)
	e := store.Export{
		Dir:       cmp.Or(where.Dir, transcript.Population(where.Cwd)),
		Scope:     scope,
		Cwd:       where.Cwd,
		Project:   where.Project,
		Node:      where.Node,
		Worktrees: in.Worktrees,
	}
	if err != nil || e.Dir == "" {
		return e, err
	}
	if e.Worktrees {
		s.noteWorktrees(ctx, e.Node, e.Cwd)
	}
	has, err := s.Store.CanExport(ctx, e)
	if err == nil && !has {
		err = fault.NotFound("there are no transcripts in %.300q", cmp.Or(e.Cwd, e.Dir))
	}
	return e, err
}

// leftOut lists the excluded transcripts that an export will lack, if it reads the disk of that node or, for "", none.
func (s *server) leftOut(ctx context.Context, e store.Export, node string) ([]model.Unexported, error) {
	places, err := s.Store.Unexported(ctx, e)
	places = slices.DeleteFunc(places, func(u model.Unexported) bool { return u.Node == node && e.ReadsDisk(u) })
	if e.Redact {
		archive.MaskLeftOut(places)
	}
	return places, err
}

// diskFor picks the node to read an excluded population from: this one if it has any of it, else one that is up.
// It picks none for an export that needs no disk, or that can have none.
func (s *server) diskFor(ctx context.Context, e store.Export) (model.Unexported, error) {
	if e.Dir == "" && e.SID == uuid.Nil {
		return model.Unexported{}, nil
	}
	places, err := s.Store.Unexported(ctx, e)
	if err != nil {
		return model.Unexported{}, err
	}
	places = slices.DeleteFunc(places, func(u model.Unexported) bool { return !e.ReadsDisk(u) })
	for _, place := range places {
		if s.inProcess(place.Node) != nil {
			return place, nil
		}
	}
	if len(places) == 0 || places[0].URL == "" { // the nodes that are up come first
		return model.Unexported{}, nil
	}
	return places[0], nil
}

// localDisk returns the export's excluded files, if node is in this process.
func (s *server) localDisk(ctx context.Context, e store.Export, node string) (*archive.Disk, error) {
	n := s.inProcess(node)
	if n == nil {
		return nil, nil
	}
	if e.SID == uuid.Nil {
		files, source, err := n.History.UnstagedFiles(ctx, e.Dir)
		return &archive.Disk{Node: node, Files: files, Source: source}, err
	}
	c, err := n.History.Read(ctx, e.SID, e.Copy)
	if fault.IsNotFound(err) {
		return nil, nil // the copy is one that only the blob store has
	}
	for _, piece := range c.History {
		if !piece.Own {
			c.Files = append(c.Files, piece.File)
		}
	}
	return &archive.Disk{Node: node, Files: c.Files, Source: c.Source}, err
}

func (s *server) streamExport(
	ctx context.Context,
	e store.Export,
	owner model.Unexported,
) (*huma.StreamResponse, error) {
	disk, err := s.localDisk(ctx, e, owner.Node)
	if err != nil {
		return nil, err
	}
	return respond(func(w http.ResponseWriter, r *http.Request) {
		out := &attachment{w: w, name: archive.ExportName(e)}
		buffered := bufio.NewWriterSize(out, exportBuffer)
		err := s.archive().Export(ctx, buffered, e, disk)
		if err == nil {
			err = buffered.Flush()
		}
		if err == nil {
			return
		}
		p := s.problem(r, err)
		if out.started {
			panic(http.ErrAbortHandler) // breaks the connection, so that part of a zip cannot pass for all of it
		}
		p.Write(w)
	}), nil
}

// attachment sends its headers with its first bytes, so that an early failure can still be told as a problem.
type attachment struct {
	w       http.ResponseWriter
	name    string
	started bool
}

func (a *attachment) Write(p []byte) (int, error) {
	if !a.started {
		a.started = true
		a.w.Header().Set("Content-Type", zipType)
		a.w.Header().Set("Content-Disposition", `attachment; filename="`+a.name+`"`)
	}
	return a.w.Write(p)
}
