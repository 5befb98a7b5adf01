package cli

import (
	"archive/zip"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
	"commander/shared/transcript"
)

// record writes a Claude transcript of one prompt and one reply in the repository, and has it indexed.
// It returns the transcript's bytes.
func (u user) record(id, day, prompt, reply string) []byte {
	u.t.Helper()
	var data []byte
	for i, message := range []apitest.Body{
		{"role": "user", "content": prompt},
		{
			"role": "assistant", "id": "msg_" + id, "model": "claude-sonnet-4-6",
			"usage": apitest.Body{"input_tokens": 1000000, "output_tokens": 20},
			"content": []apitest.Body{
				{"type": "text", "text": reply},
				{"type": "tool_use", "id": "call", "name": "Bash", "input": apitest.Body{"command": reply}},
			},
		},
	} {
		record := apitest.Body{
			"type": message["role"], "message": message, "sessionId": id, "cwd": u.Home.Repo,
			"uuid": fmt.Sprint(id[:35], i+1), "timestamp": fmt.Sprintf("%sT23:30:0%dZ", day, i),
		}
		if i > 0 {
			record["parentUuid"] = id[:35] + "1"
		}
		line, err := json.Marshal(record)
		must.Succeed(u.t, err)
		data = append(append(data, line...), '\n')
	}
	dir := filepath.Join(u.Home.ClaudeRoot, "projects", transcript.Population(u.Home.Repo))
	must.Succeed(u.t, os.MkdirAll(dir, 0o700))
	must.Succeed(u.t, os.WriteFile(filepath.Join(dir, id+".jsonl"), data, 0o600))
	u.Do("POST /api/admin/rescan", nil)
	return data
}

const (
	plum = "aaaa1111-0000-4000-8000-000000000000"
	pear = "aaaa2222-0000-4000-8000-000000000000"
)

func TestConversationsAreListedSearchedAndNamed(t *testing.T) {
	u := newUser(t).with("TZ=UTC")
	u.record(plum, "2026-03-01", "Pick the plum", "😀 rm --force ripe")
	u.record(pear, "2026-03-05", "Pick the pear", "It is not ripe")

	apitest.Expect(t, u.json("history"), "#.id", `["`+pear+`","`+plum+`"]`)
	apitest.Expect(t, u.json("history", "--to", "March 4th, 2026"), "#", "1", "0.id", plum)
	apitest.Expect(t, u.json("history", "--since", "2026/03/02", "-p", "."), "#", "1", "0.id", pear)
	apitest.Expect(t, u.json("history", "--agent", "codex"), "#", "0")
	screen, _ := u.atTerminal(100, "history", "-n1")
	contains(t, screen, "aaaa2222  Pick the pear  shop-api  claude", "--limit 0 lists all")

	apitest.Expect(t, u.json("search", "--force"), "#", "1", "0.sid", plum)
	apitest.Expect(t, u.json("search", "ripe", "--from", "2026-03-02"), "#", "1", "0.sid", pear)
	apitest.Expect(t, u.json("search", "ripe", "--from", "2026-03-02", "--tz", "Asia/Tokyo"), "#", "2")
	apitest.Expect(t, u.json("search", "ripe", "--in", "plum"), "#", "1", "0.sid", plum)
	_, raw := u.atTerminal(100, "search", "ripe")
	contains(t, raw, "😀 rm --force \x1b[1;33mripe\x1b[m")
	u.fails(exitUsage, "January 2 or February 1", "search", "ripe", "--from", "01/02/2026")

	contains(t, u.fails(exitNotFound, "could mean 2 conversations", "show", "aaaa"), "aaaa1111  Pick the plum",
		"aaaa2222  Pick the pear")
	u.fails(exitNotFound, "no conversation", "show", "quince")
	contains(t, u.run("show", "AAAA1"), "you  2026-03-01 23:30\n  Pick the plum\n\nclaude", "▸ Bash")
	apitest.Expect(t, u.json("show", "the PEAR", "--last", "1"), "#", "1", "0.role", "assistant")
	contains(t, u.run("brief", plum), "# Handoff", "Pick the plum")
}

