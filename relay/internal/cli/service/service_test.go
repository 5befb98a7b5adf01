package service_test

import (
	"encoding/xml"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"commander/relay/internal/agent"
	"commander/relay/internal/cli/service"
)

const secret = "pa\"ss $w`o`rd\\ <&>\n%h"

var spec = service.Spec{
	Program: "/opt/my tools/100%/commander",
	Args:    []string{"serve", `--node=a "b" $HOME %h \ <é>`},
	Env:     agent.Environment{"PATH=/my bin:/usr/bin", "COMMANDER_DATABASE_URL=" + secret},
}

// user is a scratch home whose PATH has only a scripted service manager, which records its calls.
type user struct {
	service.Service
	t    *testing.T
	home string
}

func newUser(t *testing.T, goos string, programs map[string]string) user {
	home, bin := t.TempDir(), t.TempDir()
	for name, script := range programs {
		program := "#!/bin/sh\necho \"$*\" >>\"$HOME/calls\"\n" + script
		if err := os.WriteFile(filepath.Join(bin, name), []byte(program), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	s, err := service.For(goos, agent.Environment{"HOME=" + home, "PATH=" + bin})
	if err != nil {
		t.Fatal(err)
	}
	return user{s, t, home}
}

func (u user) read(path string) string {
	u.t.Helper()
	data, err := os.ReadFile(filepath.Join(u.home, path))
	if err != nil {
		u.t.Fatal(err)
	}
	return string(data)
}

// has fails the test unless the file has each text, in order.
func (u user) has(path string, texts ...string) {
	u.t.Helper()
	rest := u.read(path)
	for _, text := range texts {
		var found bool
		if _, rest, found = strings.Cut(rest, text); !found {
			u.t.Fatalf("%s lacks %q:\n%s", path, text, u.read(path))
		}
	}
}

// files counts the service's files, each of which must be the user's alone.
func (u user) files() (n int) {
	u.t.Helper()
	err := filepath.Walk(u.home, func(path string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() && filepath.Dir(path) != u.home {
			if n++; info.Mode().Perm() != 0o600 {
				u.t.Errorf("%s has mode %s", path, info.Mode())
			}
		}
		return err
	})
	if err != nil {
		u.t.Fatal(err)
	}
	return n
}

func (u user) install(files int) service.Status {
	u.t.Helper()
	if err := u.Install(u.t.Context(), spec); err != nil {
		u.t.Fatal(err)
	}
	status, err := u.Status(u.t.Context())
	if err != nil || !status.Installed || !status.Running || u.files() != files {
		u.t.Fatalf("status %+v, error %v, %d files", status, err, u.files())
	}
	return status
}

func (u user) uninstall() {
	u.t.Helper()
	for _, want := range []bool{true, false} {
		if was, err := u.Uninstall(u.t.Context()); err != nil || was != want || u.files() > 0 {
			u.t.Fatalf("uninstalling gave %v, %v, and left %d files", was, err, u.files())
		}
	}
	if status, err := u.Status(u.t.Context()); err != nil || status.Installed {
		u.t.Fatalf("status %+v, error %v", status, err)
	}
}

func TestSystemdGetsAUnitAndAPrivateEnvironment(t *testing.T) {
	u := newUser(t, "linux", map[string]string{"systemctl": "echo running", "loginctl": "echo no"})
	if status := u.install(2); !strings.Contains(status.Advice, "enable-linger") {
		t.Errorf("the advice is %q", status.Advice)
	}
	const unit, envFile = ".config/systemd/user/commander.service", ".config/commander/service.env"
	u.has(
		unit,
		`ExecStart="/opt/my tools/100%%/commander" "serve" "--node=a \"b\" $$HOME %%h \\ <é>"`+"\n",
		"EnvironmentFile="+filepath.Join(u.home, envFile)+"\n",
		"Restart=on-failure",
		"KillMode=process",
		"TimeoutStopSec=90",
		"WantedBy=default.target",
	)
	if strings.Contains(u.read(unit), "DATABASE") {
		t.Error("the unit has a secret")
	}
	// systemd reads double quotes as a shell does.
	const printBoth = `. "$0"; printf %s "$PATH|$COMMANDER_DATABASE_URL"`
	read := exec.Command("/bin/sh", "-c", printBoth, filepath.Join(u.home, envFile))
	read.Env = []string{}
	if out, err := read.Output(); err != nil || string(out) != "/my bin:/usr/bin|"+secret {
		t.Errorf("the environment reads as %q, %v", out, err)
	}
	u.uninstall()
	u.has(
		"calls",
		"--user daemon-reload",
		"--user enable commander.service",
		"--user restart commander.service",
		"--user disable --now commander.service",
	)
}

func TestTheAWSHostSparesWhatTheUserServiceSpares(t *testing.T) {
	u := newUser(t, "linux", map[string]string{"systemctl": "echo running", "loginctl": "echo yes"})
	u.install(2)
	host, err := os.ReadFile("../../../../infra/relay.yaml")
	if err != nil {
		t.Fatal(err)
	}
	for _, setting := range []string{"KillMode=process\n", "OOMPolicy=continue\n"} {
		u.has(".config/systemd/user/commander.service", setting)
		if !strings.Contains(string(host), setting) {
			t.Errorf("infra/relay.yaml lacks %s", setting)
		}
	}
}

func TestLaunchdGetsAPrivatePropertyList(t *testing.T) {
	u := newUser(t, "darwin", map[string]string{"launchctl": `case "$*" in
		bootstrap*) echo up >"$HOME/job" ;;
		bootout*) : >"$HOME/job" ;;
		print*/commander.serve) test -s "$HOME/job" && printf '\tstate = running\n\t\tstate = active\n' ;;
	esac`})
	u.install(1)
	u.install(1)
	const file = "Library/LaunchAgents/commander.serve.plist"
	var plist struct {
		Args   []string `xml:"dict>array>string"`
		Names  []string `xml:"dict>dict>key"`
		Values []string `xml:"dict>dict>string"`
	}
	if err := xml.Unmarshal([]byte(u.read(file)), &plist); err != nil {
		t.Fatal(err)
	}
	hasArgs := slices.Equal(plist.Args, append([]string{spec.Program}, spec.Args...))
	hasNames := slices.Equal(plist.Names, []string{"PATH", "COMMANDER_DATABASE_URL", "SuccessfulExit"})
	hasValues := slices.Equal(plist.Values, []string{"/my bin:/usr/bin", secret})
	if !hasArgs || !hasNames || !hasValues {
		t.Errorf("the list reads as %q", plist)
	}
	u.has(
		file,
		"<key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>",
		"<key>AbandonProcessGroup</key><true/>",
		"<key>ExitTimeOut</key><integer>90<",
	)
	u.uninstall()
	u.has("calls", "bootstrap gui/", file, "bootout gui/", "bootstrap gui/", "bootout gui/")
}

func TestWithoutAServiceManagerNothingIsWritten(t *testing.T) {
	for cause, programs := range map[string]map[string]string{
		"systemctl was not found":  nil,
		"Failed to connect to bus": {"systemctl": "echo Failed to connect to bus >&2; exit 1"},
	} {
		u := newUser(t, "linux", programs)
		if err := u.Install(t.Context(), spec); err == nil || !strings.Contains(err.Error(), cause) || u.files() > 0 {
			t.Errorf("got %v and %d files, want an error about %q", err, u.files(), cause)
		}
	}
}
