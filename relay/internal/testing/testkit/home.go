package testkit

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"commander/shared/testtool"
)

const (
	apiKey = "sk-ant-dummy-00000000000000000000"
	// allowedRunner runs its argument in a shell. Claude's settings let it do so unasked.
	allowedRunner = "scripted"
)

// Home is a scratch user, for whom every CLI is ready to answer a prompt.
type Home struct {
	// Dir is HOME. The CLIs trust Repo, a git repository inside it with one commit on main.
	Dir, Repo             string
	ClaudeRoot, CodexRoot string
	// Env is the user's whole environment. The pinned CLIs come first on its PATH.
	Env           []string
	Claude, Codex *API

	OpenCodeRoot string // its data folder
	OpenCode     *API

	GeminiRoot string
	Gemini     *API
}

// NewHome returns a home that goes when the test ends.
func NewHome(t testing.TB) *Home {
	t.Helper()
	h, err := OpenHome()
	if err != nil {
		t.Fatalf("testkit: %v", err)
	}
	t.Cleanup(func() {
		if err := h.Close(); err != nil {
			t.Errorf("testkit: %v", err)
		}
	})
	return h
}

// OpenHome is NewHome for a program that is not a test. Close the home when done.
func OpenHome() (*Home, error) {
	if os.Getenv(stageVar) != isolated {
		return nil, errors.New("TestMain must call testkit.Main")
	}
	// Short, because the CLIs put sockets below it.
	dir, err := os.MkdirTemp("", "home")
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, err
	}
	h := &Home{
		Dir:        dir,
		Repo:       filepath.Join(dir, "shop-api"),
		ClaudeRoot: filepath.Join(dir, ".claude"),
		CodexRoot:  filepath.Join(dir, ".codex"),
	}
	h.Claude, h.Codex = ClaudeAPI(h.Repo), CodexAPI()
	h.Env = slices.Clip([]string{
		"HOME=" + dir,
		"TMPDIR=" + filepath.Join(dir, "tmp"),
		"PATH=" + filepath.Join(dir, "bin") + ":/usr/bin:/bin:/usr/sbin",
		"USER=demo",
		"SHELL=/bin/bash",
		"TERM=xterm-256color",
		"LANG=C.UTF-8",
		"CLAUDE_CONFIG_DIR=" + h.ClaudeRoot,
		"CODEX_HOME=" + h.CodexRoot,
		"ANTHROPIC_API_KEY=" + apiKey,
		"ANTHROPIC_BASE_URL=" + h.Claude.URL,
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"DISABLE_AUTOUPDATER=1",
		"AWS_EC2_METADATA_DISABLED=true",
	})
	if err := errors.Join(h.furnish(), h.addOpenCode(), h.addGemini()); err != nil {
		return nil, errors.Join(err, h.Close())
	}
	return h, nil
}

// API returns the scripted model API of an agent.
func (h *Home) API(agent string) *API {
	return map[string]*API{"claude": h.Claude, "codex": h.Codex, "opencode": h.OpenCode, "gemini": h.Gemini}[agent]
}

// Command prepares a program to run as the user, in Repo.
func (h *Home) Command(ctx context.Context, name string, args ...string) *exec.Cmd {
	if own, err := exec.LookPath(filepath.Join(h.Dir, "bin", name)); err == nil {
		name = own
	}
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = h.Repo, h.Env, 5*time.Second
	return cmd
}

// SeedClaude makes root ready for use, as another account for instance. It trusts Repo and the given directories.
func (h *Home) SeedClaude(root string, trusted ...string) error {
	projects := object{}
	for _, dir := range append(trusted, h.Repo) {
		projects[dir] = object{"hasTrustDialogAccepted": true}
	}
	state := object{
		"hasCompletedOnboarding": true, "projects": projects,
		"customApiKeyResponses": object{"approved": []string{apiKey[len(apiKey)-20:]}, "rejected": []string{}},
	}
	settings := object{"permissions": object{"allow": []string{"Bash(" + allowedRunner + ":*)"}}}
	return errors.Join(write(root, ".claude.json", jsonText(state)), write(root, "settings.json", jsonText(settings)))
}

