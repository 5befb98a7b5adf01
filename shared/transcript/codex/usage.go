package codex

import (
	"cmp"
	"fmt"

	"commander/shared/transcript"
	"commander/shared/transcript/internal/raw"
)

// tokens takes the cached part out of the input. Reasoning is already part of the output.
func tokens(v raw.Value) transcript.Tokens {
	usage := v.Object()
	read := usage.Get("cached_input_tokens").Count()
	written := usage.Get("cache_write_input_tokens").Count()
	return transcript.Tokens{
		Input:        max(usage.Get("input_tokens").Count()-read-written, 0),
		Output:       usage.Get("output_tokens").Count(),
		CacheRead:    read,
		CacheWrite5m: written,
	}
}

func (d *decoder) usageRecord(r *transcript.Record, record raw.Object) {
	if !r.Indexing {
		return
	}
	d.Itemised = true
	// The turn is part of the key because some providers do not make response ids unique.
	response := cmp.Or(record.Get("response_id").Word(), r.Line)
	d.bill(r, transcript.Usage{
		Key:    transcript.Digest(record.Get("turn_id").Word(), response),
		Model:  record.Get("model").Name(),
		Tokens: tokens(record.Get("usage")),
	})
}

// runningTotal bills the growth of the total, for files without usage records. The same total is often repeated.
func (d *decoder) runningTotal(r *transcript.Record, info raw.Value) {
	if !r.Indexing || d.Itemised || !info.Get("total_token_usage").IsObject() {
		return
	}
	total, previous := tokens(info.Get("total_token_usage")), d.Total
	if total == (transcript.Tokens{}) {
		return // written when the context overflows; the real total has not moved
	}
	d.Total = &total
	// A total that fell has restarted, and the first one may start from a parent's.
	spent := cmp.Or(tokens(info.Get("last_token_usage")), total)
	if previous != nil {
		growth := transcript.Tokens{
			Input:        total.Input - previous.Input,
			Output:       total.Output - previous.Output,
			CacheRead:    total.CacheRead - previous.CacheRead,
			CacheWrite5m: total.CacheWrite5m - previous.CacheWrite5m,
		}
		if min(growth.Input, growth.Output, growth.CacheRead, growth.CacheWrite5m) >= 0 {
			spent = growth
		}
	} else if r.Info.Base != nil && r.Info.AssistantMsgs+r.Info.ToolUses == 0 {
		return // nothing has been answered in this file, so all of it is inherited
	}
	d.bill(r, transcript.Usage{Key: transcript.Digest(d.Scope, fmt.Sprint(total)), Tokens: spent})
}

func (d *decoder) bill(r *transcript.Record, usage transcript.Usage) {
	usage.Model = cmp.Or(usage.Model, r.Info.Model)
	usage.Tier = transcript.TierOf(d.Speed, usage.Tokens)
	if d.Copying {
		usage.Owner, usage.Claim = r.Info.ForkedFrom, transcript.ClaimCopied
	}
	r.Bill(usage)
	r.Info.ContextTokens = cmp.Or(usage.Context(), r.Info.ContextTokens)
}
