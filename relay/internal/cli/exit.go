package cli

import (
	"errors"
	"fmt"
	"net/http"

	"commander/relay/internal/cli/client"
	"commander/shared/fault"
)

// The exit codes, which docs/reference/cli.md promises.
const (
	exitFailed      = 1
	exitUsage       = 2
	exitWaiting     = 3
	exitEnded       = 4
	exitTurnFailed  = 5
	exitNotFound    = 6
	exitUnreachable = 7
	exitRefused     = 8
	exitTimeout     = 124
	exitInterrupted = 130
)

type exitError struct {
	code    int
	message string
}

func (e *exitError) Error() string { return e.message }

func exit(code int, format string, args ...any) error {
	return &exitError{code, fmt.Sprintf(format, args...)}
}

func exitCode(err error) int {
	if e, ok := errors.AsType[*exitError](err); ok {
		return e.code
	}
	if client.Passing(err) {
		return exitUnreachable
	}
	switch fault.From(err).Status {
	case http.StatusUnauthorized, http.StatusForbidden:
		return exitRefused
	case http.StatusNotFound:
		return exitNotFound
	case http.StatusBadRequest, http.StatusUnprocessableEntity:
		return exitUsage
	}
	return exitFailed
}

// hasCode reports whether err is the server's refusal with that code.
func hasCode(err error, code string) bool { return err != nil && fault.From(err).Code == code }
