package web

import (
	"context"

	"commander/relay/internal/testing/bench"
	"commander/relay/internal/testing/bench/rig"
)

// longFrame is what browsers count as a long animation frame, in milliseconds.
const longFrame = 50

// Diff drives relay/console/e2e/measure-diff.ts against the built server.
func Diff(ctx context.Context) ([]bench.Row, error) {
	return rig.Run(ctx, nil, func(r *rig.Rig) []bench.Row {
		var result struct {
			OpenMs           []float64
			ScrollMs, DragMs float64
		}
		Measure(ctx, r, "diff", &result)
		return []bench.Row{
			bench.Budget("The first screen of a diff of 1,000 files", bench.Middle(result.OpenMs), 1000, "ms"),
			bench.Budget("Its longest frame, scrolling 120 pixels a frame", result.ScrollMs, longFrame, "ms"),
			bench.Budget("Its longest frame, dragged from end to end", result.DragMs, longFrame, "ms"),
		}
	})
}
