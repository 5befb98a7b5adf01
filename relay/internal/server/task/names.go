package task

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"commander/shared/model"
	"commander/shared/transcript"
)

const (
	longestName = 80
	longestSlug = 40
)

// nameFrom returns the start of a prompt's first line that has any words.
func nameFrom(prompt string) string {
	return cmp.Or(transcript.Headline(transcript.FirstLine(prompt), longestName), "Task")
}

// stemOf returns what a task's branches begin with. A name that was typed as a branch, such as feature/ABC-12, stays.
func stemOf(req model.NewTask) string {
	name := strings.TrimSpace(req.Name)
	if strings.Contains(name, "/") && !strings.ContainsFunc(name, unicode.IsSpace) {
		return name
	}
	return slug(cmp.Or(name, nameFrom(req.Prompt)))
}

// branchNames names a branch for each attempt. Names that are the same, or taken, are numbered when they are made.
func branchNames(stem string, attempts []model.Options) []string {
	agents := map[string]bool{}
	for _, a := range attempts {
		agents[a.Agent] = true
	}
	names := make([]string, len(attempts))
	for i, a := range attempts {
		names[i] = stem
		if len(agents) > 1 {
			names[i] += "-" + slug(a.Agent)
		}
	}
	return names
}

// slug joins the first words of text with hyphens. It is valid as a branch, and needs no quotes in a shell.
func slug(text string) string {
	var joined string
	for _, word := range wordsOf(text) {
		if joined == "" {
			letters := []rune(word)
			joined = string(letters[:min(len(letters), longestSlug)])
			continue
		}
		longer := joined + "-" + word
		if utf8.RuneCountInString(longer) > longestSlug {
			break
		}
		joined = longer
	}
	return cmp.Or(joined, "task")
}

func wordsOf(text string) []string {
	text = strings.NewReplacer("'", "", "’", "", "\ufe0f", "").Replace(strings.ToLower(text))
	isBetweenWords := func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) }
	return strings.FieldsFunc(text, isBetweenWords)
}
