package chat_test

import (
	"bytes"
	"image"
	"image/png"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"commander/relay/internal/server/node"
	"commander/relay/internal/server/node/nodetest"
	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/testkit"
)

func TestRepliesStreamAndToolsGetTheirResults(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t)
	s := start(n)
	v := watch(s)
	apitest.Expect(t, v.history, "messages", "[]", "requests", "[]", "truncated", "false")

	v.say("Look [parallel]")
	v.await("chat_delta", "thinking", "Two things to look at.")
	v.await("chat_delta", "text", "Checking ")
	v.idle()
	same(t, v.lines(),
		"user: Look [parallel]",
		"assistant: ",
		"assistant: Checking both.",
		"assistant: Bash",
		"assistant: Read",
		"assistant: Done with the tools.",
	)
	apitest.Expect(t, v.messages[3], "tools.0.command", "ls", "tools.0.result.text", "README.md")
	contains(t, s.Screen(), "> Look [parallel]\n\nChecking both.\n\n● Bash(ls)\n  ⎿ README.md")

	v.turn("[err400]")
	apitest.Expect(t, v.last(0), "role", "system", "event", "error")
	contains(t, v.last(0).Get("text").Str, "API Error: 400 scripted failure")
	v.turn("/cost")
	apitest.Expect(t, v.last(0), "event", "output")
	v.say("[agent]")
	v.await("chat_message", "message.event", "notice")
	v.await("chat_message", "message.text", "Mock reply.")
	v.idle()
	if slices.Contains(v.lines(), "assistant: Listing the files.") {
		t.Errorf("a subagent's messages are among its parent's: %q", v.lines())
	}
	v.send("chat_send", body{"text": " \n"})
	v.await("error", "code", "empty_message")
	v.say("[err529]")
	contains(t, v.await("chat_message", "message.event", "notice").Raw, "answered 529. Retry 1 of")
	if strings.Contains(n.Log(), "unknown type") {
		t.Errorf("the pinned CLI's events are not all known:\n%s", n.Log())
	}
}

func TestAViewerThatJoinsMidReplyEndsWithTheSameMessages(t *testing.T) {
	t.Parallel()
	s := start(nodetest.Start(t))
	early := watch(s)
	early.turn("[tool]")
	early.say("[slow]")
	early.await("chat_delta")
	late := watch(s)
	contains(t, late.partial, "slow ")
	late.await("chat_delta")
	late.send("chat_send", body{"text": "and then this"})
	late.send("chat_interrupt")

	for _, v := range []*viewer{early, late} {
		var streamed string
		v.socket.Until("the reply so far", func(f json) bool {
			streamed = v.partial
			v.take(f)
			return v.partial == ""
		})
		same(t, []string{streamed}, v.last(0).Get("text").Str)
		v.idle()
	}
	lastTwo := late.lines()[len(late.messages)-2:]
	same(t, lastTwo, "system/interrupt: [Request interrupted by user]", "assistant: Mock reply.")
	same(t, late.withoutTimes(), early.withoutTimes()...)
	same(t, watch(s).withoutTimes(), early.withoutTimes()...)
}

func TestAnOpenRequestSurvivesAReloadAndTheFirstAnswerWins(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t)
	s := start(n)
	first := watch(s)
	request := first.ask("[write]")
	apitest.Expect(t, request, "kind", "permission", "tool", "Bash")
	apitest.Expect(t, request, "input.command", "touch created.txt", "call.summary", "touch created.txt")
	first.socket.Close()
	s.Becomes("activity", "waiting", "waitingFor", "permission")

	watcher := s
	watcher.Client = n.NewToken("viewer", "session-manager")
	one, two, onlooker := watch(s), watch(s), watch(watcher)
	id := request.Get("requestId").Str
	apitest.Expect(t, onlooker.history, "requests.#", "1", "requests.0.requestId", id, "requests.0.tool", "Bash")
	for _, kind := range []string{"chat_answer", "chat_send", "chat_set", "chat_interrupt"} {
		onlooker.send(kind, body{"requestId": id, "allow": false, "text": "no", "model": "haiku"})
		onlooker.await("error", "code", "read_only")
	}
	one.answer(request, body{}) // says neither yes nor no
	one.answer(request, body{"allow": true})
	two.await("chat_resolved", "requestId", request.Get("requestId").Str, "outcome", "allowed")
	two.answer(request, body{"allow": false})
	two.await("error", "code", "already_answered")
	one.idle()
	if _, err := os.Stat(filepath.Join(n.Home.Repo, "created.txt")); err != nil {
		t.Error(err)
	}
	same(t, one.lines(), "user: [write]", "assistant: Bash", "assistant: Done with the tools.")
	apitest.Expect(t, watch(s).history, "requests", "[]")
}

