package api

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/google/uuid"

	"commander/shared/archive"
	"commander/shared/blob"
	"commander/shared/fault"
	"commander/shared/store"
)

const (
	// exportWait lets a small export finish within its first request.
	exportWait    = 5 * time.Second
	exportPoll    = 100 * time.Millisecond
	exportLinkTTL = 10 * time.Minute
	// exportStarts is how often a job that dies without a word is started before it counts as failed.
	exportStarts = 3
)

// exportKey is under the prefix that the bucket expires.
func exportKey(job uuid.UUID) string { return store.ExportsKey + job.String() + ".zip" }

// exportByJob sends the caller to the zip if it is built soon, and else asks them to come back.
func (s *server) exportByJob(ctx context.Context, e store.Export, asLink bool) (*huma.StreamResponse, error) {
	for deadline := time.Now().Add(exportWait); time.Now().Before(deadline); time.Sleep(exportPoll) {
		job, start, err := s.Store.JoinExportJob(ctx, e)
		switch {
		case err != nil:
			return nil, err
		case job.Done:
			return s.collectExport(ctx, job, asLink)
		case job.Starts > exportStarts:
			job.Failure = "the export function keeps ending early; its log has the cause"
			return s.collectExport(ctx, job, asLink)
		case start:
			if err := s.StartExport(ctx, job.ID); err != nil {
				err = errors.Join(err, s.Store.DeleteExportJob(ctx, job.ID))
				const message = "the export function could not be started; try again shortly"
				return nil, fault.Unavailable(message).WithCause(err)
			}
		}
	}
	return respond(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "2")
		w.WriteHeader(http.StatusAccepted)
	}), nil
}

func (s *server) collectExport(ctx context.Context, job store.ExportJob, asLink bool) (*huma.StreamResponse, error) {
	if err := s.Store.DeleteExportJob(ctx, job.ID); err != nil {
		return nil, err
	}
	if job.Failure != "" {
		return nil, fault.Unavailable("the export failed: %s", job.Failure)
	}
	leftOut, err := s.leftOut(ctx, job.Export, "")
	if err != nil {
		return nil, err
	}
	url, err := s.Blobs.(blob.Presigner).Presign(ctx, exportKey(job.ID), archive.ExportName(job.Export), exportLinkTTL)
	return sendTo(exportLink{url, time.Now().UTC().Add(exportLinkTTL), leftOut}, asLink), err
}

// RunExport builds a job's zip in the blob store, and records the outcome for the caller who waits. Running it again,
// or twice at once, does no harm. ctx must have time to spare after limit.
func RunExport(ctx context.Context, db *store.Store, blobs blob.Store, id uuid.UUID, limit time.Duration) error {
	job, err := db.TouchExportJob(ctx, id)
	if fault.IsNotFound(err) {
		return nil
	}
	if err != nil {
		return err
	}
	work, stop := context.WithTimeout(ctx, limit)
	defer stop()
	go keepLease(work, db, id)

	zip, w := io.Pipe()
	defer zip.Close()
	go func() { w.CloseWithError(archive.New(db, blobs).Export(work, w, job.Export, nil)) }()
	failure := ""
	if err = blobs.PutStream(work, exportKey(id), zip); err != nil {
		failure = store.Explain(err).Message
		if work.Err() != nil {
			const message = "it takes more than %s; export one population at a time, or from a node"
			failure = fmt.Sprintf(message, limit.Round(time.Second))
		}
	}
	return errors.Join(err, db.FinishExportJob(ctx, id, failure))
}

func keepLease(ctx context.Context, db *store.Store, id uuid.UUID) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(store.ExportJobLease / 4):
			_, _ = db.TouchExportJob(ctx, id) // at worst the job is started twice
		}
	}
}
