package furnish

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"commander/relay/internal/agent"
	"commander/relay/internal/machine"
	"commander/relay/internal/machine/git"
	"commander/shared/model"
)

// asSaved returns the forms in which editors save a text.
func asSaved(t *testing.T, text string) map[string]string {
	t.Helper()
	windows := strings.ReplaceAll(text, "\n", "\r\n")
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	if err != nil {
		t.Fatal(err)
	}
	return map[string]string{
		"clean":        text,
		"BOM and CRLF": "\ufeff" + windows,
		"CR":           strings.ReplaceAll(text, "\n", "\r"),
		"UTF-16":       wide,
		"no last line": strings.TrimSuffix(text, "\n"),
		"blank lines":  "\n \n" + text + "\n\t\n",
	}
}

func placeWith(t *testing.T, name, text string) Place {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Place{dir, "."}
}

func TestScriptsAreReadAsPeopleSaveThem(t *testing.T) {
	want := model.Scripts{Setup: "npm ci\necho é", Check: `test "$PORT"`}
	const clean = "# Ours\n[scripts] \n  setup = \"\"\"\nnpm ci\necho é\n\"\"\"\ncheck='test \"$PORT\"' # quick\n"
	forms := asSaved(t, clean)
	forms["pasted"] = strings.ReplaceAll(forms["clean"], " ", "\u00a0")
	forms["dotted"] = "scripts.setup = \"npm ci\\necho é\"\nscripts.check = 'test \"$PORT\"'"
	forms["inline"] = "scripts = { setup = \"npm ci\\necho é\", check = 'test \"$PORT\"' }"
	for form, text := range forms {
		if got := ReadWishes(placeWith(t, scriptsFile, text)); got.Scripts != want || len(got.Problems) > 0 {
			t.Errorf("%s: %+v", form, got)
		}
	}
}

func TestPatternsAreReadAsPeopleSaveThem(t *testing.T) {
	want := []string{".env", "/config/local.json", "!.env.test", `a\ `, `\#b`}
	for form, text := range asSaved(t, ".env \n# Ours\n\t./config/local.json\n!.env.test\na\\ \n\\#b\n") {
		if got, problems := placeWith(t, includeFile, text).includes(); !slices.Equal(got, want) || len(problems) > 0 {
			t.Errorf("%s: %q, %q", form, got, problems)
		}
	}
}

func TestAMistakeNamesItsLine(t *testing.T) {
	for _, c := range []struct{ file, text, want string }{
		{scriptsFile, "[scripts]\r\n\r\nsetup = npm install", "line 3: "},
		{scriptsFile, "[scripts]\nsetup = “npm install”", "straight quotes"},
		{scriptsFile, "[scripts]\nsetup = \"open\nrun = 'x'", "line 2: "},
		{scriptsFile, "[scripts]\nrun = 'a'\nrun = 'b'", "line 3: "},
		{scriptsFile, "[scripts]\nrun = 'a'\n[scripts]", "line 3: "},
		{scriptsFile, "[scripts]\nrun = 'a'\nsetpu = 'b'", `line 3: "scripts.setpu" is not known`},
		{scriptsFile, "\nsetup = 'a'", `line 2: "setup" is not known`},
		{scriptsFile, "[scripts]\nsetup = ['a', 'b']", `line 2: "scripts.setup" must be a command`},
		{scriptsFile, "[scripts]\nsetup = \"rm x\\recho hi\"", `line 2: "scripts.setup" holds a control character`},
		{scriptsFile, "[scripts]\nsetup = 'caf\xe9'", "line 2: "},
		{scriptsFile, strings.Repeat("#", maxFileBytes+1), "larger than 256 KiB"},
		{includeFile, ".env\n../.ssh/*", `line 2: "../.ssh/*" leads outside`},
		{includeFile, "~/.aws", "line 1: "},
		{includeFile, "\n\nconfig\\local.json", "line 3: "},
		{includeFile, "a[bc", "line 1: "},
		{includeFile, "a\ncaf\xe9", "line 2: "},
	} {
		problems := ReadWishes(placeWith(t, c.file, c.text)).Problems
		if len(problems) != 1 || !strings.HasPrefix(problems[0], c.file) || !strings.Contains(problems[0], c.want) {
			t.Errorf("%.50q: %q, want %q", c.text, problems, c.want)
		}
	}
}

// checkouts is a repository with one worktree, side by side in a scratch home.
type checkouts struct {
	t    *testing.T
	home string
	env  agent.Environment
}

func newCheckouts(t *testing.T, script string) checkouts {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	c := checkouts{t, home, agent.Environment{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}}
	c.sh(`git config --global user.name demo; git config --global user.email demo@example.com
		mkdir outside; echo secret > outside/key; git init -q main; cd main
		branch() { git add .; git commit -qm first; git worktree add -q ../worktree; }
		` + script)
	return c
}

