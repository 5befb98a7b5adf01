package landing

import (
	"cmp"
	"fmt"
	"path"
	"strings"
	"unicode"

	"commander/relay/internal/machine"
	"commander/shared/fault"
	"commander/shared/model"
	"commander/shared/transcript"
)

// longestSubject is where git's tools begin to cut a message's first line.
const longestSubject = 72

// cleanMessage returns a message as git would record it, however it was typed or saved.
func cleanMessage(message string) (string, error) {
	if strings.ContainsRune(message, 0) {
		return "", fault.Invalid("the message holds a NUL character, which git does not allow; save it as UTF-8")
	}
	var lines []string
	for line := range strings.Lines(strings.TrimPrefix(message, "\ufeff")) {
		lines = append(lines, strings.TrimRightFunc(line, unicode.IsSpace))
	}
	return strings.TrimSpace(strings.Join(lines, "\n")), nil
}

// commitMessage suggests a message for the uncommitted work. Only a branch's first commit is named for its purpose.
func commitMessage(purpose string, work machine.Work) string {
	switch {
	case work.Merging:
		return fmt.Sprintf("Merge %s into %s", cmp.Or(work.Base, "another branch"), work.Branch)
	case work.Commits == 0:
		return cmp.Or(subjectOf(purpose), describeFiles(work.Uncommitted))
	}
	return describeFiles(work.Uncommitted)
}

// mergeMessage suggests a message for all of the work.
func mergeMessage(purpose string, work machine.Work, strategy string) string {
	var subjects []string
	for _, message := range work.Messages {
		subject, _, _ := strings.Cut(message, "\n")
		subjects = append(subjects, subject)
	}
	subject := subjectOf(purpose)
	if subject == "" && len(subjects) > 0 {
		subject = subjects[0]
	}
	subject = cmp.Or(subject, describeFiles(work.Uncommitted))

	isOneCommit := len(subjects) == 1 && (len(work.Uncommitted) == 0 || work.Merging)
	switch {
	case strategy == model.MergeCommit:
		return fmt.Sprintf("Merge branch '%s'\n\n%s", work.Branch, subject)
	case isOneCommit:
		return work.Messages[0]
	case len(subjects) == 0, len(subjects) == 1 && subjects[0] == subject:
		return subject
	}
	return subject + "\n\n* " + strings.Join(subjects, "\n* ")
}

// subjectOf makes a commit's subject of a prompt's first sentence.
func subjectOf(prompt string) string {
	line := transcript.Headline(transcript.FirstLine(prompt), 4*longestSubject)
	line = cutAtWord(firstSentence(line), longestSubject)
	return capitalised(strings.TrimRight(line, ".,:; "))
}

func firstSentence(line string) string {
	const shortest = 15 // so that "e.g. " and "1. " do not end it
	if len(line) <= shortest {
		return line
	}
	rest, _, _ := strings.Cut(line[shortest:], ". ")
	return line[:shortest] + rest
}

// cutAtWord returns at most that many letters of a line, and cuts a word only if it is the first.
func cutAtWord(line string, most int) string {
	letters := []rune(line)
	if len(letters) <= most {
		return line
	}
	withNext := string(letters[:most+1])
	if space := strings.LastIndexByte(withNext, ' '); space > 0 {
		return withNext[:space]
	}
	return string(letters[:most])
}

// capitalised leaves a first word that is not plain, such as "fix:" or "npm/run", as it was written.
func capitalised(line string) string {
	first, _, _ := strings.Cut(line, " ")
	if first == "" || strings.ContainsFunc(first, func(r rune) bool { return !unicode.IsLower(r) }) {
		return line
	}
	letters := []rune(line)
	letters[0] = unicode.ToUpper(letters[0])
	return string(letters)
}

// describeFiles is a subject for changes of which only the files are known.
func describeFiles(paths []string) string {
	name := func(i int) string { return transcript.Headline(path.Base(paths[i]), longestSubject/3) }
	switch len(paths) {
	case 0:
		return "Update files"
	case 1:
		return "Update " + name(0)
	case 2:
		return fmt.Sprintf("Update %s and %s", name(0), name(1))
	}
	return fmt.Sprintf("Update %s and %d other files", name(0), len(paths)-1)
}
