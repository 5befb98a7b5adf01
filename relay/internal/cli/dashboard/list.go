package dashboard

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/google/uuid"

	"commander/shared/model"
)

// list is the first page: the sessions, and a preview of the selected one.
type list struct {
	app      *app
	all      []row
	rows     []row // those that pass the filter
	selected int
	// wanted is the row to select as soon as it is there, unless the user selects another first.
	wanted   uuid.UUID
	hasMoved bool
	preview  *preview // nil without a session to show

	filter    editor
	filtering bool // keys go to the filter
	zoomed    bool // the preview has the whole window
	top       int  // the first line in view
	height    int  // how many are in view
}

func newList(a *app) *list {
	l := &list{app: a}
	l.rebuild()
	here := slices.IndexFunc(l.rows, func(r row) bool { return r.project.Path == a.Dir })
	l.selectRow(max(here, 0))
	return l
}

func (l *list) current() (_ row, exists bool) {
	if len(l.rows) == 0 {
		return row{}, false
	}
	return l.rows[l.selected], true
}

// rebuild follows the world and the filter. The selection stays on its row, or else at its place.
func (l *list) rebuild() {
	was, _ := l.current()
	l.all = l.app.world.rows()
	words := strings.Fields(strings.ToLower(l.filter.value()))
	l.rows = slices.DeleteFunc(slices.Clone(l.all), func(r row) bool { return !r.matches(words) })
	place := l.selected
	if i := l.indexOf(l.wanted); i >= 0 {
		place, l.wanted = i, uuid.Nil
	} else if i := l.indexOf(was.id); i >= 0 {
		place = i
	}
	l.selectRow(place)
}

func (l *list) indexOf(id uuid.UUID) int {
	return slices.IndexFunc(l.rows, func(r row) bool { return r.id == id })
}

// show selects a row, which may be so new that the server has not yet told of it.
func (l *list) show(id uuid.UUID) {
	l.wanted, l.filter, l.zoomed = id, editor{}, false
	l.rebuild()
}

// selectRow also points the preview at the row.
func (l *list) selectRow(place int) {
	l.selected = max(min(place, len(l.rows)-1), 0)
	r, exists := l.current()
	var s *model.Session
	if exists {
		s = l.app.world.shown(r)
	}
	if s == nil || l.app.IsOwn(*s) {
		l.stopPreview()
		return
	}
	isFollowed := l.preview != nil && l.preview.session.WSURL == s.WSURL && l.preview.session.Surface == s.Surface
	if !isFollowed {
		l.stopPreview()
		l.preview = startPreview(l.app.ctx, l.app.feed, *s)
	}
}

func (l *list) stopPreview() {
	if l.preview != nil {
		l.preview.stop()
		l.preview = nil
	}
}

func (l *list) moveTo(place int) {
	l.wanted, l.hasMoved = uuid.Nil, true
	l.selectRow(place)
}

// moveToNeedy selects the nearest row that needs the user, going down for a direction of 1 and up for -1.
func (l *list) moveToNeedy(direction int) {
	for distance := 1; distance <= len(l.rows); distance++ {
		place := (l.selected + direction*distance + len(l.rows)) % len(l.rows)
		if l.rows[place].needsYou() {
			l.moveTo(place)
			return
		}
	}
	l.app.say("Nothing needs you.")
}

func (l *list) take(in input) tea.Cmd {
	if l.filtering {
		l.takeFilter(in)
		return nil
	}
	if place, isMove := moved(in.key, l.selected, len(l.rows), l.height); isMove {
		l.moveTo(place)
		return nil
	}
	switch in.key {
	case "tab":
		l.moveToNeedy(1)
	case "shift+tab":
		l.moveToNeedy(-1)
	case "/":
		l.filtering, l.zoomed = true, false
	case "z":
		l.zoomed = !l.zoomed
	case "esc":
		if !l.zoomed {
			l.filter = editor{}
			l.rebuild()
		}
		l.zoomed = false
	case "t":
		l.app.openTaskForm()
	case "?":
		l.app.open(newHelp(l.app))
	case "q":
		return tea.Quit
	default:
		return l.act(in.key)
	}
	return nil
}

func (l *list) takeFilter(in input) {
	switch in.key {
	case "enter":
		l.filtering = false
	case "esc":
		l.filtering, l.filter = false, editor{}
	case "up", "down":
		place, _ := moved(in.key, l.selected, len(l.rows), l.height)
		l.moveTo(place)
	default:
		l.filter.take(in)
		l.hasMoved = true
	}
	l.rebuild()
}

func (l *list) act(key string) tea.Cmd {
	r, exists := l.current()
	all := actions()
	i := slices.IndexFunc(all, func(a action) bool { return a.key == key })
	if !exists || i < 0 {
		return nil
	}
	if why := all[i].refusal(r); why != "" {
		l.app.warn(why)
		return nil
	}
	return all[i].run(l.app, r)
}

func (l *list) hints() (hints []hint) {
	if l.filtering {
		return []hint{{"enter", "keep the filter"}, {"esc", "drop it"}}
	}
	if l.zoomed {
		hints = append(hints, hint{"esc", "list"})
	}
	if r, exists := l.current(); exists {
		for _, a := range actions() {
			if a.name != "" && a.refusal(r) == "" {
				hints = append(hints, hint{a.key, a.nameFor(r)})
			}
		}
	}
	always := []hint{{"t", "task"}, {"q", "quit"}, {"tab", "next"}, {"/", "filter"}, {"?", "keys"}}
	return append(hints, always...)
}
