package remote

import (
	"bytes"
	"cmp"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/google/uuid"

	"commander/relay/internal/agent"
	"commander/relay/internal/agent/registry"
	"commander/relay/internal/host/protocol"
	"commander/relay/internal/machine/line"
	"commander/shared/fault"
	"commander/shared/model"
	"commander/shared/version"
)

// This file makes what a machine has sent fit to be recorded and shown: bounded, and of values that the server knows.

// The most that is taken from a machine.
const (
	longestPath = 4096
	longestWord = 200
	longestText = 4 << 10
	mostRoots   = 64
	mostAgents  = 200
	mostHolders = 2000
	// mostRuns is of one session, which has two while one replaces the other.
	mostRuns = 8
	// mostCount keeps a run's counters within what Postgres adds up.
	mostCount = 1 << 30
)

var agentName = regexp.MustCompile(`^[a-z][a-z0-9_-]{0,39}$`)

func isPath(sent string) bool {
	return path.IsAbs(sent) && path.Clean(sent) == sent && sent == line.Text(sent, longestPath)
}

// word returns a short text without control characters.
func word(sent string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return -1
		}
		return r
	}, line.Text(sent, longestWord))
}

// among returns sent if it is one of the values that this server knows, and otherwise "".
func among(sent string, known ...string) string {
	if slices.Contains(known, sent) {
		return sent
	}
	return ""
}

func clamp[T cmp.Ordered](value, least, most T) T { return min(max(value, least), most) }

// keepFirst returns up to most of the items that are good.
func keepFirst[T any](items []T, most int, isGood func(T) bool) []T {
	good := slices.DeleteFunc(items, func(item T) bool { return !isGood(item) })
	return notNil(good[:min(len(good), most)])
}

func checkGreeting(g Greeting) (Greeting, error) {
	g.Version = word(g.Version)
	g.Hostname = word(g.Hostname)
	g.Platform = word(g.Platform)
	if g.Protocol < OldestProtocol {
		return g, fault.Conflict("the machine has Commander %s, which is too old for this server's %s; "+
			"upgrade it there", g.Version, version.Version).WithCode("machine_too_old")
	}
	layout := &g.Layout
	// A newer machine may have agents that this server has not heard of.
	layout.Roots = keepFirst(layout.Roots, mostRoots, func(r agent.Root) bool {
		a := registry.Named(r.Agent)
		return a != nil && a.Traits().HasAccounts() && isPath(r.Path) && r.Name == word(r.Name)
	})
	layout.Journaled = keepFirst(layout.Journaled, mostAgents, isOwnAgent)
	layout.AgentWorktrees = keepFirst(layout.AgentWorktrees, mostRoots, isPath)
	if len(layout.Roots) == 0 || !isPath(layout.Worktrees) {
		return g, fault.Conflict("the machine names no folder for its agents; check its --root flags")
	}
	return g, nil
}

func isOwnAgent(name string) bool { return agentName.MatchString(name) && registry.Named(name) == nil }

func checkStatus(s Status) Status {
	const most = 1 << 16
	s.Load = clamp(s.Load, 0, most)
	s.CPUs = clamp(s.CPUs, 0, most)
	s.Agents = keepFirst(s.Agents, mostAgents, agentName.MatchString)
	slices.SortFunc(s.Redrawn, func(a, b uuid.UUID) int { return bytes.Compare(a[:], b[:]) })
	s.Redrawn = slices.Compact(s.Redrawn)
	return s
}

func checkAgents(list model.Agents) model.Agents {
	surfaces := []string{model.Terminal, model.Chat}
	isSurface := func(name string) bool { return slices.Contains(surfaces, name) }
	isWellNamed := func(a model.Agent) bool { return agentName.MatchString(a.Name) }
	list.Agents = keepFirst(list.Agents, mostAgents, isWellNamed)
	for i := range list.Agents {
		a := &list.Agents[i]
		a.Title, a.Version = word(a.Title), word(a.Version)
		a.Surfaces = keepFirst(a.Surfaces, len(surfaces), isSurface)
		a.Modes, a.Models = notNil(a.Modes), notNil(a.Models)
	}
	list.Problems = notNil(list.Problems)
	return list
}

// notNil returns a copy that is [] in JSON, and never null.
func notNil[T any](items []T) []T { return append([]T{}, items...) }

