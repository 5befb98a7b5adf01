// Package overssh reaches a machine through the user's own ssh, with their configuration, keys and known hosts.
//
// It never answers a question for the user: ssh runs in batch mode, and so refuses an unknown host key or a password.
// Errors are faults.
package overssh

import (
	"cmp"
	"context"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"commander/relay/internal/agent"
	"commander/relay/internal/machine/line"
	"commander/shared/fault"
	"commander/shared/transcript"
)

const (
	// Folder is all that Commander keeps on such a machine, below the user's home: the program, and a data directory
	// for each server.
	Folder  = ".local/share/commander-machines"
	program = Folder + "/commander"

	// Ready is the line after which a machine's output is the link. Login scripts may print anything before it.
	Ready = "commander-machine: ready"
	// mostChatter is how many bytes they may print.
	mostChatter = 1 << 20

	// CodeRefused is the code of a failure that trying again will not mend, and that a server may hold against us.
	CodeRefused = "ssh_refused"
	codeAway    = "ssh_unreachable"
)

// Target is a machine as ssh knows it.
type Target struct {
	Address string
	Env     agent.Environment // of ssh
}

// command returns ssh, ready to run a script there. The script must hold no single quote, backslash or line break,
// which the shells of logins read in different ways.
func (t Target) command(ctx context.Context, script string, options ...string) (*exec.Cmd, *lastWords, error) {
	ssh, isFound := t.Env.LookPath("ssh")
	if !isFound {
		return nil, nil, refuse("ssh was not found on the server's PATH; install OpenSSH's client")
	}
	args := append(options,
		"-T", "-oBatchMode=yes", "-oRemoteCommand=none", "-oServerAliveInterval=15",
		// The link is there for good, and must not lend the machine the user's keys, screen or ports.
		"-a", "-x", "-oClearAllForwardings=yes",
		// A shared connection that has gone dead would hold up every new link.
		"-oControlPath=none",
		"--", t.Address, "exec sh -c '"+script+"'")
	cmd := exec.CommandContext(ctx, ssh, args...)
	words := &lastWords{}
	cmd.Env, cmd.Stderr, cmd.WaitDelay = t.Env, words, time.Second
	// Without a terminal nothing can prompt, and a ProxyCommand ends with ssh.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd, words, nil
}

// lastWords keeps the end of what a program writes.
type lastWords struct{ text []byte }

func (w *lastWords) Write(p []byte) (int, error) {
	const kept = 4 << 10
	w.text = append(w.text, p...)
	w.text = w.text[max(len(w.text)-kept, 0):]
	return len(p), nil
}

// explain says why ssh has ended.
func (t Target) explain(ctx context.Context, cmd *exec.Cmd, words *lastWords) error {
	const sshItself, notFound = 255, 127 // the statuses of a failure of ssh's own, and of a missing command
	const longestQuote = 300
	all := line.Text(string(words.text), len(words.text))
	mentions := func(phrase string) bool { return strings.Contains(all, phrase) }
	lines := strings.Split(strings.TrimSpace(all), "\n")
	said := transcript.Headline(lines[len(lines)-1], longestQuote)
	switch status := cmd.ProcessState.ExitCode(); {
	case ctx.Err() != nil:
		return fault.Conflict("%s does not answer over ssh; check that it is on", t.Address).WithCode(codeAway)
	case status == sshItself && mentions("HAS CHANGED"):
		return refuse("the host key of %s has changed; run `ssh %[1]s` on the server's machine to see why", t.Address)
	case status == sshItself && mentions("Host key verification failed"):
		return refuse("the host key of %s is not known; run `ssh %[1]s` on the server's machine once, "+
			"and check the key before you accept it", t.Address)
	case status == sshItself && (mentions("Permission denied") || mentions("authentication")):
		return refuse("%s refuses the login (%s); it has to work without a question, so give it your key with "+
			"ssh-copy-id, and have the server's ssh-agent hold a key that has a passphrase", t.Address, said)
	case status == sshItself || status < 0:
		unreachable := fault.Conflict("ssh cannot reach %s (%s); check that `ssh %[1]s` works", t.Address, said)
		return unreachable.WithCode(codeAway)
	case status == notFound:
		return refuse("Commander is not on %s (%s); run `commander node add %[1]s` again", t.Address, said)
	}
	return refuse("Commander cannot run on %s: %s", t.Address, cmp.Or(said, "its login runs no command"))
}

func refuse(format string, args ...any) error {
	return fault.Conflict(format, args...).WithCode(CodeRefused)
}
