package cli

import (
	"commander/relay/internal/cli/client"
)

// redaction is the flag of a command whose output can be masked.
type redaction struct {
	Redact bool `help:"Mask secrets, such as keys and tokens."`
}

// mask adds the flag to a query, and returns that.
func (r redaction) mask(q client.Query) client.Query {
	if r.Redact {
		q["redact"] = "1"
	}
	return q
}
