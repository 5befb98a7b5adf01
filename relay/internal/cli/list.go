package cli

import (
	"context"
	"math"
	"strconv"

	"commander/relay/internal/cli/client"
	"commander/shared/fault"
)

// filter is the flags that narrow conversations.
type filter struct {
	Project string `short:"p" placeholder:"NAME|DIR" complete:"projects" help:"Only this project or directory; . is the current one."`
	Agent   string `placeholder:"AGENT" complete:"agents" help:"Only this agent's."`
	worktreesFlag
	period
}

// worktreesFlag widens a project to its repository.
type worktreesFlag struct {
	Worktrees bool `negatable:"" default:"true" help:"Take in the project's other worktrees, and removed ones. This is the default."`
}

func (f filter) query(ctx context.Context, api *client.Client) (client.Query, error) {
	q := client.Query{"agent": f.Agent}
	if err := f.narrow(q); err != nil {
		return nil, err
	}
	at, err := findPlace(ctx, api, f.Project, "")
	q["project"] = at.param()
	if q["project"] != "" {
		q["worktrees"] = strconv.FormatBool(f.Worktrees)
	}
	return q, err
}

// limit is a flag for how many to list, where 0 is all.
type limit int

func (n limit) Validate() error {
	if n < 0 {
		return fault.Invalid("it cannot be negative; 0 is no limit")
	}
	return nil
}

// oneMore is how many to ask for, to learn whether there are more. It too is 0 for all.
func (n limit) oneMore() int {
	if n == 0 || n == math.MaxInt {
		return 0
	}
	return int(n) + 1
}

// firstOf cuts items to the limit, and reports whether there were more.
func firstOf[T any](items []T, n limit) ([]T, bool) {
	if n == 0 || len(items) <= int(n) {
		return items, false
	}
	return items[:n], true
}

// footnote says what a list of conversations leaves out.
func footnote(ctx context.Context, api *client.Client, count int, more bool, none string) {
	if more {
		note("These are the newest %d; --limit 0 lists all.", count)
	} else if count == 0 {
		note("%s", none)
	}
	nodes, _ := listNodes(ctx, api) // only for this remark
	for _, n := range nodes {
		if n.Up && n.Indexing.Done < n.Indexing.Total {
			note("Node %s is still indexing (%d of %d files), so there may be more.",
				n.Name, n.Indexing.Done, n.Indexing.Total)
		}
	}
}
