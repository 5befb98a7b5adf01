// Package search makes the tokens that text is indexed and found by.
//
// To index texts, [Split] each into rows and add those to an [Indexer]. To find one, [Parse] the query, look each of
// [Query.Words] up in the pages, check the rows that have them all with [Query.Locate], and show [Query.Snippet].
//
// Text that is too much for that gets a [Filter] for each block. To find it, select the blocks that have
// [Query.Probes], read them, and try [Query.Locate].
//
// Case and Unicode normal form make no difference, whatever the database's locale. Any bytes may be given.
package search

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// MaxRow is the most bytes in a row, and so the most that is read to check one match.
const MaxRow = 64 << 10

const (
	maxToken    = 64 // characters; a longer word is indexed by its start
	maxSuffixes = 8
	longestName = 2 * maxToken // bytes; a longer word is data, and has no suffixes
)

type class uint8

const (
	gap    class = iota
	letter       // and digits and marks
	dense        // of a script without spaces between words, which is indexed in pairs
	symbol       // such as an emoji; a token by itself
)

var denseScripts = []*unicode.RangeTable{
	unicode.Han,
	unicode.Hiragana,
	unicode.Katakana,
	unicode.Hangul,
	unicode.Thai,
	unicode.Lao,
	unicode.Khmer,
	unicode.Myanmar,
}

func alphanumeric(c byte) bool { return (c|0x20)-'a' < 26 || c-'0' < 10 }

func classAt(s string, i int) (class, int) {
	if c := s[i]; c < utf8.RuneSelf {
		if alphanumeric(c) {
			return letter, 1
		}
		return gap, 1
	}
	r, size := utf8.DecodeRuneInString(s[i:])
	switch {
	case r == utf8.RuneError, unicode.Is(unicode.Variation_Selector, r):
		return gap, size
	case r >= 0xE00 && (r == 'ー' || unicode.In(r, denseScripts...)):
		return dense, size
	case unicode.In(r, unicode.L, unicode.N, unicode.M):
		return letter, size
	case unicode.Is(unicode.So, r):
		return symbol, size
	}
	return gap, size
}

// runs calls visit with each word, each stretch of a dense script and each symbol.
func runs(s string, visit func(run string, c class)) {
	start, current := 0, gap
	for i := 0; i < len(s); {
		c, size := classAt(s, i)
		if c != current || c == symbol {
			if current != gap {
				visit(s[start:i], current)
			}
			start, current = i, c
		}
		for i += size; current == letter && i < len(s) && alphanumeric(s[i]); {
			i++
		}
	}
	if current != gap {
		visit(s[start:], current)
	}
}

// Tokens returns the distinct tokens of a row: lower-cased words, their camelCase suffixes, symbols, and for Chinese,
// Japanese and the like, each pair of characters and the last one. They may share memory with text.
func Tokens(text string) []string {
	tokens := make([]string, 0, len(text)/10+4)
	seen := make(map[string]struct{}, cap(tokens))
	add := func(token string) {
		known := len(seen)
		seen[token] = struct{}{}
		if len(seen) > known {
			tokens = append(tokens, token)
		}
	}
	eachToken(text, add)
	return tokens
}

// eachToken calls add with the tokens of a text, repeats included.
func eachToken(text string, add func(string)) {
	runs(normalise(text), func(run string, c class) {
		if c == dense {
			add(pairs(run, add))
			return
		}
		word := fold(run)
		add(word)
		if word != run && len(run) <= longestName {
			suffixes(run, func(suffix string) { add(fold(suffix)) })
		}
	})
}

// pairs adds each two neighbouring characters, and returns the last character.
func pairs(run string, add func(string)) string {
	for {
		_, first := utf8.DecodeRuneInString(run)
		if first == len(run) {
			return run
		}
		_, second := utf8.DecodeRuneInString(run[first:])
		add(run[:first+second])
		run = run[first:]
	}
}

// suffixes adds "UnexpectedEOF" and "EOF" for ErrUnexpectedEOF, and "Server" for HTTPServer.
func suffixes(word string, add func(string)) {
	var previous rune
	left := maxSuffixes
	for i, r := range word {
		if i > 0 && left > 0 && unicode.IsUpper(r) {
			next, _ := utf8.DecodeRuneInString(word[i+utf8.RuneLen(r):])
			if !unicode.IsUpper(previous) || unicode.IsLower(next) {
				add(word[i:])
				left--
			}
		}
		previous = r
	}
}

func fold(word string) string {
	if len(word) > maxToken {
		n := 0
		for i := range word {
			if n++; n > maxToken {
				word = word[:i]
				break
			}
		}
	}
	return foldAll(word)
}

func foldAll(text string) string {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return strings.ToLower(strings.ToUpper(text)) // by way of upper case, so that ς and σ agree
		}
	}
	return strings.ToLower(text)
}

// Split normalises text and cuts it into rows of at most MaxRow bytes. They overlap by as much as the longest
// query, so that no phrase is lost at a cut.
func Split(text string) []string {
	const overlap = MaxQuery * utf8.UTFMax
	var rows []string
	for text = normalise(text); len(text) > MaxRow; {
		end := cutBefore(text, MaxRow)
		rows = append(rows, text[:end])
		text = text[cutBefore(text, end-overlap):]
	}
	if text != "" {
		rows = append(rows, text)
	}
	return rows
}

// cutBefore finds a place at or shortly before i that is between words, or at least between characters.
func cutBefore(text string, i int) int {
	from := max(i-maxToken, 0)
	if space := strings.LastIndexAny(text[from:i], " \n\t"); space >= 0 {
		return from + space + 1
	}
	for i > 0 && !utf8.RuneStart(text[i]) {
		i--
	}
	return i
}

func normalise(text string) string {
	if !utf8.ValidString(text) {
		text = strings.ToValidUTF8(text, " ")
	}
	return norm.NFC.String(strings.ReplaceAll(text, "\x00", " "))
}
