package upload_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/uuid"

	"commander/relay/internal/machine/upload"
	"commander/shared/fault"
)

func TestOnlyASessionsOwnUploadsAreRead(t *testing.T) {
	t.Parallel()
	dir, mine, theirs := upload.Dir(t.TempDir()), uuid.New(), uuid.New()
	own, _ := dir.Save(mine, "a.txt", []byte("mine"))
	foreign, _ := dir.Save(theirs, "a.txt", []byte("theirs"))
	if data, err := dir.Read(mine, own); string(data) != "mine" {
		t.Fatalf("got %q, %v", data, err)
	}
	if err := os.Symlink(foreign, own+".link"); err != nil {
		t.Fatal(err)
	}
	climbing := dir.Of(mine) + "/.." + strings.TrimPrefix(foreign, string(dir))
	for _, path := range []string{foreign, climbing, own + ".link", own + ".gone", filepath.Dir(own), "a.txt", ""} {
		if data, err := dir.Read(mine, path); err == nil || fault.From(err).Code != "bad_upload" {
			t.Errorf("%s: got %q, %v", path, data, err)
		}
	}
}
