package model

import (
	"regexp"
	"strconv"
	"sync"
)

// LineRange is the lines that were named after a path, from 1. The zero LineRange names none.
type LineRange struct{ First, Last int }

// Has reports whether a line is among them.
func (r LineRange) Has(line int) bool { return r.First <= line && line <= r.Last }

// lineSuffixes each capture a path, its first line and its last, which may be empty. They are in the order of the
// examples at [CutLines].
var lineSuffixes = sync.OnceValue(func() []*regexp.Regexp {
	const path, line = `^(.+?)`, `([1-9]\d{0,8})`
	return []*regexp.Regexp{
		regexp.MustCompile(path + `:` + line + `(?:-` + line + `|:[^/]*|:(?:\d+:)?\s.*)?$`),
		regexp.MustCompile(path + `#L` + line + `(?:C\d+)?(?:-L?` + line + `(?:C\d+)?)?$`),
		regexp.MustCompile(path + `\(` + line + `(),\d+\)(?::.*)?$`),
	}
})

// CutLines splits a path from the lines that compilers, grep, editors and links put after it: main.go:12,
// main.go:12-20, main.go:12:5: and a message, main.go#L12-L20 or main.go(12,5).
func CutLines(typed string) (path string, lines LineRange) {
	for _, suffix := range lineSuffixes() {
		match := suffix.FindStringSubmatch(typed)
		if match == nil {
			continue
		}
		first, _ := strconv.Atoi(match[2]) // at most nine digits
		last, err := strconv.Atoi(match[3])
		if err != nil {
			last = first
		}
		return match[1], LineRange{min(first, last), max(first, last)}
	}
	return typed, LineRange{}
}
