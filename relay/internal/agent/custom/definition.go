package custom

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kballard/go-shellquote"

	"commander/relay/internal/agent"
)

const longestTitle = 60

var (
	// A name is a word on command lines, and a folder's name.
	nameForm = regexp.MustCompile(`^[a-z][a-z0-9_-]{0,39}$`)
	// A placeholder is a whole argument, or the whole value of a flag. Inside a script, a prompt would run as code.
	wholeMark = regexp.MustCompile(`^(--?[\w-]+=)?(\{prompt\}|\{id\})$`)
)

// define checks one table of the file.
func define(name string, value any, s section) (agent.Definition, *mistake) {
	d := agent.Definition{Name: name}
	table, isTable := value.(map[string]any)
	if !isTable {
		return d, s.mistakeAt(name, "%.60s is outside any agent's table; start one above it, such as [aider]", name)
	}
	if !nameForm.MatchString(name) {
		const rule = "start with a letter, and use up to 40 lower-case letters, digits, - and _"
		return d, s.mistakeAt("", "%.60q cannot be a name; %s", name, rule)
	}
	lists := map[string]*[]string{"command": &d.Command, "prompt": &d.Prompt, "resume": &d.Resume, "acp": &d.ACP}
	for _, key := range slices.Sorted(maps.Keys(table)) {
		var err error
		switch list := lists[key]; {
		case key == "title":
			d.Title, err = title(table[key])
		case list != nil:
			*list, err = arguments(key, table[key])
		default:
			err = errors.New("is not a setting; a table takes command, title, prompt, resume and acp")
		}
		if err != nil {
			return d, s.mistakeAt(key, "%.60s of [%s] %v", key, name, err)
		}
	}
	if len(d.Command) == 0 || d.Command[0] == "" {
		return d, s.mistakeAt("command", `[%s] has no command; add one, such as command = ["%s"]`, name, name)
	}
	program := d.Command[0]
	isRelativePath := strings.Contains(program, "/") && program[0] != '/' && program[0] != '~'
	if isRelativePath {
		return d, s.mistakeAt("command", "command of [%s] is a relative path; write it in full, or from ~", name)
	}
	return d, nil
}

func title(value any) (string, error) {
	text, isText := value.(string)
	if !isText || utf8.RuneCountInString(text) > longestTitle || strings.ContainsFunc(text, unicode.IsControl) {
		return "", fmt.Errorf("must be one line of at most %d characters, in quotes", longestTitle)
	}
	return strings.TrimSpace(text), nil
}

// arguments reads a list of them, or a string that is split into words as a shell would. The result is never nil.
func arguments(key string, value any) ([]string, error) {
	errNotList := errors.New(`must be a list of strings, such as ["--flag", "value"]`)
	args := []string{}
	switch value := value.(type) {
	case string:
		words, err := shellquote.Split(value)
		if err != nil {
			return nil, errors.New("has a quote that is not closed")
		}
		args = append(args, words...)
	case []any:
		for _, item := range value {
			arg, isText := item.(string)
			if !isText {
				return nil, errNotList
			}
			args = append(args, arg)
		}
	default:
		return nil, errNotList
	}
	return args, checkPlaceholders(key, args)
}

func checkPlaceholders(key string, args []string) error {
	hasPrompt := false
	for _, arg := range args {
		hasPrompt = hasPrompt || strings.Contains(arg, promptMark)
		hasMark := strings.Contains(arg, promptMark) || strings.Contains(arg, idMark)
		switch {
		case strings.ContainsRune(arg, 0):
			return errors.New("holds a NUL character")
		case hasMark && !wholeMark.MatchString(arg):
			return fmt.Errorf("has a placeholder inside %.60q; make it an argument of its own", arg)
		}
	}
	switch {
	case key == "prompt" && !hasPrompt:
		return errors.New("must have " + promptMark + ", or the prompt would be lost")
	case key != "prompt" && hasPrompt:
		return errors.New("cannot have " + promptMark + "; move that argument to prompt")
	}
	return nil
}
