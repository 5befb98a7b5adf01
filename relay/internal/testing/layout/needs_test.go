package layout

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"commander/shared/testtool"
)

func TestMakeTestNamesAllThatIsMissingBeforeItDoesAnything(t *testing.T) {
	t.Parallel()
	checkout, err := testtool.Root()
	if err != nil {
		t.Fatal(err)
	}
	bin := t.TempDir()
	for _, name := range []string{"find", "git"} {
		path, err := exec.LookPath(name)
		if err == nil {
			err = os.Symlink(path, filepath.Join(bin, name))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	cmd := exec.CommandContext(t.Context(), "make", "test")
	cmd.Dir = checkout
	cmd.Env = []string{
		"PATH=" + bin,
		"HOME=" + bin,
		"COMMANDER_TEST_CHROMIUM=" + bin + "/none",
		"COMMANDER_TEST_FIREFOX=" + bin + "/none",
	}
	out, err := cmd.CombinedOutput()
	missing, advice, _ := strings.Cut(string(out), "\n")
	want := "lacks: Go, Node.js, a C compiler, zsh, fish, lsof, perl, gh, curl, OpenSSH, Chromium, Firefox 153 or later."
	if runtime.GOOS != "linux" {
		want = strings.Replace(want, "OpenSSH, ", "", 1)
	}
	if err == nil || !strings.Contains(missing, want) || !strings.Contains(advice, " zsh fish ") {
		t.Errorf("got %v:\n%s", err, out)
	}
}
