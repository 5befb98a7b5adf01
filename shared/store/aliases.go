package store

import "commander/shared/model"

// These types are defined in package model. The first release had them here, and its names stay.
//
//nolint:revive // each is described there
type (
	Birth        = model.Birth
	Census       = model.Census
	Conversation = model.Conversation
	Daemon       = model.Daemon
	Defaults     = model.Defaults
	Ending       = model.Ending
	FileID       = model.FileID
	Flood        = model.Flood
	FolderMark   = model.FolderMark
	ForkPoint    = model.ForkPoint
	Holder       = model.Holder
	Indexing     = model.Indexing
	Mark         = model.Mark
	NewToken     = model.NewToken
	Node         = model.Node
	Options      = model.Options
	Piece        = model.Piece
	Project      = model.Project
	Purge        = model.Purge
	Root         = model.Root
	Screen       = model.Screen
	Session      = model.Session
	Settings     = model.Settings
	StartKey     = model.StartKey
	Token        = model.Token
	Tuning       = model.Tuning
	Unexported   = model.Unexported
	Visit        = model.Visit
)

// These constants are defined in package model.
const (
	Attach         = model.Attach
	Auto           = model.Auto
	Blank          = model.Blank
	Chat           = model.Chat
	Done           = model.Done
	Exited         = model.Exited
	Failed         = model.Failed
	Fork           = model.Fork
	HeldByDaemon   = model.HeldByDaemon
	HeldBySession  = model.HeldBySession
	HeldByTerminal = model.HeldByTerminal
	Idle           = model.Idle
	Interrupted    = model.Interrupted
	Live           = model.Live
	Parked         = model.Parked
	Resume         = model.Resume
	RootAbsent     = model.RootAbsent
	RootMissing    = model.RootMissing
	RootOK         = model.RootOK
	RootUnreadable = model.RootUnreadable
	RootUnscanned  = model.RootUnscanned
	StateArchived  = model.StateArchived
	StateOpen      = model.StateOpen
	StateTrashed   = model.StateTrashed
	Stopped        = model.Stopped
	Terminal       = model.Terminal
	Transcript     = model.Transcript
	Trashed        = model.Trashed
	Waiting        = model.Waiting
	Working        = model.Working
)

// SocketURL calls [model.SocketURL].
func SocketURL(base string) string { return model.SocketURL(base) }
