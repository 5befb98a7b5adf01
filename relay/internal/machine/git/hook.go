package git

import (
	"context"
	"os/exec"

	"commander/shared/fault"
)

// hookPath returns the program of one of the user's hooks, or "" if there is none.
func (r Repo) hookPath(ctx context.Context, name string) (string, error) {
	path, err := r.output(ctx, "rev-parse", "--path-format=absolute", "--git-path", "hooks/"+name)
	if err != nil {
		return "", err
	}
	program, _ := exec.LookPath(path) // git, too, passes over a file that is not executable
	return program, nil
}

// runHook runs one of the user's hooks at the top of the tree, for a step that git was not asked to take itself.
func (r Repo) runHook(ctx context.Context, name string, args ...string) error {
	r.dir = r.Top
	hook, err := r.hookPath(ctx, name)
	if hook == "" {
		return err
	}
	// Through the shell, as git does for a script that names no interpreter.
	r.program = "/bin/sh"
	shellArgs := append([]string{"-c", `"$0" "$@"`, hook}, args...)
	stderr, err := r.lasting().execute(ctx, nil, shellArgs...)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return fault.Unavailable("the repository's %s hook took too long, and was ended", name)
	}
	return errHook(name, stderr)
}

func errHook(name, stderr string) error {
	objection := lastWords(stderr)
	if objection != "" {
		objection = ": " + objection
	}
	return conflict("hook_failed",
		"the repository's %s hook failed%s; put right what it objects to, and try again", name, objection)
}
