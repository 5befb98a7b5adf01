// Package chat shows an agent as messages to any number of viewers. docs/reference/chat.md describes the frames.
//
// It is the [surface.Kind] of chat sessions, and knows no agent: a [driver.Driver] speaks the protocol. A process keeps
// the newest messages in memory: first those of the transcript, then what its driver shows. Frames are built from named
// fields; nothing that the agent prints is passed on as it is. Neither a viewer that stops reading nor a child that
// does blocks anyone else.
package chat

import (
	"cmp"
	"log/slog"
	"os"
	"os/exec"
	"syscall"

	"commander/relay/internal/agent/driver"
	"commander/relay/internal/host/surface"
	"commander/relay/internal/machine/upload"
	"commander/shared/fault"
	"commander/shared/model"
)

// Kind starts chats.
type Kind struct {
	Uploads upload.Dir
	Log     *slog.Logger
}

// Start implements [surface.Kind].
func (k Kind) Start(s surface.Spec) (surface.Process, error) {
	if s.Drive == nil {
		return nil, fault.Invalid("%s has no chat surface", s.Title)
	}
	c := newChat(k, s, historyOf(s.Past))
	// What the user attaches may be read unasked. An agent may take only a directory that exists.
	attached := k.Uploads.Of(s.Session.ID)
	if err := os.MkdirAll(attached, 0o700); err != nil {
		return nil, err
	}
	if confined, ok := c.driver.(driver.Confined); ok {
		s.Cmd.Args = append(s.Cmd.Args, confined.Admit(attached)...)
	}
	if err := c.start(s.Cmd); err != nil {
		return nil, err
	}
	return c, nil
}

// start starts the child as the leader of a session. It has pipes of its own, because Wait closes those of os/exec
// before the last output has been read.
func (c *chat) start(cmd *exec.Cmd) error {
	childIn, stdin, inErr := os.Pipe()
	stdout, childOut, outErr := os.Pipe()
	stderr, childErr, errErr := os.Pipe()
	defer closeAll(childIn, childOut, childErr)

	err := cmp.Or(inErr, outErr, errErr)
	if err == nil {
		cmd.Stdin, cmd.Stdout, cmd.Stderr = childIn, childOut, childErr
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		err = cmd.Start()
	}
	if err != nil {
		closeAll(stdin, stdout, stderr)
		return err
	}
	c.stdin, c.stdout, c.stderr = stdin, stdout, stderr
	c.process = cmd.Process
	c.inbox = surface.NewInbox(stdin, maxInput)
	return nil
}

func closeAll(files ...*os.File) {
	for _, f := range files {
		f.Close()
	}
}

// Still implements [surface.Kind].
func (k Kind) Still(session model.Session, past surface.Past) []byte {
	return newView(session, historyOf(past), readNotes(k.Uploads, session.ID)).greeting()
}
