package agent

import (
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Environment is a list of NAME=value entries. Its methods return changed copies.
type Environment []string

// Get returns a variable's value, or "".
func (e Environment) Get(name string) string {
	for _, entry := range slices.Backward(e) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// With sets a variable.
func (e Environment) With(name, value string) Environment {
	return append(e.Without(name), name+"="+value)
}

// Without removes the variables that match any of the patterns, in which * stands for any text.
func (e Environment) Without(patterns ...string) Environment {
	return slices.DeleteFunc(slices.Clone(e), func(entry string) bool { return matches(entry, patterns) })
}

// Only keeps the variables that Without would remove.
func (e Environment) Only(patterns ...string) Environment {
	return slices.DeleteFunc(slices.Clone(e), func(entry string) bool { return !matches(entry, patterns) })
}

func matches(entry string, patterns []string) bool {
	name, _, _ := strings.Cut(entry, "=")
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		ok, _ := path.Match(pattern, name)
		return ok
	})
}

// LookPath finds a program on this environment's PATH. It skips relative
// entries, through which a project could put its own program in an agent's place.
func (e Environment) LookPath(program string) (string, bool) {
	dirs := filepath.SplitList(e.Get("PATH"))
	if below, ok := strings.CutPrefix(program, "~/"); ok {
		program = filepath.Join(e.Get("HOME"), below)
	}
	if filepath.IsAbs(program) {
		dirs = []string{"/"}
	}
	for _, dir := range dirs {
		if !filepath.IsAbs(dir) {
			continue
		}
		if file, err := exec.LookPath(filepath.Join(dir, program)); err == nil {
			return file, true
		}
	}
	return "", false
}

var (
	// secrets are the settings with which Commander itself reaches its data.
	secrets = []string{
		"COMMANDER_*", "DATABASE_URL", "PGHOST*", "PGPORT", "PGDATABASE", "PGUSER", "PGPASS*", "PGSERVICE*", "PGSSL*",
		"AWS_ACCESS_KEY*", "AWS_SECRET_*", "AWS_SESSION_TOKEN", "AWS_SECURITY_TOKEN", "AWS_ENDPOINT_URL*",
		"AWS_CONTAINER_*", "AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_ROLE_*",
	}
	// surroundings describe the terminal, or the make, that the server was started from.
	surroundings = []string{
		"TERM_PROGRAM*", "TERM_SESSION_ID", "TERMINFO", "COLUMNS", "LINES",
		"TMUX", "TMUX_PANE", "STY", "ZELLIJ*",
		"KITTY_*", "ITERM_*", "LC_TERMINAL*", "WEZTERM_*", "GHOSTTY_*", "VTE_VERSION", "WT_SESSION",
		"MAKEFLAGS", "MAKELEVEL", "MFLAGS",
	}
)

// ForChildren returns the server's environment as sessions get it: without
// Commander's secrets or any agent's markers, apart from the variables in pass.
func (e Environment) ForChildren(agents []Agent, pass []string) Environment {
	hidden := slices.Concat(secrets, surroundings)
	for _, a := range agents {
		hidden = append(hidden, a.Traits().Markers...)
	}
	if e.Get("GIT_EDITOR") == "true" { // an agent's way to keep git from asking
		hidden = append(hidden, "GIT_EDITOR")
	}
	isHidden := func(entry string) bool { return matches(entry, hidden) && !matches(entry, pass) }
	kept := slices.DeleteFunc(slices.Clone(e), isHidden)
	return kept.With("TERM", "xterm-256color").With("COLORTERM", "truecolor")
}
