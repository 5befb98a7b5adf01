package service

import (
	"context"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"commander/relay/internal/agent"
)

const label = "commander.serve"

// AbandonProcessGroup spares the host and the agents' daemons. A clean exit is not undone, since it may be that of
// `commander shutdown`. Interactive keeps macOS from throttling the terminals.
const plistText = `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<!-- Written by "commander service install". Run that again to change it. -->
<plist version="1.0">
<dict>
	<key>Label</key><string>` + label + `</string>
	<key>ProgramArguments</key>
	<array>
%s	</array>
	<key>EnvironmentVariables</key>
	<dict>
%s	</dict>
	<key>RunAtLoad</key><true/>
	<key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
	<key>AbandonProcessGroup</key><true/>
	<key>ExitTimeOut</key><integer>%d</integer>
	<key>ProcessType</key><string>Interactive</string>
	<key>StandardErrorPath</key><string>%s</string>
</dict>
</plist>
`

type launchd struct{ env agent.Environment }

func (l launchd) paths() []string {
	return []string{filepath.Join(l.env.Get("HOME"), "Library", "LaunchAgents", label+".plist")}
}

const logFile = "/Library/Logs/commander.log"

func (l launchd) render(spec Spec) ([]string, error) {
	var args, env strings.Builder
	for _, arg := range append([]string{spec.Program}, spec.Args...) {
		fmt.Fprintf(&args, "\t\t<string>%s</string>\n", html.EscapeString(arg))
	}
	for _, entry := range spec.Env {
		name, value, _ := strings.Cut(entry, "=")
		fmt.Fprintf(&env, "\t\t<key>%s</key><string>%s</string>\n", html.EscapeString(name), html.EscapeString(value))
	}
	log := html.EscapeString(l.env.Get("HOME") + logFile)
	return []string{fmt.Sprintf(plistText, &args, &env, stopSeconds, log)}, nil
}

// domain is the user's desktop login, in which the agents can read their keychain.
func domain() string { return fmt.Sprintf("gui/%d", os.Getuid()) }

func target() string { return domain() + "/" + label }

func (l launchd) control(ctx context.Context, args ...string) (string, error) {
	return run(ctx, l.env, "launchctl", args...)
}

func (l launchd) reach(ctx context.Context) error {
	if _, err := l.control(ctx, "print", domain()); err != nil {
		return fmt.Errorf("launchd has no desktop login for you; log in at the Mac first: %w", err)
	}
	return nil
}

func (l launchd) start(ctx context.Context) error {
	if err := l.stop(ctx); err != nil {
		return err
	}
	if _, err := l.control(ctx, "enable", target()); err != nil {
		return err
	}
	_, err := l.control(ctx, "bootstrap", domain(), l.paths()[0])
	return err
}

// stop goes by whether the job is still listed. Bootout may return before the job has ended, or fail because it had.
func (l launchd) stop(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 2*stopSeconds*time.Second)
	defer cancel()
	said, _ := l.control(ctx, "bootout", target())
	for ; ; time.Sleep(200 * time.Millisecond) {
		_, unlisted := l.control(ctx, "print", target())
		if ctx.Err() != nil {
			return fmt.Errorf("launchd has not stopped %s (%w) %s", label, ctx.Err(), said)
		}
		if unlisted != nil {
			return nil
		}
	}
}

var jobState = regexp.MustCompile(`(?m)^\s*state = (.+)$`)

func (l launchd) status(ctx context.Context) (Status, error) {
	status := Status{State: "not loaded", Logs: "tail ~" + logFile}
	status.Advice = "In Documents, Desktop, Downloads or iCloud Drive, " + PrivacyAdvice
	out, _ := l.control(ctx, "print", target()) // fails for a job that is not loaded
	if m := jobState.FindStringSubmatch(out); m != nil {
		status.State, status.Running = m[1], m[1] == "running"
	}
	return status, nil
}
