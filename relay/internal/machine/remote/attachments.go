package remote

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/machine"
	"commander/relay/internal/machine/upload"
	"commander/shared/model"
)

// Uploads implements [machine.Machine].
func (m *Machine) Uploads() machine.Uploads { return uploads{m} }

type uploads struct{ m *Machine }

func (u uploads) Save(session uuid.UUID, name string, data []byte) (string, error) {
	path, err := ask[string](context.Background(), u.m, "Uploads.Save", session, name, data)
	return path, u.m.checkPaths(err, path)
}

func (u uploads) ReadImage(session uuid.UUID, path string) (model.Image, error) {
	image, err := askQuickly[model.Image](u.m, "Uploads.ReadImage", session, path)
	if err == nil && !upload.IsImage(image.Type) {
		return model.Image{}, u.m.errNonsense(errors.New("what it sent is no picture"))
	}
	return image, err
}

func (u uploads) Sweep(missing func(sessions []uuid.UUID) ([]uuid.UUID, error)) error {
	return clean(u.m, "Attachments.Uploaded", missing, "Attachments.DeleteUploads")
}

func (u uploads) Purge(purgedVisits func(sessions []uuid.UUID) ([]model.Visit, error)) error {
	byItsClock := func(sessions []uuid.UUID) ([]model.Visit, error) {
		visits, err := purgedVisits(sessions)
		for i, v := range visits {
			visits[i].Began = v.Began.Add(u.m.ahead)
			visits[i].Ended = v.Ended.Add(u.m.ahead)
		}
		return visits, err
	}
	return clean(u.m, "Attachments.Uploaded", byItsClock, "Attachments.PurgeUploads")
}

// Briefs implements [machine.Machine].
func (m *Machine) Briefs() machine.Briefs { return briefs{m} }

type briefs struct{ m *Machine }

func (b briefs) Save(conversation uuid.UUID, markdown string) (string, error) {
	path, err := askQuickly[string](b.m, "Briefs.Save", conversation, markdown)
	return path, b.m.checkPaths(err, path)
}

func (b briefs) Sweep(now time.Time) error {
	return b.m.tellQuickly("Briefs.Sweep", now.Add(b.m.ahead))
}

func (b briefs) Purge(purgesOf func(conversations []uuid.UUID) ([]model.Purge, error)) error {
	byItsClock := func(conversations []uuid.UUID) ([]model.Purge, error) {
		purges, err := purgesOf(conversations)
		for i := range purges {
			purges[i].At = purges[i].At.Add(b.m.ahead)
		}
		return purges, err
	}
	return clean(b.m, "Attachments.Briefed", byItsClock, "Attachments.PurgeBriefs")
}

// clean lists what the machine keeps, has the server choose from that, and has the machine delete the chosen.
func clean[T any](m *Machine, list string, choose func([]uuid.UUID) ([]T, error), remove string) error {
	kept, err := askQuickly[[]uuid.UUID](m, list)
	if err != nil || len(kept) == 0 {
		return err
	}
	chosen, err := choose(kept)
	if err != nil || len(chosen) == 0 {
		return err
	}
	return m.tellQuickly(remove, chosen)
}
