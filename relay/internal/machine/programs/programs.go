// Package programs tries the programs that sessions need.
package programs

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"time"

	"commander/relay/internal/agent"
	"commander/shared/model"
	"commander/shared/transcript"
)

const (
	// versionLimit keeps the answer within the time that Lambda and doctor give a node.
	versionLimit = 15 * time.Second
	longestLine  = 200
)

// Check finds git and each agent's program in env, and runs them there.
func Check(ctx context.Context, env agent.Environment, agents []agent.Agent) []model.Program {
	ctx, cancel := context.WithTimeout(ctx, versionLimit)
	defer cancel()
	var needed []agent.Traits
	for _, a := range agents {
		if traits := a.Traits(); traits.Program != "" {
			needed = append(needed, traits)
		}
	}
	needed = append(needed, git)

	programs := make([]model.Program, len(needed))
	var wg sync.WaitGroup
	for i, need := range needed {
		p := &programs[i]
		p.Name, p.TestedVersion = need.Name, need.Tested
		path, isFound := env.LookPath(need.Program)
		p.Path = path
		switch {
		case !isFound:
			p.Problem = "not on the PATH; " + need.Advice()
		case need.Name == git.Name || saysVersion(need):
			wg.Go(func() { fillVersion(ctx, env, p) })
		}
	}
	wg.Wait()
	return programs
}

// fillVersion runs a program that has been found, and notes its version or its problem.
func fillVersion(ctx context.Context, env agent.Environment, p *model.Program) {
	p.Version, p.Problem = try(ctx, env, p.Path)
	p.Untested = isNewer(p.Version, p.TestedVersion)
	p.Slow = p.Problem != "" && ctx.Err() != nil
	if p.Slow {
		p.Problem = fmt.Sprintf("%s did not say its version within %s; if the machine is busy, try later",
			p.Path, versionLimit)
	}
}

var git = agent.Traits{Name: "git", Program: "git", Install: "worktrees and changes need it"}

// saysVersion is false for a user's own command, which might do anything with --version.
func saysVersion(t agent.Traits) bool { return t.Tested != "" }

// try runs a program with --version.
func try(ctx context.Context, env agent.Environment, path string) (version, problem string) {
	cmd := exec.CommandContext(ctx, path, "--version")
	cmd.Env, cmd.Dir, cmd.WaitDelay = env, "/", time.Second
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err == nil {
		return transcript.Headline(string(out), longestLine), ""
	}
	cause := cmp.Or(transcript.Headline(stderr.String(), longestLine), err.Error())
	return "", fmt.Sprintf("%s does not run (%s); install it again, or put what it needs on the PATH", path, cause)
}
