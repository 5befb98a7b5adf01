package gemini

import (
	"encoding/json"
	"regexp"
	"strings"

	"commander/relay/internal/agent/screen"
	"commander/relay/internal/host/vt"
)

// The prompt is a band with the cursor in it. Earlier prompts are drawn the same way, so only the cursor tells.
//
//	▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄
//	 > the draft
//	   its next line
//	▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀
var (
	// promptStart is >, or * in YOLO mode and ! in shell mode.
	promptStart = regexp.MustCompile(`^ ?[>*!]( |$)`)
	// edge is a rule where there are no background colours.
	edge        = regexp.MustCompile(`^[▄▀─]{10,}$`)
	placeholder = regexp.MustCompile(`^ +(Type your (message|shell command)|Press 'Esc' for NORMAL mode)`)
	spinner     = regexp.MustCompile(`^ \S.*\(esc to cancel, `)
	// Gemini trims a prompt before it looks for a command.
	hiddenCommand = regexp.MustCompile(`^\s+/[\w:-]+(\s|$)`)
)

// unseen is the script's hint at what the screen does not show.
type unseen struct {
	IsLoading bool // it draws its prompt before it has its conversation
	MayAsk    bool // a call has just been made, whose dialog would take the prompt's place
	Receipts  int
}

// App implements [screen.Reader].
func (Agent) App() string { return traits.Name }

// Read implements [screen.Reader].
func (Agent) Read(p vt.Picture, hint string) screen.View {
	if !p.TakesPastes {
		return screen.View{}
	}
	var u unseen
	_ = json.Unmarshal([]byte(hint), &u) // there is none without the script
	rows := screen.RowsOf(p)
	view := screen.View{Receipts: u.Receipts}
	if prompt := readPrompt(p, rows); prompt == nil {
		view.Dialog = readDialog(p, rows)
	} else if !u.IsLoading && !u.MayAsk {
		view.Prompt = prompt
	}
	return view
}

func readPrompt(p vt.Picture, rows screen.Rows) *screen.Prompt {
	top := rows[:p.CursorY+1].Last(edge) + 1
	below := rows[p.CursorY:].First(edge)
	if top == 0 || below < 1 || !promptStart.MatchString(rows[top]) {
		return nil
	}
	column := screen.Indent(rows[top]) + len("> ")
	if p.CursorX < column {
		return nil
	}
	var lines []string
	for _, row := range rows[top : p.CursorY+below] {
		lines = append(lines, screen.From(row, column))
	}
	draft := strings.TrimRight(strings.Join(lines, "\n"), " \n")
	if p.CursorY == top && p.CursorX == column && placeholder.MatchString(draft) {
		draft = ""
	}
	if strings.HasPrefix(strings.TrimSpace(rows[top]), "!") {
		draft = "!" + draft
	}

	// A dialog opens over a draft at any moment of a turn, with "Allow once" under Enter.
	const statusRows = 5
	isInTurn := rows[max(top-statusRows, 0):top].Has(spinner)
	return &screen.Prompt{Draft: draft, IsWary: true, QueueKey: screen.Tab, Exposed: isInTurn}
}

// Objection implements [screen.Reader].
func (Agent) Objection(text string) string {
	if hiddenCommand.MatchString(text) {
		return "Gemini CLI would run this text as a slash command; begin it with a word"
	}
	return ""
}

// Rejects implements [screen.Reader]. What is no command goes to the model as text.
func (Agent) Rejects(vt.Picture, string) bool { return false }
