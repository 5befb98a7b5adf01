package claude

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"commander/relay/internal/agent"
	"commander/shared/model"
)

// Watch implements [agent.Adjustable].
func (Agent) Watch() agent.Watcher { return &watcher{} }

// watcher takes the mode from the footer, because the transcript has it only at a prompt and at the exit.
type watcher struct {
	typedModel string // what followed the last /model
	notice     string // the model switcher's, as last seen
}

var modelCommand = regexp.MustCompile(`(?s)^<command-name>/model</command-name>.*<command-args>(.*)</command-args>`)

var modelOutput = regexp.MustCompile("^<local-command-stdout>Set model to (?:`|\x1b\\[1m)([^`\x1b]+)")

func (w *watcher) Record(s model.Settings, line []byte) model.Settings {
	var r struct {
		Type           string
		IsSidechain    bool
		PermissionMode string
		Content        string
		Message        struct{ Content string }
		Attachment     struct{ Identity struct{ ModelID string } }
	}
	_ = json.Unmarshal(line, &r) // a field of another type, such as content in blocks, stays empty
	if r.IsSidechain || !slices.Contains([]string{"user", "system", "attachment", "permission-mode"}, r.Type) {
		return s
	}
	if slices.Contains(Modes, r.PermissionMode) {
		s.PermissionMode = r.PermissionMode
	}
	// In plan mode the CLI may borrow a stronger model than the one that was chosen.
	id := r.Attachment.Identity.ModelID
	if id != "" && s.PermissionMode != "plan" && !mayName(s.Model, id) {
		s.Model = id
	}
	text := cmp.Or(r.Message.Content, r.Content)
	if found := modelCommand.FindStringSubmatch(text); found != nil {
		w.typedModel = strings.TrimSpace(found[1])
	} else if found := modelOutput.FindStringSubmatch(text); found != nil {
		s.Model = cmp.Or(w.typedModel, modelNamed(found[1]), s.Model)
		w.typedModel = ""
	}
	return s
}

// mayName reports whether model, which may be an alias, can stand for the model with that id. Without a model the
// CLI goes back to that of the last reply by itself.
func mayName(model, id string) bool {
	model = strings.TrimSuffix(strings.ToLower(model), "[1m]")
	standsForAny := slices.Contains([]string{"default", "best", "opusplan"}, model)
	return standsForAny || strings.Contains(strings.ToLower(id), model)
}

// modelTitle is a model as the picker names it, such as "Opus 5.6".
var modelTitle = regexp.MustCompile(`^([A-Z][a-z]+) \d`)

// modelNamed returns what --model takes for a model that was picked from the list, or "" if that is not known.
func modelNamed(title string) string {
	found := modelTitle.FindStringSubmatch(title)
	switch {
	case strings.Contains(strings.ToLower(title), "default"):
		return "default"
	case found != nil && strings.Contains(title, "1M"):
		return strings.ToLower(found[1]) + "[1m]"
	case found != nil:
		return strings.ToLower(found[1])
	case !strings.Contains(title, " "):
		return title
	}
	return ""
}

// footerModes are the modes by how the footer begins. Older versions name every mode but the default.
var footerModes = map[string]string{
	"⏸ manual":        "default",
	"? for shortcuts": "default",
	"⏸ plan":          "plan",
	"⏵⏵ accept edits": "acceptEdits",
	"⏵⏵ auto mode":    "auto",
	"⏵⏵ don't ask":    "dontAsk",
	"⏵⏵ bypass":       bypassMode,
}

// modelNotice is all that the model switcher on Alt+P leaves.
var modelNotice = regexp.MustCompile(`(?m)^∷ Model set to (\S+) `)

func (w *watcher) Screen(s model.Settings, screen string, _ bool) model.Settings {
	for _, line := range footerLines(screen) {
		for start, mode := range footerModes {
			if strings.HasPrefix(line, start) {
				s.PermissionMode = mode
			}
		}
	}
	if notices := modelNotice.FindAllStringSubmatch(screen, -1); notices != nil {
		if model := notices[len(notices)-1][1]; model != w.notice {
			w.notice = model
			s.Model = cmp.Or(modelNamed(model), s.Model)
		}
	}
	return s
}

var promptRow = regexp.MustCompile(`^[❯>!]`)

// footerLines returns the trimmed lines below the prompt's box, or none while a dialog has taken its place. A dialog
// has rules too, and what a model wrote below them must not pass for a mode.
func footerLines(screen string) []string {
	lines := strings.Split(screen, "\n")
	var rules []int
	for i, line := range lines {
		if strings.HasPrefix(line, "─") {
			rules = append(rules, i)
		}
	}
	if len(rules) < 2 {
		return nil
	}
	top, bottom := rules[len(rules)-2], rules[len(rules)-1]
	if !promptRow.MatchString(lines[top+1]) {
		return nil
	}
	footer := lines[bottom+1:]
	for i, line := range footer {
		footer[i] = strings.TrimSpace(line)
	}
	return footer
}

// Process takes the folder from the state file, which follows /cd and worktrees, but not a tool's own cd.
func (*watcher) Process(s model.Settings, p agent.Process) model.Settings {
	s.Cwd = cmp.Or(ownState(p.Launch.Root, p.PID).Cwd, s.Cwd)
	return s
}
