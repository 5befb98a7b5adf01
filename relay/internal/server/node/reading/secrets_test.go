package reading

import (
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"commander/relay/internal/server/node/nodetest"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
	"commander/shared/secret/secrettest"
	"commander/shared/transcript"
)

const secrets = "/api/transcripts/secrets?"

// filler is n bytes of words, ending in a space.
func filler(n int) string { return strings.Repeat("lorem ipsum ", n/12+1)[:n-1] + " " }

// straddling puts a secret's random part across the place at which a limit cuts a text.
func straddling(f secrettest.Fake, limit int) string {
	into := strings.Index(f.Text, f.Random) + 12
	return filler(max(limit-into, 1)) + f.Text + " landmark"
}

func plantedID(i int) string { return fmt.Sprintf("cccccccc-0000-4000-8000-%012d", i) }

// plant writes a conversation for each secret, which has it in every kind of text and across every limit.
func plant(n *nodetest.Node, fakes []secrettest.Fake) {
	for i, f := range fakes {
		sid := plantedID(i)
		s := script{now: time.Date(2026, 1, 1, 12, i, 0, 0, time.UTC)}
		s.ask(straddling(f, 200)) // the title
		s.add("assistant", object{"content": []object{{"type": "thinking", "thinking": "So " + f.Text + "."}}}, nil)
		s.use("Bash", object{"command": straddling(f, 200)}, "error\n"+straddling(f, 170), true, nil)
		s.use("Write", object{"file_path": "/w/.env", "content": "A=1\n" + f.Text + "\n"}, "ok", false,
			object{"structuredPatch": []object{{"lines": strings.Split(f.Text, "\n")}}})
		s.use("Edit", object{"file_path": "/w/.env", "old_string": f.Random, "new_string": "gone"}, "ok", false, nil)
		s.use("Bash", object{"command": "env"}, "The start: "+f.Text[:len(f.Text)-2], false,
			object{"persistedOutputPath": "/x/tool-results/env.txt"})
		s.use("Agent", object{"prompt": "look"}, "done", false, object{"agentId": "a1b2c3"})
		s.ask("beacon " + straddling(f, 200)) // a snippet's end
		s.ask(f.Text + " " + filler(70) + "beacon")
		s.answer("claude-opus-4-1", straddling(f, 300)) // the summary
		folder := "projects/" + madeUpDir + "/" + sid
		write(n.Home.ClaudeRoot, folder+"/tool-results/env.txt", "spilled beacon\n"+f.Text+"\n")
		var sub script
		sub.add("user", object{"content": straddling(f, 60)}, object{"isSidechain": true, "agentId": "a1b2c3"})
		write(n.Home.ClaudeRoot, folder+"/subagents/agent-a1b2c3.jsonl", sub.String())
		write(n.Home.ClaudeRoot, pathOf(sid), s.String())
	}
	rescan(n)
}

func html(t *testing.T, c apitest.Client, address string) string {
	t.Helper()
	page := string(must.Get(fetch(c, address)))
	if !strings.HasPrefix(page, "<!doctype html>") {
		t.Fatalf("%s: %.300s", address, page)
	}
	return page
}

