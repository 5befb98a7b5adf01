package hosts

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"commander/relay/internal/agent"
	"commander/relay/internal/agent/registry"
	"commander/relay/internal/host/protocol"
	"commander/relay/internal/host/surface"
	"commander/relay/internal/host/terminal"
	"commander/relay/internal/machine"
	"commander/relay/internal/machine/programs"
	"commander/shared/fault"
	"commander/shared/model"
)

// CheckLaunch implements [machine.Starter].
func (h *Hosts) CheckLaunch(agentName string, launch agent.Launch) error {
	launch.Env = h.Env
	a := registry.Launched(agentName, launch)
	launch, err := h.equipped(a, launch)
	if err == nil {
		_, err = a.Command(launch)
	}
	return err
}

// CheckSurface implements [machine.Starter].
func (*Hosts) CheckSurface(name string) error {
	if name == model.Terminal {
		return terminal.Check()
	}
	return nil
}

// Prepare implements [machine.Starter].
func (h *Hosts) Prepare(ctx context.Context, agentName string, launch agent.Launch) (protocol.Command, error) {
	a := registry.Launched(agentName, launch)
	launch.Env = slices.Concat(h.Env, launch.Env)
	launch.OwnDir = h.DataDir.OwnDir(launch.Root)
	launch, err := h.equipped(a, launch)
	if err != nil {
		return protocol.Command{}, err
	}
	command, err := a.Command(launch)
	if err != nil {
		return protocol.Command{}, err
	}
	name := command.Argv[0]
	path, isFound := command.Env.LookPath(name)
	if !isFound {
		return protocol.Command{}, &machine.NoProgramError{Name: name, Install: a.Traits().Advice()}
	}
	fork, err := prepareFiles(ctx, a, launch, programs.Runner(name, command.Env))
	if err != nil {
		return protocol.Command{}, errSpawn("cannot start %s: %v", name, err).WithCause(err)
	}
	if fork != "" {
		if command, err = a.Command(launch.Resuming(fork)); err != nil {
			return protocol.Command{}, err
		}
	}
	found := protocol.Command{
		Path:        path,
		Argv:        command.Argv,
		Env:         command.Env,
		Keys:        command.Keys,
		Stamp:       stamp(path),
		Fork:        fork,
		TypesPrompt: command.TypesPrompt,
	}
	if command.Before == nil {
		return found, nil
	}
	if output, err := h.runToEnd(ctx, found, launch.Dir, command.Before...); err != nil {
		return found, errSpawn("`%s %s` failed: %s", name, strings.Join(command.Before, " "), output).WithCause(err)
	}
	return found, nil
}

func errSpawn(format string, args ...any) *fault.Error {
	return fault.Conflict(format, args...).WithCode(protocol.SpawnFailed)
}

// prepareFiles lets an [agent.Preparer] do its work.
func prepareFiles(ctx context.Context, a agent.Agent, launch agent.Launch, run agent.Runner) (fork string, err error) {
	preparer, ok := a.(agent.Preparer)
	if !ok {
		return "", nil
	}
	if err := os.MkdirAll(launch.OwnDir, 0o700); err != nil {
		return "", err
	}
	return preparer.Prepare(ctx, launch, run)
}

// tryLimit is how long a program may take to say its version.
const tryLimit = 15 * time.Second

// Try implements [machine.Starter].
func (h *Hosts) Try(ctx context.Context, command protocol.Command, dir string) error {
	ctx, cancel := context.WithTimeout(ctx, tryLimit)
	defer cancel()
	output, err := h.runToEnd(ctx, command, dir, "--version")
	if err == nil && output != "" {
		return nil
	}
	cause := "it prints no version"
	if err != nil {
		cause = strings.TrimSpace(err.Error() + " " + output)
	}
	return errSpawn("%s does not run (%s), so the session keeps its process; "+
		"if it is being upgraded, try again when that has finished", command.Path, cause)
}

// runToEnd runs a command's program with other arguments, and returns its last words.
func (h *Hosts) runToEnd(ctx context.Context, command protocol.Command, dir string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, command.Path, args...)
	// With the marker, the next server ends it if this one dies meanwhile.
	cmd.Env = append(agent.Environment(command.Env).With("PWD", dir), protocol.Marker(h.Instance, "server"))
	cmd.Dir, cmd.WaitDelay = dir, time.Second
	output, err := cmd.CombinedOutput()
	return surface.LastWords(string(output)), err
}
