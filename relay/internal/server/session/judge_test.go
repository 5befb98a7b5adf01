package session

import (
	"reflect"
	"slices"
	"testing"

	"github.com/google/uuid"

	"commander/relay/internal/host/protocol"
	"commander/shared/model"
	"commander/shared/store"
)

func TestARunIsKeptOnlyWhileItsRowHasIt(t *testing.T) {
	live := protocol.Run{ID: uuid.New()}
	ended := live.Ended(model.Ending{Reason: model.Exited})
	for name, c := range map[string]struct {
		edit func(*model.Session)
		run  protocol.Run
		want verdict
	}{
		"they agree":              {func(*model.Session) {}, live, keep},
		"it has ended":            {func(*model.Session) {}, ended, conclude},
		"the row is in the trash": {func(s *model.Session) { s.State = model.StateTrashed }, live, trash},
		"the row is gone":         {func(s *model.Session) { *s = model.Session{} }, live, discard},
		"the row is parked":       {func(s *model.Session) { s.Process = model.Parked }, live, discard},
		"another node has it":     {func(s *model.Session) { s.Node = "two" }, live, discard},
		"it has another run":      {func(s *model.Session) { s.Run = new(uuid.New()) }, ended, discard},
		"it is from before hosts": {func(s *model.Session) { s.Run = nil }, live, discard},
	} {
		row := model.Session{Node: "one", Process: model.Live, Run: &live.ID}
		c.edit(&row)
		if got := judge(row, "one", c.run); got != c.want {
			t.Errorf("%s: got verdict %d, want %d", name, got, c.want)
		}
	}
}

func TestOnlyWhatHasChangedIsWritten(t *testing.T) {
	was := protocol.Facts{Seq: 5, Activity: model.Working, Conversation: uuid.New(), Turns: 1, Cols: 80, Rows: 24}
	now := was
	now.Seq, now.Activity, now.Turns, now.LastOutcome = 9, model.Idle, 3, model.Done
	now.Conversation, now.Moves = uuid.New(), 1
	now.Mark(model.Done)

	want := store.Progress{
		Link: &now.Conversation, LinkOrigin: model.Blank,
		Activity: &now.Activity, Turns: 2, LastOutcome: model.Done, Unread: &now.Unread,
		Trouble: &store.Trouble{},
	}
	if got, _ := progress(was, now); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if hasProgressed(now, now) || hasProgressed(now, was) {
		t.Error("a repeat, or older news, would be written")
	}
}

func TestEachMissedEventIsAlertedOnceUnlessItIsAWaitThatIsOver(t *testing.T) {
	was := protocol.Facts{Seq: 1}
	was.Miss(model.Failed)
	now := was
	now.Seq, now.Activity = 2, model.Waiting
	for _, event := range []string{model.Waiting, model.Done, model.Waiting} {
		now.Miss(event)
	}
	if _, alerts := progress(was, now); !slices.Equal(alerts, []string{model.Done, model.Waiting}) {
		t.Errorf("while it waits: %q", alerts)
	}
	now.Activity = model.Working
	if _, alerts := progress(was, now); !slices.Equal(alerts, []string{model.Done}) {
		t.Errorf("once it has been answered: %q", alerts)
	}
}
