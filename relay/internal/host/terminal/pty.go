package terminal

import (
	"os"
	"os/exec"
	"syscall"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"commander/shared/fault"
)

func openPTY() (master, child *os.File, err error) {
	master, child, err = pty.Open()
	if err != nil {
		return nil, nil, fault.Unavailable("this node cannot open a terminal (%v); "+
			"check /dev/ptmx and its limits on terminals and open files", err)
	}
	return master, child, nil
}

// startOnPTY starts cmd as the leader of a session on a new PTY, and returns the master.
func startOnPTY(cmd *exec.Cmd, cols, rows int) (*os.File, error) {
	blocking, child, err := openPTY()
	if err != nil {
		return nil, err
	}
	defer child.Close()
	defer blocking.Close()

	// pty leaves the master blocking, which would cost a thread for each idle session.
	fd, err := unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	if err := unix.SetNonblock(fd, true); err != nil {
		unix.Close(fd)
		return nil, err
	}
	master := os.NewFile(uintptr(fd), "pty")

	setSize(master, cols, rows)
	useUTF8(child)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = child, child, child
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err := cmd.Start(); err != nil {
		master.Close()
		return nil, err
	}
	return master, nil
}

// control calls do with the master's descriptor, unless the PTY has been closed. File.Fd would make the master
// blocking again.
func control(master *os.File, do func(fd int)) {
	if raw, err := master.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { do(int(fd)) })
	}
}

func setSize(master *os.File, cols, rows int) {
	size := unix.Winsize{Col: uint16(cols), Row: uint16(rows)}
	control(master, func(fd int) { _ = unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &size) }) // any size will do
}

// useUTF8 makes Backspace erase a whole character in a program that reads lines.
func useUTF8(child *os.File) {
	if modes, err := unix.IoctlGetTermios(int(child.Fd()), getTermios); err == nil {
		modes.Iflag |= unix.IUTF8
		_ = unix.IoctlSetTermios(int(child.Fd()), setTermios, modes)
	}
}

// foregroundGroup returns the process group that has the terminal, or 0 if there is none.
func foregroundGroup(master *os.File) (group int) {
	control(master, func(fd int) { group, _ = unix.IoctlGetInt(fd, unix.TIOCGPGRP) })
	return max(group, 0)
}

// resumeForeground continues the process group that has the terminal.
func resumeForeground(master *os.File) {
	if group := foregroundGroup(master); group > 1 {
		_ = syscall.Kill(-group, syscall.SIGCONT) // fails only once it has ended
	}
}
