package session

import (
	"context"
	"strings"
	"time"

	"commander/relay/internal/agent"
	"commander/relay/internal/server/birth"
	"commander/shared/archive"
	"commander/shared/model"
	"commander/shared/store"
)

// chosenBy says which settings a request has chosen. It returns the row without the project's defaults for those that
// it has chosen in its extra arguments.
func chosenBy(req model.NewSession, a agent.Adjustable, row model.Session) (birth.Chosen, model.Session) {
	chosen := birth.Chosen{
		Model: row.Model != "" && req.Defaulted.Model == "",
		Mode:  row.PermissionMode != "" && req.Defaulted.PermissionMode == "",
	}
	argsHaveModel, argsHaveMode := a.Chooses(chosenArgs(req))
	if argsHaveModel && !chosen.Model {
		chosen.Model, row.Model = true, ""
	}
	if argsHaveMode && !chosen.Mode {
		chosen.Mode, row.PermissionMode = true, ""
	}
	return chosen, row
}

// checkConsistent refuses a request that itself chooses two models or two modes. A project's defaults give way instead.
func (m *Manager) checkConsistent(req model.NewSession) error {
	a, ok := m.agent(req.Agent).(agent.Adjustable)
	if !ok {
		return nil
	}
	chosen := model.Options{Args: chosenArgs(req)}
	if req.Defaulted.Model == "" {
		chosen.Model = strings.TrimSpace(req.Model)
	}
	if req.Defaulted.PermissionMode == "" {
		chosen.PermissionMode = req.PermissionMode
	}
	return a.Consistent(chosen)
}

// chosenArgs returns nil if the request's extra arguments are its project's.
func chosenArgs(req model.NewSession) []string {
	if req.Defaulted.Args != nil {
		return nil
	}
	return req.Args
}

// chosenAccount returns "" if the request's account is its project's.
func chosenAccount(req model.NewSession) string {
	if req.Defaulted.Account != "" {
		return ""
	}
	return req.Account
}

// inherit returns a new session's row with the settings of the conversation that it continues, if it does.
func (m *Manager) inherit(ctx context.Context, req model.NewSession, next plan, source model.Session) model.Session {
	a, ok := m.agent(next.row.Agent).(agent.Adjustable)
	if !ok {
		return next.row
	}
	chosen, row := chosenBy(req, a, next.row)
	if next.decision.Kind == model.Blank {
		return row
	}
	had := m.settingsInForce(ctx, a, source, next.decision)
	row = row.With(birth.Inherit(row.Settings(), chosen, had))

	hadMovedHere := source.ProjectID == row.ProjectID && source.Cwd != ""
	if hadMovedHere && m.Machine.Folders().Check(source.Cwd) == nil {
		row.Cwd = source.Cwd
	}
	// Arguments are kept because they may confine the agent, as --disallowedTools does.
	if chosenArgs(req) == nil && len(source.Args) > 0 {
		row.Args = source.Args
	}
	return row
}

// sourceOf returns the last session on the conversation that a start continues, up to date with its process.
// If there is none, it returns the zero Session.
func (m *Manager) sourceOf(ctx context.Context, start birth.Start) (model.Session, error) {
	if start.Kind == model.Blank {
		return model.Session{}, nil
	}
	source, err := m.Store.LastSessionOn(ctx, start.From)
	switch {
	case err != nil || source == nil:
		return model.Session{}, err
	case m.isLive(source.ID):
		return m.currentRow(ctx, source.ID)
	}
	return *source, nil
}

// settingsInForce returns the settings that a conversation was last run with: those of its session, with the changes
// that its transcript has gained since, as in a terminal outside Commander. A transcript alone never lifts all limits.
func (m *Manager) settingsInForce(
	ctx context.Context,
	a agent.Adjustable,
	session model.Session,
	start birth.Start,
) model.Settings {
	known, since := session.Settings(), session.SettingsAt
	switch {
	case start.Kind != model.Resume && start.Kind != model.Fork:
		return known
	case known.PermissionMode == "": // the whole transcript is news
		since = time.Time{}
	case session.Process == model.Live || !start.LastAt.After(since):
		return known
	}
	recorded, err := m.recordedSettings(ctx, a, start, known, since)
	if err != nil {
		m.Log.Warn("cannot read a conversation's settings", "conversation", start.From, "err", err)
		return known
	}
	if a.Unconfined(recorded.PermissionMode) || a.Unconfined(recorded.Tuning.Sandbox) {
		recorded.PermissionMode, recorded.Tuning = known.PermissionMode, known.Tuning
	}
	isRowNewer := !start.LastAt.After(session.SettingsAt)
	if since.IsZero() && isRowNewer && session.Model != "" {
		recorded.Model = session.Model
	}
	recorded.Cwd = known.Cwd // the transcript's may be from another machine, or from before a move
	return recorded
}

// How much of a transcript's end is read. Each prompt records the mode, so the short tail nearly always has it.
const shortTail, longTail = 512 << 10, 32 << 20

// recordedSettings returns s with the changes in the end of a conversation's transcript.
func (m *Manager) recordedSettings(
	ctx context.Context,
	a agent.Adjustable,
	start birth.Start,
	s model.Settings,
	since time.Time,
) (model.Settings, error) {
	c, err := m.Transcripts.Read(ctx, start.From, start.Copy)
	if err != nil {
		return s, err
	}
	var tail int64 = shortTail
	if newestFile(c).Size > shortTail {
		found, err := replayTail(ctx, c, shortTail, agent.Replay{Watcher: a.Watch()}, model.Settings{})
		if err != nil {
			return s, err
		}
		if found.PermissionMode == "" {
			tail = longTail
		}
	}
	return replayTail(ctx, c, tail, agent.Replay{Watcher: a.Watch(), Since: since}, s)
}

func replayTail(
	ctx context.Context,
	c archive.Conversation,
	tail int64,
	replay agent.Replay,
	s model.Settings,
) (model.Settings, error) {
	file := newestFile(c)
	offset := max(file.Size-tail, 0)
	content, err := c.Open(ctx, file, offset)
	if err != nil {
		return s, err
	}
	defer content.Close()
	s, _, err = replay.Read(s, content, file.Size-offset)
	return s, err
}

func newestFile(c archive.Conversation) store.File { return c.History[len(c.History)-1].File }
