package api

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"path"
	"strings"

	"commander/shared/auth"
	"commander/shared/fault"
	"commander/shared/live"
	"commander/shared/model"
)

const (
	// maxUpload, in base64 and with a form around it, still fits in the 6 MB of a Lambda event.
	maxUpload = 4 << 20
	// formRoom is for the form around a file.
	formRoom = 64 << 10
)

func (s *server) uploadRoutes() {
	route(s, op{
		Route:   "POST /api/sessions/{id}/uploads",
		ID:      "uploadFile",
		Need:    auth.Control,
		Status:  http.StatusCreated,
		MaxBody: maxUpload + formRoom,
		Summary: "Store a file of at most 4 MiB on the session's node: " +
			"its raw bytes, or a multipart form with one file",
	}, s.uploadFile)
	route(s, op{Route: "GET /api/sessions/{id}/image", ID: "getImage", Need: auth.Watch,
		Summary: "Read an image that was uploaded to a session"}, s.getImage)
}

func (s *server) getImage(ctx context.Context, in *struct {
	ByID
	Path string `query:"path" required:"true" doc:"As the upload gave it"`
}) (*body[model.Image], error) {
	return reply(onSessionNode(ctx, s, in.ID, func(n *live.Node) (model.Image, error) {
		return n.ReadImage(in.ID, in.Path)
	}))
}

type uploaded struct {
	Path string `json:"path" doc:"On the session's node, outside the workspace"`
	Name string `json:"name" doc:"The plain name that it was stored under"`
	Size int    `json:"size"`
}

func (s *server) uploadFile(ctx context.Context, in *struct {
	ByID
	Name    string `query:"name" doc:"The file's name; for a form, that of its file by default"`
	RawBody []byte `contentType:"application/octet-stream"`
}) (*body[uploaded], error) {
	name, data := "", in.RawBody
	kind, params, _ := mime.ParseMediaType(callOf(ctx).request.Header.Get("Content-Type"))
	if kind == "multipart/form-data" {
		form := multipart.NewReader(bytes.NewReader(data), params["boundary"])
		var err error
		if name, data, err = formFile(form); err != nil {
			return nil, err
		}
	}
	if len(data) > maxUpload {
		const message = "the file is larger than the limit of %d bytes"
		return nil, fault.New(http.StatusRequestEntityTooLarge, message, maxUpload)
	}
	name = cmp.Or(in.Name, name, "upload")
	// A CLI knows a pasted image by its extension.
	format, isImage := strings.CutPrefix(http.DetectContentType(data), "image/")
	if isImage && path.Ext(name) == "" {
		name += "." + format
	}
	return reply(onSessionNode(ctx, s, in.ID, func(n *live.Node) (uploaded, error) {
		saved, err := n.SaveUpload(in.ID, name, data)
		return uploaded{saved, path.Base(saved), len(data)}, err
	}))
}

// formFile returns the one file in a form. Other fields are ignored.
func formFile(form *multipart.Reader) (name string, data []byte, err error) {
	refusal := fault.Invalid("the form must be whole and hold exactly one file, as `curl -F file=@shot.png` sends it")
	for {
		part, err := form.NextPart()
		switch {
		case err == io.EOF && name != "": //nolint:errorlint // a wrapped EOF is a form that was cut off
			return name, data, nil
		case err != nil:
			return "", nil, refusal.WithCause(err)
		case part.FileName() == "":
			continue
		case name != "": // this is a second file
			return "", nil, refusal
		}
		name = part.FileName()
		if data, err = io.ReadAll(part); err != nil {
			return "", nil, refusal.WithCause(err)
		}
	}
}
