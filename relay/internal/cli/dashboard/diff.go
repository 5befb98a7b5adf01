package dashboard

import (
	"context"
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"commander/relay/internal/cli/client"
	"commander/shared/model"
)

// diffPage shows a session's changes, with the comments that have not been sent.
type diffPage struct {
	app  *app
	row  row
	base string // what the files are compared with

	reading // the last that succeeded
	isRead  bool
	turns   int // the session's, when it was read

	lines  []diffLine
	width  int // that the comments were wrapped for
	cursor int
	anchor int // the other end of the selection, or noAnchor
	top    int
	height int
	shift  int // how many columns are scrolled away at the left
}

// noAnchor is the anchor while no range is being selected.
const noAnchor = -1

// reading is what the server has said of the changes.
type reading struct {
	changes model.Changes
	review  model.Review
}

func (a *app) openDiff(r row) tea.Cmd {
	d := &diffPage{app: a, row: r, base: model.SinceHead, anchor: noAnchor}
	if r.isWorktree() {
		d.base = model.SinceBranch
	}
	a.open(d)
	return tea.Batch(d.read(d.base), a.markRead(r))
}

func (d *diffPage) changesPath() string {
	if d.row.session == nil {
		return projectPath(d.row.project) + "/changes"
	}
	return sessionPath(*d.row.session) + "/changes"
}

func (d *diffPage) read(base string) tea.Cmd {
	path, s := d.changesPath(), d.row.session
	turns := d.app.world.sessions[d.row.id].Turns
	read := func(ctx context.Context, api *client.Client) (r reading, err error) {
		r.changes, err = client.Get[model.Changes](ctx, api, path, client.Query{"base": base})
		if err == nil && s != nil {
			r.review, err = client.Get[model.Review](ctx, api, sessionPath(*s)+"/review", nil)
		}
		return r, err
	}
	return call(d.app, "Reading the changes", read, func(r reading) tea.Cmd {
		d.base, d.turns, d.isRead = base, turns, true
		d.rearrange(func() { d.reading = r })
		return nil
	})
}

// readMore replaces a file that was cut short, or a folder, by as much of it as the server gives.
func (d *diffPage) readMore(file int) tea.Cmd {
	path, query := d.changesPath(), client.Query{"base": d.base, "path": d.changes.Files[file].Path}
	read := func(ctx context.Context, api *client.Client) (model.Changes, error) {
		return client.Get[model.Changes](ctx, api, path, query)
	}
	return call(d.app, "Reading the file", read, func(more model.Changes) tea.Cmd {
		isFileCut := len(more.Files) == 1 && more.Files[0].Truncated
		if more.Truncated || isFileCut {
			d.app.warn("That is as much of it as can be shown.")
		}
		d.rearrange(func() { d.changes.Files = slices.Replace(d.changes.Files, file, file+1, more.Files...) })
		return nil
	})
}

func (d *diffPage) isViewed(f model.ChangedFile) bool {
	return slices.Contains(d.review.Viewed, model.ViewedFile{Path: f.Path, Fingerprint: f.Fingerprint})
}

// rearrange applies a change, and keeps the cursor at its place in its file.
func (d *diffPage) rearrange(change func()) {
	var path string
	var offset int
	if len(d.lines) > 0 {
		file := d.lines[d.cursor].file
		path, offset = d.changes.Files[file].Path, d.cursor-d.startOf(file)
	}
	change()
	d.lines, d.width, d.anchor = nil, d.app.width, noAnchor
	for i, f := range d.changes.Files {
		start := len(d.lines)
		d.lines = append(d.lines, d.linesOf(i, f)...)
		if f.Path == path {
			d.cursor = min(start+offset, len(d.lines)-1)
		}
	}
	d.cursor = max(min(d.cursor, len(d.lines)-1), 0)
}

// linesOf puts each comment below its last line, or below the file's name if that line is not shown.
func (d *diffPage) linesOf(file int, f model.ChangedFile) []diffLine {
	lines := []diffLine{{file: file, kind: fileLine}}
	if !d.isViewed(f) {
		lines = append(lines, parsePatch(file, f.Patch)...)
		if note := omission(f); note != "" {
			lines = append(lines, diffLine{file: file, kind: noteLine, text: note})
		}
	}
	for _, draft := range slices.Backward(d.review.Drafts) {
		if draft.Path != f.Path {
			continue
		}
		at := slices.IndexFunc(lines, func(l diffLine) bool {
			return l.numberOn(draft.Side) == max(draft.Line, draft.EndLine)
		})
		lines = slices.Insert(lines, max(at, 0)+1, commentLines(file, &draft, d.width)...)
	}
	return lines
}

