package boxtest

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"

	"commander/relay/internal/agent"
	"commander/relay/internal/machine"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
)

const (
	// planVariable makes a copy of this program the keeper of a box.
	planVariable = "COMMANDER_TEST_BOX"
	sshSocket    = "ssh"
	readyLine    = "ready\n"
)

// plan is what a box's keeper does. A Unix socket is the one kind that can be reached from another network namespace.
type plan struct {
	// Dir has the rig's files.
	Dir string
	// Out has, by the port inside, the socket that it leads to.
	Out map[string]string
}

func init() {
	if text := os.Getenv(planVariable); text != "" {
		var p plan
		err := json.Unmarshal([]byte(text), &p)
		if err == nil {
			err = p.keep()
		}
		fmt.Println(err)
		os.Exit(1)
	}
}

// boot starts the keeper in new namespaces, and returns once sshd answers there.
func (b *Box) boot(p plan) {
	self, err := os.Executable()
	must.Succeed(b.t, err)
	text, _ := json.Marshal(p) // it has only strings
	keeper := exec.Command(self)
	keeper.Env = append(b.env(), planVariable+"="+string(text))
	keeper.SysProcAttr = inNamespaces()
	input, inErr := keeper.StdinPipe()
	output, outErr := keeper.StdoutPipe()
	must.Succeed(b.t, errors.Join(inErr, outErr, keeper.Start()))
	b.t.Cleanup(func() {
		input.Close()
		_ = keeper.Wait() // it never exits with 0
	})
	if said, _ := bufio.NewReader(output).ReadString('\n'); said != readyLine {
		log, _ := os.ReadFile(b.path("sshd.log"))
		b.t.Fatalf("the box did not start: %s%s", said, log)
	}
}

// keep runs inside the namespaces, until its input ends.
func (p plan) keep() error {
	runtime.LockOSThread() // capabilities belong to a thread
	if err := p.enter(); err != nil {
		return err
	}
	for port, socket := range p.Out {
		listener, err := net.Listen("tcp", "127.0.0.1:"+port)
		if err != nil {
			return err
		}
		go forward(listener, "unix", socket)
	}
	listener, err := net.Listen("unix", filepath.Join(p.Dir, sshSocket))
	if err != nil {
		return err
	}
	go forward(listener, "tcp", "127.0.0.1:"+sshPort)

	sshd := exec.Command("/usr/sbin/sshd", "-D", "-f", filepath.Join(p.Dir, "sshd_config"),
		"-E", filepath.Join(p.Dir, "sshd.log"))
	sshd.Env = agent.Environment(os.Environ()).Without(planVariable)
	if err := sshd.Start(); err != nil {
		return err
	}
	defer func() { _ = sshd.Process.Kill() }() // it may have ended
	if err := awaitListener("127.0.0.1:" + sshPort); err != nil {
		return err
	}
	fmt.Print(readyLine)
	_, err = io.Copy(io.Discard, os.Stdin)
	return err
}

func awaitListener(address string) error {
	for deadline := time.Now().Add(apitest.Patience); ; time.Sleep(10 * time.Millisecond) {
		conn, err := net.Dial("tcp", address)
		if err == nil {
			return conn.Close()
		}
		if time.Now().After(deadline) {
			return err
		}
	}
}

// forward passes what a listener accepts to an address, until the listener is closed.
func forward(listener net.Listener, network, address string) {
	for {
		caller, err := listener.Accept()
		if err != nil {
			return
		}
		if called, err := net.Dial(network, address); err == nil {
			go machine.Splice(caller.(machine.Conn), called.(machine.Conn))
		} else {
			caller.Close()
		}
	}
}
