package git

import (
	"context"
	"slices"
	"strings"
)

// remotesFor returns the remote that a branch is pushed to, and how many the repository has.
func (r Repo) remotesFor(ctx context.Context, branch string) (remote string, count int, err error) {
	out, err := r.output(ctx, "remote")
	if err != nil {
		return "", 0, err
	}
	names := strings.Fields(out)
	if len(names) == 0 {
		return "", 0, conflict("no_remote", "the repository has no remote to push to; "+
			"add one with `git remote add origin URL`, or merge here in place of a pull request")
	}
	// These are in the order in which `git push` heeds them.
	settings := []string{"branch." + branch + ".pushRemote", "remote.pushDefault", "branch." + branch + ".remote"}
	for _, setting := range settings {
		name, err := r.lookup(ctx, "config", "--get", setting)
		if err != nil || slices.Contains(names, name) {
			return name, len(names), err
		}
	}
	switch {
	case slices.Contains(names, "origin"):
		return "origin", len(names), nil
	case len(names) == 1:
		return names[0], 1, nil
	}
	return "", 0, conflict("no_remote", "the repository has several remotes, and none is origin; "+
		"choose one with `git config remote.pushDefault NAME`")
}

// signInTrouble is what git, ssh and credential helpers say when they would have had to ask.
var signInTrouble = []string{
	"terminal prompts disabled", "could not read Username", "could not read Password", "Authentication failed",
	"Permission denied (", "Host key verification failed",
}

// push sends a branch to the remote's branch of the same name. Even with force, it replaces only what was fetched.
func (r Repo) push(ctx context.Context, remote, branch string, force bool) error {
	ref := heads + branch
	args := []string{"push", "--quiet", "--set-upstream"}
	if force {
		args = append(args, "--force-with-lease="+ref)
	}
	args = append(args, "--", remote, ref+":"+ref)
	stderr, err := r.lasting().execute(ctx, nil, args...)
	if err == nil || ctx.Err() != nil {
		return r.failure(ctx, "push", stderr, err)
	}
	return r.explainPush(ctx, remote, branch, stderr, err)
}

// explainPush says why `git push` has failed.
func (r Repo) explainPush(ctx context.Context, remote, branch, stderr string, failed error) error {
	says := func(phrase string) bool { return strings.Contains(stderr, phrase) }
	hook, _ := r.hookPath(ctx, "pre-push") // without it, the last answer below has git's own words
	switch {
	case slices.ContainsFunc(signInTrouble, says):
		return conflict("push_unauthorized", "%s wants a password, a key or a known host, "+
			"and nobody can be asked here; run `git push` once in a terminal on that machine, "+
			"with `gh auth setup-git` or an ssh agent (%s)", remote, lastWords(stderr))
	case says("(stale info)"):
		return conflict("push_rejected", "the push was rejected: %s on %s has commits that this repository "+
			"has not seen; run `git fetch`, and look at them first", branch, remote)
	case says("[rejected]"):
		return conflict("push_behind", "the push was rejected: %s on %s has commits that the worktree lacks; "+
			"have the agent pull them, or push by force to replace them", branch, remote)
	case says("[remote rejected]"):
		return conflict("push_rejected",
			"%s rejected the push; put right what it objects to, and try again (%s)", remote, lastWords(stderr))
	case hook != "" && exitCode(failed) == 1:
		return errHook("pre-push", stderr)
	}
	return conflict("push_failed",
		"the push to %s failed; check that it can be reached from that machine (%s)", remote, lastWords(stderr))
}
