package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/google/uuid"

	"commander/relay/internal/cli/client"
	"commander/relay/internal/cli/look"
	"commander/shared/fault"
)

type usageCommand struct {
	By string `short:"b" enum:"day,project,model,conversation" default:"day" help:"day, project, model or conversation."`
	filter
	CSV bool `name:"csv" help:"Write CSV."`
	remote
}

// usageReport keeps rows and totals as the server wrote them.
type usageReport struct {
	Rows       []json.RawMessage `json:"rows"`
	Totals     json.RawMessage   `json:"totals"`
	PricesDate string            `json:"pricesDate"`
	NextCursor string            `json:"nextCursor,omitempty"`
}

// spending is a row, or the totals.
type spending struct {
	Deleted                                                         bool
	Key, Name                                                       string
	InputTokens, OutputTokens, CacheReadTokens, CacheCreationTokens int64
	CostUSD                                                         *float64
	UnpricedModels                                                  []string
	LeftOut                                                         []struct{ Detail string }
}

func (c *usageCommand) Run(ctx context.Context, api *client.Client) error {
	if c.CSV && c.JSON {
		return fault.Invalid("choose one of --csv and --json")
	}
	report, err := c.read(ctx, api)
	switch {
	case err != nil:
		return err
	case c.JSON:
		return printJSON(report)
	}
	rows, totals, err := report.decode()
	if err != nil {
		return fmt.Errorf("the report cannot be read: %w", err)
	}

	t := table{columns: c.columns()}
	for _, row := range rows {
		t.add(c.cells(row)...)
	}
	switch {
	case c.CSV:
		err = t.printCSV()
	case len(rows) == 0:
		note("No usage.")
	case stdout.terminal():
		t.add(c.totalCells(totals)...)
		t.print()
		note("Costs are at the list prices of %s.", report.PricesDate)
	default: // without the totals, which a program would add to its own sum
		t.print()
	}
	for _, omission := range totals.LeftOut {
		note("Left out: %s.", omission.Detail)
	}
	return err
}

func (r usageReport) decode() (rows []spending, totals spending, err error) {
	rows = make([]spending, len(r.Rows))
	for i, raw := range r.Rows {
		if err := json.Unmarshal(raw, &rows[i]); err != nil {
			return nil, totals, err
		}
	}
	err = json.Unmarshal(r.Totals, &totals)
	return rows, totals, err
}

// hasTitles reports whether the rows are conversations, which need a column for both their id and their title.
func (c *usageCommand) hasTitles() bool { return c.By == "conversation" }

func (c *usageCommand) columns() []column {
	columns := []column{{title: c.By, elastic: c.By != "day" && !c.hasTitles()}}
	if c.hasTitles() {
		columns = append(columns, column{title: "title", elastic: true})
	}
	cost := "cost"
	if c.CSV {
		cost = "cost (USD)"
	}
	for _, title := range []string{"input", "output", "cache read", "cache write", cost} {
		columns = append(columns, column{title: title, number: true})
	}
	return columns
}

func (c *usageCommand) cells(s spending) []cell {
	if s.Deleted {
		s.Name = "(deleted)"
	}
	row := []cell{{short: s.Name, exact: s.Key}} // a project's key is its path
	if c.hasTitles() {
		if id, _ := uuid.Parse(s.Key); id != uuid.Nil {
			row[0] = idCell(id)
		}
		row = append(row, word(s.Name))
	}
	for _, tokens := range []int64{s.InputTokens, s.OutputTokens, s.CacheReadTokens, s.CacheCreationTokens} {
		row = append(row, countCell(tokens))
	}
	return append(row, s.cost())
}

func (c *usageCommand) totalCells(totals spending) []cell {
	row := c.cells(totals)
	row[0].short = "Total"
	for i := range row {
		row[i].style = bold
	}
	return row
}

func (c *usageCommand) read(ctx context.Context, api *client.Client) (usageReport, error) {
	q, err := c.query(ctx, api)
	if err != nil {
		return usageReport{}, err
	}
	defer busy("Adding up")()
	rows := []json.RawMessage{}
	q["by"] = c.By
	for {
		page, err := client.Get[usageReport](ctx, api, "/api/usage", q)
		if err != nil {
			return usageReport{}, err
		}
		rows = append(rows, page.Rows...)
		if page.NextCursor == "" {
			page.Rows = rows
			return page, nil
		}
		q["cursor"] = page.NextCursor
	}
}

// cost has a + if some of the models have no price.
func (s spending) cost() cell {
	text := look.Cost(s.CostUSD)
	if s.CostUSD == nil {
		return cell{short: text, style: faint}
	}
	if len(s.UnpricedModels) > 0 {
		text += "+"
	}
	return cell{short: text, exact: strconv.FormatFloat(*s.CostUSD, 'f', -1, 64)}
}