// checkRun returns a run as it may be recorded. clock is the machine's own time as it sent that.
func checkRun(r protocol.Run, clock time.Time) protocol.Run {
	outcomes := []string{model.Done, model.Failed, model.Interrupted}
	r.Activity = among(r.Activity, model.Working, model.Waiting, model.Idle)
	r.LastOutcome = among(r.LastOutcome, outcomes...)
	r.Unread = among(r.Unread, outcomes...)
	for i, event := range r.LastMissed {
		r.LastMissed[i] = among(event, model.Waiting, model.Done, model.Failed)
	}
	for _, counter := range []*int{&r.Moves, &r.Turns, &r.Missed, &r.Marks, &r.Uses} {
		*counter = clamp(*counter, 0, mostCount)
	}
	t := &r.Tuning
	for _, text := range []*string{
		&r.Program, &r.HostVersion, &r.WaitingFor, &r.RequestID, &r.Model, &r.PermissionMode,
		&t.Sandbox, &t.Approval, &t.Reviewer, &t.Profile, &t.Effort,
	} {
		*text = word(*text)
	}
	r.Cwd = line.Text(r.Cwd, longestPath)
	r.LastWords = line.Text(r.LastWords, longestText)
	if r.Cols != 0 || r.Rows != 0 {
		r.Cols, r.Rows = model.ClampSize(r.Cols, r.Rows)
	}
	if !r.WorkedAt.IsZero() { // the two clocks may differ by any amount
		ago := max(clock.Sub(r.WorkedAt), 0)
		r.WorkedAt = time.Now().Add(-ago)
	}
	if r.Request != nil {
		r.Request.Options = notNil(r.Request.Options)
	}
	r.Failure = checkFailure(r.Failure)
	r.Allowances = checkAllowances(r.Allowances)
	r.Ending = checkEnding(r.Ending)
	return r
}

func checkEnding(e *model.Ending) *model.Ending {
	if e == nil {
		return nil
	}
	reason := among(e.Reason, model.Stopped, model.Parked, model.Trashed)
	e.Reason = cmp.Or(reason, model.Exited)
	e.Message = line.Text(e.Message, longestText)
	if e.ExitCode != nil {
		*e.ExitCode = clamp(*e.ExitCode, -1, math.MaxUint16)
	}
	return e
}

// checkFailure leaves the times as they are, since a failure that differs from the last one is news.
func checkFailure(e *model.TurnError) *model.TurnError {
	const highestStatus = 999
	if e == nil {
		return nil
	}
	kind := among(e.Kind, model.UsageLimit, model.Overloaded, model.SignedOut, model.ContextFull)
	e.Kind = cmp.Or(kind, model.OtherFailure)
	e.Message = line.Text(e.Message, longestText)
	e.Status = clamp(e.Status, 0, highestStatus)
	return e
}

func checkAllowances(all *model.Allowances) *model.Allowances {
	const mostLimits = 8
	const longestPeriod = 366 * 24 * 60 // a year, in minutes
	if all != nil {
		all.Limits = keepFirst(all.Limits, mostLimits, func(a model.Allowance) bool {
			return a.Minutes > 0 && a.Minutes <= longestPeriod && a.UsedPercent >= 0
		})
	}
	return all
}

func checkScreen(s model.Screen) model.Screen {
	s.Text = line.Text(s.Text, line.MaxValue)
	s.Cols, s.Rows = model.ClampSize(s.Cols, s.Rows)
	return s
}

// checkHolders keeps those that are whole, and that name none but the machine's own sessions.
func checkHolders(sent []model.Holder, isOwn func(session uuid.UUID) bool) []model.Holder {
	holders := keepFirst(sent, mostHolders, func(h model.Holder) bool {
		if h.SessionID != nil {
			return h.Kind == model.HeldBySession && isOwn(*h.SessionID)
		}
		return h.Kind == model.HeldByDaemon || h.Kind == model.HeldByTerminal
	})
	for i, h := range holders {
		holders[i] = model.Holder{
			Conversation: h.Conversation,
			Kind:         h.Kind,
			SessionID:    h.SessionID,
			PID:          h.PID,
			Cwd:          line.Text(h.Cwd, longestPath),
			Root:         line.Text(h.Root, longestPath),
			Short:        word(h.Short),
			CLIVersion:   word(h.CLIVersion),
		}
	}
	return holders
}

// isEntryName refuses a name that would lead a walk anywhere but one level down.
func isEntryName(name string) bool {
	const longest = 1024
	if name == "" || name == "." || name == ".." {
		return false
	}
	return len(name) <= longest && !strings.ContainsAny(name, "/\x00")
}
