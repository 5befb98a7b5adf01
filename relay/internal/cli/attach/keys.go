package attach

import (
	"os"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/muesli/cancelreader"

	"commander/shared/fault"
)

// Key is a control key, as the character that is pressed together with Ctrl.
type Key byte

var keyForm = regexp.MustCompile(`^(?:ctrl[-+]|control[-+]|c-|\^)([a-z\\\]^_])$`)

// ControlKey reads a key such as "ctrl-]", "C-a" or "^Q".
func ControlKey(text string) (_ Key, ok bool) {
	found := keyForm.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	if found == nil {
		return 0, false
	}
	return Key(found[1][0]), true
}

// DetachKey is [ControlKey] for the keys that can be spared.
func DetachKey(text string) (Key, error) {
	key, ok := ControlKey(text)
	if !ok || strings.ContainsRune("hijm", rune(key)) { // those are Backspace, Tab and Enter
		const allowed = `ctrl- and one of ] \ ^ _ or a letter other than h, i, j and m`
		return 0, fault.Invalid("%q cannot be the detach key; use %s", text, allowed)
	}
	return key, nil
}

func (k Key) String() string { return "Ctrl-" + strings.ToUpper(string(rune(k))) }

// Byte returns what a plain terminal sends for k.
func (k Key) Byte() byte { return byte(k) & 0x1f }

// The two other ways in which a terminal reports a key, once a program has asked for them.
var (
	// CSI code[:shifted[:base]] ; modifiers[:event] [; text] u
	kittyKey = regexp.MustCompile(`^\x1b\[(\d+)(?::(\d*))?(?::(\d+))?;(\d+)(?::[12])?(?:;[\d:]*)?u$`)
	// CSI 27 ; modifiers ; code ~
	otherKey = regexp.MustCompile(`^\x1b\[27;(\d+);(\d+)~$`)
)

// is reports whether one keystroke is a press of k.
func (k Key) is(stroke string) bool {
	const shift, ctrl, locks = 1, 4, 64 | 128
	var modifiers, code, shifted, base string
	if found := kittyKey.FindStringSubmatch(stroke); found != nil {
		code, shifted, base, modifiers = found[1], found[2], found[3], found[4]
	} else if found := otherKey.FindStringSubmatch(stroke); found != nil {
		modifiers, code, shifted = found[1], found[2], found[2]
	} else {
		return stroke == string(k.Byte())
	}
	held, _ := strconv.Atoi(modifiers)
	want := strconv.Itoa(int(k))
	switch (held - 1) &^ locks {
	case ctrl:
		return code == want || base == want // base is the key's place on a US keyboard
	case ctrl | shift:
		return shifted == want
	}
	return false
}

const pasteStart, pasteEnd = "\x1b[200~", "\x1b[201~"

var (
	// strokes finds what might be a control key or the edge of a paste.
	strokes = regexp.MustCompile(`\x1b\[[\d:;]*[u~]|[\x00-\x1f]`)
	// unfinished is the start of such a sequence. The Esc key looks the same, so it is held only for a moment.
	unfinished = regexp.MustCompile(`\x1b(\[[\d:;]{0,32})?$`)
)

// keyboard looks through what the terminal sends for the keys that end the attachment.
type keyboard struct {
	held    string
	pasting bool
}

// read returns what is to be sent on, and whether one of the keys followed it. What may be
// the start of a key or character is held back until the next read or a flush.
func (b *keyboard) read(data string, keys ...Key) (text string, pressed bool) {
	text = b.held + data
	end := finishedLength(text)
	text, b.held = text[:end], text[end:]
	for _, at := range strokes.FindAllStringIndex(text, -1) {
		stroke := text[at[0]:at[1]]
		if stroke == pasteStart || stroke == pasteEnd {
			b.pasting = stroke == pasteStart
		}
		for _, k := range keys {
			if !b.pasting && k.is(stroke) {
				return text[:at[0]], true
			}
		}
	}
	return text, false
}

// finishedLength returns how much of text is left without a key or a character that has only begun at its end.
func finishedLength(text string) int {
	const longestUnfinished = 40
	end := len(text)
	tail := text[max(0, end-longestUnfinished):]
	end -= len(unfinished.FindString(tail))
	for i := max(0, end-utf8.UTFMax+1); i < end; i++ {
		if !utf8.FullRuneInString(text[i:end]) {
			return i
		}
	}
	return end
}

// flush gives up what was held, if that is a keystroke by itself.
func (b *keyboard) flush() (text string) {
	if !b.pasting && strings.HasPrefix(b.held, "\x1b") {
		text, b.held = b.held, ""
	}
	return text
}

// readKeys reads the terminal until stop is called, after which the next reader gets every key.
func readKeys(in *os.File) (_ <-chan string, stop func(), _ error) {
	reader, err := cancelreader.NewReader(in)
	if err != nil {
		return nil, nil, err
	}
	typed := make(chan string)
	go func() {
		defer close(typed)
		defer reader.Close()
		buf := make([]byte, 32<<10)
		for n, err := reader.Read(buf); err == nil; n, err = reader.Read(buf) {
			typed <- string(buf[:n])
		}
	}()
	return typed, func() {
		reader.Cancel()
		for range typed { // waits for the goroutine's end
		}
	}, nil
}
