// Package script runs a project's setup, run, check and teardown.
//
// Each run is a shell session with a role. So its output is on show in a terminal, its exit status and last screen
// are kept, and it outlives the server, like any session. Only the scripts that are set on a project ever run: what
// a repository proposes is shown, and the user accepts it by setting it.
package script

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"commander/relay/internal/machine"
	"commander/shared/fault"
	"commander/shared/live"
	"commander/shared/model"
	"commander/shared/store"
)

// launcher runs the script $1, under the name $0. As in CI, that is with bash where there is one, since people write
// "source" and "[[", and with -e, so that the first command that fails ends it.
const launcher = `exec "$(command -v bash || echo /bin/sh)" -e -c -- "$1" "$0"`

// Runner implements [live.Scripts].
type Runner struct {
	Store    *store.Store
	Sessions live.Sessions
	Machine  machine.Machine

	starting sync.Map // a *sync.Mutex for each script of each project
}

// Repository returns the project of p's main checkout, which is p itself unless that is a worktree.
func (r *Runner) Repository(ctx context.Context, p model.Project) (model.Project, error) {
	if p.Parent == nil {
		return p, nil
	}
	return r.Store.Project(ctx, *p.Parent)
}

// Has reports whether a script is set for p.
func (r *Runner) Has(ctx context.Context, p model.Project, script string) (bool, error) {
	repository, err := r.Repository(ctx, p)
	return commandOf(p, repository, script) != "", err
}

func commandOf(p, repository model.Project, script string) string {
	scripts := p.Scripts.Or(repository.Scripts)
	// A script that was pasted from Windows would run commands whose names end in a carriage return.
	return strings.TrimSpace(strings.ReplaceAll(*scripts.Named(script), "\r\n", "\n"))
}

// Describe implements [live.Scripts].
func (r *Runner) Describe(ctx context.Context, p model.Project) (model.ProjectScripts, error) {
	repository, err := r.Repository(ctx, p)
	if err != nil {
		return model.ProjectScripts{}, err
	}
	wishes, err := r.Machine.Git().ReadWishes(ctx, repository.Path)
	if err != nil {
		return model.ProjectScripts{}, err
	}
	runs, err := r.Store.ScriptRuns(ctx, p.ID)
	return model.ProjectScripts{
		Owner:         repository.ID,
		Scripts:       p.Scripts.Or(repository.Scripts),
		CheckEachTurn: p.CheckEachTurn || repository.CheckEachTurn,
		Proposal:      proposal(wishes.Scripts, repository),
		Problems:      append([]string{}, wishes.Problems...),
		Runs:          runs,
	}, err
}

// proposal returns nil if nothing is proposed.
func proposal(proposed model.Scripts, repository model.Project) *model.Proposal {
	if proposed == (model.Scripts{}) {
		return nil
	}
	text, _ := json.Marshal(proposed) // strings always encode
	digest := fmt.Sprintf("%x", sha256.Sum256(text))
	isAccepted := proposed.Or(repository.Scripts) == repository.Scripts
	return &model.Proposal{Scripts: proposed, Digest: digest, Pending: !isAccepted && digest != repository.SeenProposal}
}

// Start implements [live.Scripts].
func (r *Runner) Start(ctx context.Context, p model.Project, script string) (model.ScriptRun, error) {
	repository, err := r.Repository(ctx, p)
	if err != nil {
		return model.ScriptRun{}, err
	}
	command := commandOf(p, repository, script)
	if command == "" {
		return model.ScriptRun{}, fault.Conflict("the project has no %s script; set one, "+
			"or accept the one in its .commander.toml", script).WithCode("no_script")
	}
	unlock := r.lock(p, script)
	defer unlock()
	port, err := r.portOf(ctx, p)
	if err != nil {
		return model.ScriptRun{}, err
	}
	if err := r.Forget(ctx, p, script); err != nil {
		return model.ScriptRun{}, err
	}
	if script == model.CheckScript {
		if err := r.Store.MarkChecked(ctx, p.ID); err != nil {
			return model.ScriptRun{}, err
		}
	}
	if _, err := r.Sessions.Create(ctx, p, shellFor(script, command, port, repository)); err != nil {
		return model.ScriptRun{}, err
	}
	return r.lastOrFault(ctx, p, script)
}

// shellFor returns the request for the session that runs a script's command.
func shellFor(script, command string, port int, repository model.Project) model.NewSession {
	return model.NewSession{
		Options: model.Options{
			Agent:   "shell",
			Surface: model.Terminal,
			Args:    []string{"-c", launcher, script, command},
		},
		Birth: model.Blank,
		Name:  script,
		Role:  script,
		Env: []string{
			"SHELL=/bin/sh", // and not the user's own, so that a repository's script means the same to everybody
			"PORT=" + strconv.Itoa(port),
			"MAIN_CHECKOUT=" + repository.Path,
			"PAGER=cat", "GIT_PAGER=cat", // nobody may be there to turn the page
		},
	}
}

// lock makes the starts of one script in one project take turns, so that there are never two runs.
func (r *Runner) lock(p model.Project, script string) (unlock func()) {
	value, _ := r.starting.LoadOrStore(p.ID.String()+script, &sync.Mutex{})
	turn, _ := value.(*sync.Mutex)
	turn.Lock()
	return turn.Unlock
}

// Stop implements [live.Scripts].
func (r *Runner) Stop(ctx context.Context, p model.Project, script string) error {
	run, err := r.Last(ctx, p, script)
	if err != nil || run == nil || run.State != model.Running {
		return err
	}
	if err := r.Sessions.Stop(ctx, run.SessionID); !errors.Is(err, model.ErrNotLive) {
		return err
	}
	return nil
}

// Forget stops a script, and deletes its last run.
func (r *Runner) Forget(ctx context.Context, p model.Project, script string) error {
	if err := r.Stop(ctx, p, script); err != nil {
		return err
	}
	return r.Store.ForgetScriptRuns(ctx, p.ID, script)
}

// Last returns a script's last run in p, or nil if it has had none.
func (r *Runner) Last(ctx context.Context, p model.Project, script string) (*model.ScriptRun, error) {
	runs, err := r.Store.ScriptRuns(ctx, p.ID)
	i := slices.IndexFunc(runs, func(run model.ScriptRun) bool { return run.Script == script })
	if i < 0 {
		return nil, err
	}
	return &runs[i], nil
}

func (r *Runner) lastOrFault(ctx context.Context, p model.Project, script string) (model.ScriptRun, error) {
	run, err := r.Last(ctx, p, script)
	if err != nil {
		return model.ScriptRun{}, err
	}
	if run == nil {
		return model.ScriptRun{}, fault.NotFound("the %s script has not run in %q; start it first", script, p.Name)
	}
	return *run, nil
}
