package dashboard

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"commander/relay/internal/cli/look"
	"commander/shared/model"
)

const discardsAreKept = "All that a discarded worktree holds is kept, apart from ignored files, " +
	"and `commander discard --undo` brings it back."

// clearMenu offers to discard the attempts that were not merged.
func (a *app) clearMenu(merged row, others []model.Sibling) *menu {
	m := &menu{app: a, title: "Discard the task's " + look.Counted(len(others), "other attempt") + "?"}
	for _, other := range others {
		m.text += other.Branch + "\n"
	}
	m.text += "\n" + discardsAreKept
	m.addLeaving("n", "No, keep the worktrees") // first, so that a doubled Enter discards nothing
	m.add("y", "Yes, discard them", func() tea.Cmd {
		discard := route[model.Cleared]("POST "+projectPath(merged.project)+"/discard-others", nil)
		return call(a, "Discarding", patiently(discard), func(cleared model.Cleared) tea.Cmd {
			a.close(m)
			a.reportDiscards(cleared)
			return nil
		})
	})
	return m
}

func (a *app) discardMenu(r row) *menu {
	m := &menu{app: a, title: "Discard the worktree " + r.project.Name + "?"}
	m.text = "Its sessions end, and its folder and branch are removed. " + discardsAreKept
	m.addLeaving("n", "No, keep it")
	m.add("y", "Yes, discard it", func() tea.Cmd {
		discard := route[model.Discard]("DELETE "+projectPath(r.project)+"/worktree?discard=1", nil)
		return call(a, "Discarding", patiently(discard), func(d model.Discard) tea.Cmd {
			a.close(m)
			a.reportDiscards(model.Cleared{Discards: []model.Discard{d}})
			return nil
		})
	})
	return m
}

func (a *app) reportDiscards(cleared model.Cleared) {
	var done, trouble []string
	for _, d := range cleared.Discards {
		done = append(done, "Discarded "+d.Name+".")
		if d.Warning != "" {
			trouble = append(trouble, sentence(d.Warning))
		}
	}
	for _, kept := range cleared.Kept {
		trouble = append(trouble, "Kept "+kept.Branch+": "+kept.Detail)
	}
	a.say(strings.Join(done, " "))
	if len(trouble) > 0 {
		a.warn(strings.Join(append(done, trouble...), "\n"))
	}
}
