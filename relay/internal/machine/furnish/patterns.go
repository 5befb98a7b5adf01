package furnish

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// parseIncludes reads a .worktreeinclude in dir, which has the syntax of a .gitignore.
// A line with a mistake is left out.
func parseIncludes(text, dir string) (patterns, problems []string) {
	for i, line := range strings.Split(text, "\n") {
		line = trimPattern(line)
		if line == "" || line[0] == '#' {
			continue
		}
		pattern, isException := strings.CutPrefix(line, "!")
		if err := checkPattern(pattern); err != nil {
			problems = append(problems, problemAt(includeFile, i+1, "%.100q %v", line, err))
			continue
		}
		pattern = fromTop(pattern, dir)
		if isException {
			pattern = "!" + pattern
		}
		patterns = append(patterns, pattern)
	}
	return patterns, problems
}

// trimPattern takes the spaces off a line, apart from a last one that is escaped.
func trimPattern(line string) string {
	trimmed := strings.TrimSpace(line)
	if strings.HasSuffix(trimmed, `\`) && strings.Contains(line, trimmed+" ") {
		return trimmed + " "
	}
	return trimmed
}

var (
	// escaped is a backslash that makes the next character plain. Before a letter, it was meant as a slash.
	escaped = regexp.MustCompile(`\\[^\pL\pN]`)
	// special is what has a meaning in a pattern.
	special = regexp.MustCompile(`[\\*?\[]`)
)

// checkPattern refuses what git would take without a word, and never match.
func checkPattern(pattern string) error {
	plain := escaped.ReplaceAllString(pattern, "_")
	switch {
	case !utf8.ValidString(pattern), strings.ContainsFunc(pattern, unicode.IsControl):
		return errors.New("is not text; save the file as UTF-8")
	case strings.HasPrefix(pattern, "~/"), slices.Contains(strings.Split(pattern, "/"), ".."):
		return errors.New("leads outside the repository, and only its own files are copied; let setup fetch others")
	case strings.Contains(plain, `\`):
		return errors.New("has a backslash; put / between folders")
	case strings.LastIndex(plain, "[") > strings.LastIndex(plain, "]"):
		return errors.New(`has a [ without a ]; write \[ for the character itself`)
	}
	return nil
}

// fromTop rewrites a pattern of the folder dir for the top of the working tree.
func fromTop(pattern, dir string) string {
	if rest, ok := strings.CutPrefix(pattern, "./"); ok { // git matches nothing with this, though people write it
		pattern = "/" + rest
	}
	if dir == "." {
		return pattern
	}
	dir = "/" + special.ReplaceAllString(dir, `\$0`)
	isAnchored := strings.Contains(strings.TrimSuffix(pattern, "/"), "/")
	if isAnchored {
		return dir + "/" + strings.TrimPrefix(pattern, "/")
	}
	return dir + "/**/" + pattern
}
