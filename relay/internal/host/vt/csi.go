package vt

// dispatchCSI executes t.seq, whose text is raw.
func (t *Terminal) dispatchCSI(raw []byte) {
	q := &t.seq
	switch plain := q.prefix == 0 && q.intermediate == 0; {
	case q.isSGR():
		if t.pen.apply(q) {
			t.out = append(t.out, raw...)
		} else {
			t.out = t.pen.appendSGR(t.out)
		}
	case q.subs != 0:
	case plain && t.moveCursor(q):
		t.out = append(t.out, raw...)
	case plain:
		t.edit(q, raw)
	default:
		t.extendedCSI(q, raw)
	}
	t.last = 0
}

// moveCursor reports whether q is a cursor movement, and makes it.
func (t *Terminal) moveCursor(q *sequence) bool {
	n := q.arg(0, 1)
	switch q.final {
	case 'H', 'f':
		t.moveTo(q.arg(1, 1)-1, n-1)
	case 'G', '`':
		t.moveTo(n-1, t.y)
	case 'd':
		t.moveTo(t.x, n-1)
	case 'C', 'a':
		t.moveBy(n, 0)
	case 'D':
		t.moveBy(-n, 0)
	case 'e':
		t.moveBy(0, n)
	case 'A', 'F':
		if t.y >= t.top {
			n = min(n, t.y-t.top)
		}
		t.moveBy(0, -n)
	case 'B', 'E':
		if t.y <= t.bottom {
			n = min(n, t.bottom-t.y)
		}
		t.moveBy(0, n)
	default:
		return false
	}
	if q.final == 'E' || q.final == 'F' {
		t.x = 0
	}
	return true
}

// edit executes the remaining sequences that have no prefix or intermediate.
func (t *Terminal) edit(q *sequence, raw []byte) {
	n := min(q.arg(0, 1), maxCount)
	line, bg := t.lines[t.y], t.pen.erased()
	switch q.final {
	case 'K':
		t.eraseInLine(q.params[0], raw)
	case 'J':
		t.eraseInDisplay(q.params[0], raw)
	case 'X':
		t.clamp()
		line.erase(t.x, t.x+q.arg(0, 1), bg)
		t.out = append(t.out, raw...)
	case 'P':
		t.clamp()
		line.remove(t.x, q.arg(0, 1), bg)
		t.out = append(t.out, raw...)
	case '@':
		t.clamp()
		if line.isTail(t.x) {
			t.out = append(t.out, "\x1b[X"...) // or xterm.js would shift half a character along
		}
		line.insert(t.x, q.arg(0, 1), bg)
		t.out = append(t.out, raw...)
	case 'L', 'M', 'S', 'T', 'I', 'Z':
		t.counted(q.final, n)
	case 'b':
		t.repeat(n)
	case 'g':
		if q.params[0] == 3 {
			clear(t.tabs)
		} else if q.params[0] == 0 && t.x < t.cols {
			t.tabs[t.x] = false
		}
		t.out = append(t.out, raw...)
	case 'r':
		if top, bottom := q.arg(0, 1), min(q.arg(1, t.rows), t.rows); top < bottom {
			t.top, t.bottom = top-1, bottom-1
			t.moveTo(0, 0)
			t.out = append(t.out, raw...)
		}
	case 's':
		t.saveCursor()
		t.out = append(t.out, raw...)
	case 'u':
		t.out = append(t.out, raw...)
		t.restoreCursor()
	case 'h', 'l':
		t.setModes(q)
	case 't':
		t.windowOperation(q)
	default:
		t.answer(q)
	}
}