// SeedCodex is SeedClaude for Codex.
func (h *Home) SeedCodex(root string, trusted ...string) error {
	config := fmt.Sprintf(`model = "mock-model"
model_provider = "mock"
check_for_update_on_startup = false
[features]
daemon_auto_start = false
[model_providers.mock]
name = "mock"
base_url = "%s/v1"
wire_api = "responses"
`, h.Codex.URL)
	for _, dir := range append(trusted, h.Repo) {
		config += fmt.Sprintf("[projects.%s]\ntrust_level = \"trusted\"\n", jsonText(dir))
	}
	return write(root, "config.toml", config)
}

// SeedCorpus copies the transcripts in shared/transcript/testdata/corpus into the roots.
func (h *Home) SeedCorpus() error {
	checkout, err := testtool.Root()
	if err != nil {
		return err
	}
	corpus := filepath.Join(checkout, "shared", "transcript", "testdata", "corpus")
	return errors.Join(
		os.CopyFS(h.ClaudeRoot, os.DirFS(filepath.Join(corpus, "claude"))),
		os.CopyFS(h.CodexRoot, os.DirFS(filepath.Join(corpus, "codex"))))
}

// Close kills what still runs as the user, stops the APIs and removes the files.
func (h *Home) Close() error {
	h.Claude.Close()
	h.Codex.Close()
	h.OpenCode.Close()
	h.Gemini.Close()
	var err error
	// A process may write a last file, or start another, as it is killed.
	for range 20 {
		if !h.killStrays() {
			if err = os.RemoveAll(h.Dir); err == nil {
				break
			}
		}
		time.Sleep(50 * time.Millisecond)
	}
	return err
}

// killStrays knows the user's processes by their HOME, which nothing else has.
func (h *Home) killStrays() (found bool) {
	all, _ := process.Processes()
	for _, p := range all {
		env, _ := p.Environ() // another user's cannot be read
		if slices.Contains(env, "HOME="+h.Dir) && p.Kill() == nil {
			found = true
		}
	}
	return found
}

func (h *Home) furnish() error {
	bin := filepath.Join(h.Dir, "bin")
	err := errors.Join(
		os.Mkdir(filepath.Join(h.Dir, "tmp"), 0o700),
		write(bin, allowedRunner, "#!/bin/sh\nexec /bin/bash -c \"$1\"\n"),
		os.Chmod(filepath.Join(bin, allowedRunner), 0o700),
		write(h.Dir, ".gitconfig", "[user]\nname = demo\nemail = demo@example.com\n"),
		write(h.Repo, "README.md", "# shop-api\n"),
		h.SeedClaude(h.ClaudeRoot), h.SeedCodex(h.CodexRoot),
		// Without CLAUDE_CONFIG_DIR, Claude looks beside its root.
		os.Symlink(filepath.Join(h.ClaudeRoot, ".claude.json"), filepath.Join(h.Dir, ".claude.json")),
	)
	if err != nil {
		return err
	}
	for name, find := range map[string]func(string) (string, error){
		"claude": testtool.Path, "codex": testtool.Path, "node": exec.LookPath, "git": exec.LookPath,
	} {
		path, err := find(name)
		if err == nil {
			err = os.Symlink(path, filepath.Join(bin, name))
		}
		if err != nil {
			return err
		}
	}
	git := h.Command(context.Background(), "/bin/sh", "-c", "git init -qb main && git add . && git commit -qm init")
	if out, err := git.CombinedOutput(); err != nil {
		return fmt.Errorf("make the repository: %w: %s", err, out)
	}
	return nil
}

func write(dir, name, content string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600)
}
