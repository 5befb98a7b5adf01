package gemini_test

import (
	"path/filepath"
	"strings"
	"testing"

	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/testkit"
)

func TestTextArrivesWholeAndTheStateFollowsEachTurn(t *testing.T) {
	w := start(t)
	const first = `--help "$(touch pwned)"`
	s := w.Open(body{"prompt": first})
	s.Answered(first)

	long := strings.Repeat("a line of 日本語\n", 400) + "the end"
	s.Say(long, first)
	s.Say("!touch pwned", first, long)
	s.Say("exit", first, long, "!touch pwned")
	s.Refuses(" /clear", "not_ready")
	if w.Made("pwned") {
		t.Error("a prompt was run as a command")
	}

	// Into a file, because on a busy machine Gemini may miss the output of a quick command.
	s.Say("RUN: printenv >env.txt", first, long, "!touch pwned", "exit")
	env := apitest.ReadFile(t, filepath.Join(w.Home.Repo, "env.txt"))
	if strings.Contains(env, "NODE_OPTIONS") || strings.Contains(env, "COMMANDER_LAUNCH") {
		t.Errorf("a command would load Commander's script: %s", env)
	}

	s.Post("viewed")
	s.Submit("[slow]")
	expect(t, s.Now(), "activity", "working")
	s.Shows("slow slow")
	s.Press("\x1b")
	s.Becomes("activity", "idle", "unread", "")

	s.Submit("[err400]")
	s.Becomes("activity", "idle", "unread", "failed")
	old := s.Link("")
	w.Indexed(old, "lastApiError.status", "400", "userPrompts", "7", "unknownLines", "0")

	person := s.Open()
	person.Await("status")
	person.Type("\x1b[200~unsent\x1b[201~")
	s.Shows("unsent")
	s.Refuses("over a draft", "draft")
	s.Press("\x15")
	s.Hides("unsent")
	person.Close()

	s.Submit("/model")
	menu := s.Asks("dialog", "Select Model")
	s.Refuses("into a menu", "waiting")
	s.Reply(menu, body{"optionId": "esc"})
	s.Becomes("activity", "idle")

	// The new conversation, model and mode all hold after a restart.
	s.Submit("/clear")
	cleared := s.Link(old)
	s.Submit("/model set " + testkit.GeminiOtherModel)
	s.Press("\x1b[Z")
	s.Becomes("model", testkit.GeminiOtherModel, "permissionMode", "auto_edit")
	s.Say("afresh")
	s.Post("restart-cc")
	got := s.Say("[edit]", "afresh").Model
	if !strings.HasPrefix(got, testkit.GeminiOtherModel) || !w.Made("notes.txt") {
		t.Errorf("after a restart the model is %s, or the edit was not accepted", got)
	}
	s.Becomes("claude_session_id", cleared)
	w.Indexed(old, "userPrompts", "7")
}

