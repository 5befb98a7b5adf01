package installed_test

import (
	"regexp"
	"testing"

	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/testkit"
)

var shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")

func TestGettingStartedLeadsFromInstallingToAMerge(t *testing.T) {
	u := newNewcomer(t)
	if err := u.SeedCorpus(); err != nil {
		t.Fatal(err)
	}
	write := testkit.Call{Tool: "Bash", Input: apitest.Body{"command": "scripted 'echo hello >greeting.txt'"}}
	u.Claude.Script("Add a file greeting.txt that says hello", write)

	var script string
	page := apitest.ReadFile(t, checkout()+"/docs/getting-started.md")
	for _, block := range shellBlock.FindAllStringSubmatch(page, -1) {
		script += block[1]
	}
	printed := u.expect(script, 0, "http://127.0.0.1:7420/#", "Agents: Claude, Codex", "+hello", "has shut down")
	if !regexp.MustCompile(`History: [1-9]\d* conversations`).MatchString(printed) {
		t.Errorf("the first start found no history:\n%s", printed)
	}
	u.expect("git show main:greeting.txt", 0, "hello")
}

func TestTheReferenceHasEveryCommandAndFlag(t *testing.T) {
	u := newNewcomer(t)
	u.install()
	if u.expect("commander reference markdown", 0) != apitest.ReadFile(t, checkout()+"/docs/reference/commands.md") {
		t.Error("docs/reference/commands.md is out of date; run `make reference`")
	}
}
