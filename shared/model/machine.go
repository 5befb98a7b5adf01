package model

import (
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/google/uuid"

	"commander/shared/fault"
)

// Machine is what is known of a node that has no server of its own, and is served by another over a link.
type Machine struct {
	Server string `json:"server" doc:"The node that serves it, or last did"`
	SSH    string `json:"ssh,omitempty" doc:"The target that its server dials. Absent for a machine that has joined, which dials the server"`

	Platform    string   `json:"platform" doc:"Such as linux/amd64"`
	Agents      []string `json:"agents" nullable:"false" doc:"Those that are installed"`
	RoundTripMS float64  `json:"roundTripMs"`
	Load        float64  `json:"load" doc:"Its load average over a minute"`
	CPUs        int      `json:"cpus"`
	Problem     string   `json:"problem,omitempty" doc:"Why it has no link, if that is known"`
}

// NodeInvite lets one machine join.
type NodeInvite struct {
	Code      string    `json:"code"`
	Command   string    `json:"command" doc:"What to run on the machine"`
	ExpiresAt time.Time `json:"expiresAt"`
	Warning   string    `json:"warning,omitempty" doc:"Why the command may not work from another machine"`
}

// Joining is a machine's request to join.
type Joining struct {
	Code     string    `json:"code" maxLength:"200"`
	Name     string    `json:"name" maxLength:"200" doc:"A name in the invitation wins over it"`
	Instance uuid.UUID `json:"instance" doc:"Names its data directory"`
	// The machine makes its own, so that a request whose answer was lost can be repeated.
	Credential string `json:"credential" minLength:"32" maxLength:"200" doc:"A random secret, with which it will open its links"`
}

// Joined answers a [Joining].
type Joined struct {
	Name string `json:"name"`
}

// LinkTarget says where a machine that has joined is to open its link.
type LinkTarget struct {
	URL string `json:"url" doc:"A node's address, or empty for the one that was asked"`
}

// NewMachine is a request to reach a machine over SSH.
type NewMachine struct {
	SSH     string `json:"ssh" maxLength:"300" doc:"A target as ssh takes it, such as user@box"`
	Name    string `json:"name,omitempty" maxLength:"200" doc:"Defaults to the target's host"`
	Install bool   `json:"install,omitempty" doc:"Put Commander in the user's home there, if it lacks this version"`
	Archive string `json:"archive,omitempty" maxLength:"4096" doc:"A release archive on the server, for a machine of another platform"`
	Server  string `json:"server,omitempty" maxLength:"200" doc:"The node that dials. Defaults to the one that is asked, or to any that is up"`
}

// CarryRequest asks to go on with a session on another machine.
type CarryRequest struct {
	Node      string     `json:"node" maxLength:"200"`
	ProjectID *uuid.UUID `json:"project_id,omitempty" doc:"The repository there. Defaults to the project that shares commits with the session's"`
	Fork      bool       `json:"fork,omitempty" doc:"Go on with a copy of the conversation, and leave the session running. Otherwise it is stopped"`
}

// CodeNodeDown is the code of a refusal for a node that cannot be reached.
const CodeNodeDown = "node_down"

// CodeMachineRemoved is the code of a refusal of a machine's credential.
const CodeMachineRemoved = "machine_removed"

// ErrUnreachable refuses what needs a machine that has no link. Nothing was sent to it.
func ErrUnreachable(machine string) error {
	return fault.Unavailable("the machine %q cannot be reached, and its agents go on without a link; "+
		"try again once it is back", machine).WithCode(CodeNodeDown)
}

// MachineName returns a name as people type it, or refuses it.
func MachineName(typed string) (string, error) {
	const longest = 64
	name := strings.TrimSpace(typed)
	isAwkward := func(r rune) bool { return !unicode.IsPrint(r) || r == '/' }
	isBlank := strings.Trim(name, ".") == "" // dots alone would not survive in a URL's path
	if isBlank || utf8.RuneCountInString(name) > longest || strings.ContainsFunc(name, isAwkward) {
		return "", fault.Invalid("%.100q cannot be a machine's name; use up to %d characters, without a slash",
			typed, longest)
	}
	return name, nil
}
