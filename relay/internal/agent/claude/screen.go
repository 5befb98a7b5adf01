package claude

import (
	"regexp"
	"slices"
	"strings"

	"commander/relay/internal/agent/screen"
	"commander/relay/internal/host/vt"
)

// The prompt is a box between two rules, with the cursor inside:
//
//	────────────────
//	❯ the draft
//	  its next line
//	────────────────
var (
	edge = regexp.MustCompile(`^[─▔]{3,}`)
	// boxStart is ❯, or ! in shell mode.
	boxStart = regexp.MustCompile(`^[❯!]( |$)`)
	// scrolled is the rule over a draft whose start is out of sight.
	scrolled = regexp.MustCompile(`^─+ ↑ \d+ more`)
	// onlyWhenEmpty are hints that the footer drops once something has been typed.
	onlyWhenEmpty = regexp.MustCompile(`\? for shortcuts|← for agents|esc to interrupt`)
	// notOurs are the placeholders of boxes that look like the prompt, but write to another conversation.
	notOurs   = regexp.MustCompile(`^(describe a task for a new session|Message @)`)
	agentList = regexp.MustCompile(`space to reply|ctrl\+x to (remove|delete)|enter to create`)
	suspended = regexp.MustCompile(`^Claude Code (is|has been) suspended`)
)

const draftColumn = 2

// App implements [screen.Reader].
func (Agent) App() string { return "claude-code" }

// Read implements [screen.Reader].
func (Agent) Read(p vt.Picture, hint string) screen.View {
	rows := screen.RowsOf(p)
	if !p.TakesPastes {
		return screen.View{Suspended: rows.Has(suspended)}
	}
	top, bottom, inBox := promptBox(rows, p.CursorY)
	if !inBox {
		return screen.View{Dialog: readDialog(p, rows, hint)}
	}
	footer := rows[min(bottom+1, len(rows)):]
	if notOurs.MatchString(screen.From(rows[top+1], draftColumn)) || footer.Has(agentList) {
		return screen.View{}
	}
	paragraphAbove := rows[rows[:top].LastParagraph():top]
	return screen.View{
		Prompt: &screen.Prompt{
			Draft:       readDraft(p, rows[top+1:bottom], footer),
			Completions: completions(slices.Concat(paragraphAbove, footer)),
			Exchange:    lastExchange(rows[:top]),
		},
		Dialog: readHeldDialog(p, rows[:top], hint),
	}
}

// promptBox returns the rows of the two rules, if the cursor is in the prompt.
func promptBox(rows screen.Rows, cursor int) (top, bottom int, found bool) {
	top = rows[:cursor].Last(edge)
	if top < 0 {
		return 0, 0, false
	}
	if !boxStart.MatchString(rows[top+1]) && !scrolled.MatchString(rows[top]) {
		return 0, 0, false
	}
	below := rows[cursor:].First(edge)
	if below < 0 && cursor == len(rows)-1 { // a high draft has pushed the rest off a low screen
		return top, len(rows), true
	}
	return top, cursor + below, below > 0
}

func readDraft(p vt.Picture, box, footer screen.Rows) string {
	if strings.HasPrefix(box[0], "!") {
		return "!" + draftText(box)
	}
	if len(box) == 1 && p.CursorX == draftColumn {
		// A placeholder is faint, but for the character under the cursor. Without colours, only the footer tells.
		solid := screen.Solid(p, p.CursorY)
		isFaint := solid != box[0] && screen.From(solid, draftColumn+1) == ""
		if isFaint || footer.Has(onlyWhenEmpty) {
			return ""
		}
	}
	return draftText(box)
}

func draftText(box screen.Rows) string {
	var lines []string
	for _, row := range box {
		lines = append(lines, screen.From(row, draftColumn))
	}
	return strings.TrimRight(strings.Join(lines, "\n"), " \n")
}

var (
	earlierPrompt = regexp.MustCompile(`^❯ `)
	replyStart    = regexp.MustCompile(`^[●⏺] `)
	replyOrEnd    = regexp.MustCompile(`^([●⏺] |\S \S+ for \d)`)
)

// lastExchange returns the zero Exchange unless the last prompt on the screen has a reply.
func lastExchange(conversation screen.Rows) screen.Exchange {
	prompt := conversation.Last(earlierPrompt)
	reply := conversation[prompt+1:].First(replyStart)
	if reply < 0 {
		return screen.Exchange{}
	}
	last := conversation.Last(replyOrEnd)
	e := screen.Exchange{All: conversation[:last+1].Sentence(), Ended: !replyStart.MatchString(conversation[last])}
	if prompt >= 0 {
		e.Prompt = conversation[prompt]
	} else {
		e.PromptEnd = conversation[:reply].Sentence()
	}
	return e
}

// completion is a row such as "/clear (reset, new)   Start again". The list is above the prompt, or inline below it.
var completion = regexp.MustCompile(`^\s+(?:❯ )?(/\S+)(?: \(([^)]*)\))?(\s\s|$)`)

func completions(rows screen.Rows) (names []string) {
	for _, row := range rows {
		if match := completion.FindStringSubmatch(row); match != nil {
			names = append(names, match[1])
			for alias := range strings.SplitSeq(match[2], ", ") {
				names = append(names, "/"+alias)
			}
		}
	}
	return names
}

var exitWords = []string{"exit", "quit", ":q", ":q!", ":wq", ":wq!"}

// Objection implements [screen.Reader].
func (Agent) Objection(text string) string {
	if slices.Contains(exitWords, strings.TrimSpace(text)) {
		return "Claude Code takes this word alone as an order to exit; add more words, or send /exit if you mean that"
	}
	return ""
}

// Rejects implements [screen.Reader].
func (Agent) Rejects(p vt.Picture, command string) bool {
	refusal := regexp.MustCompile(`^\S Unknown command: ` + regexp.QuoteMeta(command) + `([. ]|$)`)
	return screen.RowsOf(p).Has(refusal)
}
