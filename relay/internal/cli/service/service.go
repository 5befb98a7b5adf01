// Package service keeps `commander serve` running as a user service, under systemd or launchd.
//
//	s, err := service.For(runtime.GOOS, env)
//	err = s.Install(ctx, spec)
//
// Only the user can read its files, and the environment, where secrets belong,
// is on no command line. The service manager signals Commander alone and gives
// it time to park its sessions; the agents' own daemons carry on.
package service

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"commander/relay/internal/agent"
)

// stopSeconds is how long Commander has to park its sessions and stop its database.
const stopSeconds = 90

// Spec is what the service runs.
type Spec struct {
	Program string
	Args    []string
	Env     agent.Environment
}

// Status is how the service is.
type Status struct {
	Installed, Running bool
	// State is in the service manager's words.
	State string
	// File defines the service, and Logs is the command that shows what it printed.
	File, Logs string
	// Advice, if any, says what would stop it from being always on.
	Advice string
}

// system is a service manager.
type system interface {
	// paths are the service's files. The first defines it.
	paths() []string
	// render returns the content of each of paths.
	render(Spec) ([]string, error)
	// reach fails if the manager cannot be used.
	reach(context.Context) error
	// start runs the service from its files, in place of one that is running, and at every login.
	start(context.Context) error
	// stop undoes start. It is idempotent.
	stop(context.Context) error
	status(context.Context) (Status, error)
}

// Service is the user's one Commander service.
type Service struct{ system system }

// For returns the service of the user whose environment env is.
func For(goos string, env agent.Environment) (Service, error) {
	switch {
	case !filepath.IsAbs(env.Get("HOME")):
		return Service{}, errors.New("HOME is not set, so there is nowhere to keep a user service")
	case goos == "darwin":
		return Service{launchd{env}}, nil
	}
	return Service{systemd{env}}, nil
}

// Install writes the service's files and starts it, replacing any earlier one.
func (s Service) Install(ctx context.Context, spec Spec) error {
	contents, err := s.system.render(spec)
	if err != nil {
		return err
	}
	if err := s.system.reach(ctx); err != nil {
		return err
	}
	for i, path := range s.system.paths() {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		private := renameio.WithStaticPermissions(0o600) // whatever an earlier file had
		if err := renameio.WriteFile(path, []byte(contents[i]), 0o600, private); err != nil {
			return err
		}
	}
	return s.system.start(ctx)
}

// Status asks the service manager, if the service is installed.
func (s Service) Status(ctx context.Context) (Status, error) {
	if !s.installed() {
		return Status{}, nil
	}
	status, err := s.system.status(ctx)
	status.Installed, status.File = true, s.system.paths()[0]
	return status, err
}

// Uninstall stops the service and removes its files, and reports whether there was one.
func (s Service) Uninstall(ctx context.Context) (bool, error) {
	if !s.installed() {
		return false, nil
	}
	if err := s.system.stop(ctx); err != nil {
		return true, err
	}
	for _, path := range s.system.paths() {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return true, err
		}
	}
	return true, nil
}

func (s Service) installed() bool {
	_, err := os.Lstat(s.system.paths()[0])
	return err == nil
}

// run runs one of the manager's programs, and returns what it printed.
func run(ctx context.Context, env agent.Environment, name string, args ...string) (string, error) {
	program, ok := env.LookPath(name)
	if !ok {
		return "", fmt.Errorf("%s was not found on the PATH", name)
	}
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = env
	out, err := cmd.CombinedOutput()
	text := strings.TrimSpace(string(out))
	if err != nil {
		return text, fmt.Errorf("`%s %s` failed (%w): %s", name, strings.Join(args, " "), err, text)
	}
	return text, nil
}
