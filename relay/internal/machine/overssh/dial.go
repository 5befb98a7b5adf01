package overssh

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"sync"
	"time"
)

// Dial opens a link to the process that has the data directory of that name, which is started if need be.
func (t Target) Dial(ctx context.Context, dataDir string) (io.ReadWriteCloser, error) {
	life, end := context.WithCancel(context.Background())
	script := fmt.Sprintf(`exec "$HOME/%s" machine --data-dir "$HOME/%s/%s"`, program, Folder, dataDir)
	cmd, words, err := t.command(life, script)
	c := &conn{cmd: cmd, end: end}
	if err == nil {
		err = c.start()
	}
	if err != nil {
		end()
		return nil, err
	}
	stop := context.AfterFunc(ctx, end)
	isReady := skipTo(c.Reader, Ready)
	isInTime := stop()
	if isInTime && isReady {
		return c, nil
	}
	time.AfterFunc(time.Second, end) // it has usually ended by itself, and its status says why
	c.wait()
	return nil, t.explain(ctx, cmd, words)
}

// skipTo reads up to the end of the line that ends in marker.
func skipTo(output *bufio.Reader, marker string) (isFound bool) {
	for read := 0; read < mostChatter; {
		text, err := output.ReadSlice('\n')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return false
		}
		if bytes.HasSuffix(text, []byte(marker+"\n")) {
			return true
		}
		read += len(text)
	}
	return false
}

// conn is the input and output of ssh.
type conn struct {
	*bufio.Reader
	io.Writer
	cmd    *exec.Cmd
	end    func()
	waited sync.Once
}

func (c *conn) start() error {
	input, inErr := c.cmd.StdinPipe()
	output, outErr := c.cmd.StdoutPipe()
	c.Reader, c.Writer = bufio.NewReader(output), input
	return cmp.Or(inErr, outErr, c.cmd.Start())
}

// wait also closes the pipes.
func (c *conn) wait() { c.waited.Do(func() { _ = c.cmd.Wait() }) }

func (c *conn) Close() error {
	c.end()
	c.wait()
	return nil
}