func TestPlantedSecretsAppearInNoMaskedAnswer(t *testing.T) {
	t.Parallel()
	n, fakes := nodetest.Start(t), secrettest.Fakes(1)
	plant(n, fakes)
	before := exported(t, n.Client, "")
	for host, c := range map[string]apitest.Client{"node": n.Client, "lambda": stateless(n)} {
		masked := func(what, answer string) {
			t.Helper()
			secrettest.Absent(t, host+": "+what, answer, fakes)
			if !strings.Contains(answer, "[REDACTED]") {
				t.Errorf("%s: %s has no mask: %.300s", host, what, answer)
			}
		}
		for i := range fakes {
			sid := plantedID(i)
			for _, path := range []string{
				"/api/claude-sessions/" + sid + "?redact=1",
				at(sid, "prompts?redact=1"),
				at(sid, "prompts?redact=1&detail=full"),
				at(sid, "prompts?redact=1&detail=full&messageId=m7"),
				at(sid, "prompts?redact=1&subagent=a1b2c3"),
				"/api/transcripts/search?redact=1&q=beacon&sid=" + sid,
				at(sid, "tool-output?redact=1&messageId=m9"),
				secrets + "sid=" + sid,
			} {
				masked(path, c.Get(path).Raw)
			}
			masked("the brief", c.Do("POST "+at(sid, "brief?redact=1"), nil).Raw)
			share := c.Do("POST "+at(sid, "shares"), nil)
			masked("the share", share.Raw+html(t, c.As(""), share.Get("url").Str))
			masked("the file", html(t, c, c.URL+"/api/snapshots/"+share.Get("id").Str+"/file"))
		}
		for _, path := range []string{
			"/api/claude-sessions?redact=1",
			"/api/transcripts/search?redact=1&limit=1000&q=beacon",
			"/api/transcripts/search?redact=1&limit=1000&q=beacon&tools=1",
			"/api/transcripts/search?redact=1&limit=1000&q=landmark&tools=1",
			"/api/transcripts/files?redact=1",
			"/api/transcripts/edits?redact=1&path=/w/.env",
			secrets + "limit=1000",
		} {
			masked(path, c.Get(path).Raw)
		}
		files, manifest := unzip(t, c, export+"redact=1")
		same(t, "files in the export", len(files), len(before))
		apitest.Expect(t, manifest, "redacted", "true")
		for name, content := range files {
			masked(name, content)
			for line := range strings.Lines(content) {
				if strings.HasSuffix(name, ".jsonl") && !json.Valid([]byte(line)) {
					t.Errorf("%s has a broken line: %s", name, line)
				}
			}
		}
	}
	same(t, "the owner's export", exported(t, n.Client, ""), before)
	for i, f := range fakes {
		if text := n.Get(at(plantedID(i), "prompts")).Get("messages.0.text").Str; !strings.Contains(text, f.Text) {
			t.Errorf("the owner's prompt has lost its %s: %s", f.Rule, text)
		}
	}
}

func TestASecretIsMaskedWhereALongMessageIsCut(t *testing.T) {
	t.Parallel()
	n, fakes := nodetest.Start(t), secrettest.Fakes(2)
	var s script
	s.ask("start")
	// A page keeps nine tenths of its 2 MB, and a share nine tenths of 256 KiB.
	for _, limit := range []int{1_999_999 * 9 / 10, (256 << 10) * 9 / 10} {
		s.ask(straddling(fakes[0], limit) + filler(limit/4))
	}
	// The index cuts rows of 64 KiB, which overlap by 1 KiB. These keys lie across both edges.
	key := fakes[20]
	s.ask(filler(64<<10-1024-200) + key.Text + " beacon " + filler(600) + key.Text + " beacon " + filler(2000))
	s.save(n, madeUp)
	answers := fmt.Sprint(pages(n.Client, at(madeUp, "prompts?redact=1"), "messages"))
	if !strings.Contains(answers, `"truncated":true`) {
		t.Error("no message was cut")
	}
	secrettest.Absent(t, "the pages", answers, fakes)
	secrettest.Absent(t, "the share", html(t, n.As(""), n.Do("POST "+at(madeUp, "shares"), nil).Get("url").Str), fakes)
	for line := range strings.Lines(key.Random) {
		apitest.Expect(t, n.Get("/api/transcripts/search?redact=1&q="+url.QueryEscape(line)), "hits", "[]")
	}
	secrettest.Absent(t, "the hits", n.Get("/api/transcripts/search?redact=1&q=beacon").Raw, fakes)
}

