package git

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"commander/shared/fault"
	"commander/shared/model"
)

// Branches lists the local branches, the most recently committed to first, and then those only on a remote.
func (r Repo) Branches(ctx context.Context) ([]model.Branch, error) {
	out, err := r.output(ctx, "for-each-ref", "--sort=-committerdate",
		"--format=%(refname)%00%(symref)%00%(HEAD)%00%(worktreepath)", heads, remotes)
	return parseBranches(out), err
}

func parseBranches(out string) []model.Branch {
	local := []model.Branch{}
	var remote []model.Branch
	isLocal := map[string]bool{}
	for line := range strings.SplitSeq(out, "\n") {
		fields := strings.Split(line, "\x00")
		if len(fields) != 4 {
			continue
		}
		ref, pointsTo, headMark, worktree := fields[0], fields[1], fields[2], fields[3]
		if pointsTo != "" { // such as origin/HEAD, which is only another name for a branch
			continue
		}
		if name, ok := strings.CutPrefix(ref, heads); ok {
			local = append(local, model.Branch{Name: name, Current: headMark == "*", CheckedOut: worktree != ""})
			isLocal[name] = true
		} else {
			remote = append(remote, model.Branch{Name: strings.TrimPrefix(ref, remotes), Remote: true})
		}
	}
	remote = slices.DeleteFunc(remote, func(b model.Branch) bool { return isLocal[withoutRemote(b.Name)] })
	return append(local, remote...)
}

// withoutRemote turns origin/main into main.
func withoutRemote(name string) string {
	_, branch, _ := strings.Cut(name, "/")
	return branch
}

// checkBranchName refuses a name that git would not take as it is.
func (r Repo) checkBranchName(ctx context.Context, name string) error {
	invalid := fault.Invalid(`%q is not a name that git allows for a branch: it may not start with - or ., `+
		`or hold a space, a control character, .. or any of ~ ^ : ? * [ \`, name)
	meansSomethingElse := strings.HasPrefix(name, "-") || name == "HEAD" || name == "@"
	if meansSomethingElse || strings.ContainsRune(name, 0) {
		return invalid
	}
	err := r.run(ctx, "check-ref-format", heads+name)
	if errors.Is(err, errNo) {
		return invalid
	}
	return err
}

// freeName returns name, with a number if that is needed to tell it from all the branches. Case does not count,
// since it does not on every disk.
func freeName(name string, branches []model.Branch) string {
	isTaken := func(candidate string) bool {
		return slices.ContainsFunc(branches, func(b model.Branch) bool {
			other := b.Name
			if b.Remote {
				other = withoutRemote(other)
			}
			return isWithin(strings.ToLower(other), strings.ToLower(candidate))
		})
	}
	candidate := name
	for n := 2; isTaken(candidate); n++ {
		candidate = fmt.Sprintf("%s-%d", name, n)
	}
	return candidate
}

// isWithin reports whether path is folder, or is below it.
func isWithin(path, folder string) bool { return strings.HasPrefix(path+"/", folder+"/") }

// findBranch finds a local branch by its name, or a remote one with or without the remote's.
func findBranch(branches []model.Branch, name string) (model.Branch, bool) {
	for _, b := range branches {
		isRemoteCounterpart := b.Remote && withoutRemote(b.Name) == name
		if b.Name == name || isRemoteCounterpart {
			return b, true
		}
	}
	return model.Branch{}, false
}

func hasLocalBranch(branches []model.Branch, name string) bool {
	return slices.ContainsFunc(branches, func(b model.Branch) bool { return b.Name == name && !b.Remote })
}

func fullName(b model.Branch) string {
	if b.Remote {
		return remotes + b.Name
	}
	return heads + b.Name
}
