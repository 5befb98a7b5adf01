package screentest

import (
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"commander/relay/internal/agent"
	"commander/relay/internal/agent/screen"
	"commander/relay/internal/host/vt"
	"commander/shared/model"
)

// Agent is one that reads its screen, and the settings that it shows.
type Agent interface {
	agent.Agent
	agent.Adjustable
	screen.Reader
}

// Seed is a screen to start fuzzing from.
type Seed struct {
	Picture vt.Picture
	Hint    string
}

// Recorded returns a seed for each screen in testdata, with the hint that is listed under its name.
func Recorded(f *testing.F, hints map[string]string) (seeds []Seed) {
	files, _ := filepath.Glob("testdata/screens/*.vt") // the pattern is well formed
	for _, file := range files {
		name, _, _ := strings.Cut(filepath.Base(file), ".")
		seeds = append(seeds, Seed{Picture: Load(f, name), Hint: hints[name]})
	}
	return seeds
}

// Fuzz checks that an agent reads any screen the same way twice, offers only choices that can be made, and finds only
// modes that it can be started in.
func Fuzz(f *testing.F, a Agent, seeds []Seed) {
	for _, seed := range seeds {
		var rows []string
		for _, row := range seed.Picture.Rows {
			rows = append(rows, row.Text)
		}
		f.Add(strings.Join(rows, "\n"), uint8(seed.Picture.CursorX), uint8(seed.Picture.CursorY), seed.Hint)
	}
	f.Fuzz(func(t *testing.T, text string, x, y uint8, hint string) {
		text = strings.ToValidUTF8(text, "?")
		picture := pictureOf(text, int(x), int(y))
		view := a.Read(picture, hint)
		if again := a.Read(picture, hint); !reflect.DeepEqual(view, again) {
			t.Errorf("it is read as %+v, and then as %+v", view, again)
		}
		if view.Dialog != nil {
			checkChoices(t, view.Dialog.Choices)
		}
		a.Rejects(picture, "/nosuch") // must not panic

		mode := a.Watch().Screen(model.Settings{}, text, false).PermissionMode
		if mode != "" && !slices.Contains(a.Traits().Modes, mode) {
			t.Errorf("it shows the mode %q", mode)
		}
	})
}

// pictureOf draws what follows the cursor on its row faint, as a placeholder is.
func pictureOf(text string, x, y int) vt.Picture {
	const cols = 100
	p := vt.Picture{Cols: cols, CursorShown: true, TakesPastes: true}
	for line := range strings.SplitSeq(text, "\n") {
		line = strings.TrimRight(line, " ")
		p.Rows = append(p.Rows, vt.PictureRow{Text: line, Solid: line})
	}
	p.CursorX, p.CursorY = x%cols, y%len(p.Rows)
	row := &p.Rows[p.CursorY]
	faint := screen.From(row.Text, p.CursorX)
	row.Solid = strings.TrimRight(strings.TrimSuffix(row.Text, faint), " ")
	return p
}

func checkChoices(t *testing.T, choices []screen.Choice) {
	isTaken := map[string]bool{"": true}
	for _, c := range choices {
		if isTaken[c.ID] {
			t.Errorf("the id %q does not tell a choice apart", c.ID)
		}
		isTaken[c.ID] = true
		if len(c.Steps) == 0 && len(c.TextSteps) == 0 {
			t.Errorf("there is no way to choose %+v", c.Option)
		}
	}
}
