package streamjson

import (
	"slices"
	"strings"

	"commander/shared/transcript"
)

// grant is a change to permissions that would spare the user a request like this one.
type grant struct {
	Type  string `json:"type"`
	Rules []struct {
		Tool    string `json:"toolName"`
		Content string `json:"ruleContent,omitempty"`
	} `json:"rules,omitempty"`
	Behavior    string   `json:"behavior,omitempty"`
	Directories []string `json:"directories,omitempty"`
	Mode        string   `json:"mode,omitempty"`
	Destination string   `json:"destination"`
}

// narrow returns the suggestions that "remember" applies. They last as long as
// the process, whichever file the CLI would write them to, and the mode changes
// only where no rule would do.
func narrow(suggestions []grant) (grants []grant) {
	isRule := func(g grant) bool { return g.Type == "addRules" && g.Behavior == "allow" }
	hasRule := slices.ContainsFunc(suggestions, isRule)
	for _, g := range suggestions {
		isNeededMode := g.Type == "setMode" && !hasRule
		if isRule(g) || g.Type == "addDirectories" || isNeededMode {
			g.Destination = "session"
			grants = append(grants, g)
		}
	}
	return grants
}

// remembered says in words what grants would allow.
func remembered(grants []grant) string {
	const longest = 2000
	var parts []string
	for _, g := range grants {
		for _, rule := range g.Rules {
			parts = append(parts, strings.TrimSuffix(rule.Tool+"("+rule.Content+")", "()"))
		}
		for _, dir := range g.Directories {
			parts = append(parts, "access to "+dir)
		}
		if g.Mode == "acceptEdits" {
			parts = append(parts, "all edits")
		} else if g.Mode != "" {
			parts = append(parts, "the mode "+g.Mode)
		}
	}
	return transcript.Headline(strings.Join(parts, ", "), longest)
}
