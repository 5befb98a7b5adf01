package script

import (
	"context"

	"commander/shared/fault"
	"commander/shared/model"
)

// Each project gets a block of ports. They lie below those that systems hand out for connections.
const (
	firstPort = 20_000
	lastPort  = 32_000
	blockSize = 10
)

// portOf returns the first port of a project's block, which it keeps for good.
func (r *Runner) portOf(ctx context.Context, p model.Project) (int, error) {
	for {
		ports, err := r.Store.Ports(ctx)
		if err != nil {
			return 0, err
		}
		if port, ok := ports[p.ID]; ok {
			return port, nil
		}
		isTaken := map[int]bool{}
		for _, port := range ports {
			isTaken[port] = true
		}
		port, err := r.freeBlock(ctx, isTaken)
		if err != nil {
			return 0, err
		}
		// Another project may claim it first, so the next round reads who has it.
		if err := r.Store.ClaimPort(ctx, p.ID, port); err != nil {
			return 0, err
		}
	}
}

func (r *Runner) freeBlock(ctx context.Context, isTaken map[int]bool) (int, error) {
	for port := firstPort; port < lastPort; port += blockSize {
		if isTaken[port] {
			continue
		}
		isFree, err := r.Machine.Ports().AreFree(ctx, port, blockSize)
		if err != nil || isFree {
			return port, err
		}
	}
	return 0, fault.Conflict("no port from %d to %d is free; discard the worktrees that are done", firstPort, lastPort)
}
