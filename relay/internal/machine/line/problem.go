package line

import (
	"errors"
	"io/fs"
	"net/http"
	"strings"
	"syscall"

	"commander/relay/internal/machine"
	"commander/shared/fault"
	"commander/shared/model"
)

// Problem is an error on the line. It keeps all that a caller tells errors apart by.
type Problem struct {
	Message string `json:"message"`
	// Status and Code are a fault's.
	Status int    `json:"status,omitempty"`
	Code   string `json:"code,omitempty"`
	// Is names one of the [known] errors.
	Is string `json:"is,omitempty"`
	// Op and Path are those of an [fs.PathError].
	Op   string `json:"op,omitempty"`
	Path string `json:"path,omitempty"`

	NoProgram *machine.NoProgramError `json:"noProgram,omitempty"`
}

// known are the errors that callers compare with. They go by name, because systems number theirs differently.
var known = map[string]error{
	"not_live":         model.ErrNotLive,
	"already_answered": model.ErrAlreadyAnswered,
	"file_changed":     machine.ErrFileChanged,
	"not_regular":      machine.ErrNotRegular,
	"not_exist":        fs.ErrNotExist,
	"permission":       fs.ErrPermission,
	"not_directory":    syscall.ENOTDIR,
	"no_space":         syscall.ENOSPC,
	"no_quota":         syscall.EDQUOT,
}

// ProblemOf returns nil for no error.
func ProblemOf(err error) *Problem {
	if err == nil {
		return nil
	}
	p := &Problem{Message: err.Error()}
	for name, target := range known {
		if errors.Is(err, target) {
			p.Is = name
		}
	}
	p.NoProgram, _ = errors.AsType[*machine.NoProgramError](err)
	if f, ok := errors.AsType[*fault.Error](err); ok {
		p.Status, p.Code, p.Message = f.Status, f.Code, f.Message
	} else if ofDisk, ok := errors.AsType[*fs.PathError](err); ok {
		p.Op, p.Path, p.Message = ofDisk.Op, ofDisk.Path, ofDisk.Err.Error()
	}
	return p
}

// Err returns the error that p stands for, whoever has written p.
func (p *Problem) Err() error {
	const longestText, longestWord = 8 << 10, 100
	if p == nil {
		return nil
	}
	err := &namedError{Text(p.Message, longestText), known[p.Is]}
	switch {
	case p.NoProgram != nil:
		return &machine.NoProgramError{
			Name:    Text(p.NoProgram.Name, longestText),
			Install: Text(p.NoProgram.Install, longestText),
		}
	case p.Status != 0:
		return &fault.Error{
			Status:  passable(p.Status),
			Code:    Text(p.Code, longestWord),
			Message: err.text,
			Cause:   err.is,
		}
	case p.Op != "":
		return &fs.PathError{Op: Text(p.Op, longestWord), Path: Text(p.Path, longestText), Err: err}
	}
	return err
}

// passable keeps a machine from having a client take a failure for a success, or for the loss of its token.
func passable(status int) int {
	const highestStatus = 599
	isFailure := status >= http.StatusBadRequest && status <= highestStatus
	if !isFailure || status == http.StatusUnauthorized {
		return http.StatusBadGateway
	}
	return status
}

// namedError has the other end's words, and stands for one of the [known] errors, or for none.
type namedError struct {
	text string
	is   error
}

func (e *namedError) Error() string { return e.text }
func (e *namedError) Unwrap() error { return e.is }

// Text returns at most limit bytes of what the other end has sent, in a form that Postgres takes.
func Text(sent string, limit int) string {
	text := strings.ToValidUTF8(sent[:min(len(sent), limit)], "")
	return strings.ReplaceAll(text, "\x00", "")
}
