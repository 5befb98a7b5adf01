package vt

import "strconv"

// color is a value above two bits of kind, so that common colours pack into few bytes.
// Zero is the default colour.
type color uint32

const (
	basicColor   color = 1 // one of 16, as SGR 30–37 and 90–97 name them
	indexedColor color = 2 // one of 256
	directColor  color = 3 // 0xRRGGBB

	colorBits = 26
	colorMask = 1<<colorBits - 1
)

// of returns the colour of kind c with this value.
func (c color) of(value int) color { return color(value)<<2 | c }

// style is a foreground, a background and the flags below.
type style uint64

const (
	flagShift = 2 * colorBits

	underlineMask style = 7 << flagShift // none, single, double, curly, dotted, dashed
	bgMask        style = colorMask << colorBits
)

const (
	bold style = 8 << flagShift << iota
	dim
	italic
	blinking
	inverse
	invisible
	struck
	overlined
)

func (s style) fg() color            { return color(s & colorMask) }
func (s style) bg() color            { return color(s >> colorBits & colorMask) }
func (s style) withFg(c color) style { return s&^colorMask | style(c) }
func (s style) withBg(c color) style { return s&^bgMask | style(c)<<colorBits }

func (s style) withUnderline(kind int) style { return s&^underlineMask | style(kind)<<flagShift }

// decor is the part of a pen that is rarely used.
type decor struct {
	underline color
	link      string // "id=…;URI" or ";URI", as in OSC 8
}

// pen is what a printed cell is given.
type pen struct {
	style style
	decor
}

// erased is the style of a cell erased with this pen.
func (p *pen) erased() style { return p.style & bgMask }

// showsOnBlank reports whether more than the background would show on a cell without a character.
func (p *pen) showsOnBlank() bool {
	return p.style&(underlineMask|inverse|struck|overlined) != 0 || p.link != ""
}

// sgrFlags gives, by SGR code, the flags that the code sets and clears.
var sgrFlags = [...]struct{ set, clear style }{
	1: {set: bold}, 2: {set: dim}, 22: {clear: bold | dim},
	3: {set: italic}, 23: {clear: italic},
	5: {set: blinking}, 25: {clear: blinking},
	7: {set: inverse}, 27: {clear: inverse},
	8: {set: invisible}, 28: {clear: invisible},
	9: {set: struck}, 29: {clear: struck},
	53: {set: overlined}, 55: {clear: overlined},
	24: {clear: underlineMask}, 39: {clear: colorMask}, 49: {clear: bgMask},
}

// apply is SGR. It reports whether the sequence is one that all terminals read alike.
func (p *pen) apply(q *sequence) (portable bool) {
	if q.n == 1 && q.params[0] == 0 { // a reset, which follows nearly every coloured word
		p.style, p.underline = 0, 0
		return true
	}
	portable = q.subs == 0
	for i := 0; i < q.n; {
		code, subs := q.params[i], q.subsAfter(i)
		i += 1 + len(subs)
		switch {
		case code == 0:
			p.style, p.underline = 0, 0
		case code >= 30 && code <= 37:
			p.style = p.style.withFg(basicColor.of(code - 30))
		case code == 38 || code == 48 || code == 58:
			if len(subs) == 0 {
				subs = colorArgs(q.params[i:q.n])
				i += len(subs)
			} else if len(subs) > 4 && subs[0] == 2 {
				subs = []int{2, subs[2], subs[3], subs[4]} // without the colour space
			}
			portable = p.setColor(code, subs) && portable
		case code >= 40 && code <= 47:
			p.style = p.style.withBg(basicColor.of(code - 40))
		case code >= 90 && code <= 97:
			p.style = p.style.withFg(basicColor.of(code - 90 + 8))
		case code >= 100 && code <= 107:
			p.style = p.style.withBg(basicColor.of(code - 100 + 8))
		case code == 4 && len(subs) > 0 && subs[0] <= 5:
			p.style = p.style.withUnderline(subs[0])
		case code == 4:
			p.style = p.style.withUnderline(1)
		case code == 21:
			p.style = p.style.withUnderline(2)
		case code == 59:
			p.underline, portable = 0, false
		case code < len(sgrFlags):
			p.style = p.style&^sgrFlags[code].clear | sgrFlags[code].set
		}
	}
	return portable
}

// colorArgs returns the parameters at the start of rest that belong to an extended colour.
func colorArgs(rest []int) []int {
	switch {
	case len(rest) >= 2 && rest[0] == 5:
		return rest[:2]
	case len(rest) >= 4 && rest[0] == 2:
		return rest[:4]
	}
	return rest
}

// setColor takes "5;index" or "2;r;g;b", and reports whether args was well formed.
func (p *pen) setColor(code int, args []int) bool {
	var c color
	var bits int
	switch {
	case len(args) == 2 && args[0] == 5:
		c, bits = indexedColor.of(args[1]&0xff), args[1]
	case len(args) == 4 && args[0] == 2:
		c, bits = directColor.of(args[1]&0xff<<16|args[2]&0xff<<8|args[3]&0xff), args[1]|args[2]|args[3]
	default:
		return false
	}
	switch code {
	case 38:
		p.style = p.style.withFg(c)
	case 48:
		p.style = p.style.withBg(c)
	default:
		p.underline = c
	}
	return bits <= 0xff
}

// appendSGR appends the sequence that turns any pen into p, links aside.
func (p *pen) appendSGR(dst []byte) []byte {
	dst = append(dst, "\x1b[0"...)
	for code := 0; p.style >= bold && code < len(sgrFlags); code++ {
		if p.style&sgrFlags[code].set != 0 {
			dst = appendParams(dst, ';', code)
		}
	}
	if kind := int(p.style & underlineMask >> flagShift); kind != 0 {
		dst = append(dst, ";4"...)
		if kind > 1 {
			dst = appendParams(dst, ':', kind)
		}
	}
	dst = p.style.fg().appendParams(dst, 38, ';')
	dst = p.style.bg().appendParams(dst, 48, ';')
	// Colons let a terminal without underline colours skip the whole of one.
	dst = p.underline.appendParams(dst, 58, ':')
	return append(dst, 'm')
}

func (c color) appendParams(dst []byte, code int, sep byte) []byte {
	v := int(c >> 2)
	switch c & 3 {
	case basicColor:
		return appendParams(dst, ';', code-8+v%8+v/8*60)
	case indexedColor:
		return appendParams(appendParams(dst, ';', code), sep, 5, v)
	case directColor:
		dst = appendParams(appendParams(dst, ';', code), sep, 2)
		if sep == ':' {
			dst = append(dst, ':') // the colour space
		}
		return appendParams(dst, sep, v>>16, v>>8&0xff, v&0xff)
	}
	return dst
}

func appendParams(dst []byte, sep byte, params ...int) []byte {
	for _, n := range params {
		dst = strconv.AppendInt(append(dst, sep), int64(n), 10)
	}
	return dst
}

// appendCSI appends a control sequence with one parameter.
func appendCSI(dst []byte, n int, final byte) []byte {
	return append(appendParams(append(dst, esc), '[', n), final)
}
