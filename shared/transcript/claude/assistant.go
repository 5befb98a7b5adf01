package claude

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"commander/shared/transcript"
	"commander/shared/transcript/internal/raw"
)

func (d *decoder) assistant(r *transcript.Record, m transcript.Message, usage transcript.Usage) {
	message := r.Get("message").Object()
	content := message.Get("content")
	if r.Get("isApiErrorMessage").True() {
		m.Text, _ = r.Content(content)
		status := r.Get("apiErrorStatus")
		r.Fail(m, cmp.Or(status, statusIn(m.Text)).Count())
		return
	}
	usage.Model = message.Get("model").Name()
	if usage.Model == "<synthetic>" {
		if text, _ := r.Content(content); text != "No response requested." {
			tell(r, m, text)
		}
		return
	}
	reply(r, m, content)
	if !r.Indexing {
		return
	}

	usage.Key = cmp.Or(message.Get("id").Name(), r.Get("requestId").Name(), m.ID)
	if usage.Key == "" {
		usage.Key = transcript.Digest(r.Line)
	}
	context := bill(r, usage, message.Get("usage").Object())
	if m.Sidechain {
		return
	}
	if sum := checksum(usage.Key); !slices.Contains(d.Replies, sum) {
		d.Replies = remember(d.Replies, sum)
		r.Info.AssistantMsgs++
	}
	r.Info.LastAPIError = nil
	r.Info.Model = cmp.Or(usage.Model, r.Info.Model)
	r.Info.ContextTokens = cmp.Or(context, r.Info.ContextTokens)
}

// statusIn returns the HTTP status in an error's text, which is the only place where old versions have it.
func statusIn(text string) raw.Value {
	const digits = 3
	rest, ok := strings.CutPrefix(text, "API Error: ")
	if !ok || len(rest) < digits {
		return ""
	}
	return raw.Value(rest[:digits])
}

// reply emits what the model said, and then what the API added to it.
func reply(r *transcript.Record, m transcript.Message, content raw.Value) {
	said := m
	said.Role, said.Text = transcript.RoleAssistant, content.Text()
	var added []raw.Object
	for item := range content.Items() {
		switch block := item.Object(); block.Get("type").Word() {
		case "text":
			said.Text = paragraphs(said.Text, block.Get("text").Text())
		case "thinking":
			if r.Full {
				said.Thinking = paragraphs(said.Thinking, block.Get("thinking").Text())
			}
		case "redacted_thinking":
		case "tool_use", "server_tool_use", "mcp_tool_use":
			said.Tools = append(said.Tools, call(r, block))
			if block.Get("name").Word() == "ExitPlanMode" {
				said.Proposal = block.Get("input").Get("plan").Text()
			}
		default:
			added = append(added, block)
		}
	}
	r.Emit(said)
	for i, block := range added {
		addition(r, part(r, m, strconv.Itoa(i)), block)
	}
}

// part returns m with an id of its own, for a record that holds several messages.
func part(r *transcript.Record, m transcript.Message, name string) transcript.Message {
	if m.ID == "" {
		m.ID = transcript.Digest(r.Line)
	}
	m.ID += ":" + name
	return m
}

// addition reads a block of a reply that the API wrote, not the model.
func addition(r *transcript.Record, m transcript.Message, block raw.Object) {
	switch kind := block.Get("type").Word(); {
	case kind == "compaction":
		m.Role, m.Event, m.Text = transcript.RoleSystem, transcript.EventCompaction, block.Get("content").Text()
		r.Emit(m)
	case kind == "fallback":
		tell(r, m, "Switched to "+block.Get("to").Get("model").Name())
	case !strings.HasSuffix(kind, "_tool_result"):
		r.UnknownPart()
	case r.WantsOutput():
		tool := serverResult(block)
		m.Role, m.Tools = transcript.RoleTool, []transcript.Tool{tool}
		r.Emit(m)
		r.CloseCall(tool.ID)
	}
}
