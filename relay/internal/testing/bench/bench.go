// Package bench holds what the benchmark suites share: a measurement set
// beside a peer's from the same run, and the table that prints them.
//
// Absolute figures drift between machines, so every target is a ratio.
package bench

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"text/tabwriter"
	"time"
)

// Row is one target. It is met when Ours/Peer is at most Limit, or at least
// Limit with AtLeast. A fixed budget is a Peer named "limit".
type Row struct {
	Name           string
	Ours, Peer     float64
	Unit, PeerName string
	Limit          float64
	AtLeast        bool
}

// Met reports whether the row meets its target.
func (r Row) Met() bool {
	if r.AtLeast {
		return r.Ours >= r.Peer*r.Limit
	}
	return r.Ours <= r.Peer*r.Limit
}

// Print writes rows as a Markdown table.
func Print(w io.Writer, rows []Row) error {
	tw := tabwriter.NewWriter(w, 0, 0, 1, ' ', 0)
	_, _ = fmt.Fprint(tw, "| Measure\t| Commander\t| Against\t| Ratio\t| Target\t| Met\t|\n")
	_, _ = fmt.Fprint(tw, "|---\t|---\t|---\t|---\t|---\t|---\t|\n")
	for _, r := range rows {
		bound, met := "≤", "no"
		if r.AtLeast {
			bound = "≥"
		}
		if r.Met() {
			met = "yes"
		}
		ratio := "–"
		if r.Peer != 0 {
			ratio = figure(r.Ours/r.Peer) + "×"
		}
		_, _ = fmt.Fprintf(tw, "| %s\t| %s %s\t| %s: %s\t| %s\t| %s %g×\t| %s\t|\n",
			r.Name, figure(r.Ours), r.Unit, r.PeerName, figure(r.Peer), ratio, bound, r.Limit, met)
	}
	return tw.Flush()
}

// figure keeps three significant digits, without an exponent for large values.
func figure(v float64) string {
	if v >= 1000 {
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strconv.FormatFloat(v, 'g', 3, 64)
}

// Budget is a row with a fixed limit in place of a peer.
func Budget(name string, ours, limit float64, unit string) Row {
	return Row{Name: name, Ours: ours, Peer: limit, Unit: unit, PeerName: "limit", Limit: 1}
}

// Median returns the middle sample, in milliseconds.
func Median(samples []time.Duration) float64 { return Millis(Middle(samples)) }

// Middle returns the middle sample.
func Middle[T cmp.Ordered](samples []T) T {
	return slices.Sorted(slices.Values(samples))[len(samples)/2]
}

// Millis returns a time in milliseconds, with its fraction.
func Millis(d time.Duration) float64 { return d.Seconds() * 1000 }

// Timed returns how long do takes.
func Timed(do func()) time.Duration {
	start := time.Now()
	do()
	return time.Since(start)
}
