package claude

import (
	"cmp"
	"strconv"

	"commander/shared/transcript"
	"commander/shared/transcript/internal/raw"
)

// bill reports a reply's tokens, and returns the size of the context that it ended with.
//
// A reply may take several model calls, which usage.iterations lists. Its own counts add up the ordinary ones. They
// leave out an advisor's, a compaction's and those of a model that declined, so each of these is billed by itself.
func bill(r *transcript.Record, reply transcript.Usage, usage raw.Object) (context int64) {
	speed := usage.Get("speed").Name()
	var (
		ordinary, longest transcript.Tokens
		others            []transcript.Usage
	)
	for item := range usage.Get("iterations").Items() {
		iteration := item.Object()
		kind := iteration.Get("type").Word()
		call := reply
		call.Key += "#" + strconv.Itoa(len(others))
		call.Model = cmp.Or(iteration.Get("model").Name(), reply.Model)
		call.Tokens = tokens(iteration)
		call.Tier = transcript.TierOf(speed, call.Tokens)

		isAside := kind == "advisor_message" || kind == "compaction"
		if !isAside {
			context = call.Context()
		} else if kind == "advisor_message" {
			call.Tier.Speed = ""
		}
		if isAside || call.Model != reply.Model {
			others = append(others, call)
			continue
		}
		ordinary = ordinary.Add(call.Tokens)
		if call.Context() > longest.Context() {
			longest = call.Tokens
		}
	}

	stated := tokens(usage)
	// Some gateways, and replies that were cut short, list less than was used.
	listsTooLittle := len(others) == 0 && ordinary.Output < stated.Output
	if context == 0 || listsTooLittle {
		ordinary, longest, context = stated, stated, stated.Context()
	}
	reply.Tokens, reply.Tier = ordinary, transcript.TierOf(speed, longest)
	r.Bill(reply)
	for _, call := range others {
		r.Bill(call)
	}
	return context
}

// tokens puts whatever part of the cache writes is not said to last an hour at five minutes.
func tokens(usage raw.Object) transcript.Tokens {
	split := usage.Get("cache_creation")
	hour := split.Get("ephemeral_1h_input_tokens").Count()
	rest := usage.Get("cache_creation_input_tokens").Count() - hour
	return transcript.Tokens{
		Input:        usage.Get("input_tokens").Count(),
		Output:       usage.Get("output_tokens").Count(),
		CacheRead:    usage.Get("cache_read_input_tokens").Count(),
		CacheWrite5m: max(rest, split.Get("ephemeral_5m_input_tokens").Count()),
		CacheWrite1h: hour,
	}
}
