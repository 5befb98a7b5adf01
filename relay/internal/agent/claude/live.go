package claude

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"

	"github.com/google/uuid"

	"commander/relay/internal/agent"
	"commander/relay/internal/host/proc"
	"commander/relay/internal/host/surface"
	"commander/shared/model"
)

// identity is a process as the CLI's files name it.
type identity struct {
	PID       int    `json:"pid"`
	ProcStart string `json:"procStart"`
}

func (id identity) running() (proc.Process, bool) { return proc.Running(id.PID, id.ProcStart) }

// state is sessions/<pid>.json, which a killed CLI leaves behind.
type state struct {
	identity
	SessionID   uuid.UUID `json:"sessionId"`
	Cwd         string    `json:"cwd"`
	Kind        string    `json:"kind"`
	Version     string    `json:"version"`
	Status      string    `json:"status"`
	JobID       string    `json:"jobId"`
	ParkedJobID string    `json:"parkedJobId"` // the worker that it handed its conversation to
	Spare       bool      `json:"spare"`

	session int // the process's
}

// rosterEntry leaves out the roster's secrets, so that they are never held.
type rosterEntry struct {
	identity
	ReplPID    int    `json:"replPid"`
	SessionID  string `json:"sessionId"`
	Cwd        string `json:"cwd"`
	CLIVersion string `json:"cliVersion"`
	Dispatch   struct {
		Source string `json:"source"`
	} `json:"dispatch"`
}

// shortID keeps what a file says from becoming a flag.
var shortID = regexp.MustCompile(`^\w[\w-]*$`)

func readJSON(file string, into any) error {
	data, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	// A field that another version writes as another type is left out, and the rest is still read.
	err = json.Unmarshal(data, into)
	if _, partly := errors.AsType[*json.UnmarshalTypeError](err); partly {
		return nil
	}
	return err
}

// stateOf returns the state of the CLI that is running under pid.
func stateOf(root agent.Root, pid int) (state, bool) {
	var s state
	file := filepath.Join(root.Path, "sessions", strconv.Itoa(pid)+".json")
	if err := readJSON(file, &s); err != nil || s.PID != pid {
		return state{}, false
	}
	p, ok := s.running()
	s.session = p.Session
	return s, ok
}

// states returns those of all the CLIs that are running on a root.
func states(root agent.Root) []state {
	entries, _ := os.ReadDir(filepath.Join(root.Path, "sessions"))
	var all []state
	for _, e := range entries {
		var pid int
		if _, err := fmt.Sscanf(e.Name(), "%d.json", &pid); err != nil {
			continue
		}
		if s, ok := stateOf(root, pid); ok {
			all = append(all, s)
		}
	}
	return all
}

// roster returns the workers that are really running, spares included, by short id.
func roster(root agent.Root) (map[string]rosterEntry, error) {
	var r struct {
		Workers map[string]rosterEntry `json:"workers"`
	}
	file := filepath.Join(root.Path, "daemon", "roster.json")
	if err := readJSON(file, &r); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s cannot be read, so background workers are known only by their own state files: %w",
			file, err)
	}
	for short, w := range r.Workers {
		if _, ok := w.running(); !ok {
			delete(r.Workers, short)
		}
	}
	return r.Workers, nil
}

// workers returns the users' background workers by short id. A worker's own
// state wins over the roster, which lags behind /clear and can be torn.
func workers(root agent.Root, all []state) (map[string]state, error) {
	entries, err := roster(root)
	found := map[string]state{}
	for short, w := range entries {
		id, parseErr := uuid.Parse(w.SessionID)
		if parseErr != nil || w.Dispatch.Source == "spare" || !shortID.MatchString(short) {
			continue
		}
		own, ok := stateOf(root, w.ReplPID)
		if !ok {
			own = state{identity: w.identity, SessionID: id}
		}
		own.Cwd = cmp.Or(w.Cwd, own.Cwd)
		own.Version = cmp.Or(w.CLIVersion, own.Version)
		found[short] = own
	}
	for _, s := range all {
		_, isListed := entries[s.JobID]
		isWorker := s.Kind == "bg" && !s.Spare && shortID.MatchString(s.JobID)
		if isWorker && !isListed {
			found[s.JobID] = s
		}
	}
	return found, err
}

// Holders implements [agent.Agent].
func (Agent) Holders(root agent.Root) ([]model.Holder, error) {
	all := states(root)
	background, err := workers(root, all)
	var holders []model.Holder
	add := func(kind, short string, s state) {
		holders = append(holders, model.Holder{
			Conversation: s.SessionID,
			Kind:         kind,
			Short:        short,
			PID:          s.PID,
			Cwd:          s.Cwd,
			CLIVersion:   s.Version,
			Root:         root.Path,
		})
	}
	for short, s := range background {
		add(model.HeldByDaemon, short, s)
	}
	for _, s := range all {
		if s.Kind != "bg" && s.ParkedJobID == "" {
			add(model.HeldByTerminal, "", s)
		}
	}
	return holders, err
}

var activities = map[string]surface.Report{
	"idle":    {Activity: model.Idle},
	"shell":   {Activity: model.Idle}, // only background commands are left
	"busy":    {Activity: model.Working},
	"waiting": {Activity: model.Waiting, WaitingFor: "input"},
}

// Observe implements [agent.Agent].
func (Agent) Observe(p agent.Process) surface.Report {
	root := p.Launch.Root
	s := ownState(root, p.PID)
	if short := cmp.Or(s.ParkedJobID, p.Launch.Worker); short != "" {
		background, _ := workers(root, states(root)) // Holders reports a torn roster
		s = background[short]
	}
	report := activities[s.Status]
	report.Conversation = s.SessionID
	return report
}

// ownState returns the state of the CLI that leader is or, if leader is a
// wrapper, started. A CLI that runs as a tool command is in another session.
func ownState(root agent.Root, leader int) state {
	if s, ok := stateOf(root, leader); ok {
		return s
	}
	var found []state
	for _, s := range states(root) {
		if s.session == leader {
			found = append(found, s)
		}
	}
	if len(found) != 1 {
		return state{}
	}
	return found[0]
}

// Daemons implements [agent.Agent].
func (Agent) Daemons(root agent.Root) proc.Spared {
	var spared proc.Spared
	var daemon identity
	if readJSON(filepath.Join(root.Path, "daemon.lock"), &daemon) == nil {
		if _, ok := daemon.running(); ok {
			spared.PIDs = append(spared.PIDs, daemon.PID)
		}
	}
	entries, _ := roster(root) // Holders reports a torn roster
	for _, w := range entries {
		spared.PIDs = append(spared.PIDs, w.PID)
	}
	for _, s := range states(root) {
		if s.Kind == "bg" { // its tool commands carry its pid, even once they have lost their parent
			spared.PIDs = append(spared.PIDs, s.PID)
			spared.Env = append(spared.Env, "CLAUDE_PID="+strconv.Itoa(s.PID))
		}
	}
	return spared
}
