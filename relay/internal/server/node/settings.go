package node

import (
	"cmp"
	"context"
	"errors"
	"math"
	"time"

	"commander/shared/store"
)

// Settings is the flags that change the whole installation. They have no default here, because a node that was given
// none must leave alone what another was given. A new database starts with the defaults.
type Settings struct {
	TrashDays        *int           `placeholder:"N" help:"How long the trash is kept, on every node. Remembered; 30 at first."`
	FloodThreshold   *int           `placeholder:"N" help:"How many conversations written in one directory within --flood-window raise an alert. Remembered; 200 at first."`
	FloodWindow      *time.Duration `placeholder:"DURATION" help:"See --flood-threshold. Remembered; 24h at first."`
	UnknownThreshold *float64       `placeholder:"PERCENT" help:"The share of unrecognised transcript files above which the statistics raise an alert. Remembered; 5 at first."`
}

func (s Settings) checkSettings() error {
	return cmp.Or(
		checkRange(s.TrashDays, 0, 36500, "--trash-days cannot be negative, and can be at most 36500"),
		checkRange(s.FloodThreshold, 1, 1e9, "--flood-threshold must be from 1 to a billion"),
		checkRange(s.FloodWindow, 1, math.MaxInt64, "--flood-window must be more than 0"),
		checkRange(s.UnknownThreshold, 0, 100, "--unknown-threshold is a percentage, from 0 to 100"),
	)
}

func checkRange[T cmp.Ordered](given *T, least, most T, complaint string) error {
	if given == nil || (*given >= least && *given <= most) {
		return nil
	}
	return errors.New(complaint)
}

// applySettings stores the settings that were given. It logs all that are in force, as they may come from another
// node or an earlier start.
func (n *Node) applySettings(ctx context.Context) error {
	inForce, err := n.Store.ChangeSettings(ctx, store.SettingsChange(n.cfg.Settings))
	if err != nil {
		return err
	}
	n.cfg.Log.Info("the installation's settings",
		"trashDays", inForce.TrashDays,
		"floodThreshold", inForce.FloodThreshold,
		"floodWindow", inForce.FloodWindow,
		"unknownThreshold", inForce.UnknownThreshold)
	return nil
}
