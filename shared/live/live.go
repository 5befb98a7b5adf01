// Package live is the seam between the API and a node: what a route may ask of
// the machine that has the processes and the disk.
//
// The relay implements it, and the API calls it in-process. For any other node
// the API sends the caller's own request there, so that node checks the token
// itself and arrives at the same call. Errors meant for the caller are faults.
package live

import (
	"context"

	"github.com/google/uuid"

	"commander/shared/model"
	"commander/shared/store"
)

// Node is a node in this process: the server's own, or a machine to which it has a link.
type Node struct {
	Name       string
	Sessions   Sessions
	Requests   Requests
	Starts     Starts
	Folders    Folders
	History    History
	Tasks      Tasks
	Landing    Landing
	Scripts    Scripts
	Sources    Sources
	Worktrees  Worktrees
	Workspaces Workspaces
	Reviews    Reviews

	// SaveBrief writes a conversation's brief outside every workspace, and returns its path.
	SaveBrief func(conversation uuid.UUID, markdown string) (string, error)
	// SaveUpload writes a session's file outside every workspace, under a plain form of name, and returns its path.
	SaveUpload func(session uuid.UUID, name string, data []byte) (string, error)
	// ReadImage returns one of a session's uploads, if that is an image.
	ReadImage func(session uuid.UUID, path string) (Image, error)
	// TestAlert makes one attempt to send a target a test alert, and says why it failed.
	TestAlert func(ctx context.Context, target store.AlertTarget) error
	// Agents describes the agents. For their versions, it runs the programs that it has not yet tried.
	Agents func(ctx context.Context, withVersions bool) model.Agents
	// CheckPersona is [Sessions.Check] for options that a persona has filled in.
	CheckPersona func(p model.Persona, o model.Options) error
	// CheckUp tries what the node's sessions need.
	CheckUp func(ctx context.Context) (Checkup, error)
	// Shutdown parks every session, and has the node end once it has answered.
	Shutdown func(ctx context.Context) (Shutdown, error)
	// Sweep runs the node's clean-up once. It is safe to run twice at once.
	Sweep func(ctx context.Context) (Swept, error)
	// RunSchedule adds a run of a schedule now. Its state says whether it started.
	RunSchedule func(ctx context.Context, schedule uuid.UUID) (model.ScheduleRun, error)
	// Scrub, if set, deletes all else that the node has of purged conversations, such as briefs and uploads.
	Scrub func(ctx context.Context) error
	// RenewOwner, if set, puts a new owner's token in the data directory if the one there has been revoked.
	RenewOwner func(ctx context.Context) error

	// Carry goes on with a session on another node in this process, in a new worktree that has its work.
	Carry func(ctx context.Context, session uuid.UUID, req model.CarryRequest) (model.Session, error)
	// Served, if set, returns a machine to which this node has a link, or nil.
	Served func(name string) *Node
	// AddMachine reaches a machine over SSH, and returns its name once it is up. A machine's own node has none.
	AddMachine func(ctx context.Context, req model.NewMachine) (name string, err error)
}

// Sessions starts, drives and ends the node's processes.
type Sessions interface {
	// Check refuses options that no session could start with.
	Check(o model.Options) error
	// Birth says how Create would start req now.
	Birth(ctx context.Context, p model.Project, req NewSession) (model.Birth, error)
	// Create returns a session that is running. If it fails, there is no session.
	Create(ctx context.Context, p model.Project, req NewSession) (model.Session, error)
	// Revive starts a process for a session that has none, and otherwise does nothing.
	Revive(ctx context.Context, id uuid.UUID) error
	// Restart replaces the process, or returns [ErrNotLive].
	Restart(ctx context.Context, id uuid.UUID) error
	// Stop ends the process and all it started, and drops any plan to carry on. With neither, it returns [ErrNotLive].
	Stop(ctx context.Context, id uuid.UUID) error
	// Input gives the process text, or returns [ErrNotLive].
	Input(ctx context.Context, id uuid.UUID, text string, submit bool) error
	// Screen returns the visible text: the last there was, without a process.
	Screen(ctx context.Context, id uuid.UUID) (string, error)
	// Settle makes the process fit the session's row: it ends that of a trashed
	// session. It is idempotent.
	Settle(ctx context.Context, id uuid.UUID) error
}

// Folders reads the node's directories.
type Folders interface {
	// Resolve takes a path as people type it and returns the real path of that
	// directory, which exists.
	Resolve(path string) (string, error)
	// List returns the directories in path, or in the home directory for "".
	List(path string) (Listing, error)
}

// Swept is what a sweep did.
type Swept struct {
	Parked              []uuid.UUID `json:"parked" doc:"Sessions whose process was ended"`
	ScreensSaved        int         `json:"screensSaved"`
	SessionsPurged      int         `json:"sessionsPurged"`
	ConversationsPurged int         `json:"conversationsPurged"`
	SegmentsMerged      int         `json:"segmentsMerged"`
	FilesPacked         int         `json:"filesPacked" doc:"Small files that were moved to blobs which they share"`
}

// Add counts other into s.
func (s *Swept) Add(other Swept) {
	s.Parked = append(s.Parked, other.Parked...)
	s.ScreensSaved += other.ScreensSaved
	s.SessionsPurged += other.SessionsPurged
	s.ConversationsPurged += other.ConversationsPurged
	s.SegmentsMerged += other.SegmentsMerged
	s.FilesPacked += other.FilesPacked
}

// Shutdown is what a node did as it was told to shut down.
type Shutdown struct {
	Parked int `json:"parked" doc:"How many sessions had a process"`
}