func TestAMaskedSearchAnswersARightGuessAsAWrongOne(t *testing.T) {
	t.Parallel()
	n, fakes := nodetest.Start(t), secrettest.Fakes(3)[:4]
	plant(n, fakes)
	for i, f := range fakes {
		guesses := map[string]string{
			f.Text:                        f.Text[:len(f.Text)-1] + "é",
			f.Text[:len(f.Text)-10]:       f.Text[:len(f.Text)-11] + "é",
			"landmark " + f.Text[:10]:     "landmark " + f.Text[:9] + "é",
			`"` + f.Text[:14] + `" lorem`: `"` + f.Text[:13] + `é" lorem`,
		}
		for right, wrong := range guesses {
			for _, options := range []string{"", "&tools=1", "&limit=1&tools=1", "&role=title", "&sid=" + plantedID(i)} {
				path := "/api/transcripts/search?redact=1" + options + "&q="
				same(t, path+right, n.Get(path+url.QueryEscape(right)).Raw, n.Get(path+url.QueryEscape(wrong)).Raw)
			}
		}
		if len(n.Get("/api/transcripts/search?q="+f.Text).Get("hits").Array()) == 0 {
			t.Errorf("the owner does not find the %s", f.Rule)
		}
		const list = "/api/claude-sessions?limit=1&match="
		apitest.Expect(t, n.Get(list+f.Random[:8]), "sessions.0.id", plantedID(i))
		apitest.Expect(t, n.Get(list+f.Random[:8]+"&redact=1"), "sessions", "[]", "nextCursor", "null")
	}
	// A secret that begins as the mask's own word does is not found through that.
	var s script
	s.use("Bash", object{"command": "password=red" + "4Kq9zW"}, "password=red"+"4Kq9zW", false, nil)
	s.save(n, madeUp)
	apitest.Expect(t, n.Get("/api/transcripts/search?tools=1&q=password+red"), "hits.#", "2")
	apitest.Expect(t, n.Get("/api/transcripts/search?tools=1&q=password+red&redact=1"), "hits.#", "0")
	// Paging loses nothing that matches outside a secret.
	const beacons = "/api/transcripts/search?q=beacon&tools=1&limit=3"
	same(t, "hits", pluck(pages(n.Client, beacons+"&redact=1", "hits"), "messageId"),
		pluck(pages(n.Client, beacons, "hits"), "messageId"))
	same(t, "titles", len(pages(n.Client, "/api/claude-sessions?limit=1&match=lorem&redact=1", "sessions")), len(fakes))
}

func TestAMaskedExportHidesASecretInAFoldersName(t *testing.T) {
	t.Parallel()
	n, fakes := nodetest.Start(t), secrettest.Fakes(4)
	cwd := "/work/" + fakes[0].Text + "/app"
	var s script
	s.add("user", object{"content": "hello"}, object{"cwd": cwd, "gitBranch": fakes[2].Text})
	write(n.Home.ClaudeRoot, "projects/"+transcript.Population(cwd)+"/"+madeUp+".jsonl", s.String())
	rescan(n)
	for _, excluded := range []bool{false, true} {
		if excluded {
			exclude(n, transcript.Population(cwd))
		}
		for _, query := range []string{"population=" + cwd, "sid=" + madeUp, "scope=both"} {
			files, manifest := unzip(t, n.Client, export+"redact=1&"+query)
			secrettest.Absent(t, query, fmt.Sprint(files, manifest.Raw), fakes)
			if _, ok := files["projects/-work-[REDACTED]-app/"+madeUp+".jsonl"]; !ok {
				t.Errorf("%s has %s", query, manifest.Raw)
			}
			link := n.Get(export + "redact=1&link=1&" + query)
			secrettest.Absent(t, "the link", link.Raw+string(must.Get(fetch(n.As(""), link.Get("url").Str))), fakes)
		}
		secrettest.Absent(t, "the brief", n.Do("POST "+at(madeUp, "brief?redact=1"), nil).Raw, fakes)
		list := stateless(n).Get("/api/claude-sessions?redact=1&includeExcluded=1")
		apitest.Expect(t, list, "sessions.0.cwd", "/work/[REDACTED]/app")
		secrettest.Absent(t, "the list", list.Raw, fakes)
	}
}

