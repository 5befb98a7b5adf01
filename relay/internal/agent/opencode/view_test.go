package opencode

import (
	"testing"

	"commander/relay/internal/agent/screen/screentest"
	"commander/relay/internal/host/vt"
)

func FuzzScreen(f *testing.F) {
	var seeds []screentest.Seed
	for _, hint := range []string{
		`{"token":"t","receipts":1,"draft":"a"}`,
		`{"isMenu":true}`,
		`{"stall":{"id":"s","message":"Usage limit reached.","next":1798761600000}}`,
		`{"request":{"id":"r","kind":"permission","title":"Run?","always":["ls *"]}}`,
		`{"request":{"kind":"question","options":[{"label":"A"}],"chosen":["A"],"isMultiple":true,"takesText":true}}`,
	} {
		picture := vt.Picture{Rows: []vt.PictureRow{{Text: "  Connect a provider   esc"}, {Text: "  Search"}}}
		seeds = append(seeds, screentest.Seed{Picture: picture, Hint: hint})
	}
	screentest.Fuzz(f, Agent{}, seeds)
}
