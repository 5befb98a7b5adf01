package auth

import (
	"crypto/rand"
	"strings"
	"unicode"
)

const (
	// shortAlphabet is Crockford's base 32, which has no letter that looks like a digit.
	shortAlphabet = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
	shortLength   = 8
)

var lookalikes = strings.NewReplacer("O", "0", "I", "1", "L", "1")

// NewShortCode returns a sign-in code for typing, such as 7KQ2-M9XD. It has only 40 bits, so guesses at it must be
// counted.
func NewShortCode() string {
	code := make([]byte, shortLength)
	_, _ = rand.Read(code) // it never fails
	for i, b := range code {
		code[i] = shortAlphabet[int(b)%len(shortAlphabet)]
	}
	return withDash(string(code))
}

// ParseShortCode takes a short code as people type it, and returns it as it was made.
func ParseShortCode(typed string) (code string, ok bool) {
	parts := strings.FieldsFunc(typed, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Dash, r) })
	code = lookalikes.Replace(strings.ToUpper(strings.Join(parts, "")))
	isASCII := !strings.ContainsFunc(code, func(r rune) bool { return r > unicode.MaxASCII })
	if len(code) != shortLength || !isASCII {
		return "", false
	}
	return withDash(code), true
}

func withDash(code string) string { return code[:shortLength/2] + "-" + code[shortLength/2:] }
