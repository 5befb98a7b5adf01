package claude

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"commander/shared/transcript"
	"commander/shared/transcript/internal/raw"
)

// user reads a user record, most of which nobody typed. It returns the message, and whether it holds tool results.
func user(r *transcript.Record, m transcript.Message) (transcript.Message, bool) {
	hasResults := r.Get("toolUseResult") != ""
	sender := r.Get("origin").Get("kind").Word()
	isHidden := r.Get("isMeta").True() && sender != "peer" && sender != "channel"
	// Results are most of a file, so those that cannot hold the user's words are read only when they are wanted.
	isUnwanted := hasResults && !r.WantsOutput() && !mayHaveRemark(r.Get("message"))
	if isHidden || isUnwanted {
		return m, hasResults
	}
	content := r.Get("message").Get("content")
	tools, areAlone := results(r, content)
	if len(tools) > 0 || hasResults {
		answered := m
		answered.Role, answered.Tools = transcript.RoleTool, tools
		r.Emit(answered)
		for _, tool := range tools {
			r.CloseCall(tool.ID)
		}
		if !areAlone && mayHaveRemark(content) {
			remark(r, part(r, m, "remark"), content)
		}
		return m, true
	}
	m.Text, m.Images = r.Content(content)
	switch source := r.Get("promptSource").Word(); {
	case r.Get("isCompactSummary").True():
		m.Role, m.Event, m.Text = transcript.RoleSystem, transcript.EventCompaction, compacted(m.Text)
	case source == "system", source != "typed" && !human(r.Get("origin")):
		m = notice(m)
	case source != "typed" && isRelayed(withoutContext(m.Text)) && r.Info.Kind != transcript.KindSubagent:
		m = notice(m)
	case source != "":
		m.Role, m.Text = transcript.RoleUser, cmp.Or(withoutContext(m.Text), m.Text)
	default:
		m = unlabelled(m)
	}
	if m.Role == transcript.RoleUser {
		r.Info.ContinuedIn = "" // this copy was reopened, and has gone its own way
	}
	r.Emit(m)
	return m, false
}

// human reports whether a message's origin is the user. Old versions name none.
func human(origin raw.Value) bool {
	kind := origin.Get("kind").Word()
	return kind == "" || kind == "human"
}

// refusalReason comes before what the user typed to explain a refusal, in the call's result.
const refusalReason = "the user said:"

func mayHaveRemark(message raw.Value) bool {
	return strings.Contains(string(message), `"text"`) || strings.Contains(string(message), refusalReason)
}

// remark reads what the user typed while allowing or refusing a call, which is kept with the call's result.
func remark(r *transcript.Record, m transcript.Message, content raw.Value) {
	for item := range content.Items() {
		switch block := item.Object(); {
		case block.Get("type").Word() == "text":
			if text := withoutContext(block.Get("text").Text()); text != "Tool loaded." {
				m.Text = paragraphs(m.Text, text)
			}
		case block.Get("is_error").True():
			text, _ := transcript.Content(block.Get("content"))
			_, reason, hasReason := strings.Cut(text, refusalReason)
			if hasReason && strings.HasPrefix(text, refusal) {
				m.Text = paragraphs(m.Text, withoutContext(reason))
			}
		}
	}
	m = unlabelled(m)
	if m.Event != transcript.EventOutput {
		r.Emit(m)
	}
}

// isCaveat reports whether the record is the warning to the model that comes before a local command.
func isCaveat(r *transcript.Record) bool {
	if !r.Get("isMeta").True() {
		return false
	}
	text, _ := transcript.Content(r.Get("message").Get("content"))
	return strings.HasPrefix(text, "Caveat:") || strings.HasPrefix(text, "<local-command-caveat>")
}

