package codex

import (
	"regexp"
	"strings"

	"commander/relay/internal/agent/screen"
	"commander/relay/internal/host/vt"
)

// The prompt has no box. It is the last row that begins at the left edge, with the cursor in it and a footer below:
//
//	› the draft
//	  its next line
//
//	  model · folder
var (
	atEdge = regexp.MustCompile(`^\S`)
	// promptStart is ›, or ! in shell mode.
	promptStart = regexp.MustCompile(`^[›»!]( |$)`)
	// fieldHints are under a dialog's text field, which is drawn like the prompt.
	fieldHints = regexp.MustCompile(`(?i)\benter (to )?(submit|confirm|save|select|continue)|` +
		`\besc (to )?(back|cancel|go back)`)
	// otherThread marks a prompt that writes to a subagent or a side conversation.
	otherThread = regexp.MustCompile(`Ask a follow-up question|(^|· )Side\b`)
	planMode    = regexp.MustCompile(`\bPlan mode\b`)
	scrollMark  = regexp.MustCompile(` {2,}[↑↓]$`)
)

const draftColumn = 2

// App implements [screen.Reader].
func (Agent) App() string { return "codex" }

// Read implements [screen.Reader].
func (Agent) Read(p vt.Picture, _ string) screen.View {
	if !p.TakesPastes {
		return screen.View{}
	}
	rows := screen.RowsOf(p)
	if prompt := readPrompt(p, rows); prompt != nil {
		return screen.View{Prompt: prompt}
	}
	if dialog := readDialog(p, rows); dialog != nil {
		return screen.View{Dialog: dialog}
	}
	return screen.View{Dialog: readPanel(p, rows)}
}

func readPrompt(p vt.Picture, rows screen.Rows) *screen.Prompt {
	top := rows.Last(atEdge)
	if !p.CursorShown || top < 0 || p.CursorY < top || !promptStart.MatchString(screen.Solid(p, top)) {
		return nil
	}
	// The draft goes on to the footer, which is left out when the draft is high enough.
	end := rows.LastParagraph()
	hasPlaceholder := screen.From(rows[top], draftColumn) != "" && screen.From(screen.Solid(p, top), draftColumn) == ""
	if hasPlaceholder {
		end = top + 1
	} else if end <= p.CursorY {
		end = len(rows)
	}
	var lines []string
	for y := top; y < end; y++ {
		line := screen.From(screen.Solid(p, y), draftColumn)
		lines = append(lines, scrollMark.ReplaceAllString(line, ""))
	}
	draft := strings.TrimRight(strings.Join(lines, "\n"), " \n")
	if strings.HasPrefix(rows[top], "!") {
		draft = "!" + draft
	}

	footer := rows[end:]
	if footer.Has(fieldHints) || footer.Has(otherThread) {
		return nil
	}
	if hasPlaceholder {
		isCursorElsewhere := p.CursorY != top || p.CursorX != draftColumn // as in a search in the footer
		if isCursorElsewhere || footer.Has(panelHints) || rows[top:end].Has(otherThread) {
			return nil
		}
	}
	// Approvals wait while somebody types. The offer to implement a plan does not.
	return &screen.Prompt{Draft: draft, QueueKey: screen.Tab, Exposed: footer.Has(planMode)}
}

// Objection implements [screen.Reader].
func (Agent) Objection(string) string { return "" }

// Rejects implements [screen.Reader].
func (Agent) Rejects(p vt.Picture, command string) bool {
	rows := screen.RowsOf(p)
	// Only its latest words count, because a command that was disabled during a turn works after it.
	above := rows[:max(rows.Last(promptStart), 0)]
	latest := above[max(above.Last(cellStart), 0):].Sentence()
	quoted := "'" + command + "'"
	return strings.Contains(latest, "Unrecognized command "+quoted) || strings.Contains(latest, quoted+" is disabled")
}
