package cli

import (
	"os"
	"path/filepath"
	"testing"

	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
)

func TestPlainTimesBecomeCronLines(t *testing.T) {
	for _, c := range [][3]string{
		{"9:30", "", "30 9 * * *"},
		{"09.05", "Weekdays", "5 9 * * mon-fri"},
		{"6 PM", "Monday, thu", "0 18 * * mon,thu"},
		{"12:15am", "weekends", "15 0 * * sat,sun"},
		{"7", "tue-fri", "0 7 * * tue-fri"},
	} {
		line, err := cronOf(c[0], c[1])
		must.Succeed(t, err)
		equal(t, line, c[2])
	}
}

func TestAScheduleIsMadeRunChangedAndDeleted(t *testing.T) {
	u := newUser(t).with("TZ=Asia/Tokyo", "COMMANDER_MODEL=not-for-schedules")
	const agents = "[script]\ncommand = ['sh', '-c']\nprompt = ['{prompt}']\n"
	must.Succeed(t, os.WriteFile(filepath.Join(u.Config.DataDir, "agents.toml"), []byte(agents), 0o600))
	u.fails(exitUsage, "say when", "schedule", "add", "true")
	u.fails(exitUsage, "not a time of day", "schedule", "add", "--at", "25:00", "true")
	u.fails(exitUsage, "never fires", "schedule", "add", "--cron", "0 0 30 2 *", "true")

	made := u.run("schedule", "add", "--at", "7:30", "--on", "weekdays", "-a", "script", "--name", "Digest",
		"read line")
	contains(t, made, "30 7 * * mon-fri in Asia/Tokyo", "07:30 JST, ")
	equal(t, u.run("__complete", "schedule", "run", "Dig"), "Digest\t30 7 * * mon-fri in Asia/Tokyo")

	session := u.run("schedule", "run", "digest")
	u.fails(exitFailed, "still going", "schedule", "run", "Digest")
	contains(t, u.run("schedule", "show", "Digest"), "\tskipped\t\tby hand; the last run", "\trunning\t"+session)

	u.run("schedule", "pause", "Digest")
	contains(t, u.run("schedule"), "Digest\t30 7 * * mon-fri\tpaused\tskipped\tread line")
	apitest.Expect(t, u.piping("echo new\n").json("schedule", "set", "Digest", "-w", "--prompt", "-"),
		"worktree", "true", "prompt", "echo new", "agent", "script", "model", "", "paused", "true")
	apitest.Expect(t, u.json("schedule", "set", "Digest", "--no-worktree"), "worktree", "false")
	apitest.Expect(t, u.json("schedule", "resume", "Digest"), "paused", "false")

	u.run("schedule", "add", "--name", "Recall", "--at", "6am", "-a", "claude", "--commander-tools", "history",
		"Recall")
	apitest.Expect(t, u.json("schedule", "set", "Recall", "--history-scope", "all"),
		"commanderTools", "history", "historyScope", "all")

	u.run("persona", "add", "tidy")
	u.run("schedule", "set", "Digest", "--persona", "tidy")
	u.run("persona", "rm", "tidy")
	_, told, _ := u.try("inbox")
	contains(t, told, "Digest: the schedule's persona tidy has been deleted")
	u.run("schedule", "rm", "Digest")
	u.fails(exitNotFound, "no schedule", "schedule", "show", "Digest")
}
