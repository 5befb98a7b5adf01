package chat

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/google/uuid"

	"commander/relay/internal/agent/driver"
	"commander/relay/internal/host/frame"
	"commander/shared/model"
	"commander/shared/model/wire"
	"commander/shared/transcript"
)

// listener is the chat as its driver sees it: see [driver.Chat]. Every call comes with c.mu held.
type listener struct{ c *chat }

func (l listener) Title() string { return l.c.title }

func (l listener) Write(message any) error {
	line, err := json.Marshal(message)
	if err != nil {
		return err
	}
	return l.c.inbox.Send(append(line, '\n'))
}

func (l listener) Ready() {
	if !isClosed(l.c.ready) {
		close(l.c.ready)
	}
}

func (l listener) Abort(why string) {
	l.c.aborted = why
	l.c.showLocked(driver.Remark(transcript.EventError, why))
	// It has done nothing yet. Asked nicely, it would exit as if all were well.
	_ = l.c.process.Kill() // fails only if it has gone already
}

func (l listener) Complain(why string) {
	if len(l.c.complaint) == 0 {
		l.c.complainLocked([]byte(why + "\n"))
	}
}

func (l listener) Move(conversation uuid.UUID, keep func(id string) bool) {
	c, was := l.c, l.c.conversation
	if conversation == was {
		return
	}
	c.conversation, c.news.Conversation = conversation, conversation
	if was != uuid.Nil { // otherwise it is the id that the agent chose at the start
		c.history = c.only(keep)
		c.saveNotesLocked()
		c.redrawLocked()
	}
}

func (l listener) Stream(text, thinking string) {
	c := l.c
	isEmpty := text == "" && thinking == ""
	isFull := len(c.text)+len(c.thinking) >= maxMessage
	if isEmpty || isFull {
		return
	}
	text, thinking = shortened(text), shortened(thinking)
	c.text = append(c.text, text...)
	c.thinking = append(c.thinking, thinking...)
	c.sendLocked(wire.ChatDelta{Text: text, Thinking: thinking})
}

func shortened(text string) string { return text[:min(len(text), maxMessage)] }

func (l listener) Retract() {
	c := l.c
	if len(c.text)+len(c.thinking) > 0 {
		c.text, c.thinking = nil, nil
		c.redrawLocked()
	}
}

func (l listener) Show(m transcript.Message) {
	if m.Role == transcript.RoleAssistant && l.c.indexOf(m.ID) < 0 {
		l.c.text, l.c.thinking = nil, nil
	}
	l.c.showLocked(m.Clone()) // the history cuts its copy to size, and fills in results
}

func (l listener) Say(text string) error {
	return l.c.promptLocked(driver.Prompt{ID: uuid.NewString(), Text: text})
}

func (l listener) Confirm(prompt string) {
	if receipt, isAwaited := l.c.receipts[prompt]; isAwaited {
		delete(l.c.receipts, prompt)
		close(receipt)
	}
}

func (l listener) Recorded(prompt, id string) {
	if len(l.c.notes.Images[prompt]) > 0 {
		l.c.notes.Recorded[id] = prompt
		l.c.saveNotesLocked()
	}
}

func (l listener) EndTurn(outcome string) { l.c.news.Outcome = outcome }

func (l listener) Explain(why string, status int) {
	l.c.news.Trouble, l.c.news.TroubleStatus = why, status
}

func (l listener) Allow(limits []model.Allowance) {
	if len(limits) > 0 {
		l.c.news.Allowances = &model.Allowances{Limits: limits}
	}
}

func (l listener) Ask(asked driver.Request) {
	c, r := l.c, newRequest(asked)
	c.requests = append(c.requests, r)
	c.hasAsked = true
	c.noteUnansweredLocked(r.Call.ID, true)
	c.sendLocked(r.frame())
}

func (l listener) Withdraw(match func(key string) bool) (keys []string) {
	for _, r := range slices.Clone(l.c.requests) {
		if match(r.Key) {
			keys = append(keys, r.Key)
			l.c.noteUnansweredLocked(r.Call.ID, false) // a hook may have allowed it
			l.c.resolveLocked(r, cancelled)
		}
	}
	return keys
}

func (l listener) Offer(models, modes []wire.ModelChoice) {
	c := l.c
	if !slices.Equal(models, c.models) || !slices.Equal(modes, c.modes) {
		c.models, c.modes = models, modes
		c.sendLocked(c.shownSettings())
	}
}

func (l listener) Settings() driver.Settings { return l.c.settings }

func (l listener) ShowSettings(s driver.Settings) {
	c := l.c
	isAgentsPick := c.session.Model == "" && s.Model != ""
	if isAgentsPick && s.Model != c.notes.Model {
		c.notes.Model = s.Model
		c.saveNotesLocked()
	}
	s = driver.Settings{Model: cmp.Or(s.Model, c.settings.Model), Mode: cmp.Or(s.Mode, c.settings.Mode)}
	if s != c.settings {
		c.settings = s
		c.sendLocked(c.shownSettings())
	}
}

func (l listener) Keep(s driver.Settings) {
	news := &l.c.news
	if modelName.MatchString(s.Model) {
		news.Model = s.Model
	}
	news.PermissionMode = cmp.Or(s.Mode, news.PermissionMode)
}

func (l listener) Tune(t model.Tuning) { l.c.news.Tuning = &t }

func (l listener) Refuse(why string) { l.c.hub.Send(frame.Error(driver.BadSetting("%s", why), "")) }
