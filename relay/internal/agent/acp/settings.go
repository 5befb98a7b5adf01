package acp

import (
	"cmp"
	"maps"
	"slices"

	"commander/relay/internal/agent/driver"
	"commander/shared/model"
	"commander/shared/model/wire"
	"commander/shared/transcript"
)

// offer is what may be chosen. The protocol has two ways to say it, of which ConfigOptions is the newer.
type offer struct {
	ConfigOptions []struct {
		ID, Category, CurrentValue string
		Options                    []value
	}
	Models struct {
		CurrentModelID  string
		AvailableModels []value
	}
	Modes struct {
		CurrentModeID  string
		AvailableModes []value
	}
}

// value is one that may be chosen, or a group of them.
type value struct {
	Value, ID, ModelID string
	Name, Description  string
	Options            []value
}

func flatten(values []value) (choices []wire.ModelChoice) {
	for _, v := range values {
		if id := cmp.Or(v.Value, v.ID, v.ModelID); id != "" {
			shown := wire.ModelChoice{Value: id, DisplayName: cmp.Or(v.Name, id), Description: v.Description}
			choices = append(choices, shown)
		}
		choices = append(choices, flatten(v.Options)...)
	}
	return choices
}

// setting is the model or the mode, with the protocol's ids.
type setting struct {
	option  string // its id among the ConfigOptions, if it is one
	current string
	choices []wire.ModelChoice
}

type options struct{ model, mode setting }

func (o *options) take(offered offer) {
	if models := offered.Models; models.CurrentModelID != "" {
		o.model = setting{current: models.CurrentModelID, choices: flatten(models.AvailableModels)}
	}
	if modes := offered.Modes; modes.CurrentModeID != "" {
		o.mode = setting{current: modes.CurrentModeID, choices: flatten(modes.AvailableModes)}
	}
	for _, option := range slices.Backward(offered.ConfigOptions) { // the first of a category counts
		taken := setting{option: option.ID, current: option.CurrentValue, choices: flatten(option.Options)}
		switch cmp.Or(option.Category, option.ID) {
		case "model":
			o.model = taken
		case "mode":
			o.mode = taken
		}
	}
}

func (s *session) takeOffer(offered offer) {
	s.options.take(offered)
	s.showSettings()
}

// modeID returns the protocol's id for a mode.
func (s *session) modeID(name string) string {
	if id, isMapped := s.config.Modes[name]; isMapped {
		return id
	}
	return name
}

// modeName is the reverse of modeID.
func (s *session) modeName(id string) string {
	if id == "" || s.config.Modes[id] == id {
		return id
	}
	for _, name := range slices.Sorted(maps.Keys(s.config.Modes)) {
		if s.config.Modes[name] == id {
			return name
		}
	}
	return id
}

func (s *session) modes() []wire.ModelChoice {
	modes := slices.Clone(s.options.mode.choices)
	for i := range modes {
		modes[i].Value = s.modeName(modes[i].Value)
	}
	return modes
}

func (s *session) showSettings() {
	s.chat.Offer(s.options.model.choices, s.modes())
	s.chat.ShowSettings(driver.Settings{Model: s.options.model.current, Mode: s.modeName(s.options.mode.current)})
	s.record(func(j Journal) error { return j.Describe("", s.options.model.current) })
}

// adjusted runs change, and keeps for the next start what it has changed.
func (s *session) adjusted(change func()) {
	was := s.options
	change()
	s.showSettings()
	if !s.isReady {
		return
	}
	now := s.options
	if now.model.current != was.model.current {
		s.chat.Keep(driver.Settings{Model: now.model.current})
	}
	name := s.modeName(now.mode.current)
	_, isListed := s.config.Modes[name]
	canStartIn := isListed || s.config.Modes == nil
	if now.mode.current != was.mode.current && canStartIn {
		s.chat.Keep(driver.Settings{Mode: name})
	}
}

// change asks the agent for a value, unless that is empty or in force, and then calls then.
func (s *session) change(of *setting, to string, then func(*driver.RPCError)) {
	if to == "" || to == of.current {
		then(nil)
		return
	}
	var method string
	params := object{"sessionId": s.id}
	switch {
	case of.option != "":
		method = "session/set_config_option"
		params["configId"], params["value"] = of.option, to
	case of == &s.options.model:
		method = "session/set_model"
		params["modelId"] = to
	default:
		method = "session/set_mode"
		params["modeId"] = to
	}
	driver.Invoke(s.rpc, method, params, func(offered offer, failure *driver.RPCError) {
		if failure == nil {
			s.adjusted(func() {
				of.current = to
				s.options.take(offered)
			})
		}
		then(failure)
	})
}

// setUp applies the settings that the session was started with. No prompt may run in another mode than was asked for.
func (s *session) setUp() {
	want := s.config.Want
	s.change(&s.options.model, want.Model, func(failure *driver.RPCError) {
		if failure != nil && s.config.Kind == model.Blank {
			s.abort("refused the model "+want.Model, failure)
			return
		}
		if failure != nil { // it may have been retired, which must not lock the user out of a conversation
			why := s.chat.Title() + " refused the model " + want.Model + ": " + explain(failure)
			s.chat.Show(driver.Remark(transcript.EventError, why))
		}
		s.change(&s.options.mode, s.modeID(want.Mode), func(failure *driver.RPCError) {
			if failure != nil {
				s.abort("refused the mode "+want.Mode, failure)
				return
			}
			s.isReady = true
			s.chat.Ready()
			s.next()
		})
	})
}

func (s *session) Set(want driver.Settings) error {
	if !s.isReady {
		return driver.BadSetting("%s is still starting; try again", s.chat.Title())
	}
	var names []string
	for _, mode := range s.modes() {
		names = append(names, mode.Value)
	}
	switch {
	case want.Model != "" && s.options.model.current == "":
		return driver.BadSetting("%s offers no choice of model", s.chat.Title())
	case want.Mode != "" && names == nil:
		return driver.BadSetting("%s offers no choice of mode", s.chat.Title())
	case want.Mode != "" && !slices.Contains(names, want.Mode):
		return driver.NoSuchMode(s.chat, want.Mode, names)
	}
	report := func(failure *driver.RPCError) {
		if failure != nil {
			s.chat.Refuse(explain(failure))
		}
	}
	s.change(&s.options.model, want.Model, func(failure *driver.RPCError) {
		report(failure)
		s.change(&s.options.mode, s.modeID(want.Mode), report)
	})
	return nil
}
