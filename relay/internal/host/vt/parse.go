package vt

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"
)

const (
	bel = 0x07
	can = 0x18
	sub = 0x1a
	esc = 0x1b
	del = 0x7f
)

type state uint8

const (
	inText   state = iota
	inRune         // held has the first bytes of a character
	inEscape       // held has ESC and any intermediates
	inCSI          // held has the sequence so far
	inString       // held has the body of an OSC, DCS, APC, PM or SOS
)

// parser is the position in the child's stream.
type parser struct {
	state    state
	held     []byte
	overflow bool // held reached its limit, so the sequence is void
	opener   byte // the byte after ESC that began the string
	seq      sequence
}

// sequence is a parsed CSI.
type sequence struct {
	prefix, intermediate, final byte

	n      int
	params [maxParams]int
	subs   uint32 // bit i: params[i] came after a colon
}

// arg returns parameter i, or def if it is absent or zero.
func (q *sequence) arg(i, def int) int {
	if i < q.n && q.params[i] != 0 {
		return q.params[i]
	}
	return def
}

// subsAfter returns the sub-parameters of parameter i.
func (q *sequence) subsAfter(i int) []int {
	end := i + 1
	for q.subs>>end&1 != 0 {
		end++
	}
	return q.params[i+1 : end]
}

// isSGR reports whether q changes the pen.
func (q *sequence) isSGR() bool { return q.final == 'm' && q.prefix == 0 && q.intermediate == 0 }

// scan parses the CSI that starts p. It returns its length, or 0 unless it is whole and well formed.
func (q *sequence) scan(p []byte) int {
	p = p[:min(len(p), maxSequence)]
	q.prefix, q.intermediate, q.n, q.subs = 0, 0, 0, 0
	i, value := 2, 0
	if i < len(p) && p[i] >= '<' && p[i] <= '?' {
		q.prefix = p[i]
		i++
	}
	for ; i < len(p); i++ {
		c := p[i]
		if c-'0' <= 9 {
			value = min(value*10+int(c-'0'), maxParam)
			continue
		}
		if q.n < maxParams {
			q.params[q.n] = value
			q.n++
		}
		value = 0
		switch {
		case isFinal(c):
			q.final = c
			return i + 1
		case c == ';':
		case c == ':':
			q.subs |= 1 << q.n
		case isIntermediate(c) && i+1 < len(p) && isFinal(p[i+1]):
			q.intermediate, q.final = c, p[i+1]
			return i + 2
		default:
			return 0
		}
	}
	return 0
}

func isFinal(c byte) bool        { return c >= '@' && c < del }
func isIntermediate(c byte) bool { return c >= ' ' && c < '0' }

func (t *Terminal) parse(p []byte) {
	for len(p) > 0 {
		var n int
		switch t.state {
		case inText:
			n = t.parseText(p)
		case inRune:
			n = t.continueRune(p[0])
		case inString:
			n = t.continueString(p)
		case inEscape, inCSI:
			n = t.continueSequence(p[0])
		}
		p = p[n:]
	}
}

// parseText consumes p until it ends or something must be held. Whole characters
// and whole CSIs, which is nearly everything, are handled in place.
func (t *Terminal) parseText(p []byte) int {
	for i := 0; i < len(p); {
		rest := p[i:]
		switch c := rest[0]; {
		case c >= ' ' && c < del:
			n := printableASCII(rest)
			t.printASCII(rest[:n])
			i += n
		case c == esc:
			if len(rest) > 2 && rest[1] == '[' {
				if n := t.seq.scan(rest); n > 0 {
					t.dispatchCSI(rest[:n])
					i += n
					if t.seq.isSGR() {
						i += t.passColoured(p[i:])
					}
					continue
				}
			}
			t.begin(inEscape, esc)
			return i + 1
		case c < utf8.RuneSelf:
			t.control(c)
			i++
		default:
			n := t.printUnicode(rest)
			if n == 0 {
				t.begin(inRune, rest...)
				return len(p)
			}
			i += n
		}
	}
	return len(p)
}

