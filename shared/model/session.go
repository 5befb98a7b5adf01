package model

import (
	"cmp"
	"strings"
	"time"

	"github.com/google/uuid"
)

// The least and the greatest size of a terminal.
const (
	minCols, maxCols = 20, 500
	minRows, maxRows = 5, 200
)

// ClampSize returns the nearest size that a terminal may have.
func ClampSize(cols, rows int) (int, int) {
	return min(max(cols, minCols), maxCols), min(max(rows, minRows), maxRows)
}

// Screen is a terminal as it was last saved.
type Screen struct {
	Snapshot   []byte // redraws it, scrollback included
	Text       string
	Cols, Rows int
}

// A session's states.
const (
	StateOpen     = "open"
	StateArchived = "archived"
	StateTrashed  = "trashed"
)

// The states of a session's process. Stopped and Trashed are reasons for Exited.
const (
	Live    = "live"
	Exited  = "exited"
	Parked  = "parked"
	Stopped = "stopped"
	Trashed = "trashed"
)

// The ways a process starts. Auto is only ever asked for.
const (
	Auto   = "auto"
	Blank  = "blank"
	Resume = "resume"
	Fork   = "fork"
	Attach = "attach"
)

// The surfaces.
const (
	Terminal = "terminal"
	Chat     = "chat"
)

// What an agent is doing, and how its turn ended.
const (
	Working = "working"
	Waiting = "waiting"
	Idle    = "idle"

	Done        = "done"
	Failed      = "failed"
	Interrupted = "interrupted"
)

// Transcript is the [Session.LinkOrigin] of a link to a conversation that is
// known to have been written.
const Transcript = "transcript"

// Session is a tab: a name, a project and at most one process.
type Session struct {
	ID        uuid.UUID  `json:"id"`
	ProjectID uuid.UUID  `json:"project_id"`
	Link      *uuid.UUID `json:"claude_session_id" db:"claude_session_id" nullable:"true" doc:"The conversation, of any agent. It moves with the process."`
	Name      string     `json:"name"`
	Node      string     `json:"node"`
	WSURL     string     `json:"wsUrl" db:"-"`

	Server      string `json:"server,omitempty" doc:"The node that serves its machine, if that has no server of its own"`
	Unreachable bool   `json:"unreachable,omitempty" doc:"Its machine has no link. The rest is as it was last known"`

	Agent          string   `json:"agent"`
	Surface        string   `json:"surface" enum:"terminal,chat"`
	Account        string   `json:"account,omitempty"`
	Model          string   `json:"model,omitempty"`
	PermissionMode string   `json:"permissionMode,omitempty"`
	Args           []string `json:"args"`
	Persona        string   `json:"persona,omitempty"`
	Birth          Birth    `json:"birth"`
	Cwd            string   `json:"cwd,omitempty" doc:"The folder that the agent has moved to; absent while it is in the project's"`

	Tools
	Parent *uuid.UUID `json:"parent,omitempty" doc:"The session whose agent started it"`

	Role string   `json:"role,omitempty" enum:"setup,run,check,teardown" doc:"The project's script that it runs, if any"`
	Env  []string `json:"-"` // NAME=value entries that its processes get, besides the node's

	ConversationPurged bool `json:"conversationPurged,omitempty" doc:"Its conversation was deleted for good, so it cannot be resumed"`

	State      string  `json:"state" enum:"open,archived,trashed"`
	Process    string  `json:"process" enum:"live,exited,parked"`
	Ending     *Ending `json:"ending,omitempty" doc:"Why there is no live process"`
	Activity   *string `json:"activity" enum:"working,waiting,idle"`
	WaitingFor *string `json:"waitingFor" doc:"Such as permission, question or trust"`
	RequestID  *string `json:"requestId" doc:"The open request. Its text is at GET /api/sessions/{id}/request"`
	Unread     *string `json:"unread" enum:"done,failed,interrupted"`
	Cols       int     `json:"cols"`
	Rows       int     `json:"rows"`

	Opaque bool `json:"opaque,omitempty" doc:"Commander cannot read its program's state, so activity is null unless the program reports one"`

	Turns       int     `json:"turns" doc:"How many turns have ended in this session, watched or not"`
	LastOutcome *string `json:"lastOutcome" enum:"done,failed,interrupted" doc:"How the last of them ended"`
	Queued      int     `json:"queued,omitempty" doc:"How many prompts are in its queue"`
	Unconfirmed bool    `json:"unconfirmed,omitempty" doc:"The agent may or may not have one of them, which needs the user"`

	LastError   *TurnError `json:"lastError,omitempty" doc:"Why the last turn failed or is held up, until the next one begins"`
	CarryOnAt   *time.Time `json:"carryOnAt,omitempty" doc:"When it will carry on after that"`
	AutoCarryOn int        `json:"autoCarryOn,omitempty" doc:"How many times in a row it carries on by itself after a limit or an overload: its own setting, or else its project's"`
	CarryOns    int        `json:"carryOns,omitempty" doc:"How many of those it has used since a turn ended well"`

	CarryOnAsked   bool `json:"-"` // CarryOnAt was set by hand
	OwnAutoCarryOn *int `json:"-"`
	Scheduled      bool `json:"-"` // it is a schedule's run, in the project's own folder

	HostVersion string `json:"hostVersion,omitempty" doc:"The version of Commander that holds its live process"`

	CreatedAt  time.Time  `json:"createdAt"`
	ActiveAt   time.Time  `json:"activeAt" doc:"When it was last viewed or typed in"`
	ArchivedAt *time.Time `json:"archivedAt,omitempty"`
	TrashedAt  *time.Time `json:"trashedAt,omitempty"`

	// LinkOrigin says what a start does if Link has no transcript: begin
	// again as a Blank or a Fork, or, for Transcript, report the loss.
	LinkOrigin string     `json:"-"`
	LinkedAt   time.Time  `json:"-"`
	Held       *uuid.UUID `json:"-"`
	Run        *uuid.UUID `json:"-"` // names its live process
	Dir        string     `json:"-"` // the project's path
	NodeURL    string     `json:"-"`

	Tuning     Tuning      `json:"-"`
	SettingsAt time.Time   `json:"-"` // up to when its [Settings] are known
	ForkPoint  *ForkPoint  `json:"-"`
	Folder     *FolderMark `json:"-"`        // the project's
	Key        *StartKey   `json:"-" db:"-"` // for the store to record with the start
	ToolsToken string      `json:"-" db:"-"` // for the store to record with the run
}

