package dashboard

import (
	"slices"
	"testing"

	"github.com/google/uuid"

	"commander/shared/model"
)

func TestChildrenAreListedBelowTheirParents(t *testing.T) {
	ids := map[string]uuid.UUID{"archived": uuid.New()}
	var rows []row
	for _, pair := range [][2]string{
		{"lead", ""}, {"other", ""}, {"first", "lead"}, {"orphan", "archived"}, {"second", "lead"}, {"helper", "first"},
	} {
		ids[pair[0]] = uuid.New()
		s := model.Session{ID: ids[pair[0]], Name: pair[0]}
		if parent, hasOne := ids[pair[1]]; hasOne {
			s.Parent = &parent
		}
		rows = append(rows, row{id: s.ID, session: &s})
	}
	var got []string
	for _, r := range nested(rows) {
		got = append(got, indentOf(r.depth)+r.title())
	}
	if want := []string{"lead", "↳ first", "  ↳ helper", "↳ second", "other", "orphan"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
