package birth

import (
	"testing"

	"commander/shared/model"
)

func TestAChoiceWinsOverTheSourceAndTheSourceOverTheDefaults(t *testing.T) {
	type settings = model.Settings
	asked := settings{Model: "a", PermissionMode: "auto"}
	source := settings{Model: "b", PermissionMode: "plan", Tuning: model.Tuning{Planning: true, Effort: "low"}}
	for name, c := range map[string]struct {
		chosen       Chosen
		source, want settings
	}{
		"nothing chosen": {Chosen{}, source, source},
		"both chosen":    {Chosen{Model: true, Mode: true}, source, asked},
		"the model": {
			Chosen{Model: true}, source,
			settings{Model: "a", PermissionMode: "plan", Tuning: model.Tuning{Planning: true}},
		},
		"the mode": {
			Chosen{Mode: true}, source,
			settings{Model: "b", PermissionMode: "auto", Tuning: model.Tuning{Effort: "low"}},
		},
		"nothing known": {Chosen{}, settings{}, settings{PermissionMode: "auto"}},
	} {
		if got := Inherit(asked, c.chosen, c.source); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestAutoTakesNoConversationFromAnotherAccount(t *testing.T) {
	open := []model.Session{other("claude", model.StateOpen, 'a', 1), other("claude", model.StateOpen, 'b', 2)}
	for account, want := range map[string]string{"work": "fork a>-", "spare": "blank ->-"} {
		start, err := Auto(me(model.Terminal), false, open, UnderAccount(newest(""), account))
		check(t, account, start, err, want)
	}
}
