package git

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"

	"commander/shared/fault"
	"commander/shared/transcript"
)

// This file runs git, and explains its failures. The methods that return a Repo adjust a copy, so they can be chained.

const (
	// exitGrace is how long git may take to end once it is told to, and how long its output may stay open after it.
	exitGrace = 2 * time.Second
	// maxStderrBytes is how much is read of the end of a lasting command's messages.
	maxStderrBytes = 1 << 20
)

// errNo is a git that failed without a word, which is how it answers no.
var errNo = errors.New("git answered no")

// AtTop returns the repository as seen from the root of its working tree.
func (r Repo) AtTop() Repo {
	r.dir, r.Prefix = r.Top, "."
	return r
}

// withEnv returns r with one more variable.
func (r Repo) withEnv(name, value string) Repo {
	r.env = r.env.With(name, value)
	return r
}

// withConfig returns r with a setting that overrides the repository's.
func (r Repo) withConfig(name, value string) Repo {
	count, _ := strconv.Atoi(r.env.Get("GIT_CONFIG_COUNT")) // without the variable, there are none yet
	r = r.withEnv("GIT_CONFIG_KEY_"+strconv.Itoa(count), name)
	r = r.withEnv("GIT_CONFIG_VALUE_"+strconv.Itoa(count), value)
	return r.withEnv("GIT_CONFIG_COUNT", strconv.Itoa(count+1))
}

// withInput returns r for a command that is to read input.
func (r Repo) withInput(input string) Repo {
	r.input = input
	return r
}

// withoutHooks returns r for Commander's own records, which the user's hooks need not see.
func (r Repo) withoutHooks() Repo { return r.withConfig("core.hooksPath", os.DevNull) }

// withoutMonitor returns r without the program that the repository may name to watch its files.
func (r Repo) withoutMonitor() Repo { return r.withConfig("core.fsmonitor", "") }

// offline keeps a partial clone from fetching, which would run its transport programs.
func (r Repo) offline() Repo {
	return r.withEnv("GIT_NO_LAZY_FETCH", "1").withEnv("GIT_ALLOW_PROTOCOL", "none")
}

// lasting returns r for commands that must run to their end even if this process is killed.
func (r Repo) lasting() Repo {
	r.isLasting = true
	return r
}

// command returns git, ready to run in the folder.
func (r Repo) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, r.program, args...)
	cmd.Dir, cmd.Env = r.dir, r.env
	// Without a terminal nothing can prompt, and a hook ends with git. SIGTERM lets git remove its locks.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = exitGrace
	return cmd
}

// execute runs the program in the folder, and returns what it wrote to its standard error.
func (r Repo) execute(ctx context.Context, stdout io.Writer, args ...string) (stderr string, err error) {
	cmd := r.command(ctx, args...)
	cmd.Stdout = stdout
	if r.input != "" {
		cmd.Stdin = strings.NewReader(r.input)
	}
	if r.isLasting {
		stderr, err = runLoggingToFile(cmd)
	} else {
		stderr, err = runLoggingToPipe(cmd)
	}
	if errors.Is(err, exec.ErrWaitDelay) { // a hook may leave a job running
		return stderr, nil
	}
	return stderr, err
}

func runLoggingToPipe(cmd *exec.Cmd) (stderr string, err error) {
	var log strings.Builder
	cmd.Stderr = &log
	err = cmd.Run()
	return log.String(), err
}

// runLoggingToFile lets a command outlive this process. Writing to a pipe that nobody reads would end it.
func runLoggingToFile(cmd *exec.Cmd) (stderr string, err error) {
	log, err := os.CreateTemp("", "commander-git-")
	if err != nil {
		return "", err
	}
	defer log.Close()
	_ = os.Remove(log.Name()) // it lasts while it is open
	cmd.Stderr = log
	if cmd.Stdout == nil { // a pre-push hook speaks there
		cmd.Stdout = log
	}
	err = cmd.Run()

	// If the log cannot be read, the exit status tells enough.
	size, _ := log.Seek(0, io.SeekEnd)
	end, _ := io.ReadAll(io.NewSectionReader(log, max(size-maxStderrBytes, 0), maxStderrBytes))
	return string(end), err
}

// run runs git for its effect. If it fails, the error has its last words.
func (r Repo) run(ctx context.Context, args ...string) error { return r.runInto(ctx, nil, args...) }

// runInto is [Repo.run] for a command whose output goes to stdout as it comes.
func (r Repo) runInto(ctx context.Context, stdout io.Writer, args ...string) error {
	stderr, err := r.execute(ctx, stdout, args...)
	return r.failure(ctx, args[0], stderr, err)
}

// output returns what git prints, without the last line break.
func (r Repo) output(ctx context.Context, args ...string) (string, error) {
	var out strings.Builder
	err := r.runInto(ctx, &out, args...)
	return strings.TrimSuffix(out.String(), "\n"), err
}

// lookup is output for a question to which the answer may be no, given as "".
func (r Repo) lookup(ctx context.Context, args ...string) (string, error) {
	out, err := r.output(ctx, args...)
	if errors.Is(err, errNo) {
		return "", nil
	}
	return out, err
}

// failure turns the result of [Repo.execute] into a fault, or nil.
func (r Repo) failure(ctx context.Context, command, stderr string, err error) error {
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return fault.Unavailable("`git %s` took too long in %s", command, r.dir)
	case stderr == "" && exitCode(err) == 1:
		return fault.Conflict("`git %s` failed without saying why", command).WithCause(errNo)
	case strings.Contains(stderr, ".lock': File exists"):
		_, lock, _ := strings.Cut(stderr, "Unable to create '")
		lock, _, _ = strings.Cut(lock, "': File exists")
		return conflict("git_busy",
			"another git is at work in the repository; try again, or if none is, delete %s", lock)
	}
	return fault.Conflict("`git %s` failed: %s", command, lastWords(cmp.Or(stderr, err.Error())))
}

// conflict returns a refusal with a code, by which clients tell it from others.
func conflict(code, format string, args ...any) *fault.Error {
	return fault.Conflict(format, args...).WithCode(code)
}

func hasCode(err error, code string) bool { return err != nil && fault.From(err).Code == code }

// records splits output that was asked for with -z.
func records(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}

// joinRecords lists paths for a command that takes -z and --stdin.
func joinRecords(paths []string) string {
	if len(paths) == 0 {
		return ""
	}
	return strings.Join(paths, "\x00") + "\x00"
}

// exitCode returns the status of the program that failed with err, or -1 if it has none.
func exitCode(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	return -1
}

// lastWords returns the end of a program's output, as one line.
func lastWords(stderr string) string {
	const most = 500
	end := stderr[max(len(stderr)-most, 0):]
	return transcript.Headline(strings.ToValidUTF8(end, ""), most)
}
