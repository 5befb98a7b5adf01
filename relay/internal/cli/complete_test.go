package cli

import (
	"os"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"commander/relay/internal/testing/must"
)

func TestTabCompletesCommandsFlagsAndSessionNames(t *testing.T) {
	u := newUser(t)
	s := u.shell("it's $(touch ran): one")
	s.Send("echo marker-$((1+1))")
	s.Shows("marker-2")
	for _, shell := range []struct {
		command []string
		setup   string
	}{
		{[]string{"bash", "--norc"}, `eval "$(commander completion bash)"`},
		{[]string{"zsh", "-f"}, `autoload compinit; compinit -u; eval "$(commander completion zsh)"`},
		{[]string{"fish", "--no-config"}, `commander completion fish | source`},
	} {
		t.Log(shell.command[0])
		w := u.window(150, 50, shell.command[0], shell.command[1:]...)
		w.press(shell.setup + "; printf 'ready%s\\n' 1\r")
		w.shows("ready1")
		w.press("commander scre\t")
		w.shows("commander screen")
		w.press("--js\t")
		w.shows("screen --json")
		w.press("it\t")
		w.shows("one")
		w.press("\r")
		w.shows("marker-2")
		w.press("commander usage --by=proj\t")
		w.shows("--by=project")
	}
	_, err := os.Stat(u.Home.Repo + "/ran")
	equal(t, os.IsNotExist(err), true)
}

func TestCompletionOffersOnlyNamesThatFitOneSession(t *testing.T) {
	u := newUser(t)
	a, b := u.shell("twin"), u.shell("twin")
	u.shell("single")
	equal(t, u.run("__complete", "stop", "single", ""), a.ID[:8]+"\ttwin\n"+b.ID[:8]+"\ttwin\nsingle\tshop-api, live")
	equal(t, u.with("COMMANDER_DATA_DIR=").run("__complete", "--data-dir", u.Config.DataDir, "ls", "-p", "sh"),
		"shop-api\t"+u.Home.Repo+" on one")
	u.Stop()
	equal(t, u.run("__complete", "attach", ""), "")
}

// noServer is a flag that stops completion before it looks for a server.
const noServer = "--server=ftp://none"

func TestCompletionOffersWhatTheGrammarShows(t *testing.T) {
	t.Parallel()
	parser, err := kong.New(&Commands{})
	must.Succeed(t, err)
	for typed, want := range map[string]string{
		"ref":              "", // reference is hidden
		"scr":              "screen scripts",
		"token re":         "revoke",
		"queue re":         "resume resend",
		"usage --by=m":     "--by=model",
		"usage --by c":     "conversation",
		"new --no-":        "--no-attach",
		"scripts --json=s": "",
	} {
		var offered []string
		for _, s := range completions(t.Context(), parser.Model.Node, strings.Fields(noServer+" "+typed)) {
			offered = append(offered, s.word)
		}
		if got := strings.Join(offered, " "); got != want {
			t.Errorf("%s: got %q, want %q", typed, got, want)
		}
	}
}
