package furnish

import (
	"errors"
	"strings"
	"unicode"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"commander/shared/model"
)

const maxScriptLength = 20_000

// parseScripts reads .commander.toml. A file that is not TOML proposes nothing.
// In any other, only the mistakes are left out.
func parseScripts(text string) (scripts model.Scripts, problems []string) {
	text = strings.ReplaceAll(text, "\u00a0", " ") // as is pasted from a web page
	var anything map[string]any
	if err := toml.Unmarshal([]byte(text), &anything); err != nil {
		return scripts, []string{syntaxProblem(text, err)}
	}
	var reader scriptsReader
	reader.read(text)
	return reader.scripts, reader.problems
}

// scriptsReader walks a TOML document, because only its nodes know their lines.
type scriptsReader struct {
	parser   unstable.Parser
	scripts  model.Scripts
	problems []string
}

func (r *scriptsReader) read(text string) {
	r.parser.Reset([]byte(text))
	var table []string
	for r.parser.NextExpression() {
		node := r.parser.Expression()
		if node.Kind == unstable.KeyValue {
			r.readPair(table, node)
		} else {
			table, _ = keyOf(&r.parser, nil, node)
		}
	}
}

func (r *scriptsReader) readPair(table []string, pair *unstable.Node) {
	key, line := keyOf(&r.parser, table, pair)
	value := pair.Value()
	if value.Kind == unstable.InlineTable {
		for children := value.Children(); children.Next(); {
			r.readPair(key, children.Node())
		}
		return
	}
	if err := setScript(&r.scripts, key, value); err != nil {
		r.problems = append(r.problems, problemAt(scriptsFile, line, "%.100q %v", strings.Join(key, "."), err))
	}
}

// keyOf returns the whole key of a pair or a table's header, and its line.
func keyOf(parser *unstable.Parser, table []string, node *unstable.Node) (key []string, line int) {
	key = append(key, table...)
	for parts := node.Key(); parts.Next(); {
		key = append(key, string(parts.Node().Data))
		line = parser.Shape(parts.Node().Raw).Start.Line
	}
	return key, line
}

func setScript(scripts *model.Scripts, key []string, value *unstable.Node) error {
	if len(key) != 2 || key[0] != "scripts" || scripts.Named(key[1]) == nil {
		return errors.New("is not known; the file takes setup, run, check and teardown, under [scripts]")
	}
	command := strings.TrimSpace(string(value.Data))
	switch {
	case value.Kind != unstable.String:
		return errors.New(`must be a command in quotes, such as "npm install"`)
	case len(command) > maxScriptLength:
		return errors.New("is too long; put it in a file of its own, and name that")
	case strings.ContainsFunc(command, isHidden):
		return errors.New("holds a control character, with which it could look other than it is; remove that")
	}
	*scripts.Named(key[1]) = command
	return nil
}

// isHidden reports whether r could make a command look different, on a terminal or a page, to the user who accepts it.
func isHidden(r rune) bool {
	if r == '\n' || r == '\t' {
		return false
	}
	return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
}

func syntaxProblem(text string, err error) string {
	words := strings.TrimPrefix(err.Error(), "toml: ")
	line := 1
	if decodeErr, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ = decodeErr.Position()
	}
	hint := ""
	lines := strings.Split(text, "\n")
	if line <= len(lines) && lacksQuotes(lines[line-1]) {
		hint = `; write a command in straight quotes, as in setup = "npm install"`
	}
	return problemAt(scriptsFile, line, "%s%s", strings.ToValidUTF8(words, "?"), hint)
}

func lacksQuotes(line string) bool {
	_, value, isPair := strings.Cut(line, "=")
	value = strings.TrimSpace(value)
	return isPair && !strings.HasPrefix(value, `"`) && !strings.HasPrefix(value, `'`)
}
