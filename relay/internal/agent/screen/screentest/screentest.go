// Package screentest checks a reader against screens that a real CLI drew.
//
// A screen is a terminal's snapshot, in testdata/screens/NAME.COLSxROWS.vt.
package screentest

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"commander/relay/internal/agent/screen"
	"commander/relay/internal/host/vt"
)

// Case is what one screen shows.
type Case struct {
	Screen string
	Hint   string // of the CLI's status report
	// Want is "prompt: DRAFT", "KIND: TITLE", "suspended" or "unknown".
	Want string
	// Options are each "ID KIND", followed by " text" if it takes text.
	Options string
	Detail  string // a part of it
	Cut     bool
}

// Load returns the picture of a screen.
func Load(t testing.TB, name string) vt.Picture {
	t.Helper()
	files, _ := filepath.Glob("testdata/screens/" + name + ".*.vt") // the pattern is well formed
	if len(files) != 1 {
		t.Fatalf("there are %d screens named %s", len(files), name)
	}
	snapshot, err := os.ReadFile(files[0])
	var cols, rows int
	if err == nil {
		_, err = fmt.Sscanf(filepath.Base(files[0]), name+".%dx%d.vt", &cols, &rows)
	}
	if err != nil {
		t.Fatal(err)
	}
	terminal := vt.New(cols, rows, vt.Options{})
	terminal.Feed(nil, snapshot)
	return terminal.Picture()
}

// Run checks each case, and that the reader survives torn forms of its screen.
func Run(t *testing.T, reader screen.Reader, cases []Case) {
	for _, c := range cases {
		t.Run(c.Screen, func(t *testing.T) {
			picture := Load(t, c.Screen)
			view := reader.Read(picture, c.Hint)
			got := describe(view)
			hasUnwantedDraft := c.Want == "prompt: " && got != c.Want
			if !strings.HasPrefix(got, c.Want) || hasUnwantedDraft {
				t.Errorf("got %q, want %q", got, c.Want)
			}
			if d := view.Dialog; d != nil {
				if got := options(d); got != c.Options {
					t.Errorf("the options are %q, want %q", got, c.Options)
				}
				if detail := d.Request("").Detail; !strings.Contains(detail, c.Detail) || d.Cut != c.Cut {
					t.Errorf("the detail is %q (cut: %t), want %q in it", detail, d.Cut, c.Detail)
				}
			}
			random := rand.New(rand.NewPCG(1, 2))
			for range 200 {
				reader.Read(torn(picture, random), c.Hint) // must not panic
			}
		})
	}
}

// torn returns a picture as it may be in the middle of a redraw, or on a lower screen.
func torn(p vt.Picture, random *rand.Rand) vt.Picture {
	p.Rows = slices.Clone(p.Rows[random.IntN(len(p.Rows)-1):])
	for range random.IntN(6) {
		row := vt.PictureRow{}
		if random.IntN(2) == 0 {
			row = p.Rows[random.IntN(len(p.Rows))]
		}
		p.Rows[random.IntN(len(p.Rows))] = row
	}
	p.CursorY, p.CursorShown = random.IntN(len(p.Rows)), random.IntN(2) == 0
	return p
}

func describe(v screen.View) string {
	switch {
	case v.Dialog != nil:
		return v.Dialog.Kind + ": " + v.Dialog.Title
	case v.Prompt != nil:
		return "prompt: " + v.Prompt.Draft
	case v.Suspended:
		return "suspended"
	}
	return "unknown"
}

func options(d *screen.Dialog) string {
	var all []string
	for _, o := range d.Request("").Options {
		text := o.ID + " " + o.Kind
		if o.TakesText {
			text += " text"
		}
		all = append(all, text)
	}
	return strings.Join(all, ", ")
}
