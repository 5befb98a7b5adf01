package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"commander/relay/internal/agent"
	"commander/relay/internal/agent/registry"
)

// tools is a folder that scripts/fetch-tools installs into.
type tools string

func (t tools) path(program string) string { return filepath.Join(string(t), "bin", program) }

func (t tools) command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "COMMANDER_TOOLS="+string(t)), os.Stderr
	return cmd
}

// withNewest returns tools like t, but with the newest version of each agent's CLI, and a line about each agent.
func (t tools) withNewest(ctx context.Context) (newest tools, changes []string, err error) {
	newest = tools(filepath.Join(string(t), "latest"))
	if err := newest.linkTo(t); err != nil {
		return "", nil, err
	}
	for _, a := range registry.All() {
		if traits := a.Traits(); traits.Package != "" {
			change, err := newest.update(ctx, traits, t)
			if err != nil {
				return "", nil, fmt.Errorf("%s: %w", traits.Package, err)
			}
			changes = append(changes, change)
		}
	}
	return newest, changes, nil
}

// linkTo gives t every program of other, in place of its own.
func (t tools) linkTo(other tools) error {
	programs, err := fs.Glob(os.DirFS(other.path("")), "*")
	err = errors.Join(err, os.RemoveAll(t.path("")), os.MkdirAll(t.path(""), 0o750))
	for _, program := range programs {
		err = errors.Join(err, os.Symlink(other.path(program), t.path(program)))
	}
	return err
}

// update installs the newest version of one CLI, and says how it differs from the pinned one.
func (t tools) update(ctx context.Context, cli agent.Traits, pinned tools) (string, error) {
	said, err := t.command(ctx, "npm", "view", cli.Package, "version").Output()
	if err != nil {
		return "", fmt.Errorf("npm did not say its newest version: %w", err)
	}
	version := strings.TrimSpace(string(said))
	if version == cli.Tested {
		return fmt.Sprintf("%s: %s is the newest.", cli.Title, version), nil
	}
	if err := t.command(ctx, "scripts/fetch-tools", cli.Program+"@"+version).Run(); err != nil {
		return "", fmt.Errorf("%s was not installed: %w", version, err)
	}
	before, errBefore := pinned.help(ctx, cli.Program)
	after, errAfter := t.help(ctx, cli.Program)
	change := fmt.Sprintf("%s: %s is pinned, and %s is the newest. %s",
		cli.Title, cli.Tested, version, compareFlags(before, after))
	return change, errors.Join(errBefore, errAfter)
}

// help has a copy of this program run the CLI, since isolation takes a process of its own.
func (t tools) help(ctx context.Context, program string) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	text, err := t.command(ctx, self, "-help-of", t.path(program)).Output()
	return string(text), err
}

func printHelp(ctx context.Context, program string) error {
	cmd := exec.CommandContext(ctx, program, "--help")
	cmd.Dir = os.Getenv("HOME")
	text, err := cmd.CombinedOutput()
	if err != nil {
		return fmt.Errorf("%s --help: %w: %s", program, err, text)
	}
	_, err = os.Stdout.Write(text)
	return err
}

var longFlag = regexp.MustCompile(`--[a-zA-Z][\w-]*`)

// compareFlags says which flags one help text has and the other lacks.
func compareFlags(before, after string) string {
	only := func(in, notIn string) string {
		others := longFlag.FindAllString(notIn, -1)
		isInBoth := func(flag string) bool { return slices.Contains(others, flag) }
		flags := slices.DeleteFunc(longFlag.FindAllString(in, -1), isInBoth)
		if len(flags) == 0 {
			return "none"
		}
		slices.Sort(flags)
		return strings.Join(slices.Compact(flags), " ")
	}
	return fmt.Sprintf("New flags: %s. Flags that are gone: %s.", only(after, before), only(before, after))
}
