package streamjson

import (
	"time"

	"commander/relay/internal/agent/failure"
	"commander/shared/model"
)

// Limits is what the CLI says of a subscription's limits, in an event or in the record of a failure.
type Limits struct {
	Status         string
	RateLimitType  string // the one that Status and ResetsAt are about
	ResetsAt       int64
	UnifiedWindows map[string]limitUse
}

type limitUse struct {
	Utilization float64 // 1 is all of it
	ResetsAt    int64
}

// periods are the limits that hold for every model, shortest first.
var periods = []struct {
	name    string
	minutes int
}{
	{"five_hour", 5 * 60},
	{"seven_day", 7 * 24 * 60},
}

// IsReached reports whether requests are refused until ResetsAt.
func (l Limits) IsReached() bool { return l.Status == "rejected" && l.ResetsAt > 0 }

// Allowances returns those that l tells of.
func (l Limits) Allowances(seen time.Time) (all []model.Allowance) {
	for _, period := range periods {
		use := l.UnifiedWindows[period.name]
		if l.IsReached() && l.RateLimitType == period.name {
			use = limitUse{Utilization: 1, ResetsAt: l.ResetsAt}
		}
		if use.ResetsAt > 0 {
			all = append(all, model.Allowance{
				Minutes:     period.minutes,
				UsedPercent: 100 * min(max(use.Utilization, 0), 1),
				ResetsAt:    failure.Epoch(use.ResetsAt),
				SeenAt:      seen,
			})
		}
	}
	return all
}
