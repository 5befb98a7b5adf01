package served

import (
	"github.com/google/uuid"

	"commander/relay/internal/machine"
	"commander/shared/model"
)

// attachments splits each clean-up in two, since the server's choice cannot travel as a function.
type attachments struct {
	uploads machine.Uploads
	briefs  machine.Briefs
}

// asked returns what a clean-up asks about, and has it delete nothing.
func asked[T any](cleanUp func(func([]uuid.UUID) ([]T, error)) error) (ids []uuid.UUID, err error) {
	err = cleanUp(func(kept []uuid.UUID) ([]T, error) {
		ids = kept
		return nil, nil
	})
	return ids, err
}

// answering stands in for the server, which has made its choice already.
func answering[T any](chosen []T) func([]uuid.UUID) ([]T, error) {
	return func([]uuid.UUID) ([]T, error) { return chosen, nil }
}

func (a attachments) Uploaded() ([]uuid.UUID, error) { return asked(a.uploads.Sweep) }

func (a attachments) Briefed() ([]uuid.UUID, error) { return asked(a.briefs.Purge) }

func (a attachments) DeleteUploads(sessions []uuid.UUID) error {
	return a.uploads.Sweep(answering(sessions))
}

func (a attachments) PurgeUploads(visits []model.Visit) error {
	return a.uploads.Purge(answering(visits))
}

func (a attachments) PurgeBriefs(purges []model.Purge) error {
	return a.briefs.Purge(answering(purges))
}
