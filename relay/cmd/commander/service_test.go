package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"commander/relay/internal/agent"
	"commander/relay/internal/cli/service"
)

func serviceSpec(t *testing.T, env agent.Environment, flags ...string) (service.Spec, error) {
	t.Helper()
	var grammar serviceCommand
	parsed, err := kong.Must(&grammar, kong.DefaultEnvars("COMMANDER")).Parse(append([]string{"install"}, flags...))
	if err != nil {
		t.Fatal(err)
	}
	return grammar.Install.spec(parsed, env)
}

func TestTheServiceRepeatsTheGivenFlagsWithSecretsOffTheCommandLine(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	t.Setenv("COMMANDER_PARK_AFTER", "2h")
	env := agent.Environment{
		"HOME=/home/a",
		"PATH=/my/bin",
		"COMMANDER_PARK_AFTER=2h",
		"COMMANDER_TOKEN=t",
		"ANTHROPIC_API_KEY=k",
		"OPENAI_API_KEY=o",
	}
	spec, err := serviceSpec(t, env,
		"--data-dir", "data",
		"--claude-root", "work=~/w",
		"--claude-root", "mine",
		"--database-url", "postgres://a:secret@db/c",
		"--trash-days=0",
		"--flood-window=2h",
		"--log-level", "debug",
		"--keep-env", "ANTHROPIC_*",
	)
	if err != nil {
		t.Fatal(err)
	}
	want := []string{
		"serve", "--data-dir=" + dir + "/data", "--claude-root=work=/home/a/w", "--claude-root=mine=" + dir + "/mine",
		"--park-after=2h0m0s", "--trash-days=0", "--flood-window=2h0m0s", "--log-level=DEBUG",
	}
	if !slices.Equal(spec.Args, want) {
		t.Errorf("the arguments are %q, want %q", spec.Args, want)
	}
	want = []string{"PATH=/my/bin", "ANTHROPIC_API_KEY=k", "COMMANDER_DATABASE_URL=postgres://a:secret@db/c"}
	if !slices.Equal(spec.Env, want) {
		t.Errorf("the environment is %q, want %q", spec.Env, want)
	}
	if _, err := kong.Must(&serveCommand{}).Parse(spec.Args[1:]); err != nil {
		t.Errorf("serve refuses them: %v", err)
	}
}

func TestFlagsThatServeWouldRefuseInstallNoService(t *testing.T) {
	for flag, cause := range map[string]string{"--listen=0.0.0.0:7420": "in the clear", "--tls-cert=a.pem": "go together", "--public-url=x": "not a web address"} {
		_, err := serviceSpec(t, agent.Environment{"HOME=/home/a"}, flag)
		if err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v, want an error about %q", flag, err, cause)
		}
	}
}
