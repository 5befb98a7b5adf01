package ingest

import (
	"bytes"
	"context"
	"io"

	"commander/shared/archive"
	"commander/shared/fault"
	"commander/shared/store"
	"commander/shared/transcript"
)

// staysPurged reports whether a disk file that starts with a purged file's bytes is still that file. It is not if it
// has grown, or if somebody has put it back.
func staysPurged(f store.File, disk *diskFile) bool {
	// A file that was out of sight at the purge, as on a disk that was not mounted, returns with the time that it had.
	wasOutOfSight := !f.PurgeDone && writtenAt(disk.FileStatus).Equal(f.WrittenAt)
	wasNeverDeleted := f.OnDisk || f.Retained || wasOutOfSight
	// A file that was cut down to what a fork inherits has a smaller Size than it had in the trash.
	return wasNeverDeleted && disk.endsBy(max(f.Size, f.TrashedSize))
}

// maxNamesFile bounds what is held in memory.
const maxNamesFile = 4 * maxNames

// hidePurgedNames makes a file with the titles of many conversations read as if it lacked those of the purged ones.
// The file is the agent's, and is left as it is.
func (s *stager) hidePurgedNames(ctx context.Context, t *target, disk *diskFile) error {
	if t.file.Kind != transcript.KindNames || t.file.Conversation != "" {
		return nil
	}
	purged, err := s.db.PurgedUnder(ctx, t.root.ID)
	if err != nil || len(purged) == 0 {
		return err
	}
	if disk.Size > maxNamesFile {
		return fault.Conflict("%s is too large to be a file of titles; move it away", t.root.abs(t.path))
	}
	content, err := io.ReadAll(io.NewSectionReader(disk, 0, disk.Size))
	disk.content = bytes.NewReader(archive.BlankNames(t.root.format, t.file, content, purged))
	return err
}
