package cli

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// commandLine is the words of a command line, sorted. Flags may be anywhere in one, and text may start with a hyphen.
//
// [sortWords] alone decides what each word is, both to run a command and to complete one. Kong has the grammar,
// converts the values and writes the help. It cannot sort the words: it would read the -rf of "send api rm -rf x" as
// flags.
type commandLine struct {
	root, command *kong.Node
	path          []string // the words that name the command
	flags         []string // each joined to its value, which may then start with a hyphen
	operands      []string
	unknown       []int      // the operands that have the form of a flag, and came before any "--"
	open          *kong.Flag // the last word, if it still needs a value
	isLiteral     bool       // a "--" has made operands of all the words that follow
}

var flagForm = regexp.MustCompile(`^--?[a-zA-Z][\w-]*(=.*)?$`)

func sortWords(root *kong.Node, args []string) *commandLine {
	l := &commandLine{root: root, command: root}
	for _, arg := range args {
		l.add(arg)
	}
	usual := l.command.DefaultCmd
	if usual == nil || l.wantsHelp() {
		return l
	}
	if len(l.operands) == 0 || len(usual.Positional) > 0 {
		l.enter(usual)
	}
	return l
}

// add sorts the next word.
func (l *commandLine) add(arg string) {
	flag := l.flag(arg)
	child := childNamed(l.command, arg)
	shortFlags, open, isCluster := l.cluster(arg)
	switch {
	case l.open != nil:
		l.flags = append(l.flags, "--"+l.open.Name+"="+arg)
		l.open = nil
	case l.isLiteral:
		l.operands = append(l.operands, arg)
	case arg == "--":
		l.isLiteral = len(l.implied().Positional) > 0 // elsewhere no operand can follow, so it changes nothing
	case arg == "help" && l.command == l.root:
		l.flags = append(l.flags, "--help")
	case (arg == "--version" || arg == "-v") && l.command == l.root:
		l.enter(childNamed(l.root, "version"))
	case flag != nil && !flag.IsBool() && !strings.Contains(arg, "="):
		l.open = flag
	case flag != nil:
		l.flags = append(l.flags, arg)
	case isCluster:
		l.flags = append(l.flags, shortFlags...)
		l.open = open
	case child != nil && len(l.operands) == 0:
		l.enter(child)
	default:
		if flagForm.MatchString(arg) {
			l.unknown = append(l.unknown, len(l.operands))
		}
		l.operands = append(l.operands, arg)
	}
}

// enter goes on to one of the command's own commands.
func (l *commandLine) enter(child *kong.Node) {
	l.command = child
	l.path = append(l.path, child.Name)
}

// implied is the command that runs if no further word names one.
func (l *commandLine) implied() *kong.Node { return cmp.Or(l.command.DefaultCmd, l.command) }

func childNamed(n *kong.Node, name string) *kong.Node {
	for _, child := range n.Children {
		if child.Name == name || slices.Contains(child.Aliases, name) {
			return child
		}
	}
	return nil
}

// flag returns the flag that arg names, for the command so far or any that it may still lead to.
func (l *commandLine) flag(arg string) *kong.Flag {
	if !strings.HasPrefix(arg, "-") {
		return nil
	}
	for _, f := range slices.Concat(flagsOf(l.command), flagsBelow(l.command)) {
		if namesFlag(arg, f) {
			return f
		}
	}
	return nil
}

// namesFlag reports whether arg is a form of f. Only a long form may have a value after it.
func namesFlag(arg string, f *kong.Flag) bool {
	name, _, _ := strings.Cut(arg, "=")
	long, isLong := strings.CutPrefix(name, "--")
	if !isLong {
		return f.Short != 0 && arg == "-"+string(f.Short)
	}
	isNegation := f.Tag.Negatable != "" && long == "no-"+f.Name
	return long == f.Name || slices.Contains(f.Aliases, long) || isNegation
}

// flagsOf returns all the flags that a command takes, the hidden ones included.
func flagsOf(command *kong.Node) []*kong.Flag { return slices.Concat(command.AllFlags(false)...) }

// shownFlagsOf returns the flags that a command's help lists.
func shownFlagsOf(command *kong.Node) []*kong.Flag { return slices.Concat(command.AllFlags(true)...) }

// cluster reads short flags that share a word, as in -an5 or -n=5. If the last still needs its value, it is returned
// as open. A command that takes text has none, since such a word may be a part of the text.
func (l *commandLine) cluster(arg string) (flags []string, open *kong.Flag, isCluster bool) {
	command := l.implied()
	letters, isShort := strings.CutPrefix(arg, "-")
	if !isShort || letters == "" || textOperand(command) >= 0 {
		return nil, nil, false
	}
	known := flagsOf(command)
	for at, letter := range letters {
		i := slices.IndexFunc(known, func(f *kong.Flag) bool { return f.Short == letter })
		if i < 0 {
			return nil, nil, false
		}
		flag, value := known[i], letters[at+1:]
		switch {
		case flag.IsBool():
			flags = append(flags, "--"+flag.Name)
		case value == "":
			return flags, flag, true
		default:
			return append(flags, "--"+flag.Name+"="+strings.TrimPrefix(value, "=")), nil, true
		}
	}
	return flags, nil, true
}

