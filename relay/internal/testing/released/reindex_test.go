package released

import (
	"os"
	"path/filepath"
	"testing"

	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
)

func TestWhatWasStoredIsReindexedUnaskedAndAnswersTheSameThroughout(t *testing.T) {
	eachRelease(t, func(t *testing.T, dir string) {
		c := open(t, dir)
		old := decode(t, must.Get(os.ReadFile(filepath.Join(dir, "answers.json")))).(map[string]any)
		apitest.Eventually(t, func() string {
			left := c.Get("/api/usage").Get(`totals.leftOut.#(reason=="indexing").detail`).Str
			for path, answer := range old {
				for _, lost := range losses(path, answer, ask(c, path), changing...) {
					t.Fatal(lost)
				}
			}
			return left
		})

		// The first release did not index notices, and no root has these files, so this was read from the blobs.
		apitest.Expect(t, c.Get("/api/transcripts/search?role=system&q=slow+survey+finished"), "hits.0.role", "system")
	})
}
