package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"

	"golang.org/x/term"

	"commander/relay/internal/cli/look"
)

// stream is standard output or standard error.
type stream struct {
	*bufio.Writer
	file *os.File
}

var (
	stdout = stream{bufio.NewWriterSize(os.Stdout, 32<<10), os.Stdout}
	stderr = stream{bufio.NewWriter(os.Stderr), os.Stderr}
)

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

func (s stream) terminal() bool { return isTerminal(s.file) }

// capable reports whether s understands escape sequences.
func (s stream) capable() bool { return os.Getenv("TERM") != "dumb" && s.terminal() }

func (s stream) coloured() bool { return os.Getenv("NO_COLOR") == "" && s.capable() }

func (s stream) width() int {
	const usualWidth = 80
	cols, _, _ := term.GetSize(int(s.file.Fd())) // 0 unless it is a terminal that knows its size
	return cmp.Or(cols, usualWidth)
}

// line writes a line whose arguments have been made inert.
func (s stream) line(format string, args ...any) {
	_, _ = fmt.Fprintf(s, format+"\n", args...) // flush reports it
}

func (s stream) flush() error {
	if err := s.Flush(); err != nil {
		return fmt.Errorf("the output cannot be written: %w", err)
	}
	return nil
}

// tell writes a line for the user to standard error, after the results so far.
func tell(format string, args ...any) {
	_ = stdout.Flush() // Main reports it
	stderr.line(format, args...)
	_ = stderr.Flush() // there is nowhere left to say so
}

// note is tell for plain text that is beside the point.
func note(format string, args ...any) {
	tell("%s", stderr.paint(faint, inert(fmt.Sprintf(format, args...))))
}

type style = look.Style

const (
	plain   = look.Plain
	bold    = look.Bold
	faint   = look.Faint
	red     = look.Red
	green   = look.Green
	yellow  = look.Yellow
	cyan    = look.Cyan
	marked  = look.Marked
	heading = look.Heading
)

func (s stream) paint(st style, text string) string {
	if st == plain || text == "" || !s.coloured() {
		return text
	}
	return st.Paint(text)
}

// Text that came from a server goes through one of these before it is written.
var inert, inline = look.Inert, look.Inline

// These have short names here, because nearly every command uses them.
var ago, counted, orEmpty = look.Ago, look.Counted, look.OrEmpty

// printJSON writes v, escaping also the characters that JSON allows and a terminal acts on.
func printJSON(v any) error {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	if err := enc.Encode(v); err != nil {
		return err
	}
	for _, r := range buf.String() {
		if look.Acts(r) {
			_, _ = fmt.Fprintf(stdout, `\u%04x`, r)
		} else {
			_, _ = stdout.WriteRune(r) // flush reports it
		}
	}
	return nil
}

func atTerminal() bool { return isTerminal(os.Stdin) && stdout.capable() }
