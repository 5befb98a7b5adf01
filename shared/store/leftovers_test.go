package store

import (
	"regexp"
	"slices"
	"testing"

	"github.com/jackc/pgx/v5"
)

func TestACompactionRewritesEveryTableThatAPurgeTakesTextFrom(t *testing.T) {
	withoutText := []string{"compaction", "export_jobs"}
	changed := regexp.MustCompile(`(?:UPDATE|DELETE FROM) (\w+)`)
	var batch pgx.Batch
	queueLeftovers(&batch, nil)
	for _, query := range batch.QueuedQueries {
		for _, match := range changed.FindAllStringSubmatch(query.SQL, -1) {
			if table := match[1]; !slices.Contains(textTables, table) && !slices.Contains(withoutText, table) {
				t.Errorf("the purged rows of %s stay in the database's files", table)
			}
		}
	}
}
