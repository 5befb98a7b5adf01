package store

import (
	"context"
	"time"
)

// HistorySettings belong to the installation: every node and Lambda go by the same ones.
type HistorySettings struct {
	TrashDays        int
	FloodThreshold   int
	FloodWindow      time.Duration
	UnknownThreshold float64 // percent
}

// TrashLife is how long sessions and conversations stay in the trash.
func (h HistorySettings) TrashLife() time.Duration {
	return time.Duration(h.TrashDays) * 24 * time.Hour
}

// SettingsChange holds the settings that someone asked to change. The nil ones stay as they are.
type SettingsChange struct {
	TrashDays        *int
	FloodThreshold   *int
	FloodWindow      *time.Duration
	UnknownThreshold *float64
}

const settingsColumns = "trash_days, flood_threshold, flood_window, unknown_threshold"

// HistorySettings returns the settings in force.
func (s *Store) HistorySettings(ctx context.Context) (HistorySettings, error) {
	return one[HistorySettings](ctx, s.pool, nil, `SELECT `+settingsColumns+` FROM history_settings`)
}

// ChangeSettings applies a change, and returns the settings that are then in force.
func (s *Store) ChangeSettings(ctx context.Context, c SettingsChange) (HistorySettings, error) {
	return one[HistorySettings](ctx, s.pool, nil, `
		UPDATE history_settings SET
			trash_days = coalesce($1, trash_days),
			flood_threshold = coalesce($2, flood_threshold),
			flood_window = coalesce($3, flood_window),
			unknown_threshold = coalesce($4, unknown_threshold)
		RETURNING `+settingsColumns, c.TrashDays, c.FloodThreshold, c.FloodWindow, c.UnknownThreshold)
}

// SetHistorySettings replaces all of the settings.
func (s *Store) SetHistorySettings(ctx context.Context, h HistorySettings) error {
	_, err := s.ChangeSettings(ctx, SettingsChange{
		TrashDays:        &h.TrashDays,
		FloodThreshold:   &h.FloodThreshold,
		FloodWindow:      &h.FloodWindow,
		UnknownThreshold: &h.UnknownThreshold,
	})
	return err
}
