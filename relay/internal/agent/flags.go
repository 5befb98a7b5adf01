package agent

import (
	"iter"
	"slices"
	"strings"

	"commander/shared/fault"
)

// Flags are the names under which a CLI takes one option.
type Flags struct {
	Valued []string // followed by a value, unless another flag follows
	Bare   []string
}

// In reports whether args have any of the flags.
func (f Flags) In(args []string) bool { return len(f.Strip(args)) < len(args) }

// Strip returns args without the flags and their values.
func (f Flags) Strip(args []string) []string {
	var rest []string
	for i := 0; i < len(args); i++ {
		arg := args[i]
		_, _, isJoined := f.joined(arg)
		switch {
		case slices.Contains(f.Valued, arg):
			hasValue := i+1 < len(args) && !strings.HasPrefix(args[i+1], "-")
			if hasValue {
				i++
			}
		case !isJoined && !slices.Contains(f.Bare, arg):
			rest = append(rest, arg)
		}
	}
	return rest
}

// joined splits an argument that has one of the flags and its value in one word, as in --model=x or -mx.
func (f Flags) joined(arg string) (name, value string, isJoined bool) {
	for _, name := range f.Valued {
		rest, isNamed := strings.CutPrefix(arg, name)
		isShort := len(name) == len("-m")
		if isNamed && rest != "" && (isShort || rest[0] == '=') {
			return name, strings.TrimPrefix(rest, "="), true
		}
	}
	return "", "", false
}

// values yields each of the flags that args give a value, with that value.
func (f Flags) values(args []string) iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		for i, arg := range args {
			name, value, found := f.joined(arg)
			if slices.Contains(f.Valued, arg) {
				name, found = arg, true
				if i+1 < len(args) {
					value = args[i+1]
				}
			}
			if found && !yield(name, value) {
				return
			}
		}
	}
}

// Value returns the last that args give any of the flags, or "".
func (f Flags) Value(args []string) (last string) {
	for _, value := range f.values(args) {
		last = value
	}
	return last
}

// Agree refuses args that give the flags another value than an option does, since only one of them could be honoured.
func (f Flags) Agree(args []string, option string) error {
	if option == "" {
		return nil
	}
	for name, value := range f.values(args) {
		if value != option {
			return fault.Invalid("the arguments have %s %s, but %s was chosen beside them; give only one",
				name, value, option)
		}
	}
	return nil
}
