package vt

import (
	"slices"
	"unicode/utf8"
)

// byteOrderMark is skipped by xterm.js wherever it comes.
const byteOrderMark = 0xfeff

// printASCII prints a run of printable ASCII, a row's worth at a time.
func (t *Terminal) printASCII(p []byte) {
	for len(p) > 0 {
		n := min(len(p), t.cols-t.x)
		if n == 0 || !t.placeASCII(p[:n]) {
			t.printRune(t.charsets.translate(p[0]))
			p = p[1:]
			continue
		}
		t.out = append(t.out, p[:n]...)
		p = p[n:]
	}
}

// placeASCII writes a run that fits the row at the cursor, unless it has to be printed one character at a time.
func (t *Terminal) placeASCII(p []byte) (placed bool) {
	simple := t.charsets.active == nil && t.modes.flags&(autowrap|insert) == autowrap
	if !simple || t.halves(len(p)) || t.smudges(len(p)) {
		return false
	}
	chars := t.claim(len(p))
	for i, c := range p[:len(chars)] {
		chars[i] = rune(c)
	}
	t.last = 1
	return true
}

// printUnicode prints some of the characters beyond ASCII that start p, and
// returns their length in bytes: 0 if the first is unfinished.
func (t *Terminal) printUnicode(p []byte) int {
	// Borders and most alphabets come as runs of narrow characters that fit the row.
	var run [32]rune
	n, end, line := 0, 0, t.lines[t.y]
	for room := min(len(run), t.cols-t.x); n < room && end < len(p); n++ {
		r, size := utf8.DecodeRune(p[end:])
		if size == 1 || width(r) != 1 || line.isTail(t.x+n+1) {
			break
		}
		run[n], end = r, end+size
	}
	if n > 0 && !t.modes.has(insert) && !line.isTail(t.x) {
		copy(t.claim(n), run[:n])
		t.out = append(t.out, p[:end]...)
		t.last = 1
		return end
	}
	if !utf8.FullRune(p) {
		return 0
	}
	r, size := utf8.DecodeRune(p)
	t.printRune(r)
	return size
}

// printRune prints any character, in any mode.
func (t *Terminal) printRune(r rune) {
	w := width(r)
	if w == 0 {
		if r >= 0xa0 && r != byteOrderMark && t.combine(r) {
			t.out = utf8.AppendRune(t.out, r)
		}
		return
	}
	if t.x+w > t.cols && !t.modes.has(autowrap) {
		if w == 2 {
			t.last = 0
			return
		}
		t.cancelWrap()
	}
	t.out = utf8.AppendRune(t.out, r)
	if t.put(r, w) {
		t.cleanBlanks()
	}
}

// put writes a character of width w at the cursor, wrapping first if it does not fit.
// It reports whether cleanBlanks is needed.
func (t *Terminal) put(r rune, w int) (smudged bool) {
	bg := t.pen.erased()
	if t.x+w > t.cols {
		smudged = t.x < t.cols
		if smudged {
			t.lines[t.y].erase(t.x, t.cols, bg)
		}
		t.wrap()
	}
	if line := t.lines[t.y]; t.modes.has(insert) {
		smudged = smudged || line.isTail(t.x) || line.isTail(t.cols-w)
		line.insert(t.x, w, bg)
	} else if t.halves(w) {
		smudged = true
		line.erase(t.x, t.x+w, bg)
	}
	chars := t.claim(w)
	chars[w-1] = tail
	chars[0] = r
	t.last = w
	return smudged && t.pen.showsOnBlank()
}

// cleanBlanks follows a character that left a blank beside it: half of a wide character, or the
// end of the row that it did not fit. xterm.js gives such a blank the whole pen, and no snapshot
// could, so the viewers are told to erase it.
func (t *Terminal) cleanBlanks() {
	p := &painter{out: t.out, pen: t.pen}
	clean := func(y int, columns ...int) {
		for _, x := range columns {
			if x >= 0 && x < t.cols && t.lines[y].chars[x] == blank && t.lines[y].styles[x] == t.pen.erased() {
				p.out = append(appendCUP(p.out, x, y-t.originRow()), "\x1b[X"...)
			}
		}
	}
	if t.x == t.last && t.y > t.originRow() {
		clean(t.y-1, t.cols-2, t.cols-1)
	}
	clean(t.y, t.x-t.last-1, t.x, t.cols-2, t.cols-1)
	t.paintCursor(p, 0)
	t.out = p.out
}

// halves reports whether the n cells at the cursor begin or end inside a wide character.
func (t *Terminal) halves(n int) bool {
	line := t.lines[t.y]
	return line.isTail(t.x) || line.isTail(t.x+n)
}

// smudges reports whether printing n cells one by one could need cleanBlanks. Such a run is printed
// that way, so that the output does not depend on where a read ended.
func (t *Terminal) smudges(n int) bool {
	return t.pen.showsOnBlank() && slices.Contains(t.lines[t.y].chars[t.x:t.x+n], tail)
}

// claim gives the pen to n cells at the cursor and moves past them. The caller fills in the characters.
func (t *Terminal) claim(n int) []rune {
	r, from, to := t.lines[t.y], t.x, t.x+n
	r.paint(from, to, &t.pen)
	t.x = to
	return r.chars[from:to]
}

// combine adds a zero-width character to the one just printed, and reports whether it could.
func (t *Terminal) combine(r rune) bool {
	if t.last == 0 {
		return false
	}
	e := t.lines[t.y].extra(t.x - t.last)
	if len(e.marks)+utf8.RuneLen(r) > maxMarks {
		return false
	}
	e.marks += string(r)
	return true
}

func (t *Terminal) wrap() {
	t.x = 0
	t.down()
	t.lines[t.y].wrapped = true
}

// repeat is REP.
func (t *Terminal) repeat(n int) {
	w := t.last
	if w == 0 {
		return
	}
	if !t.modes.has(autowrap) {
		n = min(n, (t.cols-t.x)/w)
	}
	line := t.lines[t.y]
	r, marks := line.chars[t.x-w], ""
	if line.extras != nil {
		marks = line.extras[t.x-w].marks
	}
	for i, sent := 1, 0; i <= n; i++ {
		smudged := t.put(r, w)
		if marks != "" {
			t.lines[t.y].extra(t.x - w).marks = marks
		}
		if smudged || i == n {
			t.out = appendCSI(t.out, i-sent, 'b')
			sent = i
		}
		if smudged {
			t.cleanBlanks()
		}
	}
}