func toolResult(t *testing.T, n *nodetest.Node, prompt string) string {
	t.Helper()
	followsTool := func(r testkit.Request) bool { return r.AfterTool && r.Prompt == prompt }
	return n.Home.Claude.WaitFor(t, followsTool).ToolResult
}

func TestDenyingAnsweringAndRemembering(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t)
	s := start(n)
	v := watch(s)
	userSettings := filepath.Join(n.Home.ClaudeRoot, "settings.json")
	before, _ := os.ReadFile(userSettings)

	request := v.ask("deny [edit]")
	apitest.Expect(t, request, "call.edits.0.new", "hello\n", "remember", "all edits")
	v.answer(request, body{"allow": false, "reason": "Use the wiki", "remember": true})
	v.await("chat_resolved", "outcome", "denied")
	v.idle()
	contains(t, toolResult(t, n, "deny [edit]"), "Use the wiki")
	apitest.Expect(t, v.last(1), "tools.0.result.declined", "true")

	request = v.ask("[ask]")
	apitest.Expect(t, request, "kind", "question", "input.questions.0.options.1.label", "Postgres", "remember", "")
	v.await("status", "activity", "waiting", "waitingFor", "question")
	v.answer(request, body{"allow": true, "answers": body{"Which database?": "Postgres"}})
	v.idle()
	contains(t, toolResult(t, n, "[ask]"), `\"Which database?\"=\"Postgres\"`)

	for _, remember := range []bool{false, true} {
		request = v.ask("[write]")
		contains(t, request.Get("remember").Str, "Bash(touch created.txt)")
		v.answer(request, body{"allow": true, "remember": remember})
		v.idle()
	}
	v.turn("unasked [write]")
	v.answer(v.ask("a command's rule does not cover this [edit]"), body{"allow": true, "remember": true})
	v.await("chat_settings", "permissionMode", "acceptEdits")
	v.idle()

	s.Post("stop")
	after, _ := os.ReadFile(userSettings)
	made, _ := filepath.Glob(filepath.Join(n.Home.Repo, ".claude", "*"))
	if len(made) > 0 || !bytes.Equal(before, after) {
		t.Errorf("settings were written: %q, %s", made, after)
	}
	for _, f := range v.frames {
		for _, internal := range []string{"apiKeySource", "sk-ant", "control_re", "permission_suggestions", "socket"} {
			if strings.Contains(f.Raw, internal) {
				t.Errorf("%s is in a frame: %s", internal, f.Raw)
			}
		}
	}
}

func TestInterruptingEndsATurnWithoutAnAlert(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t)
	s := start(n, body{"prompt": "before the CLI is up [slow]"})
	s.Press("\x1b")
	s.Becomes("activity", "idle", "unread", "null")
	s.Shows("nterrupted")

	v := watch(s)
	v.send("focus", body{"visible": false})
	v.say("[slow]")
	v.await("chat_delta")
	v.send("chat_interrupt")
	v.idle()
	s.Becomes("activity", "idle", "unread", "null")

	v.ask("[edit]")
	v.send("chat_interrupt")
	v.await("chat_resolved", "outcome", "cancelled")
	v.idle()
	s.Becomes("activity", "idle", "unread", "null")
	v.send("chat_interrupt") // with nothing to stop

	v.turn("hello")
	s.Becomes("unread", "done")
	v.turn("[err400]")
	s.Becomes("unread", "failed")

	v.ask("last [edit]")
	s.Post("stop")
	v.await("chat_resolved", "outcome", "cancelled")
	v.await("session_dead", "reason", "stopped")
	apitest.Expect(t, s.Now(), "unread", "null")
	v.send("chat_send", body{"text": "anyone?"})
	v.await("error", "code", "not_live")
}

