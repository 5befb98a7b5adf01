package secret

import (
	"encoding/json"
	"testing"

	"commander/shared/secret/secrettest"
)

func FuzzRecords(f *testing.F) {
	for _, fake := range secrettest.Fakes(1) {
		f.Add("see " + fake.Text + " there")
	}
	f.Add(`\\u001b[31mpassword%3D\"hunter2hunter2\\`)
	f.Add(`{"a":"\ud83d\ude00 DB_PASS=x1y2z3w4v5\\","b":["\u0022"]}`)
	f.Fuzz(func(t *testing.T, text string) {
		for _, line := range []string{text, record(t, text)} {
			masker := learned(line)
			masked := masker.Record(line)
			if isJSON(line) && json.Valid([]byte(line)) && !json.Valid([]byte(masked)) {
				t.Errorf("%q is masked as %q, which is not JSON", line, masked)
			}
			found := In(line)
			if len(found) == 0 && masked != line {
				t.Errorf("%q has no secret, but is masked as %q", line, masked)
			}
			if findings := masker.Findings(line); len(findings) != len(found) {
				t.Errorf("%q has %d secrets, but %d findings", line, len(found), len(findings))
			}
			masker.Excerpt(line)
		}
	})
}

func FuzzATokenIsMaskedInAnyText(f *testing.F) {
	f.Add("export TOKEN=", "; done")
	f.Add("\x1b[1m", `\n"}`)
	f.Add("%", "…")
	token := secrettest.Fakes(1)[:1]
	f.Fuzz(func(t *testing.T, before, after string) {
		text := before + " " + token[0].Text + " " + after
		var masker Masker
		secrettest.Absent(t, "a text", masker.Text(text), token)
		secrettest.Absent(t, "an excerpt", masker.Excerpt(text), token)
		secrettest.Absent(t, "a record", masker.Record(record(t, text)), token)
	})
}