// command reads a slash command. Most are the CLI's own business, but some set the model to work.
func command(m transcript.Message, text string) transcript.Message {
	name, args := inside(text, "command-name"), inside(text, "command-args")
	m.Event, m.Text = transcript.EventCommand, strings.TrimSpace(name+" "+args)
	endsGoal := slices.Contains([]string{"clear", "stop", "off", "reset", "none", "cancel"}, strings.ToLower(args))
	setsGoal := name == "/goal" && args != "" && !endsGoal
	asksForPlan := name == "/plan" && args != "" && args != "open"
	isCustom := strings.HasPrefix(text, "<command-message>") // the CLI's own begin with their name
	switch {
	case setsGoal:
		m.Role, m.Event, m.Text = transcript.RoleUser, "", args
	case asksForPlan, isCustom:
		m.Event = transcript.EventRequest
	}
	return m
}

// unlabelled tells a prompt from the CLI's own records by the text, which is all that old versions give.
func unlabelled(m transcript.Message) transcript.Message {
	text := withoutContext(m.Text)
	starts := func(prefix string) bool { return strings.HasPrefix(text, prefix) }
	m.Role = transcript.RoleSystem
	switch {
	case starts("<command-name>"), starts("<command-message>"):
		return command(m, text)
	case starts("<bash-input>"):
		m.Event, m.Text = transcript.EventCommand, "!"+inside(text, "bash-input")
	case starts("<local-command-std"), starts("<bash-std"):
		m.Event, m.Text = transcript.EventOutput, ""
		for _, tag := range [...]string{"local-command-stdout", "local-command-stderr", "bash-stdout", "bash-stderr"} {
			m.Text = paragraphs(m.Text, transcript.Uncoloured(inside(text, tag)))
		}
		if m.Text == "" {
			return transcript.Message{Sidechain: m.Sidechain}
		}
	case starts("[Request interrupted by user"):
		m.Event = transcript.EventInterrupt
	case starts("<task-notification>"), starts("<bash-notification>"), starts("<user-memory-input>"):
		return notice(m)
	case starts(continued):
		m.Event, m.Text = transcript.EventCompaction, compacted(text)
	case starts("Caveat: The messages below were generated"), text == "" && m.Images == 0:
		return transcript.Message{Sidechain: m.Sidechain}
	default:
		m.Role, m.Text = transcript.RoleUser, text
	}
	return m
}

const continued = "This session is being continued from a previous conversation"

var preamble = regexp.MustCompile(
	`^` + continued + `[^.\n]*\.?(?: The (?:summary below covers|conversation is summarized)[^.:\n]*[.:])?`,
)

// compacted returns a compaction's summary without what the CLI tells the model before and after it.
func compacted(text string) string {
	text = text[len(preamble.FindString(text)):]
	for _, coda := range [...]string{
		"\nIf you need specific details from before compaction", "\nPlease continue the conversation from where",
	} {
		if i := strings.LastIndex(text, coda); i >= 0 {
			text = text[:i]
		}
	}
	return withoutContext(text)
}

// withoutContext removes what the CLI or an editor put before or after the user's words.
func withoutContext(text string) string {
	for {
		text = strings.TrimSpace(text)
		before := len(text)
		for _, tag := range [...]string{
			"system-reminder", "local-command-caveat", "user-prompt-submit-hook",
			"ide_opened_file", "ide_selection", "ide_diagnostics",
		} {
			opener, closer := "<"+tag+">", "</"+tag+">"
			if strings.HasPrefix(text, opener) {
				if _, rest, closed := strings.Cut(text, closer); closed {
					text = rest
				}
			} else if strings.HasSuffix(text, closer) {
				if i := strings.LastIndex(text, "\n"+opener); i >= 0 {
					text = text[:i]
				}
			}
		}
		if len(text) == before {
			return text
		}
	}
}

// inside returns the text between a tag and its end.
func inside(text, tag string) string {
	_, rest, _ := strings.Cut(text, "<"+tag+">")
	content, _, _ := strings.Cut(rest, "</"+tag+">")
	return strings.TrimSpace(content)
}
