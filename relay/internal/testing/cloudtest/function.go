package cloudtest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"commander/relay/internal/testing/testkit"
	"commander/shared/testtool"
)

var errThrottled = errors.New("the function's reserved concurrency is used up")

// Function is a Lambda function. As on Lambda, an instance takes one event at a time, and more start as needed.
type Function struct {
	spec
	name, dir, logFile string
	later              sync.WaitGroup

	mu        sync.Mutex
	all, idle []*instance
	events    [][]byte
	held      bool
}

type instance struct {
	cmd *exec.Cmd // the emulator
	url string
}

func newFunction(name string, s spec, dir string, env []string, logFile string) *Function {
	s.env = slices.Concat(s.env, env, []string{
		"AWS_LAMBDA_FUNCTION_NAME=" + name,
		fmt.Sprint("AWS_LAMBDA_FUNCTION_TIMEOUT=", s.timeout.Seconds()),
		fmt.Sprint("AWS_LAMBDA_FUNCTION_MEMORY_SIZE=", s.memoryMB),
	})
	return &Function{spec: s, name: name, dir: dir, logFile: logFile}
}

// MemoryMB is the template's limit, which nothing here enforces.
func (f *Function) MemoryMB() int64 { return f.memoryMB }

// Log returns all that the function's instances have written.
func (f *Function) Log() string {
	text, _ := os.ReadFile(f.logFile) // there is none before the first start
	return string(text)
}

// Invoke sends an event and returns the reply, or the function's error.
func (f *Function) Invoke(event []byte) ([]byte, error) {
	in, err := f.take()
	if err != nil {
		return nil, err
	}
	defer f.release(in)
	return in.invoke(event)
}

// ColdStart times an event on a new instance, from before its binary is executed.
func (f *Function) ColdStart(event []byte) ([]byte, time.Duration, error) {
	in, err := f.start()
	if err != nil {
		return nil, 0, err
	}
	defer in.kill()
	began := time.Now()
	reply, err := in.invoke(event)
	return reply, time.Since(began), err
}

// PIDs returns the emulators' processes. Each function's own process is a child of one.
func (f *Function) PIDs() (pids []int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, in := range f.all {
		pids = append(pids, in.cmd.Process.Pid)
	}
	return pids
}

// Hold says whether asynchronous events are only recorded, for the test to deliver.
func (f *Function) Hold(held bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.held = held
}

// Events returns the asynchronous events that were sent to the function.
func (f *Function) Events() [][]byte {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.events)
}

func (f *Function) invokeLater(event []byte) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.events = append(f.events, event)
	if !f.held {
		f.later.Go(func() { _, _ = f.Invoke(event) }) // its log has any error
	}
}

func (f *Function) take() (in *instance, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if last := len(f.idle) - 1; last >= 0 {
		in, f.idle = f.idle[last], f.idle[:last]
		return in, nil
	}
	if len(f.all) >= f.concurrency {
		return nil, errThrottled
	}
	if in, err = f.start(); err == nil {
		f.all = append(f.all, in)
	}
	return in, err
}

func (f *Function) release(in *instance) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.idle = append(f.idle, in)
}

func (f *Function) close() {
	f.mu.Lock()
	for _, in := range f.all {
		in.kill()
	}
	f.concurrency = 0
	f.mu.Unlock()
	f.later.Wait()
}

func (f *Function) start() (*instance, error) {
	emulator, err := testtool.Path("aws-lambda-rie")
	front, frontErr := testkit.FreeAddr()
	runtime, runtimeErr := testkit.FreeAddr()
	if err := cmp.Or(err, frontErr, runtimeErr); err != nil {
		return nil, err
	}
	log, err := os.OpenFile(f.logFile, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd := exec.Command(
		emulator,
		"--log-level=error",
		"--runtime-interface-emulator-address="+front,
		"--runtime-api-address="+runtime,
		filepath.Join(f.dir, "bootstrap"),
	)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = f.dir, f.env, log, log
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("%s: %w; run `make functions`", f.name, err)
	}
	in := &instance{cmd, "http://" + front + "/2015-03-31/functions/function/invocations"}
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		var conn net.Conn
		if conn, err = net.Dial("tcp", front); err == nil {
			return in, conn.Close()
		}
	}
	in.kill()
	return nil, fmt.Errorf("%s: the emulator did not start: %w\n%s", f.name, err, f.Log())
}

// kill ends the emulator. The function's process ends by itself when it loses that.
func (in *instance) kill() {
	_ = in.cmd.Process.Kill()
	_ = in.cmd.Wait()
}

func (in *instance) invoke(event []byte) ([]byte, error) {
	resp, err := http.Post(in.url, "application/json", bytes.NewReader(event))
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	reply, err := io.ReadAll(resp.Body)
	if err != nil {
		return nil, err
	}
	isError := !gjson.ValidBytes(reply) || gjson.GetBytes(reply, "errorType").Exists()
	if resp.StatusCode != http.StatusOK || isError {
		return reply, fmt.Errorf("the function failed: %s %.1000s", resp.Status, reply)
	}
	return reply, nil
}
