package cli

import (
	"os"
	"path/filepath"
	"testing"

	"commander/relay/internal/server/node"
	"commander/relay/internal/testing/must"
	"commander/relay/internal/testing/testkit"
)

func TestDoctorReportsWhatTheNodeFindsAndNotWhatItsOwnShellDoes(t *testing.T) {
	bin := t.TempDir()
	must.Succeed(t, os.WriteFile(bin+"/codex", []byte("#!/usr/bin/env node\n"), 0o700))
	must.Succeed(t, os.WriteFile(bin+"/git", []byte("#!/bin/sh\necho the service has this one\n"), 0o700))
	u := newUser(t, func(cfg *node.Config, _ *testkit.Home) {
		cfg.Env = cfg.Env.With("PATH", bin).With("XPC_SERVICE_NAME", "commander.serve")
	})
	guarded := filepath.Join(u.Home.Dir, "Documents", "shop")
	must.Succeed(t, os.MkdirAll(guarded, 0o700))
	u.Project(guarded)

	out, _, code := u.try("doctor")
	equal(t, code, exitFailed)
	contains(t, out,
		"failed\tclaude\tthis shell has ~/bin/claude, but the PATH of the node one is "+bin,
		"failed\tcodex\ton one: "+bin+"/codex does not run (/usr/bin/env: ",
		"ok\tgit\tthe service has this one",
		"warning\tprivacy\t"+guarded+" on one: macOS holds",
	)

	// From another node, the question is sent on.
	other := u.Beside("two")
	equal(t, other.Get("/api/nodes/one/checkup").Get("searchPath").Str, bin)

	out = u.run("doctor", "--token", u.NewToken("viewer").Token)
	contains(t, out, "note\tagents\tthose on one were not checked")
}
