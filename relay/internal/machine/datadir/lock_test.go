package datadir

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"commander/relay/internal/testing/must"
)

func TestOnlyALockThatIsTakenIsBlamedOnAnotherCommander(t *testing.T) {
	dir := Dir(t.TempDir())
	unlock := must.Get(dir.Lock())
	defer unlock()
	_, err := dir.Lock()
	if err == nil || !strings.Contains(err.Error(), fmt.Sprintf("another Commander (pid %d)", os.Getpid())) {
		t.Errorf("a second lock gave %v", err)
	}
	if err := dir.explainLock(syscall.ENOLCK); !strings.Contains(err.Error(), "local disk") {
		t.Errorf("a disk without locks gave %v", err)
	}
}
