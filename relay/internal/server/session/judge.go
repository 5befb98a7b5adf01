package session

import (
	"reflect"

	"commander/relay/internal/host/protocol"
	"commander/shared/model"
	"commander/shared/store"
)

// verdict is what is to be done with a run.
type verdict int

const (
	keep     verdict = iota // it is the row's, and goes on
	conclude                // it is the row's, and has ended
	trash                   // it is the row's, which is in the trash
	discard                 // no row has it
)

// judge compares a session's row with one of its runs on node. A row that is gone is the zero Session.
func judge(row model.Session, node string, run protocol.Run) verdict {
	isTheRows := isLiveOn(row, node) && row.Run != nil && *row.Run == run.ID
	switch {
	case !isTheRows:
		return discard
	case run.Ending != nil:
		return conclude
	case row.State == model.StateTrashed:
		return trash
	}
	return keep
}

func isLiveOn(row model.Session, node string) bool {
	return row.Process == model.Live && row.Node == node
}

// progress returns what has become of a run between two of its states, and the alerts that are due for it.
// What is the same in both is left alone, lest that undo a later change to the row.
func progress(was, now protocol.Facts) (p store.Progress, alerts []string) {
	if now.Seq <= was.Seq {
		return p, nil
	}
	if now.Conversation != was.Conversation || now.Moves > was.Moves {
		p.Link = &now.Conversation
	}
	if now.Moves > was.Moves {
		p.LinkOrigin = model.Blank
	}
	if now.Activity != was.Activity || now.WaitingFor != was.WaitingFor || now.RequestID != was.RequestID {
		p.Activity, p.WaitingFor, p.RequestID = &now.Activity, now.WaitingFor, now.RequestID
	}
	if now.Turns > was.Turns {
		p.Turns, p.LastOutcome = now.Turns-was.Turns, now.LastOutcome
	}
	// A new run knows nothing of its predecessor's failure, which any turn of its own puts an end to.
	hasBegunTurn := now.InTurn() && !was.InTurn()
	hasMovedOn := hasBegunTurn || now.Turns > was.Turns || now.Moves > was.Moves
	isFailureOver := hasMovedOn && now.Failure == nil
	if isFailureOver || !reflect.DeepEqual(now.Failure, was.Failure) {
		p.Trouble = &store.Trouble{Error: now.Failure}
	}
	if !reflect.DeepEqual(now.Allowances, was.Allowances) {
		p.Allowances = now.Allowances
	}
	if now.Marks > was.Marks {
		p.Unread = &now.Unread
	}
	p.Typed = now.Uses > was.Uses
	if now.Cols != was.Cols || now.Rows != was.Rows {
		p.Cols, p.Rows = now.Cols, now.Rows
	}
	if now.Model != was.Model {
		p.Model = now.Model
	}
	if now.PermissionMode != was.PermissionMode {
		p.PermissionMode = now.PermissionMode
	}
	if now.Cwd != was.Cwd {
		p.Cwd = &now.Cwd
	}
	if now.Tuning != was.Tuning {
		p.Tuning = &now.Tuning
	}
	return p, dueAlerts(was, now)
}

// dueAlerts returns the events that nobody has seen, without the waits that are over.
func dueAlerts(was, now protocol.Facts) (alerts []string) {
	missed := now.MissedSince(was.Missed)
	for i, event := range missed {
		isStillWaiting := i == len(missed)-1 && now.Activity == model.Waiting
		if event != model.Waiting || isStillWaiting {
			alerts = append(alerts, event)
		}
	}
	return alerts
}