func TestUsageCoversAllTimeUnlessGivenDates(t *testing.T) {
	u := newUser(t).with("TZ=America/New_York")
	u.record(plum, "2020-03-01", "Pick the plum", "Done")
	u.record(pear, "2026-03-05", "Pick the pear", "Done")
	apitest.Expect(t, u.json("usage"), "rows.#.key", `["2020-03-01","2026-03-05"]`, "totals.inputTokens", "2000000")
	apitest.Expect(t, u.with("TZ=Asia/Tokyo").json("usage", "--from", "2026-03"), "rows.#.key", `["2026-03-06"]`)
	apitest.Expect(t, u.json("usage", "--from", "7d"), "rows", "[]")
	screen, _ := u.atTerminal(100, "usage", "--by", "project")
	contains(t, screen, "shop-api  2,000,000", "Total", "$6.00")
	equal(t, u.run("usage", "--csv", "--to", "2020-03-01"),
		"day,input,output,cache read,cache write,cost (USD)\n2020-03-01,1000000,20,0,0,3.0003")
	u.fails(exitUsage, "swap them", "usage", "--from", "today", "--to", "2020-01-01")
	u.fails(exitUsage, "not a time zone", "usage", "--tz", "Mars")
}

func TestExportWritesAWholeZipAndReplacesNothing(t *testing.T) {
	u := newUser(t)
	u.fails(exitNotFound, "no transcripts", "export")
	want := u.record(plum, "2026-03-01", "Pick the plum", "Done")
	u.record(pear, "2026-03-05", "Pick the pear", "Done")
	holds := func(zipped string, transcripts int) {
		t.Helper()
		archive, err := zip.NewReader(strings.NewReader(zipped), int64(len(zipped)))
		must.Succeed(t, err)
		equal(t, len(archive.File), transcripts+1)
		got, err := fs.ReadFile(archive, "projects/"+transcript.Population(u.Home.Repo)+"/"+plum+".jsonl")
		must.Succeed(t, err)
		equal(t, string(got), string(want))
	}
	read := func(path string) string {
		data, err := os.ReadFile(path)
		must.Succeed(t, err)
		return string(data)
	}
	name := u.run("export")
	holds(read(filepath.Join(u.Home.Repo, name)), 2)
	u.fails(exitFailed, "exists", "export", "shop-api")
	equal(t, u.run("export", transcript.Population(u.Home.Repo), "--force"), name)
	holds(read(u.json("export", "-c", "plum", "-o", "~").Get("path").Str), 1)
	piped, _, _ := u.try("export", "--all", "-o", "-")
	holds(piped, 2)
	u.fails(exitFailed, "cannot write", "export", "-o", "missing/out.zip")
}

func TestTranscriptsAndNamesAreInertAtTheTerminalAndInCSV(t *testing.T) {
	u := newUser(t)
	const hostile = "=cmd() \x1b]52;c;aGk=\a \x1b[2J\u009b2J \u202eevil\rover <script>"
	u.record(plum, "2026-03-01", hostile, hostile)
	s := u.shell("name")
	// Names are stored as they are given, or refused.
	u.Try("PATCH "+s.Path, apitest.Body{"name": hostile})
	u.Try("PATCH /api/projects/"+u.Repo, apitest.Body{"name": hostile})
	u.Try("POST /api/tokens", apitest.Body{"name": hostile, "scope": "viewer"})
	for _, args := range [][]string{
		{"ls"}, {"history"}, {"search", "evil"}, {"show", plum, "--full"}, {"brief", plum},
		{"usage", "-b", "conversation"}, {"usage", "-b", "project"},
		{"token"}, {"archive", s.ID}, {"rm", "evil"}, {"__complete", "attach", ""}, {"__complete", "show", ""},
	} {
		w := u.with("NO_COLOR=1").window(200, 50, "commander", args...)
		<-w.ended
		// Only progress may write these.
		atTerminal := strings.NewReplacer("\r\n", "\n", "\x1b[K", "").Replace(w.raw())
		if i := strings.LastIndex(atTerminal, "…\r"); i >= 0 {
			atTerminal = atTerminal[i+len("…\r"):]
		}
		out, errs, _ := u.try(args...)
		asJSON, _, _ := u.try(append(args, "--json")...)
		for _, text := range []string{atTerminal, out, errs, asJSON} {
			if strings.ContainsAny(text, "\x1b\a\r\u009b\u202e") {
				t.Errorf("commander %q wrote %q", args, text)
			}
		}
	}
	contains(t, u.run("show", plum), "=cmd() ␛]52;c;aGk=␇")
	equal(t, u.json("show", plum).Get("1.text").Str, hostile)
	records, err := csv.NewReader(strings.NewReader(u.run("usage", "--by", "conversation", "--csv"))).ReadAll()
	must.Succeed(t, err)
	equal(t, records[1][1][:7], "'=cmd()")
}