// IsStateUnknown reports whether nothing tells if s is working, waiting or idle.
func (s Session) IsStateUnknown() bool { return (s.Opaque || s.Agent == "shell") && s.Activity == nil }

// UsedAt returns when s was last viewed or typed in, or zero if it never was.
func (s Session) UsedAt() time.Time {
	if s.ActiveAt.Equal(s.CreatedAt) {
		return time.Time{}
	}
	return s.ActiveAt
}

// Birth is how a session began.
type Birth struct {
	Kind string     `json:"kind" enum:"blank,resume,fork,attach"`
	From *uuid.UUID `json:"from,omitempty"`
	Busy *uuid.UUID `json:"busy,omitempty" doc:"Only in a preview: the archived session that is still at work on the conversation. Reopen it, since a resume is refused."`
}

// Ending is how a session's last process ended.
type Ending struct {
	Reason   string `json:"reason" enum:"exited,stopped,parked,trashed"`
	ExitCode *int   `json:"exitCode" doc:"128 plus the signal, if one ended it; null if the node crashed"`
	Message  string `json:"message,omitempty" doc:"The last words of a process that failed"`
}

// Process returns the state of a session's process after it.
func (e Ending) Process() string {
	if e.Reason == Parked {
		return Parked
	}
	return Exited
}

// Via returns s with WSURL set, for a client that reached node at base. Other
// nodes are addressed by the URL they published.
func (s Session) Via(node, base string) Session {
	if cmp.Or(s.Server, s.Node) != node {
		base = s.NodeURL
	}
	s.WSURL = SocketURL(base) + "?session=" + s.ID.String() + "&project=" + s.ProjectID.String()
	return s
}

// SocketURL returns the socket endpoint of the node at base.
func SocketURL(base string) string { return "ws" + strings.TrimPrefix(base, "http") + "/ws" }

// Settings returns the session's settings.
func (s Session) Settings() Settings {
	return Settings{Model: s.Model, PermissionMode: s.PermissionMode, Cwd: s.Cwd, Tuning: s.Tuning}
}

// With returns the session with other settings.
func (s Session) With(settings Settings) Session {
	s.Model, s.PermissionMode = settings.Model, settings.PermissionMode
	s.Cwd, s.Tuning = settings.Cwd, settings.Tuning
	return s
}

// WorkDir returns the folder that the session's process runs in.
func (s Session) WorkDir() string { return cmp.Or(s.Cwd, s.Dir) }

// IsInterrupted reports whether a node's restart cut the session's turn short, and nobody has acted on that.
func (s Session) IsInterrupted() bool { return s.Unread != nil && *s.Unread == Interrupted }
