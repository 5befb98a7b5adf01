package cli

import (
	"slices"
	"strings"
	"unicode"

	"github.com/alecthomas/kong"
)

// confiningFlags are those of the agents' own that limit what they may do. Here they need --arg.
var confiningFlags = []string{
	"--sandbox", "-s", "--ask-for-approval",
	"--allowedTools", "--allowed-tools", "--disallowedTools", "--disallowed-tools", "--tools",
}

// mistypedFlag returns the first unknown flag in a first prompt that was more likely meant as a flag, or "". To take
// it for text would start an agent without what it asks for, such as a worktree or a sandbox.
func (l *commandLine) mistypedFlag() string {
	start := 0
	if len(l.operands) > 0 && isBuiltInAgent(l.operands[0]) {
		start = 1
	}
	isPhrase := func(operand string) bool {
		return strings.ContainsFunc(operand, unicode.IsSpace) && !flagForm.MatchString(operand)
	}
	isQuoted := slices.ContainsFunc(l.operands, isPhrase) // then all of the prompt is within the quotes
	for _, i := range l.unknown {
		name, _, _ := strings.Cut(l.operands[i], "=")
		isFirst := i <= start
		isNearAFlag := slices.ContainsFunc(l.command.Flags, resembles(name))
		if isFirst || isQuoted || isNearAFlag || slices.Contains(confiningFlags, name) {
			return name
		}
	}
	return ""
}

// resembles returns a test for the flags that typed is a slip away from.
func resembles(typed string) func(*kong.Flag) bool {
	const shortName = 6 // below it, two slips make another word
	typed = strings.ToLower(strings.TrimLeft(typed, "-"))
	return func(f *kong.Flag) bool {
		if len(f.Name) < shortName {
			return slips(typed, f.Name) <= 1
		}
		isItsStart := len(typed) >= shortName && strings.HasPrefix(f.Name, typed)
		return isItsStart || slips(typed, f.Name) <= 2
	}
}

// slips counts the letters to add, drop, change or swap with a neighbour, to turn a into b. It stops counting at 3.
func slips(a, b string) int { return slipsUpTo(a, b, 3) }

func slipsUpTo(a, b string, limit int) int {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if a == "" || b == "" || limit == 0 {
		return min(len(a)+len(b), limit)
	}
	fewest := min(slipsUpTo(a[1:], b, limit-1), slipsUpTo(a, b[1:], limit-1), slipsUpTo(a[1:], b[1:], limit-1))
	if len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0] {
		fewest = min(fewest, slipsUpTo(a[2:], b[2:], limit-1))
	}
	return 1 + fewest
}
