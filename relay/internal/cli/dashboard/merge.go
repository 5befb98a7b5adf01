package dashboard

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"commander/relay/internal/cli/look"
	"commander/shared/fault"
	"commander/shared/model"
)

const conflictCode = "conflict"

var strategies = []string{model.Squash, model.MergeCommit, model.Rebase}

// mergePage says what a merge would do, and has its message.
type mergePage struct {
	app      *app
	row      row
	landing  *model.Landing // nil until it has been read
	strategy string
	message  editor
}

func (a *app) openMerge(r row) tea.Cmd {
	p := &mergePage{app: a, row: r, strategy: model.Squash}
	a.open(p)
	return p.read()
}

func (p *mergePage) path() string { return projectPath(p.row.project) }

// read asks what the merge would do now. A message that the user has edited stays.
func (p *mergePage) read() tea.Cmd {
	preview := route[model.Landing]("GET "+p.path()+"/landing?strategy="+p.strategy, nil)
	return call(p.app, "Comparing with the base", preview, func(landing model.Landing) tea.Cmd {
		if p.landing == nil {
			p.message = editorOf(strings.TrimSpace(landing.MergeMessage))
		}
		p.landing = &landing
		return nil
	})
}

func (p *mergePage) hasConflict() bool {
	return p.landing.Obstacle != nil && p.landing.Obstacle.Code == conflictCode
}

func (p *mergePage) take(in input) tea.Cmd {
	switch {
	case in.key == "esc":
		p.app.close(p)
	case p.landing == nil && in.key == "enter":
		return p.read()
	case p.landing == nil:
	case in.key == "tab":
		next := slices.Index(strategies, p.strategy) + 1
		p.strategy = strategies[next%len(strategies)]
		return p.read()
	case in.key == "ctrl+o":
		p.app.open(p.otherWays())
	case in.key == "enter" && p.hasConflict():
		return p.resolve()
	case in.key == "enter":
		return p.merge()
	default:
		p.message.take(in)
	}
	return nil
}

func (p *mergePage) merge() tea.Cmd {
	a := p.app
	req := model.MergeRequest{Strategy: p.strategy, Message: p.message.value()}
	merge := patiently(route[model.Merge]("POST "+p.path()+"/merge", req))
	return wait(a, "Merging", merge, func(merged model.Merge, err error) tea.Cmd {
		if err != nil {
			a.fail(err)
			if fault.From(err).Code == conflictCode && a.top() == page(p) {
				return p.read() // which brings the offer to resolve it
			}
			return nil
		}
		a.say(fmt.Sprintf("Merged %s into %s as %.8s.", merged.Branch, merged.Base, merged.Commit))
		if a.top() == page(p) {
			a.pages = a.pages[:1] // a diff beneath is now out of date
			if len(merged.Others) > 0 {
				a.open(a.clearMenu(p.row, merged.Others))
			}
		}
		return a.markRead(p.row)
	})
}

func (p *mergePage) resolve() tea.Cmd {
	req := model.ResolveRequest{Strategy: p.strategy}
	resolve := patiently(route[model.Resolution]("POST "+p.path()+"/resolve", req))
	return call(p.app, "Asking the agent", resolve, func(r model.Resolution) tea.Cmd {
		p.app.close(p)
		files := look.Counted(len(r.Files), "file")
		p.app.say("The agent is asked to resolve " + files + ". Merge again when it is done.")
		if r.Hold != "" {
			p.app.warn(p.app.notice + " " + r.Hold + " Press l for the queue.")
		}
		return nil
	})
}

// otherWays offers the ways to land work that are not a merge here.
func (p *mergePage) otherWays() *menu {
	a := p.app
	m := &menu{app: a, title: "In place of a merge", text: p.message.value()}
	done := func(text string) tea.Cmd {
		a.close(m)
		a.close(p)
		a.say(text)
		return nil
	}
	m.add("c", "Only commit to "+p.landing.Branch, func() tea.Cmd {
		req := model.CommitRequest{Message: new(p.message.value())}
		commit := patiently(route[model.Commit]("POST "+p.path()+"/commit", req))
		return call(a, "Committing", commit, func(c model.Commit) tea.Cmd {
			files := look.Counted(c.Files, "file")
			return done(fmt.Sprintf("Committed %s to %s as %.8s.", files, c.Branch, c.Commit))
		})
	})
	m.add("p", "Push, and open a pull request", func() tea.Cmd {
		title, body, _ := strings.Cut(p.message.value(), "\n")
		req := model.PullRequestRequest{Title: title, Body: new(strings.TrimSpace(body))}
		open := patiently(route[model.PullRequest]("POST "+p.path()+"/pull-request", req))
		return call(a, "Pushing", open, func(pr model.PullRequest) tea.Cmd {
			return done(fmt.Sprintf("Pull request #%d is %s: %s", pr.Number, pr.State, pr.URL))
		})
	})
	return m
}

func (p *mergePage) draw(width, height int) []string {
	if p.landing == nil {
		return []string{look.Bold.Paint("Merge " + look.Inline(p.row.label()))}
	}
	l := p.landing
	facts := []string{
		look.Counted(l.Totals.Files, "file") + " " + diffSize(l.Totals.Additions, l.Totals.Deletions),
		look.Counted(l.Commits, "commit"),
		look.Counted(l.Uncommitted, "file") + " uncommitted",
	}
	lines := []string{
		look.Bold.Paint(look.Inline("Merge " + l.Branch + " into " + l.Base)),
		strings.Join(facts, " · "),
		"",
		"Strategy  " + switches(strategies, p.strategy),
	}
	if activity := p.app.world.sessions[p.row.id].Activity; activity != nil && *activity != model.Idle {
		lines = append(lines, "", look.Yellow.Paint("The agent is in the middle of a turn."))
	}
	if l.Obstacle != nil {
		obstacle := paragraph(look.Yellow, sentence(l.Obstacle.Message), width)
		lines = slices.Concat(lines, []string{""}, shortened(obstacle, height/2))
	}
	lines = append(lines, "", rule("Message", width))
	return append(lines, p.message.draw(width, max(height-len(lines), 1), true)...)
}

// switches shows a few values, one of which is chosen.
func switches(values []string, chosen string) string {
	parts := make([]string, len(values))
	for i, value := range values {
		parts[i] = look.Faint.Paint(" " + value + " ")
		if value == chosen {
			parts[i] = look.Bold.Paint("[" + value + "]")
		}
	}
	return strings.Join(parts, " ")
}

func (p *mergePage) hints() []hint {
	if p.landing == nil {
		return []hint{{"enter", "try again"}, {"esc", "back"}}
	}
	first := hint{"enter", "merge"}
	if p.hasConflict() {
		first.does = "have the agent resolve it"
	}
	return []hint{first, {"tab", "strategy"}, {"ctrl-o", "commit or PR"}, {"ctrl-j", "new line"}, {"esc", "back"}}
}
