package agent

import (
	"slices"
	"strings"

	"commander/shared/fault"
)

// CheckArgs refuses extra arguments that would choose another conversation or mode behind the session's back.
func CheckArgs(args []string, reserved ...string) error {
	for _, arg := range args {
		if flag, _, _ := strings.Cut(arg, "="); flag == "--" || slices.Contains(reserved, flag) {
			return fault.Invalid("args may not hold %s, which Commander sets itself; "+
				"use birth, from, surface and prompt", flag)
		}
	}
	return nil
}

// NotOurWorker refuses to attach an agent that has no background workers. Such a launch comes about when a worker has
// written nothing yet, so that no transcript says whose it is.
func NotOurWorker(t Traits, l Launch) error {
	return fault.Invalid("conversation %s belongs to another agent's background worker, so %s cannot continue it",
		l.ID, t.Name)
}

// CheckMode refuses a permission mode that is not one of modes.
func CheckMode(mode string, t Traits, modes []string) error {
	if mode != "" && !slices.Contains(modes, mode) {
		return fault.Invalid("%s has no permission mode %q; use one of: %s", t.Title, mode, strings.Join(modes, ", "))
	}
	return nil
}

// Flag returns a flag and its value as arguments, or none for an empty value. A value never reads as another flag.
func Flag(name, value string) []string {
	switch {
	case value == "":
		return nil
	case strings.HasPrefix(value, "-"):
		return []string{name + "=" + value}
	}
	return []string{name, value}
}

// Operand returns a first prompt as the last arguments, or none for a blank one.
func Operand(prompt string) []string {
	if strings.TrimSpace(prompt) == "" {
		return nil
	}
	return []string{"--", prompt}
}
