package codex

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/google/uuid"

	"commander/relay/internal/agent"
	"commander/shared/model"
)

// Codex's sandboxes, and the approval policies that have a flag.
const (
	readOnly       = "read-only"
	workspaceWrite = "workspace-write"
	fullAccess     = "danger-full-access"
	onRequest      = "on-request"
	never          = "never"
)

// A permission mode names one sandbox or one approval policy. The session's tuning has the rest.
var (
	sandboxes = []string{readOnly, workspaceWrite, fullAccess}
	approvals = []string{onRequest, never}
	modes     = slices.Sorted(slices.Values(slices.Concat(sandboxes, approvals, []string{"default"})))
)

var (
	modelFlags    = agent.Flags{Valued: []string{"--model", "-m"}}
	bypassFlags   = agent.Flags{Bare: []string{"--dangerously-bypass-approvals-and-sandbox", "--yolo"}}
	sandboxFlags  = agent.Flags{Valued: []string{"--sandbox", "-s"}, Bare: []string{"--full-auto", "--approve-for-me"}}
	approvalFlags = agent.Flags{Valued: []string{"--ask-for-approval", "-a"}}
	worktreeFlags = agent.Flags{Bare: []string{"--worktree"}}
)

// tuningOf returns a launch's tuning, with its permission mode in it.
func tuningOf(l agent.Launch) model.Tuning {
	t := l.Tuning
	if slices.Contains(sandboxes, l.PermissionMode) {
		t.Sandbox, t.Profile = l.PermissionMode, ""
	}
	if slices.Contains(approvals, l.PermissionMode) {
		t.Approval = l.PermissionMode
	}
	return t
}

// settingArgs returns the arguments for a launch's settings, then those of its extra ones that do not undo them.
// A fork inherits only some of them by itself.
func settingArgs(l agent.Launch) []string {
	t := tuningOf(l)
	extra := l.Args
	if l.Model != "" {
		extra = modelFlags.Strip(extra)
	}
	if l.PermissionMode != "" {
		extra = bypassFlags.Strip(extra)
	}
	if t.Sandbox != "" || t.Profile != "" {
		extra = sandboxFlags.Strip(extra)
	}
	if t.Approval != "" {
		extra = approvalFlags.Strip(extra)
	}
	if l.Placed {
		extra = worktreeFlags.Strip(extra)
	}
	approval := config("approval_policy", t.Approval)
	if slices.Contains(approvals, t.Approval) {
		approval = agent.Flag("--ask-for-approval", t.Approval)
	}
	return slices.Concat(
		agent.Flag("--model", l.Model),
		agent.Flag("--sandbox", t.Sandbox),
		approval,
		extra,
		// After the extra ones, since the last value of a key wins.
		config("approvals_reviewer", t.Reviewer),
		config("default_permissions", t.Profile),
		config("model_reasoning_effort", t.Effort),
	)
}

// config returns the arguments that give a setting a text, or none for an empty one.
func config(key, value string) []string {
	if value == "" {
		return nil
	}
	return []string{"-c", key + "=" + tomlString(value)}
}

// tomlString quotes any text as TOML, which lacks some of Go's escapes. Codex takes a value that it cannot parse
// literally, backslashes and all.
func tomlString(text string) string {
	var quoted strings.Builder
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			quoted.WriteString(`\` + string(r))
		case r == '\n':
			quoted.WriteString(`\n`)
		case unicode.IsControl(r):
			fmt.Fprintf(&quoted, `\u%04x`, r)
		default:
			quoted.WriteRune(r)
		}
	}
	return `"` + quoted.String() + `"`
}

// Chooses implements [agent.Adjustable].
func (Agent) Chooses(args []string) (model, mode bool) {
	return modelFlags.In(args), bypassFlags.In(args) || sandboxFlags.In(args) || approvalFlags.In(args)
}

// Consistent implements [agent.Adjustable].
func (Agent) Consistent(o model.Options) error {
	var modeFlags agent.Flags
	if slices.Contains(sandboxes, o.PermissionMode) {
		modeFlags = sandboxFlags
	} else if slices.Contains(approvals, o.PermissionMode) {
		modeFlags = approvalFlags
	}
	return cmp.Or(modelFlags.Agree(o.Args, o.Model), modeFlags.Agree(o.Args, o.PermissionMode))
}

// Unconfined implements [agent.Adjustable].
func (Agent) Unconfined(mode string) bool { return mode == fullAccess }

// Transcript implements [agent.Adjustable]. A rewind starts another file, so the newest is the one.
func (Agent) Transcript(root agent.Root, conversation uuid.UUID, _ string) string {
	var firstDay string
	if conversation.Version() == 7 { // it has its time in it; the folders are named in any time zone
		began := time.Unix(conversation.Time().UnixTime())
		firstDay = began.AddDate(0, 0, -2).Format("sessions/2006/01/02")
	}
	files := os.DirFS(root.Path)
	days, _ := fs.Glob(files, "sessions/*/*/*") // the patterns are well formed
	for _, day := range slices.Backward(days) {
		if day < firstDay {
			break
		}
		if found, _ := fs.Glob(files, day+"/rollout-*-"+conversation.String()+"*.jsonl"); len(found) > 0 {
			return filepath.Join(root.Path, found[len(found)-1])
		}
	}
	return ""
}
