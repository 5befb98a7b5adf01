package agent

import (
	"slices"

	"commander/shared/fault"
	"commander/shared/model"
)

// Reach is how much an agent may do without asking the user. It lets the modes of different agents be compared.
type Reach int

// The reaches, narrowest first.
const (
	Reads  Reach = iota // it changes nothing
	Asks                // before every change, unless the user's rules allow that
	Edits               // it changes the files in its folder
	Judges              // a model decides what needs the user
	Unlimited
)

// Mode is a permission mode, with the least and the most that it lets an agent do. Those differ where the agent's own
// settings decide.
type Mode struct {
	Name        string
	Least, Most Reach
}

// Exactly returns a mode that has one reach.
func Exactly(name string, r Reach) Mode { return Mode{name, r, r} }

// Ranked is an [Agent] whose permissions Commander can compare with another's. Only such a one can be a child.
type Ranked interface {
	// Ranks returns the modes that a child may be given, narrowest first.
	Ranks() []Mode
	// Rank returns the mode that settings amount to. It is the narrowest that they may stand for.
	Rank(s model.Settings) Mode
	// ChildTuning returns the tuning of a child that is given a mode. parent is the zero Settings, unless the parent
	// is this agent too.
	ChildTuning(mode string, parent model.Settings) model.Tuning
}

// RankNamed returns the one of ranks that has a name, or else the narrowest.
func RankNamed(ranks []Mode, name string) Mode {
	i := slices.IndexFunc(ranks, func(m Mode) bool { return m.Name == name })
	return ranks[max(i, 0)]
}

// Kin is a session's agent, and its settings.
type Kin struct {
	Agent Agent
	model.Settings
}

// Confine returns a child's settings with a mode that is no wider than its parent's. That is the child's own mode,
// if it fits. Otherwise it is the widest that does, or a fault if the child's own was asked for.
func Confine(child, parent Kin, wasAsked bool) (model.Settings, error) {
	ranked, ok := child.Agent.(Ranked)
	title := child.Agent.Traits().Title
	if !ok {
		return child.Settings, fault.Forbidden("Commander cannot limit what %s may do, so a session's token cannot "+
			"start it; choose another agent", title)
	}
	parentMode := Exactly("", Reads) // of a parent whose permissions are unknown
	if p, ok := parent.Agent.(Ranked); ok {
		parentMode = p.Rank(parent.Settings)
	}
	isSameAgent := child.Agent.Traits().Name == parent.Agent.Traits().Name
	var allowed []string
	for _, mode := range ranked.Ranks() {
		isParentsMode := isSameAgent && mode.Name == parentMode.Name
		if mode.Most <= parentMode.Least || isParentsMode {
			allowed = append(allowed, mode.Name)
		}
	}

	s := child.Settings
	switch {
	case slices.Contains(allowed, s.PermissionMode):
	case len(allowed) == 0:
		return s, fault.Forbidden("every mode of %s is wider than this session's own, so its token cannot start it; "+
			"choose another agent", title)
	case wasAsked:
		return s, fault.Forbidden("this session's token cannot give a child the mode %s, since a child never has "+
			"wider permissions than its parent; leave the mode out, or choose one of %q", s.PermissionMode, allowed)
	case isSameAgent && slices.Contains(allowed, parentMode.Name):
		s.PermissionMode = parentMode.Name
	default:
		s.PermissionMode = allowed[len(allowed)-1]
	}
	if !isSameAgent {
		parent.Settings = model.Settings{}
	}
	s.Tuning = ranked.ChildTuning(s.PermissionMode, parent.Settings)
	return s, nil
}
