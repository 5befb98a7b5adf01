// Command bench measures every target beside its peer or limit, and prints a Markdown table.
//
//	make bench                      every suite but index-10x
//	make bench ARGS='relay births'  those that are named; load stands for all of load-…
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"

	"commander/relay/internal/testing/bench"
	"commander/relay/internal/testing/bench/alerts"
	"commander/relay/internal/testing/bench/births"
	"commander/relay/internal/testing/bench/blame"
	"commander/relay/internal/testing/bench/chats"
	"commander/relay/internal/testing/bench/cli"
	"commander/relay/internal/testing/bench/cloud"
	"commander/relay/internal/testing/bench/emulator"
	"commander/relay/internal/testing/bench/index"
	"commander/relay/internal/testing/bench/load"
	"commander/relay/internal/testing/bench/machines"
	"commander/relay/internal/testing/bench/mcp"
	"commander/relay/internal/testing/bench/requests"
	"commander/relay/internal/testing/bench/schedules"
	"commander/relay/internal/testing/bench/tasks"
	"commander/relay/internal/testing/bench/terminals"
	"commander/relay/internal/testing/bench/web"
	"commander/relay/internal/testing/testkit"
)

type suite struct {
	name string
	run  func(context.Context) ([]bench.Row, error)
}

// isNamed reports whether a word on the command line stands for the suite.
func (s suite) isNamed(word string) bool {
	if word == "load" {
		return strings.HasPrefix(s.name, "load-")
	}
	return s.name == word
}

// isChosen reports whether a command line asks for the suite.
func (s suite) isChosen(names []string) bool {
	if len(names) == 0 {
		return s.name != tenfold
	}
	return slices.ContainsFunc(names, s.isNamed)
}

// tenfold takes minutes and gigabytes, so it runs only when it is named.
const tenfold = "index-10x"

var suites = []suite{
	{"relay", terminals.Run},
	{"host", terminals.RunHost},
	{"emulator", emulator.Run},
	{"births", births.Run},
	{"cli", cli.Run},
	{"dashboard", cli.Dashboard},
	{"mcp", mcp.Run},
	{"alerts", alerts.Run},
	{"requests", requests.Run},
	{"chats", chats.Run},
	{"tasks", tasks.Run},
	{"schedules", schedules.Run},
	{"machines", machines.Run},
	{"machines-crowd", machines.RunCrowd},
	{"index", index.Run},
	{"index-small", index.RunSmall},
	{"index-opencode", index.RunOpenCode},
	{"index-gemini", index.RunGemini},
	{tenfold, index.RunTenfold},
	{"blame", blame.Run},
	{"secrets", index.RunSecrets},
	{"console", web.Run},
	{"diff", web.Diff},
	{"cloud", cloud.Run},
	{"load-pages", load.Pages},
	{"load-lambda", load.LambdaPages},
	{"load-memory", load.LongLines},
	{"load-usage", load.Usage},
	{"load-requests", load.Requests},
}

func main() {
	testkit.Isolate()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:])
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, names []string) (err error) {
	var known []string
	for _, s := range suites {
		known = append(known, s.name)
	}
	for _, name := range names {
		if !slices.ContainsFunc(suites, func(s suite) bool { return s.isNamed(name) }) {
			return fmt.Errorf("there is no suite %q; there are %q", name, known)
		}
	}
	var rows []bench.Row
	for _, s := range suites {
		if ctx.Err() != nil || !s.isChosen(names) {
			continue
		}
		fmt.Fprintln(os.Stderr, "measuring", s.name)
		measured, failure := s.run(ctx)
		rows = append(rows, measured...)
		if failure != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", s.name, failure))
		}
	}
	return errors.Join(err, bench.Print(os.Stdout, rows))
}
