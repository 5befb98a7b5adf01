// Package boxtest gives a test another computer: a scratch user in a network namespace of their own, with a real sshd.
//
//	box := boxtest.New(t, serverAddress)
//	box.GiveSSHTo(server.Home)        // for `commander node add box`
//	box.Join(binary, code, "box")     // or this
//	box.Link.Cut()
//
// It shares only the disk with the test. Inside, the user has a passwd entry of their own, so that sshd gives a login
// neither the real home nor the system's profile. It works on Linux.
package boxtest

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/kballard/go-shellquote"

	"commander/relay/internal/agent"
	"commander/relay/internal/machine/datadir"
	"commander/relay/internal/machine/overssh"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
	"commander/relay/internal/testing/testkit"
)

const (
	// Name is the box's host in the configuration that ssh is given.
	Name = "box"
	// Stranger is the same box without a known key.
	Stranger = "stranger"
	// Banner is what the box's login scripts print.
	Banner = "Welcome to the box"
	// console is the way in that does not cross the link.
	console = "console"
	sshPort = "2222"
	// serverPort is on the box's loopback, and leads across the link to the server.
	serverPort = "7420"
	// OtherPort is on the box's loopback, and leads to [Box.Behind].
	OtherPort = 8123
)

// Box is a running computer.
type Box struct {
	*testkit.Home
	Link *Link
	// ServerURL reaches the server from inside, across the link.
	ServerURL string
	// Behind takes the connections to OtherPort.
	Behind net.Listener

	t   testing.TB
	ssh string // the program
}

// New starts a box, until the test ends. server is the host and port that its link leads to.
func New(t testing.TB, server string) *Box {
	t.Helper()
	home, err := testkit.OpenHome()
	must.Succeed(t, err)
	b := &Box{Home: home, Link: NewLink(), ServerURL: "http://127.0.0.1:" + serverPort, t: t}
	t.Cleanup(func() {
		b.Link.Cut()
		must.Succeed(t, home.Close())
	})
	b.ssh, err = exec.LookPath("ssh")
	must.Succeed(t, err)
	must.Succeed(t, os.Mkdir(b.path(""), 0o700))

	plan := plan{Dir: b.path(""), Out: map[string]string{}}
	out := func(port string) net.Listener {
		plan.Out[port] = b.path(port)
		return b.listen("unix", plan.Out[port])
	}
	go b.Link.carry(out(serverPort), "tcp", server, true)
	b.Behind = out(strconv.Itoa(OtherPort))
	for _, api := range []*testkit.API{b.Claude, b.Codex, b.OpenCode, b.Gemini} {
		address := strings.TrimPrefix(api.URL, "http://")
		_, port, _ := net.SplitHostPort(address)
		go forward(out(port), "tcp", address)
	}
	across, direct := b.listen("tcp", "127.0.0.1:0"), b.listen("tcp", "127.0.0.1:0")
	go b.Link.carry(across, "unix", b.path(sshSocket), false)
	go forward(direct, "unix", b.path(sshSocket))

	b.furnish(across.Addr().(*net.TCPAddr).Port, direct.Addr().(*net.TCPAddr).Port)
	b.boot(plan)
	return b
}

// path returns that of one of the rig's own files.
func (b *Box) path(name string) string { return filepath.Join(b.Dir, ".box", name) }

func (b *Box) listen(network, address string) net.Listener {
	listener, err := net.Listen(network, address)
	must.Succeed(b.t, err)
	b.t.Cleanup(func() { listener.Close() })
	return listener
}

func (b *Box) write(path, format string, args ...any) {
	must.Succeed(b.t, os.WriteFile(path, fmt.Appendf(nil, format, args...), 0o700))
}

// furnish writes the keys, the two configurations, and the user's entry and login scripts.
func (b *Box) furnish(linkPort, consolePort int) {
	for _, key := range []string{"host", "user"} {
		generate := b.Command(context.Background(), "ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", b.path(key))
		must.Succeed(b.t, generate.Run())
	}
	hostKey, err := os.ReadFile(b.path("host.pub"))
	must.Succeed(b.t, err)
	b.write(b.path("known_hosts"), "%s %s", Name, hostKey)
	b.write(b.path("sshd_config"), `ListenAddress 127.0.0.1:%s
HostKey %s
AuthorizedKeysFile %s
PidFile none
StrictModes no
UsePAM no
PasswordAuthentication no
KbdInteractiveAuthentication no
PermitUserRC no
MaxStartups 100
`, sshPort, b.path("host"), b.path("user.pub"))
	b.write(b.path("ssh_config"), `Host %s %s
	HostKeyAlias %[1]s
Host %[2]s
	Port %d
Host *
	HostName 127.0.0.1
	Port %d
	User demo
	IdentityFile %s
	IdentitiesOnly yes
	IdentityAgent none
	UserKnownHostsFile %s
	GlobalKnownHostsFile /dev/null
	KexAlgorithms curve25519-sha256
`, Name, console, consolePort, linkPort, b.path("user"), b.path("known_hosts"))
	b.write(b.path("passwd"), "demo:*:%d:%d::%s:/bin/bash\nsshd:*:65534:65534::/nonexistent:/bin/false\n",
		os.Getuid(), os.Getgid(), b.Dir)
	b.write(b.path("profile"), "")
	b.write(filepath.Join(b.Dir, ".bashrc"), "echo %s; printf 'no line break'\n", Banner)
	b.write(filepath.Join(b.Dir, ".profile"), "echo %s\nexport %s\n", Banner, shellquote.Join(b.env()...))
}