func (c checkouts) sh(script string) string {
	c.t.Helper()
	cmd := exec.CommandContext(c.t.Context(), "/bin/sh", "-ec", script)
	cmd.Dir, cmd.Env = c.home, c.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		c.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

// copy copies for the project in a folder of the repository. It returns the warnings, and what is then untracked.
func (c checkouts) copy(folder string) (warnings, files string) {
	c.t.Helper()
	ctx := c.t.Context()
	from, err := git.Open(ctx, c.env, filepath.Join(c.home, "main", folder))
	if err != nil {
		c.t.Fatal(err)
	}
	left, err := CopyIncluded(ctx, from, func() (git.Repo, error) {
		return git.Open(ctx, c.env, filepath.Join(c.home, "worktree", folder))
	})
	if err != nil {
		c.t.Fatal(err)
	}
	return strings.Join(left, "\n"), strings.ReplaceAll(c.sh("git -C worktree ls-files -z --others"), "\x00", "|")
}

func TestOnlyIgnoredFilesThatMatchAreCopied(t *testing.T) {
	c := newCheckouts(t, `printf '*.env\ncache/\nother\n' > .gitignore
		printf '*.env\n!test.env\ncache/\ndraft\n' > .worktreeinclude
		echo committed > tracked.env; git add -f tracked.env; branch
		mkdir -p cache/deep sub; echo changed > tracked.env
		for name in .env ':(top) é.env' sub/.env test.env other draft cache/deep/tool; do echo main > "$name"; done
		chmod 600 .env; chmod 755 cache/deep/tool; echo mine > ../worktree/own.env; echo main > own.env`)
	for range 2 {
		warnings, files := c.copy(".")
		if want := ".env|:(top) é.env|cache/deep/tool|own.env|sub/.env|"; files != want || warnings != "" {
			t.Errorf("copied %q with the warnings %q, want %q", files, warnings, want)
		}
	}
	got := c.sh(`cd worktree; cat .env own.env tracked.env; ls -l .env cache/deep/tool | cut -c1-10`)
	if want := "main\nmine\ncommitted\n-rw-------\n-rwxr-xr-x\n"; got != want {
		t.Errorf("the worktree has %q, want %q", got, want)
	}
}

func TestCopyingReachesOutsideNeitherCheckout(t *testing.T) {
	c := newCheckouts(t, `printf '*.env\nlinked\n' > .gitignore; ln -s ../outside was-link; branch
		printf '*.env\nlinked\nlinked/*\n../outside/key\n%s/outside/key\n' "$HOME" > .worktreeinclude
		ln -s ../outside linked; ln -s "$HOME/outside/key" out.env; ln -s nowhere broken.env; mkfifo pipe.env
		echo real > real.env; ln -s "$PWD/real.env" in.env
		rm was-link; mkdir was-link; echo planted > was-link/a.env
		echo late >> .gitignore; echo late >> .worktreeinclude; touch late`)
	warnings, files := c.copy(".")
	if want := "in.env|real.env|"; files != want {
		t.Errorf("copied %q, want %q", files, want)
	}
	for _, name := range []string{"linked", "out.env", "broken.env", "was-link/a.env", "late"} {
		if !strings.Contains(warnings, `"`+name+`" was not copied`) {
			t.Errorf("no warning names %s:\n%s", name, warnings)
		}
	}
	if got := c.sh("ls outside; readlink worktree/in.env"); got != "key\nreal.env\n" {
		t.Errorf("got %q", got)
	}
}

func TestAFileThatIsALinkToTheOutsideIsNotRead(t *testing.T) {
	c := newCheckouts(t, `ln -s ../outside/key .commander.toml; mkfifo .worktreeinclude`)
	got := ReadWishes(Place{filepath.Join(c.home, "main"), "."})
	want := machine.Wishes{Problems: []string{
		".commander.toml cannot be read: path escapes from parent",
		".worktreeinclude cannot be read: it is not a plain file",
	}}
	if !slices.Equal(got.Problems, want.Problems) {
		t.Errorf("got %q", got.Problems)
	}
}

func TestAProjectInASubfolderHasPatternsOfItsOwn(t *testing.T) {
	c := newCheckouts(t, `echo '*.env' > .gitignore; mkdir -p 'a[1]/deep'
		printf '.env\n/top.env\n' > 'a[1]/.worktreeinclude'
		branch; touch .env 'a[1]/.env' 'a[1]/top.env' 'a[1]/deep/.env' 'a[1]/deep/top.env'`)
	if _, files := c.copy("a[1]"); files != "a[1]/.env|a[1]/deep/.env|a[1]/top.env|" {
		t.Errorf("copied %q", files)
	}
}
