package custom

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"commander/relay/internal/agent"
)

const largestFile = 1 << 20

// Read returns the agents that a file defines, in its order, and its mistakes as FILE:LINE: CAUSE.
// A mistake costs only the agent whose table it is in. No agent may have one of the reserved names.
func Read(file string, reserved []string) (definitions []agent.Definition, problems []string) {
	text, err := readText(file)
	if err != nil {
		return nil, []string{fmt.Sprintf("%s cannot be read: %v", file, err)}
	}
	return parse(file, text, reserved)
}

// parse is Read for a file's text.
func parse(file, text string, reserved []string) (definitions []agent.Definition, problems []string) {
	definedAt := map[string]int{}
	for _, s := range split(text) {
		tables, wrong := s.decode()
		if wrong != nil {
			problems = append(problems, wrong.in(file))
		}
		for _, name := range slices.Sorted(maps.Keys(tables)) {
			d, wrong := define(name, tables[name], s)
			switch {
			case slices.Contains(reserved, name):
				wrong = s.mistakeAt("", "%s is built in; give this agent another name", name)
			case definedAt[name] > 0:
				wrong = s.mistakeAt("", "%s is already defined on line %d", name, definedAt[name])
			}
			if wrong != nil {
				problems = append(problems, wrong.in(file))
				continue
			}
			definedAt[name] = s.line
			definitions = append(definitions, d)
		}
	}
	return definitions, problems
}

// readText returns a file as UTF-8 with plain line ends, however an editor has saved it.
func readText(file string) (string, error) {
	info, err := os.Stat(file)
	switch {
	case err != nil:
		return "", errors.Unwrap(err)
	case !info.Mode().IsRegular():
		return "", errors.New("it is not a file")
	case info.Size() > largestFile:
		return "", errors.New("it is larger than 1 MiB")
	}
	f, err := os.Open(file)
	if err != nil {
		return "", errors.Unwrap(err)
	}
	defer f.Close()
	data, err := io.ReadAll(transform.NewReader(f, unicode.BOMOverride(transform.Nop)))
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)), err
}

// section is a table with its header, or what comes before the first. Each is parsed by itself, because TOML has no
// way to carry on after an error.
type section struct {
	line int // of its start in the file
	text string
}

// mistake is something wrong on one line of the file.
type mistake struct {
	line  int
	cause string
}

func (m *mistake) in(file string) string { return fmt.Sprintf("%s:%d: %s", file, m.line, m.cause) }

// header also matches one that is not closed, so that the mistake does not cost the table above it.
var header = regexp.MustCompile(`^\s*\[`)

// split cuts the text before each header that is not inside a string. Quotes that are never closed open no string.
func split(text string) []section {
	lines := strings.SplitAfter(text, "\n")
	var sections []section
	start := 0
	quotesAbove := 0 // in this section
	quotesBelow := countLongQuotes(text)
	for i, line := range lines {
		isInString := quotesAbove%2 == 1 && quotesBelow > 0
		if header.MatchString(line) && !isInString {
			sections = append(sections, section{start + 1, strings.Join(lines[start:i], "")})
			start, quotesAbove = i, 0
		}
		quotes := countLongQuotes(line)
		quotesAbove += quotes
		quotesBelow -= quotes
	}
	return append(sections, section{start + 1, strings.Join(lines[start:], "")})
}

// countLongQuotes counts those that open or close a string of several lines.
func countLongQuotes(text string) int {
	return strings.Count(text, `"""`) + strings.Count(text, `'''`)
}

func (s section) decode() (map[string]any, *mistake) {
	var tables map[string]any
	err := toml.Unmarshal([]byte(s.text), &tables)
	if err == nil {
		return tables, nil
	}
	wrong := &mistake{s.line, strings.TrimPrefix(err.Error(), "toml: ")}
	if located, ok := errors.AsType[*toml.DecodeError](err); ok {
		row, _ := located.Position()
		lastRow := strings.Count(strings.TrimSpace(s.text), "\n") + 1
		wrong.line += min(row, lastRow) - 1
	}
	return nil, wrong
}

// mistakeAt returns a mistake on the line that sets key, or else on the section's first.
func (s section) mistakeAt(key, format string, args ...any) *mistake {
	sets := regexp.MustCompile(`^\s*["']?` + regexp.QuoteMeta(key) + `["']?\s*[=.]`)
	row := slices.IndexFunc(strings.Split(s.text, "\n"), sets.MatchString)
	return &mistake{s.line + max(row, 0), fmt.Sprintf(format, args...)}
}
