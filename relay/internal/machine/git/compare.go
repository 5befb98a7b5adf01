package git

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"commander/shared/fault"
	"commander/shared/model"
)

// Compare reads how the folder differs from its last commit or, if q asks, from where it left its base.
func (r Repo) Compare(ctx context.Context, madeFrom string, q model.ChangesQuery) (model.Changes, error) {
	if q.Base == model.SinceReview {
		return model.Changes{}, fault.Invalid("a review belongs to a session; ask for that session's changes")
	}
	head, err := r.Head(ctx)
	if err != nil {
		return model.Changes{}, err
	}
	base, forkPoint, err := r.Base(ctx, head, madeFrom)
	if err != nil {
		return model.Changes{}, err
	}
	commit := head.Commit
	if q.Base == "branch" {
		if forkPoint == "" {
			return model.Changes{}, errNoBase(head)
		}
		commit = forkPoint
	}
	changes, err := r.Changes(ctx, commit, q)
	changes.Branch, changes.BaseBranch = head.Branch, base
	if commit != "" {
		changes.Commit = &commit
	}
	return changes, err
}

func errNoBase(head Head) error {
	why := "what is checked out was not branched from main, master, trunk or origin's default branch"
	if head.Commit == "" {
		why = "the repository has no commits yet"
	}
	return conflict("no_base", "there is no base branch to compare with: %s; use base=head", why)
}

// Totals counts what has changed since the folder left its base or, without one, since its last commit.
func (r Repo) Totals(ctx context.Context, madeFrom string) (totals model.DiffTotals, err error) {
	head, err := r.Head(ctx)
	if err != nil {
		return totals, err
	}
	_, forkPoint, err := r.Base(ctx, head, madeFrom)
	if err != nil {
		return totals, err
	}
	r, err = r.forComparing(ctx)
	if err != nil {
		return totals, err
	}
	commit, err := r.orEmptyTree(ctx, cmp.Or(forkPoint, head.Commit))
	if err != nil {
		return totals, err
	}
	touched, others, err := r.survey(ctx, commit, "")
	if err != nil {
		return totals, err
	}
	if len(touched) > 0 {
		counts, err := r.output(ctx, diffIndex(commit, "--numstat", "--find-renames")...)
		if err != nil {
			return totals, err
		}
		totals = sumCounts(counts)
	}
	totals.Files += len(others)
	for _, other := range others[:min(len(others), maxFiles)] {
		totals.Additions += readUntracked(r.dir, other.path, 0).Additions
	}
	return totals, nil
}

// sumCounts adds up the output of --numstat. A binary file has dashes for numbers, and so counts no lines.
func sumCounts(numstat string) (totals model.DiffTotals) {
	for line := range strings.Lines(numstat) {
		fields := strings.Fields(line)
		if len(fields) < 2 {
			continue
		}
		additions, _ := strconv.Atoi(fields[0])
		deletions, _ := strconv.Atoi(fields[1])
		totals.Files++
		totals.Additions += additions
		totals.Deletions += deletions
	}
	return totals
}
