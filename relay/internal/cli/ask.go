package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"commander/relay/internal/host/frame"
	"commander/shared/fault"
	"commander/shared/transcript"
)

// confirm asks a question on standard error, and reads a line. Anything but yes is no.
func confirm(ctx context.Context, question string) (bool, error) {
	fmt.Fprint(os.Stderr, question+" [y/N] ")
	return interruptibly(ctx, func() (bool, error) {
		answer, _ := bufio.NewReader(os.Stdin).ReadString('\n') // no answer is no
		answer = strings.ToLower(strings.TrimSpace(answer))
		return answer == "y" || answer == "yes", nil
	})
}

// canAsk reports whether a person is there to answer a question.
func (r *remote) canAsk() bool { return !r.JSON && isTerminal(os.Stdin) && stderr.terminal() }

// agrees asks a question whose answer is no unless a person at a terminal says yes.
func (r *remote) agrees(ctx context.Context, question string) bool {
	if !r.canAsk() {
		return false
	}
	isWanted, _ := confirm(ctx, question) // an interruption is no
	return isWanted
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// textOf returns the words as one text, or standard input without its colour codes for a lone "-".
// A final line end is not part of it.
func textOf(ctx context.Context, words []string) (string, error) {
	if text := strings.Join(words, " "); text != "-" {
		return strings.TrimRight(text, "\r\n"), nil
	}
	return interruptibly(ctx, func() (string, error) { return readText(os.Stdin) })
}

// readText reads standard input as one text, in UTF-8 or in the encoding that its byte order mark names.
func readText(stdin io.Reader) (string, error) {
	decoded := transform.NewReader(stdin, unicode.BOMOverride(transform.Nop))
	data, err := io.ReadAll(io.LimitReader(decoded, frame.MaxSize+1))
	if err != nil {
		return "", fmt.Errorf("standard input cannot be read: %w", err)
	}
	text := lineEnds.Replace(transcript.Uncoloured(string(data)))
	text = strings.TrimRight(text, "\n")
	switch {
	case len(data) > frame.MaxSize:
		return "", fault.Invalid("standard input is over 1 MiB; save it as a file, and send the file's path")
	case strings.ContainsRune(text, 0) || !utf8.ValidString(text):
		return "", fault.Invalid("standard input is not UTF-8 text; convert it, or send a file's path")
	case strings.TrimSpace(text) == "": // it would come down to a bare Enter, which may answer a question
		return "", fault.Invalid("standard input is empty, so nothing was sent")
	}
	return text, nil
}

// textOfFlag is [textOf] for a flag that may have been left out, which stays nil.
func textOfFlag(ctx context.Context, typed *string) (*string, error) {
	if typed == nil {
		return nil, nil
	}
	text, err := textOf(ctx, []string{*typed})
	return &text, err
}

// interruptibly lets a signal end the wait for standard input.
func interruptibly[T any](ctx context.Context, read func() (T, error)) (none T, _ error) {
	var value T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = read()
		done <- err
	}()
	select {
	case <-ctx.Done():
		return none, context.Cause(ctx)
	case err := <-done:
		return value, err
	}
}
