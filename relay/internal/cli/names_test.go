package cli

import (
	"testing"

	"github.com/google/uuid"

	"commander/relay/internal/testing/must"
	"commander/shared/model"
)

func TestANameFitsFromAnyKeyboardAndAnExactOneWins(t *testing.T) {
	t.Parallel()
	var candidates []candidate
	for _, name := range []string{"Café menu", "Bob’s fix – login", "API", "api"} {
		candidates = append(candidates, candidate{id: uuid.New(), names: []string{name}})
	}
	for typed, want := range map[string]int{
		"cafe\u0301 menu":      0,
		" Café\u00a0 menu\r\n": 0,
		"bob's fix - login":    1,
		"API":                  2,
		"api":                  3,
		"Café":                 -1,
		"cafe menu":            -1,
	} {
		if got, err := pick("session", typed, candidates); got != want || err != nil {
			t.Errorf("%q: got %d and %v, want %d", typed, got, err, want)
		}
	}
}

func TestAnUnknownWordChoosesNoOption(t *testing.T) {
	t.Parallel()
	request := &model.Request{Options: []model.Option{{ID: "1", Kind: model.Allow}, {ID: "2", Label: "Drop it"}}}
	for typed, want := range map[string]string{"Yes": "1", "2.": "2", "drop it": "2", "keep it": "keep it"} {
		id, err := optionNamed(request, typed)
		must.Succeed(t, err)
		equal(t, id, want)
	}
}
