package model

import (
	"time"

	"github.com/google/uuid"
)

// FolderMark is how a project's folder looked when it was last used.
type FolderMark struct {
	Device     uint64 `json:"device"`
	Inode      uint64 `json:"inode"`
	Empty      bool   `json:"empty"`
	MountPoint bool   `json:"mountPoint"`
}

// Project is one working directory on one node.
type Project struct {
	ID        uuid.UUID  `json:"id"`
	Name      string     `json:"name"`
	Path      string     `json:"path"`
	Node      string     `json:"node"`
	Parent    *uuid.UUID `json:"parent,omitempty" doc:"For a git worktree, its repository's project"`
	Base      string     `json:"base,omitempty" doc:"For a worktree made here, the branch or commit that it was made from"`
	Muted     bool       `json:"muted" doc:"Its sessions, and those of its worktrees, raise no alerts"`
	Defaults  Defaults   `json:"defaults"`
	CreatedAt time.Time  `json:"createdAt"`

	Scripts       Scripts `json:"scripts" doc:"A worktree also has those of its repository"`
	CheckEachTurn bool    `json:"checkEachTurn" doc:"Its worktrees are checked after each turn"`
	SeenProposal  string  `json:"-"` // the digest of the last [Proposal] that the user answered

	AutoCarryOn int `json:"autoCarryOn,omitempty" doc:"How many times in a row its sessions, and its worktrees', carry on by themselves after a limit or an overload"`

	Folder *FolderMark `json:"-"` // nil until it has been seen
}

// Options say what a session runs. A request for a session carries them, and
// so do a project's defaults.
type Options struct {
	Agent          string   `json:"agent,omitempty" doc:"One of those in GET /api/agents"`
	Surface        string   `json:"surface,omitempty" enum:"terminal,chat"`
	Account        string   `json:"account,omitempty" maxLength:"100" doc:"The name of one of the agent's accounts"`
	Model          string   `json:"model,omitempty" maxLength:"200"`
	PermissionMode string   `json:"permissionMode,omitempty" maxLength:"100"`
	Args           []string `json:"args,omitempty" maxItems:"64" doc:"Extra arguments for the CLI"`
	Persona        string   `json:"persona,omitempty" maxLength:"100" doc:"One of those in GET /api/personas, which fills in the other options; or none"`
	Tools
}

// Defaults fill in what a request for a session leaves out.
type Defaults struct {
	Options
	Birth string `json:"birth,omitempty" enum:"auto,blank"`
}

// IsUnmountedSince reports whether a folder looks like the bare mount point of the one that was there. Another device
// or inode alone proves nothing: a reboot, a restore or a fresh clone changes them too.
func (m FolderMark) IsUnmountedSince(was FolderMark) bool {
	if was.Device == m.Device && was.Inode == m.Inode {
		return false
	}
	lostItsMount := was.MountPoint && !m.MountPoint
	lostItsFiles := !was.Empty && m.Empty
	return lostItsMount || lostItsFiles
}
