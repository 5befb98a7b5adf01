package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"
	"golang.org/x/text/unicode/norm"

	"commander/shared/fault"
)

// candidate is something that the user may have meant.
type candidate struct {
	id     uuid.UUID
	names  []string // the first is the one that is shown
	detail string
}

// The ways in which what was typed can fit a candidate.
func sameID(c candidate, typed string) bool   { return strings.EqualFold(c.id.String(), typed) }
func sameName(c candidate, typed string) bool { return slices.Contains(c.names, typed) }

func sameFoldedName(c candidate, typed string) bool {
	return slices.ContainsFunc(c.names, func(name string) bool { return folded(name) == folded(typed) })
}

func startsID(c candidate, typed string) bool {
	return strings.HasPrefix(c.id.String(), strings.ToLower(typed))
}

func inName(c candidate, typed string) bool {
	return strings.Contains(folded(c.names[0]), folded(typed))
}

var plainMarks = strings.NewReplacer("‘", "'", "’", "'", "“", `"`, "”", `"`, "–", "-", "—", "-")

// folded leaves out what differs between keyboards: case, how accents are composed, spacing, and a phone's punctuation.
func folded(name string) string {
	words := strings.Fields(norm.NFKC.String(name))
	return strings.ToLower(plainMarks.Replace(strings.Join(words, " ")))
}

// fit is a way in which what was typed can name a candidate.
type fit = func(c candidate, typed string) bool

// pick returns the index of the candidate that typed names, or -1. It tries the strict ways of fitting, and then the
// loose ones. The first way that fits anything decides, and it is an error if that fits several.
func pick(kind, typed string, candidates []candidate, loosely ...fit) (int, error) {
	if typed = strings.TrimSpace(typed); typed == "" {
		return -1, fault.Invalid("the %s's name or id is empty", kind)
	}
	strictly := []fit{sameID, sameName, sameFoldedName, startsID}
	for _, fits := range slices.Concat(strictly, loosely) {
		found := slices.DeleteFunc(slices.Clone(candidates), func(c candidate) bool { return !fits(c, typed) })
		if len(found) > 1 {
			return -1, exit(exitNotFound, "%q could mean %d %ss; name one by its id:%s",
				typed, len(found), kind, listed(found))
		}
		if len(found) == 1 {
			return slices.IndexFunc(candidates, func(c candidate) bool { return c.id == found[0].id }), nil
		}
	}
	return -1, nil
}

// listing is a kind of thing that users name, and the command that lists all of that kind.
type listing struct{ kind, command string }

// pickItem is [pick] for the items that candidates stand for, in their order. It is an error if none fits.
func pickItem[T any](of listing, typed string, items []T, candidates []candidate, loosely ...fit) (none T, _ error) {
	i, err := pick(of.kind, typed, candidates, loosely...)
	if err != nil {
		return none, err
	}
	if i < 0 {
		return none, fault.NotFound("there is no %s %.200q; `%s` lists them", of.kind, typed, of.command)
	}
	return items[i], nil
}

// listed gives a line to each candidate, with as much of its id as tells it from the others.
func listed(candidates []candidate) string {
	const most, nameWidth = 15, 60
	var list strings.Builder
	for _, c := range candidates[:min(len(candidates), most)] {
		id := shortID(c.id)
		startsAlike := func(other candidate) bool { return other.id != c.id && startsID(other, id) }
		if slices.ContainsFunc(candidates, startsAlike) {
			id = c.id.String()
		}
		fmt.Fprintf(&list, "\n  %s  %s  (%s)", id, cut(inline(c.names[0]), nameWidth), inline(c.detail))
	}
	if len(candidates) > most {
		fmt.Fprintf(&list, "\n  and %d more", len(candidates)-most)
	}
	return list.String()
}
