package folders

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"commander/shared/model"
)

func scratch(t *testing.T) string {
	t.Helper()
	home, _ := filepath.EvalSymlinks(t.TempDir())
	for _, err := range []error{
		os.MkdirAll(home+"/my app/.git", 0o700), os.Mkdir(home+"/Zoo", 0o700), os.WriteFile(home+"/file", nil, 0o600),
		os.Symlink("my app", home+"/link"), os.Symlink("nowhere", home+"/broken"),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	return home
}

func TestAPathIsTakenAsPeopleTypeIt(t *testing.T) {
	home := scratch(t)
	for _, typed := range []string{
		"~/my app", "~/my app/", ` "~/my app" `, "'" + home + "/my app/'\r\n", "“~/my app”",
		`~/my\ app`, "~/link", "file://" + home + "/my%20app",
	} {
		if got, err := Home(home).Resolve(typed); got != home+"/my app" {
			t.Errorf("%q: got %q, %v", typed, got, err)
		}
	}
	for typed, cause := range map[string]string{
		"":       "not a full path",
		"src":    "not a full path",
		"~/gone": "does not exist",
		"~/file": "is a file",
		"/a\x00": "cannot be opened",
	} {
		if _, err := Home(home).Resolve(typed); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: got %v, want %q", typed, err, cause)
		}
	}
}

func TestOnlyFoldersAreListed(t *testing.T) {
	home := scratch(t)
	want := []model.Folder{
		{Name: "link", Path: home + "/link", Git: true},
		{Name: "my app", Path: home + "/my app", Git: true},
		{Name: "Zoo", Path: home + "/Zoo"},
	}
	got, err := Home(home).List("")
	if err != nil || !slices.Equal(got.Folders, want) || got.Parent != filepath.Dir(home) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAFileThatIsNamedFileIsNoURL(t *testing.T) {
	home := scratch(t)
	got, err := Home(home).ReadSource(home, "file:12")
	if err != nil || got.Path != home+"/file" {
		t.Errorf("got %+v, %v", got, err)
	}
}
