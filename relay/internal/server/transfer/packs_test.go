package transfer_test

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/server/node/nodetest"
	"commander/relay/internal/server/transfer"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
	"commander/shared/archive"
)

// packed returns a running node whose conversations are all in one pack, and their ids.
func packed(t *testing.T) (n *nodetest.Node, ids []string) {
	const count = 32
	n = nodetest.Start(t)
	for i := range count {
		c := apitest.NewTranscript(t, "/work").Prompt(fmt.Sprint("prompt ", i))
		must.Succeed(t, os.Chtimes(c.Save(n.Home.ClaudeRoot), time.Time{}, time.Now().Add(-time.Hour)))
		ids = append(ids, c.ID)
	}
	n.Rescan()
	apitest.Expect(t, n.Do("POST /api/admin/sweep", nil), "filesPacked", fmt.Sprint(count))
	return n, ids
}

// expectWhole reads conversations from an installation on which no node runs.
func expectWhole(t *testing.T, in transfer.Installation, ids []string) {
	t.Helper()
	for _, id := range ids {
		c, err := archive.New(in.DB, in.Blobs).Conversation(t.Context(), uuid.MustParse(id), 0)
		must.Succeed(t, err)
		content, err := c.Open(t.Context(), c.History[0].File, 0)
		must.Succeed(t, err)
		data, err := io.ReadAll(content)
		must.Succeed(t, errors.Join(err, content.Close()))
		if sum := sha256.Sum256(data); !bytes.Equal(sum[:], c.History[0].File.SHA256) {
			t.Errorf("%s reads as %q", id, data)
		}
	}
}

func purge(t *testing.T, in transfer.Installation, id string) {
	t.Helper()
	must.Succeed(t, in.DB.TrashConversation(t.Context(), uuid.MustParse(id), 0, true))
	must.Succeed(t, archive.New(in.DB, in.Blobs).Collect(t.Context()))
}

func TestAPurgeDuringABackupSpoilsNothingElseInItsPack(t *testing.T) {
	t.Parallel()
	n, ids := packed(t)
	from := transfer.Installation{DB: n.Node.Store, Blobs: n.Node.Blobs}
	source, err := transfer.Read(t.Context(), from)
	must.Succeed(t, err)
	defer source.Close()
	purge(t, from, ids[0])
	path := filepath.Join(t.TempDir(), "backup.zip")
	_, err = source.WriteBackup(t.Context(), path)
	must.Succeed(t, err)

	to := empty(t).Installation
	_, err = restore(t, path, to)
	must.Succeed(t, err)
	expectWhole(t, to, ids[1:])
	purge(t, to, ids[1])
	expectWhole(t, to, ids[2:])
}

func TestWhatARestoreBringsBackToAPackOutlastsTheNextPurge(t *testing.T) {
	t.Parallel()
	n, ids := packed(t)
	from := transfer.Installation{DB: n.Node.Store, Blobs: n.Node.Blobs}
	path, _ := backUp(t, from)
	to := empty(t).Installation
	_, err := restore(t, path, to)
	must.Succeed(t, err)
	purge(t, to, ids[0])

	// The blob store then has the pack both as the purge left it and as the backup has it.
	to.DB = empty(t).DB
	_, err = restore(t, path, to)
	must.Succeed(t, err)
	purge(t, to, ids[1])
	expectWhole(t, to, slices.Delete(ids, 1, 2))
}
