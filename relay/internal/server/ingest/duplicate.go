package ingest

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/google/uuid"

	"commander/shared/fault"
	"commander/shared/model"
	"commander/shared/transcript"
)

// Duplicate makes a new conversation under a root, for use in dir, of a transcript as far as a fork point. rewrite
// turns the source's bytes into the new ones. A file that the conversation already has is left alone.
func (s *restorer) Duplicate(
	ctx context.Context,
	point model.ForkPoint,
	id uuid.UUID,
	at model.Root,
	dir string,
	rewrite func(io.Writer, io.Reader) error,
) error {
	r := s.tracker.rootByID(at.ID)
	if r == nil {
		return fmt.Errorf("%s is not one of this node's roots", at.Path)
	}
	files, err := s.db.Files(ctx, point.File)
	if err != nil {
		return err
	}
	if len(files) == 0 || files[0].PurgedAt != nil {
		const message = "the history that this fork began with has been deleted; start a new session"
		return fault.Conflict(message).WithCode("transcript_not_found")
	}
	source := files[0]
	content, err := s.archive.Open(ctx, source, 0)
	if err != nil {
		return err
	}
	defer content.Close()

	path := refile(r.format, source.Path, transcript.Population(dir))
	path = strings.Replace(path, source.Conversation.String(), id.String(), 1)
	rewritten, w := io.Pipe()
	var rewriting sync.WaitGroup
	rewriting.Go(func() { w.CloseWithError(rewrite(w, io.LimitReader(content, point.Size))) })
	err = r.files.Create(ctx, r.Path, path, rewritten)
	rewritten.CloseWithError(err) // which ends the rewriting, if the write failed
	rewriting.Wait()
	return errRestore(id, err)
}
