package terminal

import (
	"cmp"
	"encoding/base64"
	"regexp"
	"strings"

	"commander/relay/internal/host/surface"
	"commander/shared/model"
)

// statusReader interprets OSC 7501, in which a program says what it is doing:
// "state=blocked:app=codex:kind=permission". A report with an id is about one
// part of the program, such as a dialog or a background task.
type statusReader struct {
	own     surface.Report // the last about the program as a whole
	started bool           // it has got past its start-up dialogs
	blocker string         // the id of the part that needs the user
	app     string         // the program's name for itself
	hint    string         // what it last said that it is blocked by
	view    string         // its own description of its screen, which only its reader understands
}

// onlyShells is how Claude Code says that the turn is over and its background commands are not. It calls that
// working, but a dev server would then keep it from ever being done.
var onlyShells = regexp.MustCompile(`^\d+ shells? still running$`)

// read returns what a report says of the program's activity. That is empty if it says nothing.
func (s *statusReader) read(payload string) surface.Report {
	fields := map[string]string{}
	for field := range strings.SplitSeq(payload, ":") {
		name, value, _ := strings.Cut(field, "=")
		fields[name] = value
	}
	state, id, kind := fields["state"], fields["id"], fields["kind"]
	message := fromBase64(fields["msg"])
	s.app = cmp.Or(fields["app"], s.app)
	s.view = cmp.Or(fromBase64(fields["view"]), s.view)

	if id != "" {
		return s.readPart(id, state, kind, message)
	}
	if state == "blocked" && kind == "auth" && s.isRefusal(message) {
		state = "error"
	}
	if state == "working" && onlyShells.MatchString(message) {
		state = "done"
	}

	var report surface.Report
	switch state {
	case "blocked":
		s.own = s.block("", kind, message)
		return s.own
	case "clear":
		report = surface.Report{Activity: surface.Unknown}
	case "done":
		report = surface.Report{Activity: model.Idle, Outcome: model.Done}
	case "error":
		report = surface.Report{Activity: model.Idle, Outcome: model.Failed, Trouble: message}
	case model.Working, model.Idle:
		report = surface.Report{Activity: state}
	default:
		return surface.Report{}
	}
	s.own = report
	s.started = true
	s.blocker, s.hint = "", ""
	return report
}

// readPart takes a report about one part of the program. Only the start and the end of a wait for the user count.
func (s *statusReader) readPart(id, state, kind, message string) surface.Report {
	switch {
	case state == "blocked":
		return s.block(id, kind, message)
	case id == s.blocker:
		s.blocker, s.hint = "", ""
		return surface.Report{Activity: cmp.Or(s.own.Activity, surface.Unknown), WaitingFor: s.own.WaitingFor}
	}
	return surface.Report{}
}

// block notes that a part of the program needs the user, or without an id that the whole of it does.
func (s *statusReader) block(id, kind, message string) surface.Report {
	s.blocker, s.hint = id, message
	return surface.Report{Activity: model.Waiting, WaitingFor: s.cause(id, kind, message)}
}

// fromBase64 returns as much as can be decoded.
func fromBase64(text string) string {
	decoded, _ := base64.StdEncoding.DecodeString(text)
	return string(decoded)
}

// isRefusal tells a turn that has failed for want of a sign-in from a dialog that asks for one. Both are reported as
// blocked, but after the first the agent is back at its prompt.
func (s *statusReader) isRefusal(message string) bool {
	return s.own.Activity == model.Working || (s.started && strings.Contains(message, "/login"))
}

// cause is one of a few fixed words: it goes into alerts, which carry no text of the conversation.
func (s *statusReader) cause(id, kind, message string) string {
	switch {
	case id == "startup/trust", !s.started && strings.Contains(message, "trust"):
		return surface.ForTrust
	case strings.HasPrefix(id, "startup/"):
		return surface.ForStartup
	case kind == surface.ForPermission, kind == surface.ForQuestion:
		return kind
	}
	return "input"
}
