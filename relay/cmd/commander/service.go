package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"commander/relay/internal/agent"
	"commander/relay/internal/agent/registry"
	"commander/relay/internal/cli/service"
)

type serviceCommand struct {
	Install   serviceInstall   `cmd:"" help:"Run serve now and at every login, with these flags and your PATH. On a machine that has joined, run join."`
	Status    serviceStatus    `cmd:"" help:"Say whether the service runs. The exit code is 1 if it does not."`
	Uninstall serviceUninstall `cmd:"" help:"Stop the service and remove it. Your data stays."`
}

type serviceInstall struct {
	Serve   serveCommand `embed:""`
	KeepEnv []string     `placeholder:"NAME" help:"Another of this shell's variables for the service to have, such as ANTHROPIC_*."`
}

var (
	// keptEnv decide which programs and accounts a session gets.
	keptEnv = []string{"PATH", "SHELL", "LANG", "LC_ALL", "LC_CTYPE", "XDG_DATA_HOME", "XDG_CONFIG_HOME"}
	// missedEnv are those that a service may need, but that are not written to disk unasked.
	missedEnv = []string{"AWS_*", "*_PROXY", "*_proxy"}
)

// startedAfter is how long a service must last to count as started.
// A port or a data directory that is taken ends it sooner.
const startedAfter = 2 * time.Second

func (c *serviceInstall) Run(ctx context.Context, parsed *kong.Context) error {
	env := agent.Environment(os.Environ())
	spec, err := c.spec(parsed, env)
	if err != nil {
		return err
	}
	s, err := service.For(runtime.GOOS, env)
	if err != nil {
		return err
	}
	if err := s.Install(ctx, spec); err != nil {
		return err
	}
	if missed := missedVariables(env, spec); len(missed) > 0 {
		const advice = "The service does not have your %s. If it needs any, install again with --keep-env NAME.\n"
		fmt.Fprintf(parsed.Stdout, advice, strings.Join(missed, ", "))
	}
	time.Sleep(startedAfter)
	return reportService(ctx, s, parsed.Stdout)
}

// missedVariables names those of this shell's variables that the service may need, and does not get.
func missedVariables(env agent.Environment, spec service.Spec) (names []string) {
	for _, entry := range env.Only(slices.Concat(missedEnv, signInVariables())...) {
		if !slices.Contains(spec.Env, entry) {
			name, _, _ := strings.Cut(entry, "=")
			names = append(names, name)
		}
	}
	return names
}

func (c *serviceInstall) spec(parsed *kong.Context, env agent.Environment) (spec service.Spec, err error) {
	args, secrets, err := c.Serve.repeated(parsed, env)
	if err != nil {
		return spec, err
	}
	// The name that it was run by outlasts an upgrade, which the target of a package manager's link does not.
	if spec.Program, err = exec.LookPath(os.Args[0]); err != nil {
		return spec, err
	}
	if spec.Program, err = filepath.Abs(spec.Program); err != nil {
		return spec, err
	}
	kept := env.Only(slices.Concat(keptEnv, rootVariables(), c.KeepEnv, c.Serve.PassEnv)...)
	spec.Args, spec.Env = args, append(kept.Without("COMMANDER_*"), secrets...)
	return spec, nil
}

type serviceStatus struct{}

func (serviceStatus) Run(ctx context.Context, parsed *kong.Context) error {
	s, err := service.For(runtime.GOOS, os.Environ())
	if err != nil {
		return err
	}
	return reportService(ctx, s, parsed.Stdout)
}

func reportService(ctx context.Context, s service.Service, w io.Writer) error {
	status, err := s.Status(ctx)
	switch {
	case err != nil:
		return err
	case !status.Installed:
		return errors.New("the service is not installed; run `commander service install`")
	case !status.Running:
		return fmt.Errorf("the service is installed but not running (%s); "+
			"stop any other `commander serve`, or see why with: %s", status.State, status.Logs)
	}
	fmt.Fprintln(w, "The service is running. Sign in with `commander open`.")
	fmt.Fprintf(w, "  File: %s\n  Logs: %s\n", status.File, status.Logs)
	if status.Advice != "" {
		fmt.Fprintln(w, status.Advice)
	}
	return nil
}

type serviceUninstall struct{}

func (serviceUninstall) Run(ctx context.Context, parsed *kong.Context) error {
	s, err := service.For(runtime.GOOS, os.Environ())
	if err != nil {
		return err
	}
	was, err := s.Uninstall(ctx)
	switch {
	case err != nil:
		return err
	case was:
		fmt.Fprintln(parsed.Stdout, "The service is removed, and your data is where it was. "+
			"Agents that were running go on for now; `commander shutdown` parks them.")
	default:
		fmt.Fprintln(parsed.Stdout, "The service was not installed.")
	}
	return nil
}

func rootVariables() (names []string) {
	for _, a := range registry.All() {
		if name := a.Traits().RootVariable; name != "" {
			names = append(names, name)
		}
	}
	return names
}

func signInVariables() (patterns []string) {
	for _, a := range registry.All() {
		patterns = append(patterns, a.Traits().SignIn...)
	}
	return patterns
}
