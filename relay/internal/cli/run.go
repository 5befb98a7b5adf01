package cli

import (
	"context"
	"os"
	"reflect"
	"strings"

	"github.com/alecthomas/kong"

	"commander/relay/internal/cli/client"
)

const description = "Keeps coding agents' terminals running, and their conversations searchable and resumable.\n\n" +
	"Every flag is also a variable: --data-dir is COMMANDER_DATA_DIR."

func newParser(ctx context.Context, grammar any, args []string) (*kong.Kong, error) {
	return kong.New(
		grammar,
		kong.Name("commander"),
		kong.DefaultEnvars("COMMANDER"),
		kong.Description(description),
		kong.ValueFormatter(func(v *kong.Value) string { return v.Help }), // without its variable
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true, WrapUpperBound: 120}),
		withoutOtherCommands(grammar, args),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.BindToProvider(connect),
	)
}

// run runs the command that args name. Without one it shows the dashboard at a terminal, and otherwise the help.
func run(ctx context.Context, grammar any, args []string) error {
	parser, err := newParser(ctx, grammar, args)
	if err != nil {
		return err
	}
	if len(args) > 0 && args[0] == completeWord {
		complete(ctx, parser.Model.Node, args[1:])
		return nil
	}
	line := sortWords(parser.Model.Node, args)
	if line.isBare() && atTerminal() {
		err := run(ctx, grammar, append([]string{"top"}, args...))
		if !client.Passing(err) || len(args) > 0 || canOfferStart(grammar, err) {
			return err
		}
		parser.Exit = func(code int) { // someone who has no server yet gets the help, and then how to start one
			tell("\n%s", inert(err.Error()))
			os.Exit(code)
		}
	}
	command, err := line.parse(parser)
	if err != nil {
		return exit(exitUsage, "%v\nSee `%s --help`.", err, line.name())
	}
	return command.Run()
}

func (l *commandLine) parse(parser *kong.Kong) (*kong.Context, error) {
	l.scopeVariables()
	args, err := l.arranged()
	if err != nil {
		return nil, err
	}
	return parser.Parse(args)
}

// withoutOtherCommands spares kong the rest of the grammar if the line begins with a command, common flags aside.
// Reading all of it takes as long as everything else that `ls` does.
func withoutOtherCommands(grammar any, args []string) kong.Option {
	first := firstAfterCommonFlags(args)
	root := reflect.TypeOf(grammar).Elem()
	var others []string
	isCommand := false
	for _, field := range reflect.VisibleFields(root) {
		switch {
		case field.Anonymous:
		case isNamedBy(field, first):
			isCommand = true
		default:
			others = append(others, field.Name)
		}
	}
	if !isCommand || first == "reference" { // that one describes the whole grammar
		return kong.IgnoreFields()
	}
	return kong.IgnoreFields("^" + root.Name() + `\.(` + strings.Join(others, "|") + ")$")
}

// isNamedBy reports whether a field of the grammar is the command of that one word. A field such as CarryOn never is.
func isNamedBy(field reflect.StructField, word string) bool {
	return word != "" && word == strings.ToLower(word) && field.Name == strings.ToUpper(word[:1])+word[1:]
}

// firstAfterCommonFlags returns the first word that is neither a common flag nor the value of one, or "".
func firstAfterCommonFlags(args []string) string {
	for i := 0; i < len(args); i++ {
		arg := args[i]
		hasItsValue := strings.HasPrefix(arg, "--") && strings.Contains(arg, "=")
		switch {
		case arg == "--server", arg == "--token", arg == "--data-dir":
			i++
		case arg != "--json" && !hasItsValue:
			return arg
		}
	}
	return ""
}
