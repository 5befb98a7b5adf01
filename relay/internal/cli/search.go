package cli

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/google/uuid"

	"commander/relay/internal/cli/client"
	"commander/shared/fault"
	"commander/shared/model"
	"commander/shared/transcript"
)

type searchCommand struct {
	Query []string `arg:"" text:"" help:"Words that must all be there. Double quotes inside make a phrase."`
	filter
	In    string `filled:"" placeholder:"CONVERSATION" complete:"conversations" help:"Search only this conversation. Words then match inside longer ones too."`
	Role  string `placeholder:"ROLE" enum:",user,assistant,system,tool,title" default:"" help:"Only one kind of text: user, assistant, system, tool (the output of tools) or title."`
	Limit limit  `short:"n" default:"20" help:"How many to list: 20 unless you say, and all for 0."`
	redaction
	remote
}

type hit struct {
	SID       uuid.UUID `json:"sid"`
	Copy      string    `json:"copy"`
	MessageID string    `json:"messageId"`
	Subagent  string    `json:"subagent,omitempty"`
	Agent     string    `json:"agent"`
	Cwd       string    `json:"cwd"`
	Title     string    `json:"title"`
	Role      string    `json:"role"`
	Ts        time.Time `json:"ts"`
	Snippet   string    `json:"snippet"`
	Ranges    [][2]int  `json:"ranges"`
	ToolID    string    `json:"toolId,omitempty"`
	Tool      string    `json:"tool,omitempty"`
	Line      int       `json:"line,omitempty"`
}

func (c *searchCommand) Run(ctx context.Context, api *client.Client) error {
	q, err := c.query(ctx, api)
	if err != nil {
		return err
	}
	q["q"] = strings.Join(c.Query, " ")
	q["role"] = c.Role
	if strings.TrimSpace(q["q"]) == "" {
		return fault.Invalid("there is nothing to search for")
	}
	c.mask(q)
	if c.In != "" {
		within, err := c.findConversation(ctx, api, c.In)
		if err != nil {
			return err
		}
		q["sid"] = within.ID.String()
	}
	q["tools"] = "1"
	done := busy("Searching")
	hits, gaps, err := searchPages(ctx, api, q, c.Limit.oneMore())
	done()
	if err != nil {
		return err
	}
	hits, more := firstOf(hits, c.Limit)
	defer searchFootnote(len(hits), more, gaps)
	switch {
	case c.JSON:
		return printJSON(hits)
	case stdout.terminal():
		printHits(hits)
		return nil
	}
	var t table
	for _, h := range hits {
		t.add(idCell(h.SID), word(h.MessageID), timeCell(h.Ts), word(h.Role), word(h.Title), word(h.Snippet))
	}
	t.print()
	return nil
}

type searchPage struct {
	Hits       []hit
	LeftOut    []model.SearchGap
	NextCursor string
}

// searchPages returns at least limit hits, or for 0 all, and what the search could not cover, by its reason.
func searchPages(ctx context.Context, api *client.Client, q client.Query, limit int) ([]hit, map[string]string, error) {
	const largestPage = 1000
	q["limit"] = strconv.Itoa(min(cmp.Or(limit, largestPage), largestPage))
	hits, gaps := []hit{}, map[string]string{}
	for {
		page, err := client.Get[searchPage](ctx, api, "/api/transcripts/search", q)
		if err != nil {
			return nil, nil, err
		}
		hits = append(hits, page.Hits...)
		for _, gap := range page.LeftOut {
			if gap.Reason != model.GapTime { // the next page goes on from there
				gaps[gap.Reason] = gap.Detail
			}
		}
		hasEnough := limit > 0 && len(hits) >= limit
		if hasEnough || page.NextCursor == "" {
			return hits, gaps, nil
		}
		q["cursor"] = page.NextCursor
	}
}

func searchFootnote(count int, more bool, gaps map[string]string) {
	if more {
		note("These are the first %d; --limit 0 lists all.", count)
	} else if count == 0 {
		note("Nothing found.")
	}
	for _, reason := range slices.Sorted(maps.Keys(gaps)) {
		note("There may be more. %s", inline(gaps[reason]))
	}
}

// printHits puts each conversation's hits under its title.
func printHits(hits []hit) {
	var order []uuid.UUID
	groups := map[uuid.UUID][]hit{}
	for _, h := range hits {
		if groups[h.SID] == nil {
			order = append(order, h.SID)
		}
		groups[h.SID] = append(groups[h.SID], h)
	}
	for i, id := range order {
		if i > 0 {
			stdout.line("")
		}
		top := groups[id][0]
		about := inline(strings.Join([]string{dirCell(top.Cwd).short, top.Agent, ago(top.Ts)}, " · "))
		short := shortID(id)
		title := cutBeside(inline(cmp.Or(top.Title, "Untitled")), short, about)
		stdout.line("%s  %s  %s", stdout.paint(cyan, short), stdout.paint(bold, title), stdout.paint(faint, about))
		for _, h := range groups[id] {
			stdout.line("  %s %s", stdout.paint(faint, h.kind()+":"), h.marked())
		}
	}
}

// kind says what sort of text the hit is in.
func (h hit) kind() string {
	if h.Role != string(transcript.RoleTool) {
		return inline(h.Role)
	}
	kind := inline(cmp.Or(h.Tool, "tool")) + " output"
	if h.Line > 1 {
		kind += ", line " + strconv.Itoa(h.Line)
	}
	return kind
}

// marked returns the snippet with its matches in colour. Their ranges count UTF-16 units.
func (h hit) marked() string {
	units := utf16.Encode([]rune(h.Snippet))
	var text strings.Builder
	at := 0
	add := func(st style, end int) {
		end = min(max(end, at), len(units))
		piece := string(utf16.Decode(units[at:end]))
		text.WriteString(stdout.paint(st, inline(piece)))
		at = end
	}
	for _, r := range h.Ranges {
		add(plain, r[0])
		add(marked, r[1])
	}
	add(plain, len(units))
	return text.String()
}
