package birth

import (
	"github.com/google/uuid"

	"commander/shared/model"
)

// Chosen says which settings a request has chosen itself, by an option or in its extra arguments.
type Chosen struct{ Model, Mode bool }

// Inherit returns the settings of a new session that continues a conversation. What the request has chosen wins, then
// what the source had, then the project's defaults, which asked has for all that was not chosen.
func Inherit(asked model.Settings, chosen Chosen, source model.Settings) model.Settings {
	s := asked
	if !chosen.Mode && source.PermissionMode != "" {
		s.PermissionMode, s.Tuning = source.PermissionMode, source.Tuning
	}
	if chosen.Model {
		s.Tuning.Effort = "" // the source's effort goes with its model
	} else {
		s.Model = source.Model // even if it is empty: the CLI then goes back to the model of the last reply
		s.Tuning.Effort = source.Tuning.Effort
	}
	return s
}

// UnderAccount narrows a History to the conversations that an account has, so that [Auto] takes none from another.
func UnderAccount(h History, account string) History { return underAccount{h, account} }

type underAccount struct {
	History
	account string
}

func (h underAccount) Conversation(id uuid.UUID) (Conversation, error) {
	c, err := h.History.Conversation(id)
	if c.Exists && !c.isUnder(h.account) {
		return Conversation{}, err
	}
	return c, err
}
