package git

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"commander/relay/internal/machine"
)

// mergedRefs has a ref for each merge. It is named by the commit that the base moved to, and points at the branch's
// commit. So a squash or a rebase loses no commit, and the next merge of that branch knows what has landed already.
const mergedRefs = "refs/commander/merged/"

// target is the branch that a merge goes into.
type target struct {
	branch string
	// tip is where the branch is, or "" if it is only on a remote so far.
	tip string
	// onto is what the work goes on top of. It is past tip if the work began from a remote's newer commits.
	onto string
	// landed has the commits of the work that are in the branch as a squash or a copy.
	landed []string
}

// findTarget decides where the work on head is to go.
func (r Repo) findTarget(ctx context.Context, head Head, wanted machine.Target) (t target, err error) {
	name, err := r.targetName(ctx, head, wanted)
	if err != nil {
		return t, err
	}
	t.branch = name
	if t.tip, err = r.resolveCommit(ctx, heads+name); err != nil {
		return t, err
	}
	t.onto = t.tip
	if t.tip == "" && wanted.Into == "" {
		if t, err = r.remoteTarget(ctx, head, name); err != nil {
			return t, err
		}
	}
	switch {
	case t.onto == "":
		return t, conflict("no_base", "%q is not a branch of the repository, or is one no longer; "+
			"choose a branch to merge into", name)
	case t.branch == head.Branch:
		return t, conflict("no_base", "the work is on %s itself; choose another branch to merge into", t.branch)
	}
	t.landed, err = r.landed(ctx, head.Commit, t.onto)
	return t, err
}

func (r Repo) targetName(ctx context.Context, head Head, wanted machine.Target) (string, error) {
	if into := strings.TrimSpace(wanted.Into); into != "" {
		return into, r.checkBranchName(ctx, into)
	}
	if wanted.Base != "" {
		return wanted.Base, nil
	}
	name, _, err := r.Base(ctx, head, "")
	if err == nil && name == "" {
		err = conflict("no_base", "the work has no base branch; choose a branch to merge into")
	}
	return name, err
}

// remoteTarget returns the local counterpart of a remote's branch, such as origin/main.
func (r Repo) remoteTarget(ctx context.Context, head Head, name string) (t target, err error) {
	remote, err := r.resolveCommit(ctx, remotes+name)
	if remote == "" {
		return t, err
	}
	t.branch = withoutRemote(name)
	t.tip, err = r.resolveCommit(ctx, heads+t.branch)
	if t.tip == "" {
		t.onto = remote
		return t, err
	}
	// The remote's commits must not be squashed together with the work.
	t.onto = t.tip
	forkPoint, err := r.lookup(ctx, "merge-base", remote, head.Commit)
	if forkPoint != "" && r.isAncestor(ctx, t.tip, forkPoint) {
		t.onto = forkPoint
	}
	return t, err
}

// landed returns the commits in head's history that base has only as a squash or a copy.
func (r Repo) landed(ctx context.Context, head, base string) (commits []string, err error) {
	out, err := r.offline().output(ctx, "for-each-ref", "--merged="+head, "--no-merged="+base,
		"--format=%(objectname) %(refname:lstrip=3)", mergedRefs)
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(out) {
		commit, result, _ := strings.Cut(strings.TrimSpace(line), " ")
		// Once the branch has the result too, git's own history tells the truth.
		if r.isAncestor(ctx, result, base) && !r.isAncestor(ctx, result, head) {
			commits = append(commits, commit)
		}
	}
	return commits, nil
}

// lacking returns the arguments with which `git rev-list` lists the commits of head that t lacks.
func (t target) lacking(head string) []string {
	return slices.Concat([]string{head, "--not", t.onto}, t.landed, []string{"--"})
}

// IsMerged reports whether [Repo.Merge] has brought the tree's last commit into the target.
func (r Repo) IsMerged(ctx context.Context, wanted machine.Target) (bool, error) {
	head, err := r.Head(ctx)
	if err != nil {
		return false, err
	}
	t, err := r.findTarget(ctx, head, wanted)
	if err != nil {
		return false, err
	}
	const nameOnly = "--format=%(refname:lstrip=3)"
	results, err := r.output(ctx, "for-each-ref", "--points-at="+head.Commit, nameOnly, mergedRefs)
	hasLanded := func(result string) bool { return r.isAncestor(ctx, result, t.onto) }
	return slices.ContainsFunc(strings.Fields(results), hasLanded), err
}

// Work describes what the tree has that its base lacks.
func (r Repo) Work(ctx context.Context, wanted machine.Target) (machine.Work, error) {
	head, err := r.Head(ctx)
	if err != nil {
		return machine.Work{}, err
	}
	entries, err := r.status(ctx, "all")
	work := machine.Work{
		Branch:      head.Branch,
		Uncommitted: pathsOf(entries, anyEntry),
		Merging:     r.hasGitFile("MERGE_HEAD"),
	}
	if err != nil || head.Commit == "" {
		return work, err
	}
	t, err := r.findTarget(ctx, head, wanted)
	if hasCode(err, "no_base") {
		return work, nil // it can be committed all the same
	}
	if err != nil {
		return work, err
	}
	work.Base = t.branch
	if work.Commits, err = r.countCommits(ctx, t.lacking(head.Commit)); err != nil {
		return work, err
	}
	work.Messages, err = r.latestMessages(ctx, t.lacking(head.Commit))
	return work, err
}

func (r Repo) countCommits(ctx context.Context, revisions []string) (int, error) {
	args := append([]string{"rev-list", "--count"}, revisions...)
	count, err := r.output(ctx, args...)
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(count)
}

// latestMessages returns those of the last 50 commits that are not merges, oldest first.
func (r Repo) latestMessages(ctx context.Context, revisions []string) (messages []string, err error) {
	args := []string{"rev-list", "--reverse", "--no-merges", "--max-count=50", "--no-commit-header", "--format=%B%x00"}
	out, err := r.output(ctx, append(args, revisions...)...)
	for _, record := range records(out) {
		if message := strings.TrimSpace(record); message != "" {
			messages = append(messages, message)
		}
	}
	return messages, err
}