// counted executes the sequences that xterm.js loops over, and passes on the bounded count.
func (t *Terminal) counted(final byte, n int) {
	t.out = appendCSI(t.out, n, final)
	switch bg := t.pen.erased(); final {
	case 'I':
		t.tab(n, 1)
	case 'Z':
		t.tab(n, -1)
	case 'S':
		t.scrollUp(t.top, n, bg)
		t.cancelWrap()
	case 'T':
		t.scrollDown(t.top, n, 0)
		t.cancelWrap()
	case 'L':
		t.clamp()
		if t.inRegion() {
			t.scrollDown(t.y, n, bg)
			t.x = 0
		}
	case 'M':
		t.clamp()
		if t.inRegion() {
			t.scrollUp(t.y, n, bg)
			t.x = 0
		}
	}
}

func (t *Terminal) eraseInLine(which int, raw []byte) {
	t.out = append(t.out, raw...)
	switch line, bg := t.lines[t.y], t.pen.erased(); which {
	case 0:
		t.eraseRight()
	case 1:
		line.erase(0, t.x+1, bg)
		t.cancelWrap()
	case 2:
		line.reset(bg)
		t.cancelWrap()
	}
}

func (t *Terminal) eraseRight() {
	if line := t.lines[t.y]; t.x == 0 {
		line.reset(t.pen.erased())
	} else {
		line.erase(t.x, t.cols, t.pen.erased())
	}
}

func (t *Terminal) eraseInDisplay(which int, raw []byte) {
	var whole []*row
	switch {
	case which == 1 && t.x >= t.cols-1:
		// From the last column xterm.js unwraps an unrelated line, or throws. This erases the same cells.
		t.out = append(t.out, "\r\x1b[1J\x1b[2K"...)
		t.pinCursor()
		whole, raw = t.lines[:t.y+1], nil
	case which == 1:
		t.lines[t.y].erase(0, t.x+1, t.pen.erased())
		t.lines[t.y].wrapped = false
		whole = t.lines[:t.y]
	case which == 0:
		t.eraseRight()
		whole = t.lines[t.y+1:]
	case which == 2:
		t.cancelWrap()
		whole = t.lines
	case which == 3 && t.screen == t.normal:
		t.history.clear()
	}
	for _, r := range whole {
		r.reset(t.pen.erased())
	}
	t.out = append(t.out, raw...)
}

// id is a sequence's prefix, intermediate and final byte.
func (q *sequence) id() string {
	id := make([]byte, 0, 3)
	for _, c := range [...]byte{q.prefix, q.intermediate, q.final} {
		if c != 0 {
			id = append(id, c)
		}
	}
	return string(id)
}

// extendedCSI executes the sequences that have a prefix or an intermediate.
func (t *Terminal) extendedCSI(q *sequence, raw []byte) {
	switch q.id() {
	case "?h", "?l":
		t.setModes(q)
	case "?J": // no cell is ever protected, so selective erases are plain ones
		t.eraseInDisplay(q.params[0], appendCSI(nil, q.params[0], 'J'))
	case "?K":
		t.eraseInLine(q.params[0], appendCSI(nil, q.params[0], 'K'))
	case " @", " A":
		t.out = append(t.out, raw...)
		t.scrollSideways(q.arg(0, 1), q.final == '@')
	case " q":
		if q.params[0] <= 6 {
			t.modes.cursorShape = q.params[0]
			t.out = append(t.out, raw...)
		}
	case "!p":
		t.softReset()
		t.out = append(t.out, raw...)
	case ">u", "<u", "=u":
		t.keyboard.apply(q)
		t.out = append(t.out, raw...)
	case ">m", ">n":
		if q.params[0] == 4 {
			t.modes.otherKeys = q.arg(1, 0)
			t.out = append(t.out, raw...)
		}
	default:
		t.answer(q)
	}
}

// scrollSideways is SL and SR.
func (t *Terminal) scrollSideways(n int, left bool) {
	if !t.inRegion() {
		return
	}
	for _, r := range t.lines[t.top : t.bottom+1] {
		if left {
			r.remove(0, n, t.pen.erased())
		} else {
			r.insert(0, n, t.pen.erased())
		}
		r.wrapped = false
	}
	t.cancelWrap()
}
