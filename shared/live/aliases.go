package live

import "commander/shared/model"

// These types are defined in package model. The first release had them here, and its names stay.
//
//nolint:revive // each is described there
type (
	Answer       = model.Answer
	ChangedFile  = model.ChangedFile
	Changes      = model.Changes
	ChangesQuery = model.ChangesQuery
	Checkup      = model.Checkup
	Folder       = model.Folder
	Image        = model.Image
	Listing      = model.Listing
	NewSession   = model.NewSession
	OpenRequest  = model.OpenRequest
	Option       = model.Option
	Program      = model.Program
	Request      = model.Request
)

// These constants are defined in package model.
const (
	Allow          = model.Allow
	AllowAlways    = model.AllowAlways
	Deny           = model.Deny
	InputLimit     = model.InputLimit
	KindDialog     = model.KindDialog
	KindForm       = model.KindForm
	KindPermission = model.KindPermission
	KindPlan       = model.KindPlan
	KindQuestion   = model.KindQuestion
	KindSignIn     = model.KindSignIn
	KindTrust      = model.KindTrust
	MaxAnswerText  = model.MaxAnswerText
	Other          = model.Other
)

// These errors are defined in package model.
var (
	ErrAlreadyAnswered = model.ErrAlreadyAnswered
	ErrNotLive         = model.ErrNotLive
)

// ErrNeedsText calls [model.ErrNeedsText].
func ErrNeedsText(o Option) error { return model.ErrNeedsText(o) }