// env is the user's, with a plain shell for sessions, and no pause as a program with the race detector exits.
func (b *Box) env() []string {
	return agent.Environment(b.Env).With("SHELL", "/bin/sh").With("GORACE", "atexit_sleep_ms=0")
}

// GiveSSHTo makes a user's ssh one that knows the box, and reads nobody's real configuration.
func (b *Box) GiveSSHTo(user *testkit.Home) {
	b.write(filepath.Join(user.Dir, "bin", "ssh"), "#!/bin/sh\nexec %s \"$@\"\n", shellquote.Join(b.SSH()...))
}

// SSH returns the start of a command line that runs such an ssh.
func (b *Box) SSH() []string { return []string{b.ssh, "-F", b.path("ssh_config")} }

// Preinstall spares `node add` its upload.
func (b *Box) Preinstall(binary string) {
	folder := filepath.Join(b.Dir, overssh.Folder)
	must.Succeed(b.t, errors.Join(os.MkdirAll(folder, 0o700), os.Symlink(binary, filepath.Join(folder, "commander"))))
}

// Inside prepares a program to run on the box, as its user.
func (b *Box) Inside(args ...string) *exec.Cmd {
	script := shellquote.Join(slices.Concat([]string{"exec", "env", "-i"}, b.env(), args)...)
	return b.Command(context.Background(), b.ssh, append(b.SSH()[1:], console, script)...)
}

// Joined is a running `commander join`.
type Joined struct {
	box    *Box
	log    string
	exited chan struct{}
	cmd    *exec.Cmd
}

// DataDir is that of `commander join`.
func (b *Box) DataDir() string { return filepath.Join(b.Dir, ".local", "share", "commander") }

// Join runs `commander join` with args, until it ends or the test does.
func (b *Box) Join(binary string, args ...string) *Joined {
	log, err := os.CreateTemp(b.path(""), "join")
	must.Succeed(b.t, err)
	defer log.Close()
	argv := append([]string{binary, "join"}, args...)
	j := &Joined{box: b, log: log.Name(), exited: make(chan struct{}), cmd: b.Inside(argv...)}
	j.cmd.Stderr = log
	must.Succeed(b.t, j.cmd.Start())
	go func() {
		_ = j.cmd.Wait() // Wait gives its status
		close(j.exited)
	}()
	return j
}

// Log returns what it has said.
func (j *Joined) Log() string {
	text, _ := os.ReadFile(j.log) // it goes with the home
	return string(text)
}

// Signal sends it one.
func (j *Joined) Signal(signal syscall.Signal) {
	pid := datadir.Dir(j.box.DataDir()).User()
	if pid <= 0 { // to signal 0 would reach the test's own process group
		j.box.t.Fatalf("commander join is not running:\n%s", j.Log())
	}
	must.Succeed(j.box.t, syscall.Kill(pid, signal))
}

// Attach has the box come up as a machine named [Name], over SSH or else by a join. It returns the id of the project
// for its repository. Over SSH, the server must have been given ssh, and must be binary itself.
func (b *Box) Attach(c apitest.Client, binary string, isOverSSH bool) (project string) {
	b.t.Helper()
	if isOverSSH {
		b.Preinstall(binary)
		c.Do("POST /api/nodes", apitest.Body{"ssh": Name})
	} else {
		invite := c.Do("POST /api/node-invites", nil)
		b.Join(binary, b.ServerURL, invite.Get("code").Str, "--node", Name)
	}
	AwaitUp(c, Name, true)
	return c.Do("POST /api/projects", apitest.Body{"path": b.Repo, "node": Name}).Get("id").Str
}

// AwaitUp waits until a node is up, or down, and returns it.
func AwaitUp(c apitest.Client, name string, isUp bool) apitest.JSON {
	c.T.Helper()
	node := func() apitest.JSON { return c.Get("/api/nodes").Get(`nodes.#(name=="` + name + `")`) }
	return apitest.Becomes(c.T, node, "up", strconv.FormatBool(isUp))
}
