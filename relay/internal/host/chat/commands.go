package chat

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/google/uuid"

	"commander/relay/internal/agent/driver"
	"commander/relay/internal/host/frame"
	"commander/shared/model/wire"
)

var modelName = regexp.MustCompile(`^[[:graph:]]{1,200}$`)

func (c *chat) Handle(f frame.Client) error {
	command, err := wire.Decode(f.Raw)
	if err != nil {
		return frame.ErrMalformed
	}
	switch command := command.(type) {
	case wire.ChatSend:
		p, err := c.attach(command.Text, command.Uploads)
		if err != nil {
			return err
		}
		p.ID = cmp.Or(command.MessageID, uuid.New()).String()
		return c.change(func() error { return c.promptLocked(p) })
	case wire.ChatAnswer:
		if command.Allow == nil {
			return frame.ErrMalformed
		}
		return c.change(func() error { return c.answerWholeLocked(command.RequestID, command) })
	case wire.ChatSet:
		want := driver.Settings{Model: strings.TrimSpace(command.Model), Mode: command.PermissionMode}
		if want.Model != "" && !modelName.MatchString(want.Model) {
			return driver.BadSetting("a model's name has up to 200 ASCII characters and no spaces")
		}
		return c.change(func() error { return c.driver.Set(want) })
	case wire.ChatInterrupt:
		return c.change(c.driver.Interrupt)
	}
	return frame.ErrMalformed
}
