package git

import (
	"cmp"
	"context"
	"encoding/json"
	"path"
	"slices"
	"strconv"
	"strings"

	"commander/relay/internal/machine"
	"commander/shared/fault"
	"commander/shared/model"
)

// PullRequest returns the open pull request of the tree's branch, or else the last with that branch's name, or nil.
func (r Repo) PullRequest(ctx context.Context) (*model.PullRequest, error) {
	head, err := r.Head(ctx)
	if err != nil || head.Branch == "" {
		return nil, err
	}
	if _, _, err := r.remotesFor(ctx, head.Branch); err != nil {
		return nil, err
	}
	out, err := r.gh(ctx, "pr", "view", "--json", pullRequestFields)
	if err != nil {
		if strings.Contains(err.Error(), "no pull requests found") {
			err = nil
		}
		return nil, err
	}
	var found ghPullRequest
	if err := json.Unmarshal([]byte(out), &found); err != nil {
		return nil, fault.Conflict("gh's answer cannot be read; upgrade gh on that machine").WithCause(err)
	}
	if found.HeadRefName != head.Branch {
		return nil, nil // gh has gone by the branch that this one tracks
	}
	return new(found.toModel()), nil
}

// OpenPullRequest commits what is uncommitted, pushes the branch, and opens a pull request unless one is open.
func (r Repo) OpenPullRequest(ctx context.Context, order machine.PullRequestOrder) (model.PullRequest, error) {
	r = r.AtTop()
	// This also finds out, before anything is changed, whether there is a remote and a gh that can reach it.
	existing, err := r.PullRequest(ctx)
	if err != nil {
		return model.PullRequest{}, err
	}
	head, t, err := r.commitForPush(ctx, order)
	if err != nil {
		return model.PullRequest{}, err
	}
	remote, remoteCount, err := r.remotesFor(ctx, head.Branch)
	if err != nil {
		return model.PullRequest{}, err
	}
	if err := r.push(ctx, remote, head.Branch, order.Force); err != nil {
		return model.PullRequest{}, err
	}
	if existing == nil || !existing.IsOpen() {
		mayBeFork := remoteCount > 1
		existing, err = r.createPullRequest(ctx, order, head.Branch, t.branch, mayBeFork)
		if err != nil {
			return model.PullRequest{}, err
		}
	}
	now, _ := r.PullRequest(ctx) // if this fails, only the checks are unknown
	if now != nil && now.IsOpen() {
		return *now, nil
	}
	return *existing, nil
}

// commitForPush commits what is uncommitted, unless the branch would have nothing to propose.
func (r Repo) commitForPush(ctx context.Context, order machine.PullRequestOrder) (head Head, t target, err error) {
	unlock, err := r.lock(ctx)
	if err != nil {
		return head, t, err
	}
	defer unlock()
	head, entries, err := r.committable(ctx)
	if err != nil {
		return head, t, err
	}
	if t, err = r.findTarget(ctx, head, order.Target); err != nil {
		return head, t, err
	}
	if head, err = r.commitAll(ctx, head, entries, order.CommitMessage); err != nil {
		return head, t, err
	}
	if r.isAncestor(ctx, head.Commit, t.onto) {
		return head, t, conflict("nothing_to_merge",
			"there is nothing to propose: %s has all the work of %s", t.branch, head.Branch)
	}
	changed, err := r.differing(ctx, t.onto, head.Commit)
	if err != nil {
		return head, t, err
	}
	isChanged := func(path string) bool { return slices.Contains(changed, path) }
	return head, t, r.checkSubmodulesPushed(ctx, "HEAD", isChanged)
}

func (r Repo) createPullRequest(
	ctx context.Context,
	order machine.PullRequestOrder,
	branch, base string,
	mayBeFork bool,
) (*model.PullRequest, error) {
	made := model.PullRequest{
		Title: order.Title, State: "open", Base: base, ChecksState: "none", Checks: []model.PullRequestCheck{},
	}
	args := []string{"pr", "create", "--base=" + base, "--title=" + order.Title, "--body-file=-"}
	if !mayBeFork { // in a fork, gh must work out whose branch it is
		args = append(args, "--head="+branch)
	}
	if order.Draft {
		args = append(args, "--draft")
		made.State = "draft"
	}
	out, err := r.withInput(order.Body).gh(ctx, args...)
	if err != nil {
		return nil, errNotOpened(fault.From(err), base)
	}
	lastLine := out[strings.LastIndexByte(out, '\n')+1:]
	made.URL = webLink(lastLine)
	if made.Number, err = strconv.Atoi(path.Base(made.URL)); err != nil {
		return nil, fault.Conflict("the branch was pushed, but gh did not confirm a pull request; look on GitHub")
	}
	return &made, nil
}

func errNotOpened(failure *fault.Error, base string) error {
	const outcome = "the branch was pushed, but no pull request was opened"
	if strings.Contains(failure.Message, "Base ref must be a branch") {
		return conflict("no_base",
			"%s: GitHub has no branch %s; push that too, or choose another to merge into", outcome, base)
	}
	return conflict(failure.Code, "%s: %s", outcome, failure.Message)
}

// gh runs the user's GitHub CLI in the folder, and returns what it prints.
func (r Repo) gh(ctx context.Context, args ...string) (string, error) {
	program, isFound := r.env.LookPath("gh")
	if !isFound {
		return "", conflict("no_gh", "pull requests take GitHub's gh, which was not found on the node's PATH; "+
			"install it from https://cli.github.com, and run `gh auth login`")
	}
	r.program = program
	r.env = r.env.Without("GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG", "DEBUG")
	r = r.withEnv("GH_PROMPT_DISABLED", "1").withEnv("GH_NO_UPDATE_NOTIFIER", "1")
	var out strings.Builder
	stderr, err := r.execute(ctx, &out, args...)
	switch {
	case err == nil:
		return strings.TrimSpace(out.String()), nil
	case ctx.Err() != nil:
		return "", fault.Unavailable("gh took too long; check that GitHub can be reached from that machine")
	case strings.Contains(stderr, "none of the git remotes"):
		return "", conflict("no_remote",
			"gh knows none of the repository's remotes as being on GitHub; add one that is, "+
				"or run `gh auth login --hostname HOST` for your own GitHub")
	case strings.Contains(stderr, "gh auth login") || strings.Contains(stderr, "HTTP 401"):
		return "", conflict("gh_signed_out", "gh is not signed in to GitHub; run `gh auth login` on that machine")
	}
	return "", conflict("gh_failed", "gh failed: %s", lastWords(cmp.Or(stderr, err.Error())))
}
