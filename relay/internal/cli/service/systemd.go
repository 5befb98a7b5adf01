package service

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"commander/relay/internal/agent"
)

const unit = "commander.service"

const unitText = `# Written by "commander service install". Run that again to change it.
[Unit]
Description=Commander
StartLimitIntervalSec=0

[Service]
ExecStart=%s
EnvironmentFile=%s
# Not always, or "commander shutdown" would be undone.
Restart=on-failure
RestartSec=5
# Only the server is ended. The host, with its agents and their daemons, outlives it.
KillMode=process
TimeoutStopSec=%d
# When the kernel kills an agent's tool for want of memory, the other sessions carry on. systemd-oomd ignores this.
OOMPolicy=continue

[Install]
WantedBy=default.target
`

type systemd struct{ env agent.Environment }

// The environment has a file of its own because `systemctl show` prints all that is in a unit.
func (s systemd) paths() []string {
	config := s.env.Get("XDG_CONFIG_HOME")
	if !filepath.IsAbs(config) {
		config = filepath.Join(s.env.Get("HOME"), ".config")
	}
	return []string{filepath.Join(config, "systemd", "user", unit), filepath.Join(config, "commander", "service.env")}
}

var (
	noSpecifiers = strings.NewReplacer("%", "%%")
	noVariables  = strings.NewReplacer("%", "%%", "$", "$$")
	inEnvFile    = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`")
)

func (s systemd) render(spec Spec) ([]string, error) {
	if strings.ContainsAny(spec.Program, "\"'\\\n\t") {
		return nil, fmt.Errorf("systemd cannot run a program from %q; "+
			"install Commander where the path has no quote or backslash", spec.Program)
	}
	words := []string{strconv.Quote(noSpecifiers.Replace(spec.Program))} // systemd reads C's escapes, as Go writes them
	for _, arg := range spec.Args {
		words = append(words, strconv.Quote(noVariables.Replace(arg)))
	}
	var env strings.Builder
	for _, entry := range spec.Env {
		name, value, _ := strings.Cut(entry, "=")
		fmt.Fprintf(&env, "%s=\"%s\"\n", name, inEnvFile.Replace(value))
	}
	return []string{
		fmt.Sprintf(unitText, strings.Join(words, " "), noSpecifiers.Replace(s.paths()[1]), stopSeconds),
		env.String(),
	}, nil
}

func (s systemd) control(ctx context.Context, args ...string) (string, error) {
	return run(ctx, s.env, "systemctl", append([]string{"--user"}, args...)...)
}

func (s systemd) reach(ctx context.Context) error {
	if _, err := s.control(ctx, "show", "--property=Version"); err != nil {
		return fmt.Errorf("this login has no systemd user manager; log in directly, not through su or sudo, "+
			"or run `commander serve` under your own supervisor: %w", err)
	}
	return nil
}

func (s systemd) start(ctx context.Context) error {
	for _, args := range [][]string{{"daemon-reload"}, {"enable", unit}, {"restart", unit}} {
		if _, err := s.control(ctx, args...); err != nil {
			return err
		}
	}
	return nil
}

func (s systemd) stop(ctx context.Context) error {
	_, err := s.control(ctx, "disable", "--now", unit)
	return err
}

func (s systemd) status(ctx context.Context) (Status, error) {
	state, err := s.control(ctx, "show", "--property=SubState", "--value", unit)
	status := Status{Running: state == "running", State: state, Logs: "journalctl --user --unit " + unit}
	user := strconv.Itoa(os.Getuid())
	linger, _ := run(ctx, s.env, "loginctl", "show-user", user, "--property=Linger", "--value") // unknown counts as no
	if linger != "yes" {
		status.Advice = "It stops when you log out. " +
			"To keep it running, and start it at boot, run: loginctl enable-linger"
	}
	return status, err
}
