package handoff_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/machine/handoff"
	"commander/relay/internal/testing/must"
)

func TestABriefIsPrivateIsReplacedAndIsKeptForAWeek(t *testing.T) {
	t.Parallel()
	dir, id := handoff.Dir(filepath.Join(t.TempDir(), "briefs")), uuid.New()
	must.Succeed(t, dir.Sweep(time.Now()))
	_, err := dir.Save(id, "old")
	must.Succeed(t, err)
	path, err := dir.Save(id, "new")
	must.Succeed(t, err)
	must.Succeed(t, dir.Sweep(time.Now().AddDate(0, 0, 6)))
	text, err := os.ReadFile(path)
	must.Succeed(t, err)
	info, err := os.Stat(path)
	must.Succeed(t, err)
	if string(text) != "new" || info.Mode().Perm() != 0o600 {
		t.Errorf("the file has %q and mode %v", text, info.Mode())
	}
	must.Succeed(t, dir.Sweep(time.Now().AddDate(0, 0, 8)))
	if left, _ := os.ReadDir(string(dir)); len(left) > 0 {
		t.Errorf("after a week there is still %v", left)
	}
}
