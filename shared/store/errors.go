package store

import (
	"context"
	"errors"
	"io"
	"net"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"commander/shared/fault"
)

// The codes of Postgres's errors that Commander tells apart.
const (
	characterNotInRepertoire = "22021"
	untranslatableCharacter  = "22P05"
	uniqueViolation          = "23505"
	undefinedTable           = "42P01"
	diskFull                 = "53100"
	lockNotAvailable         = "55P03"

	// Each of these begins a class of codes.
	connectionClass = "08"
	shutdownClass   = "57P"
)

// Explain is [fault.From] that also knows the database's own failures.
func Explain(err error) *fault.Error {
	if f, ok := errors.AsType[*fault.Error](err); ok {
		return f
	}
	switch sqlState(err) {
	case diskFull:
		return fault.DiskFull(err)
	case undefinedTable:
		const message = "the database lacks this version's tables; start a node of this version, which makes them"
		return fault.Unavailable(message).WithCause(err)
	case characterNotInRepertoire, untranslatableCharacter:
		return fault.Invalid("text may not hold a NUL character or invalid UTF-8")
	}
	if isAway(err) {
		return fault.Unavailable("the database or blob store is not answering; try again shortly").WithCause(err)
	}
	return fault.From(err)
}

// isAway reports whether a connection was refused, broken, shut down or too slow.
func isAway(err error) bool {
	code := sqlState(err)
	_, isRefused := errors.AsType[*pgconn.ConnectError](err)
	_, isBroken := errors.AsType[*net.OpError](err)
	isShutDown := strings.HasPrefix(code, shutdownClass) || strings.HasPrefix(code, connectionClass)
	isCutOff := errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, pgconn.ErrConnClosed)
	return isRefused || isBroken || isShutDown || isCutOff || errors.Is(err, context.DeadlineExceeded)
}

func sqlState(err error) string {
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok {
		return pgErr.Code
	}
	return ""
}
