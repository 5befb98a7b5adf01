package api

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/google/uuid"
)

// Rows are ordered by cost, so any page takes summing all of them. A report of several pages is therefore summed once
// and saved for a while, in parts of partRows rows. Its pages then also agree with each other.
const partRows = 100

// usageCursor is a place in a report.
type usageCursor struct {
	Skip  uint32    `json:"skip"`
	Saved uuid.UUID `json:"saved,omitzero"`
}

// UnmarshalJSON also takes a bare number, which is the cursor that a host of the first release gives out.
func (c *usageCursor) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &c.Skip) == nil {
		return nil
	}
	type plain usageCursor
	return json.Unmarshal(data, (*plain)(c))
}

// subject is the same for all pages of one report.
func (in *usageQuery) subject() string {
	return fmt.Sprintf("%q %#v %q", in.By, in.InProject, in.Period)
}

func (s *server) usageReport(ctx context.Context, in *usageQuery) (*body[usageReport], error) {
	var at usageCursor
	if err := in.position(&at); err != nil {
		return nil, err
	}
	skip, size := int(at.Skip), in.size(maxPageSize)
	report, err := s.savedRows(ctx, in, at, size+1)
	if err != nil {
		return nil, err
	}
	if report == nil {
		if report, err = s.sumUsage(ctx, in); err != nil {
			return nil, err
		}
		at.Saved = uuid.Nil
		wantsOnlyTheTop := in.Cursor == "" && size < maxPageSize
		if len(report.Rows) > skip+size && !wantsOnlyTheTop {
			if at.Saved, err = s.saveReport(ctx, in, *report); err != nil {
				s.Log.Warn("a usage report was not saved, so its next page will sum it again", "err", err)
			}
		}
		report.Rows = window(report.Rows, skip, size+1)
	}

	rows := report.Rows
	if err := s.nameRows(ctx, usageGroups[in.By], rows); err != nil {
		return nil, err
	}
	report.Rows, report.Paged, err = cutPage(rows, size, func(last usageRow) usageCursor {
		isLast := func(r usageRow) bool { return r.Key == last.Key && r.Node == last.Node }
		return usageCursor{uint32(skip + slices.IndexFunc(rows, isLast) + 1), at.Saved}
	})
	return reply(*report, err)
}

// window returns up to count rows, after skip.
func window(rows []usageRow, skip, count int) []usageRow {
	return rows[min(skip, len(rows)):min(skip+count, len(rows))]
}

// savedRows returns a saved report with up to count rows from a cursor on, or nil if it is not there any more.
func (s *server) savedRows(ctx context.Context, in *usageQuery, at usageCursor, count int) (*usageReport, error) {
	if at.Saved == uuid.Nil {
		return nil, nil
	}
	skip := int(at.Skip)
	parts, err := s.Store.ReportParts(ctx, at.Saved, in.subject(), skip/partRows, (skip+count-1)/partRows)
	if err != nil || len(parts) == 0 {
		return nil, err
	}
	var whole usageReport
	for _, data := range parts {
		var part usageReport
		if err := json.Unmarshal(data, &part); err != nil {
			return nil, err
		}
		part.Rows = append(whole.Rows, part.Rows...)
		whole = part
	}
	whole.Rows = window(whole.Rows, skip%partRows, count)
	return &whole, nil
}

// saveReport returns the id under which it saved the report.
func (s *server) saveReport(ctx context.Context, in *usageQuery, whole usageReport) (uuid.UUID, error) {
	var parts [][]byte
	for rows := range slices.Chunk(whole.Rows, partRows) {
		part := whole
		part.Rows = rows
		data, err := json.Marshal(part)
		if err != nil {
			return uuid.Nil, err
		}
		parts = append(parts, data)
	}
	id := uuid.New()
	return id, s.Store.SaveReport(ctx, id, in.subject(), parts)
}
