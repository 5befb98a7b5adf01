package script

import (
	"context"
	"fmt"
	"strings"

	"commander/relay/internal/host/vt"
	"commander/shared/fault"
	"commander/shared/model"
	"commander/shared/transcript"
)

const (
	keptLines = 5_000
	// A reply stays within a page, and a report within what an agent should have to read.
	maxOutputBytes = 300_000
	maxReportBytes = 12_000
)

// Output implements [live.Scripts].
func (r *Runner) Output(ctx context.Context, p model.Project, script string) (model.ScriptRun, string, error) {
	run, err := r.lastOrFault(ctx, p, script)
	if err != nil {
		return run, "", err
	}
	if run.State == model.Running {
		text, err := r.Sessions.Screen(ctx, run.SessionID)
		return run, text, err
	}
	saved, err := r.Store.Screen(ctx, run.SessionID)
	if err != nil {
		return run, "", err
	}
	terminal := vt.New(saved.Cols, saved.Rows, vt.Options{Scrollback: keptLines})
	terminal.Feed(nil, saved.Snapshot)
	return run, lastLines(terminal.AllText(), maxOutputBytes), nil
}

// FailureReport implements [live.Scripts].
func (r *Runner) FailureReport(ctx context.Context, p model.Project) (string, error) {
	run, output, err := r.Output(ctx, p, model.CheckScript)
	if err != nil {
		return "", err
	}
	if run.State != model.Failed {
		return "", fault.Conflict("the last check has not failed, so there is nothing to send; it is %s", run.State).
			WithCode("check_not_failed")
	}
	shell, err := r.Store.Session(ctx, run.SessionID)
	if err != nil {
		return "", err
	}
	command := shell.Args[len(shell.Args)-1]
	return report(command, run, output), nil
}

func report(command string, run model.ScriptRun, output string) string {
	text := fmt.Sprintf("The project's check %s. Find the cause and fix it.", run.Outcome())
	text += "\n\nThe command:\n\n" + fenced(command)
	if output == "" {
		return text + "\n\nIt printed nothing."
	}
	return text + "\n\nThe end of its output:\n\n" + fenced(lastLines(output, maxReportBytes))
}

// fenced quotes text as a block of Markdown that nothing in it can end.
func fenced(text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence + "\n" + text + "\n" + fence
}

// lastLines returns as many of the text's last lines as fit in size bytes, or else the end of the very last.
func lastLines(text string, size int) string {
	if len(text) <= size {
		return text
	}
	text = text[len(text)-size:]
	if _, rest, ok := strings.Cut(text, "\n"); ok {
		return rest
	}
	return strings.ToValidUTF8(text, "")
}

// LastWords returns the end of an output as one short line after a colon, or nothing if there was none.
func LastWords(output string) string {
	const most = 300
	if output == "" {
		return ""
	}
	return ": " + transcript.Headline(lastLines(output, most), most)
}