func TestSettingsChangeAndAreKeptForTheNextStart(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t)
	s := start(n)
	v := watch(s)
	v.send("chat_set", body{"model": " sonnet", "permissionMode": "acceptEdits"})
	settings := v.await("chat_settings", "model", "sonnet", "permissionMode", "acceptEdits")
	apitest.Expect(t, settings, "models.0.value", "default")
	badSettings := []body{{"permissionMode": "anything"}, {"permissionMode": "bypassPermissions"}, {"model": "a\x00b"}}
	for _, bad := range badSettings {
		v.send("chat_set", bad)
		v.await("error", "code", "bad_setting")
	}
	s.Becomes("model", "sonnet", "permissionMode", "acceptEdits")
	v.turn("one")
	contains(t, n.Home.Claude.Wait(t, "one").Model, "sonnet")

	v.turn("/model haiku")
	s.Becomes("model", "haiku")
	s.Post("restart-cc")
	v.await("chat_history", "model", "haiku", "permissionMode", "acceptEdits")
	v.turn("unasked [edit]")
	contains(t, n.Home.Claude.Wait(t, "unasked").Model, "haiku")

	v.send("chat_set", body{"model": "default"})
	s.Becomes("model", "default")
	s.Post("restart-cc")
	s.Send("last")
	contains(t, n.Home.Claude.Wait(t, "last").Model, "opus")
}

// noise returns a PNG that does not compress.
func noise(t *testing.T, side int) []byte {
	picture := image.NewGray(image.Rect(0, 0, side, side))
	_, _ = rand.NewChaCha8([32]byte{}).Read(picture.Pix) // it never fails
	var file bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&file, picture); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestUploadsReachTheModel(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t, func(cfg *node.Config, _ *testkit.Home) { cfg.DataDir += " (old), [é] *" })
	s, other := start(n), n.Start(n.Repo, "shell")
	upload := func(to apitest.Session, name string, data []byte) string {
		return n.Do("POST "+to.Path+"/uploads?name="+name, data).Get("path").Str
	}
	small := upload(s, "wrong.txt", noise(t, 8))
	large := upload(s, "large.png", noise(t, 2040))
	notes := upload(s, "notes.txt", []byte("the gist"))
	v := watch(s)

	for _, paths := range [][]string{
		{small, upload(other, "a.png", noise(t, 8))}, {filepath.Join(n.Home.Repo, "README.md")},
		slices.Repeat([]string{small}, 21), slices.Repeat([]string{large}, 5),
	} {
		v.send("chat_send", body{"text": "refused", "uploads": paths})
		v.await("error", "code", "bad_upload")
	}
	v.turn("What are these?", body{"uploads": []string{small, large, notes}})
	apitest.Expect(t, v.messages[0], "images", "2", "text", "What are these?\n\nAttached file: "+notes)
	if r := n.Home.Claude.Requests()[0]; len(r.Images) != 2 || slices.Max(r.Images) > 5<<20 {
		t.Errorf("the model got images of %v bytes; its limit is 5 MiB", r.Images)
	}
	v.turn("", body{"uploads": []string{small}})
	apitest.Expect(t, v.last(1), "role", "user", "images", "1")
	v.turn("READ: " + notes)
	contains(t, v.last(1).Get("tools.0.result.text").Str, "the gist")
	v.answer(v.ask("READ: "+upload(other, "theirs.txt", []byte("private"))), body{"allow": false})
	v.idle()
	v.turn("cut off", body{"uploads": []string{upload(s, "torn.png", noise(t, 64)[:100])}})
	apitest.Expect(t, v.last(0), "text", "Mock reply.")
}

func TestAScriptDrivesAChatAsItWouldATerminal(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t)
	s := start(n, body{"prompt": "--first"})
	s.Shows("> --first\n\nMock reply.")
	s.Becomes("activity", "idle", "unread", "done")

	long := strings.TrimSpace(strings.Repeat("a line with \"quotes\", 日本語 and\ta tab\n\n", 3000))
	s.Press("typed first, ")
	s.Shows("❯ typed first,")
	s.Send(strings.ReplaceAll(long, "\n", "\r\n"))
	same(t, n.Home.Claude.Wait(t, "typed first").History, "--first", "typed first, "+long)
	s.Becomes("activity", "idle")
	if got := len(n.Home.Claude.Requests()); got != 2 {
		t.Errorf("the model got %d requests for two prompts", got)
	}

	s.Press("[write]\n")
	s.Shows("Allow Bash(touch created.txt)?\n1. Yes\n2. Yes, and")
	refusal := n.Refused("POST "+s.Path+"/input", body{"text": "go on", "submit": true}, 409, "1 (allow)")
	apitest.Expect(t, refusal, "code", "waiting")
	s.Press("3")
	contains(t, toolResult(t, n, "[write]"), "doesn't want")
	s.Becomes("activity", "idle")

	s.Send("[ask]")
	s.Shows("Which database?\n1. SQLite\n2. Postgres")
	s.Send("2")
	contains(t, toolResult(t, n, "[ask]"), "Postgres")
	s.Becomes("activity", "idle")
	s.Post("stop")
	contains(t, s.Screen(), "Done with the tools.")
}
