package journal

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

// FuzzRecords checks that any journal gives an export that can be written, with no message that its ledger has as
// removed, and that a fork of it has as many.
func FuzzRecords(f *testing.F) {
	f.Add(`{"type":"session","info":{"id":"ses_a","title":"t","time":{"created":1}},"root":"ses_a"}
{"type":"message","id":"msg_1","done":true,"info":{"role":"user"},"parts":[{"id":"prt_1","data":{"type":"text"}}]}
{"type":"message","id":"msg_2","info":{"parentID":"msg_1"},"parts":[{"id":"prt_2","running":true,"data":"broken"}]}
{"type":"removed","ids":["msg_1"],"turns":1}`)
	f.Fuzz(func(t *testing.T, journal string) {
		l, e := &ledger{messages: map[string]*entry{}}, newExport()
		for line := range strings.Lines(journal) {
			l.note(gjson.Parse(line))
			e.take(gjson.Parse(line))
		}
		e.finish()
		for _, m := range e.Messages {
			if l.messages[m.id] == nil || l.isRemoved(m.id) {
				t.Errorf("%q is exported, and the ledger does not have it", m.id)
			}
		}
		count := len(e.Messages)
		e.becomeFork(time.Now())
		written, err := json.Marshal(e)
		if got := gjson.GetBytes(written, "messages.#").Int(); err != nil || got != int64(count) {
			t.Errorf("the fork has %d of %d messages: %v", got, count, err)
		}
		if row := oneLine(journal); strings.Contains(row, "\n") || !gjson.Valid(row) {
			t.Errorf("as a row's data, it would be recorded as %q", row)
		}
	})
}