func TestEachRequestIsAnsweredByName(t *testing.T) {
	w := start(t)
	s := w.Open(body{"prompt": "ESCALATE: touch allowed"})
	request := s.Asks("permission", "touch allowed")
	expect(t, request, "options.#.kind", `["allow","allow_always","deny"]`)
	s.Becomes("activity", "waiting", "waitingFor", "permission")
	s.Refuses("not now", "waiting")
	s.Choose("permission", "Allow once")
	s.Becomes("activity", "idle", "unread", "done")
	w.Refused("POST "+s.Path+"/answer", body{"requestId": request.Get("id").Str, "optionId": "1"}, 409, "already")

	s.Submit("[edit]")
	s.Reply(s.Asks("permission", "hello"), body{"text": "Use a\ntable"})
	w.Model.Wait(t, "Use a\ntable")
	s.Becomes("activity", "idle")

	// The screen has room for only a part of this.
	filler := strings.Repeat("&&\ntrue ", 80)
	s.Submit("ESCALATE: touch refused " + filler + "&& echo middle " + filler)
	s.Asks("permission", "echo middle")
	s.Press("\x1b")
	s.Post("viewed")
	s.Becomes("activity", "idle", "unread", "")

	s.Submit("[agentwrite]")
	s.Choose("permission", "Allow once") // a subagent's
	s.ToolResult("Subagent finished")

	s.Submit("[ask2]")
	s.Becomes("waitingFor", "question")
	s.Choose("question", "Postgres")
	s.Choose("question", "Search")
	s.Choose("question", "Audit")
	for !strings.Contains(s.Asks("question", "Which features?").Raw, `"Done"`) {
		s.Choose("question", "Show more options")
	}
	s.Choose("question", "Done")
	s.Choose("question", "Submit answers")
	s.ToolResult("Search, Audit")

	s.Submit("[ask]")
	s.Reply(s.Asks("question", "Which database?"), body{"text": "Neither of 2"})
	s.ToolResult("Neither of 2")

	open := body{"question": "Which name?", "header": "Name", "type": "text", "placeholder": "a short one"}
	w.Model.Script("Name it", testkit.Call{Tool: "ask_user", Input: body{"questions": []body{open}}})
	s.Submit("Name it")
	s.Reply(s.Asks("question", "Which name?"), body{"text": "Bazaar"})
	s.ToolResult("Bazaar")

	if !w.Made("allowed") || !w.Made("created.txt") || w.Made("notes.txt") || w.Made("refused") {
		t.Error("the files are not those that were allowed")
	}

	s.Press("\x1b[Z")
	s.Becomes("permissionMode", "auto_edit")
	s.Press("\x1b[Z")
	s.Becomes("permissionMode", "plan")
	s.Submit("[plan]")
	s.Reply(s.Asks("plan", "Copy the rows"), body{"text": "Keep a backup"})
	s.ToolResult("Keep a backup")
	s.Submit("[plan] again")
	s.Choose("plan", "Yes, manually accept edits")
	s.Becomes("activity", "idle", "permissionMode", "default")
}

func TestAFirstPromptWaitsUntilTheFolderIsTrustedAndArrivesOnce(t *testing.T) {
	w := start(t)
	dir := filepath.Join(w.Home.Dir, "unknown")
	apitest.WriteFile(t, filepath.Join(dir, "notes.txt"), "")
	s := w.OpenIn(w.Project(dir), body{"prompt": "hello"})
	s.Becomes("activity", "waiting", "waitingFor", "trust")
	if early := w.Model.Requests(); len(early) > 0 {
		t.Errorf("the model was sent %+v", early)
	}
	s.Choose("trust", "Trust folder (unknown)")
	s.Answered("hello")
	w.Indexed(s.Link(""), "userPrompts", "1", "cwd", dir)
	if all := w.Model.Requests(); len(all) != 1 {
		t.Errorf("the model was sent %+v", all)
	}
}

func TestPromptsArriveAlthoughTheTitleIsHidden(t *testing.T) {
	w := start(t)
	settings := filepath.Join(w.Home.GeminiRoot, "settings.json")
	withoutTitle := strings.Replace(apitest.ReadFile(t, settings), "{", `{"ui":{"hideWindowTitle":true},`, 1)
	apitest.WriteFile(t, settings, withoutTitle)
	s := w.Open(body{"prompt": "first"})
	s.Shows("Mock reply")
	s.Submit("second")
	w.Indexed(s.Link(""), "userPrompts", "2", "assistantMsgs", "2")
	expect(t, s.Now(), "activity", "null")
}

func TestASignedOutGeminiAsksToSignIn(t *testing.T) {
	w := start(t)
	settings := filepath.Join(w.Home.GeminiRoot, "settings.json")
	apitest.WriteFile(t, settings, `{"privacy":{"usageStatisticsEnabled":false}}`)
	s := w.Open(body{"prompt": "hello"})
	s.Asks("sign_in", "API Key")
	s.Becomes("activity", "waiting", "waitingFor", "startup")
	s.Refuses("not yet", "waiting")
}