func TestAMaskedListOfFilesConfirmsNoGuessAtAName(t *testing.T) {
	t.Parallel()
	n, token := nodetest.Start(t), secrettest.Fakes(7)[0].Text
	conversation := apitest.NewTranscript(t, "/w").Prompt("Save it")
	conversation.Write("keys/"+token+".txt", "a line\n")
	conversation.Save(n.Home.ClaudeRoot)
	rescan(n)
	const files = "/api/transcripts/files?project=/w&match="
	apitest.Expect(t, n.Get(files+token[:12]), "files.#", "1")
	apitest.Expect(t, n.Get(files+token[:12]+"&redact=1"), "files", "[]")
	apitest.Expect(t, n.Get(files+"keys&redact=1"), "files.#.name", `["keys/[REDACTED].txt"]`)
}

func TestFindingsSayWhereEachSecretIs(t *testing.T) {
	t.Parallel()
	n, fakes := nodetest.Start(t), secrettest.Fakes(5)
	c := stateless(n)
	found := func(query string) (places []string) {
		for _, f := range pages(c, secrets+"limit=2&"+query, "findings") {
			places = append(places, fmt.Sprint(f.Get("[messageId,kind,rule,preview]").Value()))
		}
		return places
	}
	var s script
	s.ask("nothing to hide")
	s.save(n, madeUp)
	apitest.Expect(t, c.Get(secrets), "findings", "[]", "complete", "true", "remaining", "0")

	s.ask("use " + fakes[0].Text + " or " + fakes[0].Text)
	s.use("Bash", object{"command": "env"}, "HOME=/h\nAWS="+fakes[3].Text, false,
		object{"persistedOutputPath": "/x/tool-results/env.txt", "stderr": "hidden " + fakes[11].Text})
	write(n.Home.ClaudeRoot, "projects/"+madeUpDir+"/"+madeUp+"/tool-results/env.txt", "a\nS="+fakes[8].Text+"\n")
	s.save(n, madeUp)
	want := []string{
		"[m3 tool_output aws-access-token AWS=[REDACTED]]",
		"[m3 tool_output stripe-access-token S=[REDACTED]]",
		"[m2 prompt github-pat use [REDACTED] or [REDACTED]]",
		`[ other npm-access-token stderr":"hidden [REDACTED]]`,
	}
	same(t, "findings", found(""), want)

	s.ask("nothing more")
	s.save(n, madeUp)
	same(t, "after a harmless prompt", found("project=/w"), want)
	s.ask("again " + fakes[0].Text)
	s.save(n, madeUp)
	want = slices.Insert(want, 0, "[m6 prompt github-pat again [REDACTED]]")
	same(t, "after a repeat", found(""), want)
	same(t, "of the conversation", found("sid="+madeUp), want)
	same(t, "of another project", found("project=/elsewhere"), nil)

	n.Do("DELETE /api/claude-sessions/"+madeUp, nil)
	same(t, "in the trash", found(""), nil)
}

func TestMaskingKeepsTheIdsThatAreMadeFromText(t *testing.T) {
	t.Parallel()
	n, fakes := nodetest.Start(t), secrettest.Fakes(6)
	rollout := `{"id":"` + madeUp + `","timestamp":"2025-06-01T10:00:00Z","instructions":""}` + "\n"
	for _, f := range fakes {
		content := []object{{"type": "input_text", "text": "use " + f.Text}}
		rollout += string(must.Get(json.Marshal(object{"type": "message", "role": "user", "content": content}))) + "\n"
	}
	write(n.Home.CodexRoot, "sessions/2025/06/01/rollout-2025-06-01T10-00-00-"+madeUp+".jsonl", rollout)
	rescan(n)
	masked := pages(n.Client, at(madeUp, "prompts?limit=7&redact=1"), "messages")
	same(t, "messages", len(masked), len(fakes))
	same(t, "ids", pluck(masked, "messageId"), pluck(pages(n.Client, at(madeUp, "prompts?"), "messages"), "messageId"))
	secrettest.Absent(t, "the messages", fmt.Sprint(masked), fakes)
}