// startOf returns the line with a file's name, or the end if there is no such file.
func (d *diffPage) startOf(file int) int {
	at, _ := slices.BinarySearchFunc(d.lines, file, func(l diffLine, file int) int { return l.file - file })
	return at
}

func (d *diffPage) goToFile(file int) {
	if file >= 0 && file < len(d.changes.Files) {
		d.cursor, d.anchor = d.startOf(file), noAnchor
		d.top = d.cursor
	}
}

// selection returns the first and the last selected line, which are in one file.
func (d *diffPage) selection() (first, last int) {
	if d.anchor == noAnchor {
		return d.cursor, d.cursor
	}
	return min(d.anchor, d.cursor), max(d.anchor, d.cursor)
}

func (d *diffPage) take(in input) tea.Cmd {
	switch in.key {
	case "esc", "q":
		if d.anchor == noAnchor {
			d.app.close(d)
		}
		d.anchor = noAnchor
	case "r":
		return d.read(d.base)
	case "b":
		d.app.open(d.baseMenu())
	case "?":
		d.app.open(keyList(d.app, "Keys of the diff", diffKeys))
	case "m":
		if why := unlessWorktree(d.row); why != "" {
			d.app.warn(why)
			return nil
		}
		return d.app.openMerge(d.row)
	case "s":
		d.openSending()
	default:
		if len(d.lines) > 0 && !d.move(in.key) {
			return d.actOnLine(in.key)
		}
	}
	return nil
}

func (d *diffPage) move(key string) (isMove bool) {
	const columns = 16
	file := d.lines[d.cursor].file
	switch key {
	case "n", "tab":
		d.goToFile(file + 1)
	case "p", "shift+tab":
		d.goToFile(d.lines[max(d.cursor-1, 0)].file)
	case "f":
		d.app.open(d.fileMenu())
	case "left", "h":
		d.shift = max(d.shift-columns, 0)
	case "right", "l":
		d.shift += columns
	case "v":
		d.anchor = d.cursor
	default:
		was := d.cursor
		d.cursor, isMove = moved(key, was, len(d.lines), d.height)
		if !isMove {
			return false
		}
		if d.anchor != noAnchor { // a selection stays within its file
			d.cursor = max(min(d.cursor, d.startOf(file+1)-1), d.startOf(file))
		}
		if step := d.cursor - was; step > 1 || step < -1 { // a page turns, and the cursor keeps its place on the screen
			d.top += step
		}
	}
	return true
}

func (d *diffPage) fileMenu() *menu {
	m := &menu{app: d.app, title: "Go to a file", chosen: d.lines[d.cursor].file}
	for i, f := range d.changes.Files {
		m.add("", fmt.Sprintf("%s  +%d -%d", f.Path, f.Additions, f.Deletions), func() tea.Cmd {
			d.app.close(m)
			d.goToFile(i)
			return nil
		})
	}
	return m
}

var baseNames = map[string]string{
	model.SinceBranch: "since the base branch",
	model.SinceHead:   "not committed",
	model.SinceReview: "since the last review",
}

func (d *diffPage) baseMenu() *menu {
	m := &menu{app: d.app, title: "Show which changes?"}
	for i, base := range []string{model.SinceBranch, model.SinceHead, model.SinceReview} {
		m.add(fmt.Sprint(i+1), baseNames[base], func() tea.Cmd {
			d.app.close(m)
			return d.read(base)
		})
	}
	return m
}

var diffKeys = []hint{
	{"↑ ↓ k j", "Move; PgUp, PgDn, g and G go further, and ← and → go sideways"},
	{"n p f", "Go to the next file, to the one before, or to any"},
	{"c", "Comment on the line, or on the file from its name; edit a comment"},
	{"v", "Begin a range of lines to comment on"},
	{"x", "Delete the comment"},
	{"s", "Send all the comments to the agent"},
	{"w", "Mark the file as viewed, which folds it until it changes"},
	{"u", "Revert the file"},
	{"b", "Compare with the base branch, the last commit or the last review"},
	{"r", "Read the changes again"},
	{"m", "Merge"},
}

func (d *diffPage) hints() []hint {
	if d.anchor != noAnchor {
		return []hint{{"↑↓", "extend"}, {"c", "comment"}, {"esc", "cancel"}}
	}
	hints := []hint{{"c", "comment"}, {"s", "send review"}}
	if d.row.isWorktree() {
		hints = append(hints, hint{"m", "merge"})
	}
	return append(hints, hint{"n", "next file"}, hint{"?", "keys"}, hint{"w", "viewed"}, hint{"esc", "back"})
}
