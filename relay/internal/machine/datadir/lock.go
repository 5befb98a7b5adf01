package datadir

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"syscall"
	"time"
)

const (
	// lockPoll is the pause between two tries to take a lock.
	lockPoll = 20 * time.Millisecond
	// lockRetries outlast a client that holds the lock for a moment, to see whether the directory is in use.
	lockRetries = 10
)

// takeLock locks f without waiting. It fails with [syscall.EWOULDBLOCK] if another process has the lock.
func takeLock(f *os.File) error { return syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) }

// Lock makes the directory if need be, and takes it for this process until unlock is called or the process ends.
func (d Dir) Lock() (unlock func(), err error) {
	f, err := d.openLock(lockFile)
	if err != nil {
		return nil, err
	}
	err = takeLock(f)
	for retries := 0; err != nil && retries < lockRetries; retries++ {
		time.Sleep(lockPoll)
		err = takeLock(f)
	}
	if err != nil {
		f.Close()
		return nil, d.explainLock(err)
	}
	// The pid is only for messages, so a full disk need not stop the start here.
	_ = f.Truncate(0)
	_, _ = f.WriteString(strconv.Itoa(os.Getpid()))
	return func() { f.Close() }, nil
}

// explainLock says why the directory could not be taken. Some network file systems have no locks at all.
func (d Dir) explainLock(err error) error {
	if !errors.Is(err, syscall.EWOULDBLOCK) {
		return fmt.Errorf("the data directory %s cannot be locked (%w); "+
			"name one on a local disk with --data-dir", d, err)
	}
	pid, _ := d.Read(lockFile)
	return fmt.Errorf("another Commander (pid %s) is already using the data directory %s; "+
		"stop it, or give this one its own --data-dir", pid, d)
}

// LockStart waits for any other process that is starting a server here, and makes the next wait until unlock.
func (d Dir) LockStart(ctx context.Context) (unlock func(), err error) {
	f, err := d.openLock(startLockFile)
	if err != nil {
		return nil, err
	}
	for errors.Is(takeLock(f), syscall.EWOULDBLOCK) {
		select {
		case <-ctx.Done():
			f.Close()
			return nil, context.Cause(ctx)
		case <-time.After(lockPoll):
		}
	}
	return func() { f.Close() }, nil
}

func (d Dir) openLock(name string) (*os.File, error) {
	const wayOut = "name one that you can write to with --data-dir"
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return nil, fmt.Errorf("cannot make the data directory (%w); %s", err, wayOut)
	}
	f, err := os.OpenFile(d.Path(name), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, fmt.Errorf("cannot use the data directory (%w); %s", err, wayOut)
	}
	return f, nil
}

// User returns the pid of the process that last took the directory, or 0.
func (d Dir) User() int {
	text, _ := d.Read(lockFile) // without it, there is none
	pid, _ := strconv.Atoi(text)
	return pid
}

// Unused reports whether a process once took the directory, and none has it now.
func (d Dir) Unused() bool { return d.tryLock() == nil }

// InUse reports whether a process has the directory. Where the lock cannot be read, it is neither that nor unused.
func (d Dir) InUse() bool { return errors.Is(d.tryLock(), syscall.EWOULDBLOCK) }

func (d Dir) tryLock() error {
	f, err := os.Open(d.Path(lockFile))
	if err != nil {
		return err
	}
	defer f.Close()
	return syscall.Flock(int(f.Fd()), syscall.LOCK_SH|syscall.LOCK_NB)
}
