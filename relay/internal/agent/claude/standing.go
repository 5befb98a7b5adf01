package claude

import (
	"bytes"
	"encoding/json"
	"time"

	"commander/relay/internal/agent"
	"commander/relay/internal/agent/claude/streamjson"
	"commander/relay/internal/agent/failure"
	"commander/shared/model"
)

// failureKinds are the values of a record's error that leave no doubt. Its rate_limit may also be an overload.
var failureKinds = map[string]string{"authentication_failed": model.SignedOut, "billing_error": model.UsageLimit}

// Explain implements [agent.Explainer]. The transcript names a limit only once it is reached.
func (Agent) Explain(known agent.Standing, line []byte) agent.Standing {
	if !bytes.Contains(line, []byte(`"isApiErrorMessage":true`)) {
		return known
	}
	var r struct {
		Timestamp         time.Time
		IsSidechain       bool
		IsAPIErrorMessage bool
		APIErrorStatus    int
		Error             string
		Message           struct{ Content []struct{ Text string } }
		QuotaLimits       streamjson.Limits
	}
	_ = json.Unmarshal(line, &r) // a field of another type stays empty
	if !r.IsAPIErrorMessage || r.IsSidechain || len(r.Message.Content) == 0 {
		return known
	}
	known.Failure = failure.Read(r.Message.Content[0].Text, r.APIErrorStatus, r.Timestamp.Local())
	if kind, isKnown := failureKinds[r.Error]; isKnown {
		known.Failure.Kind = kind
	}
	if limit := r.QuotaLimits; limit.IsReached() {
		known.Failure.Kind = model.UsageLimit
		known.Failure.ResetsAt = failure.Epoch(limit.ResetsAt)
		known.Allowances = limit.Allowances(r.Timestamp)
	}
	return known
}
