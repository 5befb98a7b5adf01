package git

import (
	"os"
	"path/filepath"
	"testing"

	"commander/relay/internal/testing/must"
)

func TestAFolderThatCannotBeReadIsNotTakenForEmpty(t *testing.T) {
	dir := t.TempDir()
	must.Succeed(t, os.Mkdir(dir+"/empty", 0o700))
	must.Succeed(t, os.Symlink("unreadable", dir+"/unreadable")) // a loop, which not even root can read
	for name, want := range map[string]bool{"empty": true, "absent": true, ".": false, "unreadable": false} {
		if got := isKnownEmpty(filepath.Join(dir, name)); got != want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
