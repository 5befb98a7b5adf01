package cli

import (
	"context"
	"fmt"
	"time"

	"commander/relay/internal/cli/client"
	"commander/shared/model"
)

type doctorCommand struct{ remote }

// The verdicts of a check. Only a failure changes the exit code.
const (
	passed  = "ok"
	remark  = "note"
	warning = "warning"
	failure = "failed"
)

// checkLimit bounds each check, so that what hangs is reported.
const checkLimit = 20 * time.Second

type finding struct {
	Check  string `json:"check"`
	Status string `json:"status"`
	Detail string `json:"detail"`
}

// checkup is one run of doctor.
type checkup struct {
	api      *client.Client
	config   serverConfig
	nodes    []model.Node
	findings []finding
}

func (c *checkup) found(check, status, format string, args ...any) {
	c.findings = append(c.findings, finding{check, status, fmt.Sprintf(format, args...)})
}

// failed records err, if there is one.
func (c *checkup) failed(check string, err error) bool {
	if err != nil {
		c.found(check, failure, "%v", err)
	}
	return err != nil
}

func (d *doctorCommand) Run(ctx context.Context) error {
	done := busy("Checking")
	c := d.check(ctx)
	done()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if !d.JSON {
		printCheckup(c.findings)
	} else if err := printJSON(c.findings); err != nil {
		return err
	}
	return c.verdict()
}

// check goes as far as it can: without a server, it still checks the programs of this shell.
func (d *doctorCommand) check(ctx context.Context) *checkup {
	step := func(check func(context.Context)) {
		ctx, cancel := context.WithTimeoutCause(ctx, checkLimit, fmt.Errorf("no answer within %s", checkLimit))
		defer cancel()
		check(ctx)
	}
	api, err := d.connect()
	c := &checkup{api: api}
	if !c.failed("server", err) {
		step(c.checkServer)
	}
	if c.config.Version != "" {
		step(c.checkNodes)
		step(c.checkHistory)
		step(c.checkSocket)
		step(c.checkFromOutside)
	}
	for _, n := range c.nodes {
		if n.Up {
			step(func(ctx context.Context) { c.askNode(ctx, n.Name) })
		}
	}
	if len(c.nodes) == 0 && d.Server == "" {
		step(c.checkShell)
	}
	return c
}

// verdict returns an error if any check has failed.
func (c *checkup) verdict() error {
	failures := 0
	for _, f := range c.findings {
		if f.Status == failure {
			failures++
		}
	}
	if failures > 0 {
		return fmt.Errorf("%d of %d checks failed", failures, len(c.findings))
	}
	return nil
}

func printCheckup(findings []finding) {
	signs := map[string]string{
		passed:  stdout.paint(green, "✓"),
		remark:  stdout.paint(faint, "·"),
		warning: stdout.paint(marked, "!"),
		failure: stdout.paint(red, "✗"),
	}
	for _, f := range findings {
		if stdout.terminal() {
			name := stdout.paint(bold, fmt.Sprintf("%-8s", inline(f.Check)))
			stdout.line("%s %s %s", signs[f.Status], name, inline(f.Detail))
		} else {
			stdout.line("%s\t%s\t%s", f.Status, inline(f.Check), inline(f.Detail))
		}
	}
}