// passColoured takes the words and colours at the start of p that viewers get unchanged, and returns their length.
// They are short, so passing each on by itself would cost more than the rest of their work.
func (t *Terminal) passColoured(p []byte) int {
	i := 0
	for i < len(p) {
		rest := p[i:]
		var n int
		if len(rest) > 2 && rest[0] == esc && rest[1] == '[' {
			// One that is not portable is applied again by the caller, which does no harm.
			if n = t.seq.scan(rest); n == 0 || !t.seq.isSGR() || !t.pen.apply(&t.seq) {
				break
			}
			t.last = 0
		} else if n = printableASCII(rest); n == 0 || n > t.cols-t.x || !t.placeASCII(rest[:n]) {
			break
		}
		i += n
	}
	t.out = append(t.out, p[:i]...)
	return i
}

// printableASCII counts the bytes from space to tilde that start p.
func printableASCII(p []byte) int {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	n := 0
	for ; n+8 <= len(p); n += 8 {
		// The lowest top bit that appears is that of the first byte that is under space, is DEL or is not ASCII.
		w := binary.LittleEndian.Uint64(p[n:])
		if others := (w | (w - ' '*ones) | (w + ones)) & tops; others != 0 {
			return n + bits.TrailingZeros64(others)/8
		}
	}
	for n < len(p) && p[n] >= ' ' && p[n] < del {
		n++
	}
	return n
}

func (t *Terminal) begin(s state, first ...byte) {
	if cap(t.held) > maxLink {
		t.held = nil // don't keep a long string's buffer for the rest of the session
	}
	t.state, t.held, t.overflow = s, append(t.held[:0], first...), false
}

func (t *Terminal) hold(limit int, p ...byte) {
	t.overflow = t.overflow || len(t.held)+len(p) > limit
	if !t.overflow {
		t.held = append(t.held, p...)
	}
}

// continueRune returns 0 when c is not part of the held character.
func (t *Terminal) continueRune(c byte) int {
	t.held = append(t.held, c)
	if !utf8.FullRune(t.held) {
		return 1
	}
	t.state = inText
	if r, size := utf8.DecodeRune(t.held); size > 1 {
		t.printRune(r)
		return 1
	}
	for range len(t.held) - 1 {
		t.printRune(utf8.RuneError)
	}
	return 0
}

// continueSequence returns 0 when c breaks off the sequence and must be read as text.
func (t *Terminal) continueSequence(c byte) int {
	switch {
	case c == esc || c == can || c == sub || c > del:
		t.state = inText
		return 0
	case c < ' ' || c == del:
		t.control(c)
	case t.state == inCSI:
		t.hold(maxSequence, c)
		if isFinal(c) {
			t.state = inText
			if !t.overflow && t.seq.scan(t.held) > 0 {
				t.dispatchCSI(t.held)
			}
		}
	case isIntermediate(c):
		t.hold(maxSequence, c)
	case len(t.held) == 1 && c == '[':
		t.begin(inCSI, esc, c)
	case len(t.held) == 1 && (c == ']' || c == 'P' || c == '_' || c == '^' || c == 'X'):
		t.begin(inString)
		t.opener = c
	default:
		t.state, t.held = inText, append(t.held, c)
		t.dispatchEscape(t.held)
	}
	return 1
}

// continueString consumes a string's body and its end. Only 7-bit terminators
// count, since the 8-bit one is also a byte of characters such as ✳.
func (t *Terminal) continueString(p []byte) int {
	n := 0
	for n < len(p) && p[n] >= ' ' {
		n++
	}
	if t.opener == ']' || t.opener == 'P' {
		t.hold(maxString, p[:n]...)
	}
	if n == len(p) {
		return n
	}
	switch c := p[n]; {
	case c == can || c == sub:
		t.begin(inText)
	case c == bel && t.opener == ']':
		t.endString("\a")
		t.begin(inText)
	case c == esc:
		// As in xterm.js, ESC ends the string whatever follows; the backslash of ST is a no-op.
		t.endString(st)
		t.begin(inEscape, esc)
	}
	return n + 1
}

func (t *Terminal) endString(terminator string) {
	switch {
	case t.overflow:
	case t.opener == ']':
		t.dispatchOSC(string(t.held), terminator)
	case t.opener == 'P':
		t.reportSetting(string(t.held))
	}
	t.last = 0
}
