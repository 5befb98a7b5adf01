package dashboard

import (
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/google/uuid"

	"commander/relay/internal/cli/look"
	"commander/shared/model"
)

// nested moves each row below that of the session which started it, and keeps the order otherwise.
func nested(rows []row) []row {
	isListed := map[uuid.UUID]bool{}
	for _, r := range rows {
		isListed[r.id] = true
	}
	var tops []row
	children := map[uuid.UUID][]row{}
	for _, r := range rows {
		if r.hasParent() && isListed[*r.session.Parent] {
			parent := *r.session.Parent
			children[parent] = append(children[parent], r)
		} else {
			tops = append(tops, r)
		}
	}
	all := make([]row, 0, len(rows))
	var add func(rows []row, depth int)
	add = func(rows []row, depth int) {
		for _, r := range rows {
			r.depth = depth
			all = append(all, r)
			add(children[r.id], depth+1)
		}
	}
	add(tops, 0)
	return all
}

func (r row) hasParent() bool { return r.session != nil && r.session.Parent != nil }

// indentOf leads from a parent's name to its child's.
func indentOf(depth int) string {
	if depth == 0 {
		return ""
	}
	return strings.Repeat("  ", depth-1) + "↳ "
}

func unlessInTree(r row) string {
	canStartSessions := r.session != nil && r.session.CommanderTools == model.SessionTools
	if !r.hasParent() && !canStartSessions {
		return r.label() + " has no parent, and cannot start sessions. `commander new --commander-tools sessions` can."
	}
	return ""
}

// openTree shows who started whom and what each has cost, and offers to stop them.
func (a *app) openTree(r row) tea.Cmd {
	read := route[model.Tree]("GET "+sessionPath(*r.session)+"/tree", nil)
	return call(a, "Reading", read, func(tree model.Tree) tea.Cmd {
		a.open(a.treeMenu(r, tree))
		return nil
	})
}

func (a *app) treeMenu(r row, tree model.Tree) *menu {
	first := tree.Sessions[0].Session
	total := look.Cost(tree.CostUSD)
	if tree.CostUSD != nil && len(tree.UnpricedModels) > 0 {
		total += ", without the models that have no price"
	}
	size := look.Counted(len(tree.Sessions), "session")
	m := &menu{app: a, title: fmt.Sprintf("The tree of “%s”: %s, %s", first.Name, size, total)}
	for _, member := range tree.Sessions {
		s := member.Session
		facts := []string{look.Inline(s.Name), s.Agent, look.StatusOf(s).Text, look.Cost(member.CostUSD)}
		m.text += indentOf(member.Depth) + strings.Join(facts, " · ") + "\n"
	}
	offerStop := func(key, label, done string, top model.Session) {
		stop := route[nothing]("POST "+sessionPath(top)+"/stop-tree", nil)
		m.add(key, label, func() tea.Cmd { return finish(a, "Stopping", done, stop) })
	}
	m.addLeaving("", "Leave them as they are")
	offerStop("s", "Stop the whole tree", "Stopped the whole tree.", first)
	if r.hasParent() {
		offerStop("b", "Stop only "+r.label()+", and those that it started", "Stopped "+r.label()+".", *r.session)
	}
	return m
}
