package api

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"commander/shared/model"
	"commander/shared/store"
)

type usageQuery struct {
	By string `query:"by" enum:"day,project,model,conversation" default:"day"`
	InProject
	Period
	Paging
}

type usageReport struct {
	Rows       []usageRow  `json:"rows" doc:"Days oldest first; the rest dearest first"`
	Totals     usageTotals `json:"totals" doc:"Of all pages"`
	PricesDate string      `json:"pricesDate" doc:"When the prices were looked up"`
	Paged
}

type usageRow struct {
	Key     string     `json:"key" doc:"The day, the project's directory, the model or the conversation's id; unknown if the transcript does not say"`
	Name    string     `json:"name" doc:"The project's name or the conversation's title, or else the key"`
	Node    string     `json:"node,omitempty"`
	Cwd     string     `json:"cwd,omitempty"`
	Project *uuid.UUID `json:"project,omitempty" doc:"The project of its directory, if there is one"`
	Deleted bool       `json:"deleted,omitempty" doc:"Only the usage is left of this conversation"`
	Tally
}

type usageTotals struct {
	Tally
	Complete bool       `json:"complete" doc:"Nothing is known to be left out"`
	LeftOut  []omission `json:"leftOut"`
}

type omission struct {
	Reason string `json:"reason" enum:"unpriced_models,excluded_populations,unread_roots,indexing,skipped_lines"`
	Detail string `json:"detail"`
}

const unknownKey = "unknown"

var usageGroups = map[string]store.UsageGroup{
	"day": store.ByTime, "project": store.ByPlace, "model": store.ByModel, "conversation": store.ByConversation,
}

// sumUsage returns a whole report, whose rows are not named yet.
func (s *server) sumUsage(ctx context.Context, in *usageQuery) (*usageReport, error) {
	var filter store.UsageFilter
	zone, err := in.zone()
	if err != nil {
		return nil, err
	}
	if filter.From, filter.To, err = in.bounds(); err != nil {
		return nil, err
	}
	if filter.Where, err = s.where(ctx, in.InProject); err != nil {
		return nil, err
	}
	by := usageGroups[in.By]
	spent, err := s.Store.Usage(ctx, filter, by)
	if err != nil {
		return nil, err
	}
	prices, err := s.Store.Prices(ctx)
	if err != nil {
		return nil, err
	}

	all, byRow := ledger{}, ledgers[rowKey]{}
	for _, u := range spent {
		byRow.add(keyOf(u, by, zone), u)
		all.add(u)
	}
	rows := make([]usageRow, 0, len(byRow))
	for key, l := range byRow {
		rows = append(rows, usageRow{Key: key.key, Name: key.key, Node: key.node, Tally: l.tally(prices)})
	}
	sortRows(rows, by)

	totals, err := s.totals(ctx, all.tally(prices))
	return &usageReport{Rows: rows, Totals: totals, PricesDate: prices.Date}, err
}

// sortRows puts days oldest first, and any other rows dearest first.
func sortRows(rows []usageRow, by store.UsageGroup) {
	slices.SortFunc(rows, func(a, b usageRow) int {
		byKey := cmp.Or(strings.Compare(a.Key, b.Key), strings.Compare(a.Node, b.Node))
		if by == store.ByTime {
			return byKey
		}
		return cmp.Or(cmp.Compare(b.dollars(), a.dollars()), cmp.Compare(b.OutputTokens, a.OutputTokens), byKey)
	})
}

func (c Cost) dollars() float64 {
	if c.CostUSD == nil {
		return 0
	}
	return *c.CostUSD
}

type rowKey struct{ key, node string }

func keyOf(u store.Spending, by store.UsageGroup, zone *time.Location) rowKey {
	var key string
	switch {
	case by == store.ByModel:
		key = u.Model
	case u.At.Unix() > 0:
		key = u.At.In(zone).Format(time.DateOnly)
	case u.Conversation != uuid.Nil:
		key = u.Conversation.String()
	}
	return rowKey{cmp.Or(key, u.Cwd, unknownKey), u.Node}
}

// nameRows adds the names of projects and the titles of conversations.
func (s *server) nameRows(ctx context.Context, by store.UsageGroup, rows []usageRow) error {
	if by != store.ByPlace && by != store.ByConversation {
		return nil
	}
	projects, err := s.Store.Projects(ctx, store.Page{})
	if err != nil {
		return err
	}
	var ids []uuid.UUID
	for _, row := range rows {
		if id, err := uuid.Parse(row.Key); err == nil {
			ids = append(ids, id)
		}
	}
	entries, err := s.Store.Titles(ctx, ids)
	if err != nil {
		return err
	}
	titled := map[string]*model.Conversation{}
	for i := range entries {
		titled[entries[i].ID.String()] = &entries[i]
	}
	for i := range rows {
		rows[i].name(by, titled[rows[i].Key], projects)
	}
	return nil
}

// name fills in what the row's key stands for. c is the conversation with that id, if the index has one.
func (row *usageRow) name(by store.UsageGroup, c *model.Conversation, projects []model.Project) {
	switch {
	case c != nil:
		row.Name = cmp.Or(c.Title, row.Key)
		row.Node, row.Cwd = c.Node, c.Cwd
	case row.Key == unknownKey:
		return
	case by == store.ByConversation:
		row.Deleted = true
	default:
		row.Name, row.Cwd = path.Base(row.Key), row.Key
	}
	i := slices.IndexFunc(projects, func(p model.Project) bool { return p.Node == row.Node && p.Path == row.Cwd })
	if i < 0 {
		return
	}
	row.Project = &projects[i].ID
	if by == store.ByPlace {
		row.Name = projects[i].Name
	}
}

// totals adds to the sum of all rows what is known to be left out of it.
func (s *server) totals(ctx context.Context, t Tally) (usageTotals, error) {
	gaps, err := s.Store.UsageGaps(ctx)
	totals := usageTotals{Tally: t, LeftOut: []omission{}}
	note := func(reason string, count int64, what string) {
		if count > 0 {
			totals.LeftOut = append(totals.LeftOut, omission{reason, fmt.Sprintf("%s: %d", what, count)})
		}
	}
	if len(t.UnpricedModels) > 0 {
		models := strings.Join(t.UnpricedModels, ", ")
		detail := "the cost of " + models + ", for which `commander serve --prices` can give prices"
		totals.LeftOut = append(totals.LeftOut, omission{"unpriced_models", detail})
	}
	note("excluded_populations", gaps.Excluded, "transcripts in excluded populations, since their exclusion")
	note("unread_roots", gaps.UnreadRoots, "roots that are missing, unreadable or not yet scanned")
	note("indexing", gaps.Indexing, "files still to be indexed")
	note("skipped_lines", gaps.SkippedLines, "lines too long or too deeply nested to index")
	totals.Complete = len(totals.LeftOut) == 0
	return totals, err
}
