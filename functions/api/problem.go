package api

import (
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"commander/shared/store"
)

// Problem is an error as RFC 9457 describes it.
type Problem struct { //nolint:errname // the RFC's name, and the schema's
	Title  string `json:"title"`
	Status int    `json:"status"`
	Detail string `json:"detail" doc:"The cause, and the way out"`
	Code   string `json:"code,omitempty" doc:"For programs, such as not_live or conversation_in_use"`
}

const problemType = "application/problem+json"

func (p *Problem) Error() string { return p.Detail }

// GetStatus implements [huma.StatusError].
func (p *Problem) GetStatus() int { return p.Status }

// ContentType implements [huma.ContentTypeFilter].
func (*Problem) ContentType(string) string { return problemType }

// huma is configured through package variables.
func init() {
	huma.DefaultArrayNullable = false
	huma.NewError = invalidRequest
}

// invalidRequest puts what huma's validation found into the detail. It leaves
// out the offending values, which may be long or secret.
func invalidRequest(status int, message string, errs ...error) huma.StatusError {
	const most = 5
	var causes []string
	for _, err := range errs[:min(len(errs), most)] {
		if d, ok := errors.AsType[*huma.ErrorDetail](err); ok {
			causes = append(causes, strings.TrimPrefix(d.Location+": "+d.Message, ": "))
		} else if err != nil {
			causes = append(causes, err.Error())
		}
	}
	if len(causes) > 0 {
		message = strings.Join(causes, "; ")
	}
	return &Problem{Title: http.StatusText(status), Status: status, Detail: message}
}

// ProblemOf returns what a client is told about err.
func ProblemOf(err error) *Problem {
	f := store.Explain(err)
	return &Problem{Title: http.StatusText(f.Status), Status: f.Status, Detail: f.Message, Code: f.Code}
}

// Write sends p as the reply to a request.
func (p *Problem) Write(w http.ResponseWriter) {
	w.Header().Set("Content-Type", problemType)
	if p.Status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	w.WriteHeader(p.Status)
	_ = json.NewEncoder(w).Encode(p) // fails only if the caller has gone
}

// problem is ProblemOf that also logs the cause of a failure on our side.
func (s *server) problem(r *http.Request, err error) *Problem {
	p := ProblemOf(err)
	cause := store.Explain(err).Cause
	isOurs := p.Status >= http.StatusInternalServerError && cause != nil
	hasHungUp := r.Context().Err() != nil
	if isOurs && !hasHungUp {
		s.Log.Error("request failed", "route", r.Pattern, "status", p.Status, "err", cause)
	}
	return p
}

func (s *server) writeProblem(w http.ResponseWriter, r *http.Request, err error) {
	s.problem(r, err).Write(w)
}
