package cli

import (
	"os"
	"path/filepath"
	"testing"

	"commander/relay/internal/testing/must"
)

func TestChangesAreReviewedByCommandsAlone(t *testing.T) {
	u := newUser(t)
	u.run("new", "--name", "api", "--wait", "RUN: seq 101 105 >numbers; echo x >extra")
	contains(t, u.run("inbox"), "\tapi\t", "\tdone\t2 files +6 -0\t")
	contains(t, u.json("inbox").Get("0.reply").Str, "Done with the tools.")

	u.run("review", "viewed", "api", "extra")
	u.run("review", "comment", "api", "numbers:2-3", "first try")
	u.run("review", "comment", "api", "extra", "Not needed")
	u.run("review", "edit", "api", "2", "Too", "many")
	contains(t, u.run("review", "api"), "extra\tuntracked\t1\t0\tviewed\n", "2. numbers:2-3\n   Too many")
	contains(t, u.run("__complete", "revert", "api", "num"), "numbers\tuntracked")
	u.run("review", "rm", "api", "1")
	u.fails(2, "no line 9", "review", "comment", "api", "numbers:9", "x")

	u.run("review", "send", "api", "--wait")
	contains(t, u.Home.Claude.Wait(t, "Too many").Prompt, "1. numbers:2-3\n> 102\n> 103\n")
	u.fails(2, "no comment", "review", "send", "api")

	u.writeInRepo("numbers", "101\n102\n103\n104\nlast\n")
	contains(t, u.run("diff", "api", "--since-review", "-U1"), "@@ -4,2 +4,2 @@")
	u.run("review", "done", "api")

	u.run("revert", "api", "extra")
	equal(t, u.run("review", "api", "--since", "review"), "extra\tdeleted\t0\t1\t")
	u.run("revert", "api", "--undo")
	content, err := os.ReadFile(filepath.Join(u.Home.Repo, "extra"))
	must.Succeed(t, err)
	equal(t, string(content), "x\n")
}