// textOperand returns the place at which a command's text begins, or -1 if it takes none.
func textOperand(command *kong.Node) int {
	return slices.IndexFunc(command.Positional, func(p *kong.Positional) bool { return p.Tag.Has("text") })
}

func flagsBelow(n *kong.Node) (flags []*kong.Flag) {
	for _, child := range n.Children {
		flags = slices.Concat(flags, child.Flags, flagsBelow(child))
	}
	return flags
}

func (l *commandLine) name() string {
	return strings.Join(append([]string{l.root.Name}, l.path...), " ")
}

func (l *commandLine) wantsHelp() bool {
	return slices.Contains(l.flags, "--help") || slices.Contains(l.flags, "-h")
}

// arranged returns the line in the one form that kong is given: the command, its flags, "--" and its operands.
//
// A command whose last operand has the tag `text` takes an unknown flag there as a word of the text, unless it
// comes first and more follows, as a mistyped flag would. For `text:"strict"`, see [commandLine.mistypedFlag].
//
// A flag with the tag `filled` may not be empty, as from a script's unset variable, since without the flag the
// command does something else.
func (l *commandLine) arranged() ([]string, error) {
	if l.open != nil {
		return nil, fmt.Errorf("--%s needs a value", l.open.Name)
	}
	for _, arg := range l.flags {
		name, value, _ := strings.Cut(arg, "=")
		if f := l.flag(name); f != nil && f.Tag.Has("filled") && strings.TrimSpace(value) == "" {
			return nil, fmt.Errorf("%s is empty", name)
		}
	}
	if len(l.operands) == 0 && len(l.command.Children) > 0 {
		return append(l.path, "--help"), nil
	}
	if len(l.command.Children) > 0 && !slices.Contains(l.unknown, 0) {
		// The first operand stands where a command belongs. Kong says which was meant.
		return slices.Concat(l.path, l.operands[:1], l.flags, []string{"--"}, l.operands[1:]), nil
	}
	if err := l.checkUnknown(); err != nil {
		return nil, err
	}
	return slices.Concat(l.path, l.flags, []string{"--"}, l.operands), nil
}

// checkUnknown refuses a word that has the form of a flag, is none, and cannot be text.
func (l *commandLine) checkUnknown() error {
	if text := textOperand(l.command); text >= 0 {
		if name := l.flagInText(text); name != "" && !l.wantsHelp() {
			return fmt.Errorf("unknown flag %s; if it is part of the text, put -- before the text", name)
		}
		return nil
	}
	if len(l.unknown) == 0 {
		return nil
	}
	name, _, _ := strings.Cut(l.operands[l.unknown[0]], "=")
	known := shownFlagsOf(l.implied())
	if i := slices.IndexFunc(known, resembles(name)); i >= 0 {
		return fmt.Errorf("unknown flag %s; perhaps you mean --%s", name, known[i].Name)
	}
	return fmt.Errorf("unknown flag %s", name)
}

// flagInText returns the unknown flag that cannot be a word of the text, which is that operand and all after it.
func (l *commandLine) flagInText(text int) string {
	if l.command.Positional[text].Tag.Get("text") == "strict" {
		return l.mistypedFlag()
	}
	if len(l.unknown) == 0 {
		return ""
	}
	first := l.unknown[0]
	leadsMoreText := first == text && len(l.operands) > text+1
	if first < text || leadsMoreText {
		name, _, _ := strings.Cut(l.operands[first], "=")
		return name
	}
	return ""
}

// scopeVariables has kong read only the variables that are set to something, and only for this command's flags.
// Otherwise a value that is meant for one command could stop another whose flag has the same name.
func (l *commandLine) scopeVariables() {
	own := flagsOf(l.command)
	for _, f := range flagsBelow(l.root) {
		isOwn := slices.Contains(own, f)
		f.Tag.Envs = slices.DeleteFunc(slices.Clone(f.Tag.Envs), func(name string) bool {
			value, isSet := os.LookupEnv(name)
			isEmpty := isSet && value == ""
			return isEmpty || !isOwn
		})
	}
}

// isBare reports whether a command line names no command, and asks for nothing else either.
func (l *commandLine) isBare() bool {
	return l.command == l.root && len(l.operands) == 0 && !l.wantsHelp() && !slices.Contains(l.flags, "--json")
}
