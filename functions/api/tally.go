package api

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"commander/shared/price"
	"commander/shared/store"
	"commander/shared/transcript"
)

// Cost is tokens and their price.
type Cost struct {
	InputTokens         int64    `json:"inputTokens" doc:"Leaves out what was read from or written to the cache"`
	OutputTokens        int64    `json:"outputTokens"`
	CacheReadTokens     int64    `json:"cacheReadTokens"`
	CacheCreationTokens int64    `json:"cacheCreationTokens"`
	Replies             int64    `json:"replies"`
	CostUSD             *float64 `json:"costUsd" doc:"At list prices, of the models that have one; null if none has"`
}

// Tally is the [Cost] of several models.
type Tally struct {
	Cost
	UnpricedModels []string        `json:"unpricedModels" doc:"What costUsd leaves out: models, or a model's speed as in 'name (fast)'"`
	ByModel        map[string]Cost `json:"byModel"`
}

// ledger sums spending by model, and then by tier.
type ledger map[string]map[transcript.Tier]store.Spending

func (l ledger) add(u store.Spending) {
	model := cmp.Or(u.Model, unknownKey)
	if l[model] == nil {
		l[model] = map[transcript.Tier]store.Spending{}
	}
	l[model][u.Tier] = addSpending(l[model][u.Tier], u)
}

// ledgers has a ledger for each of several things, such as conversations.
type ledgers[K comparable] map[K]ledger

func (all ledgers[K]) add(key K, u store.Spending) {
	if all[key] == nil {
		all[key] = ledger{}
	}
	all[key].add(u)
}

func addSpending(a, b store.Spending) store.Spending {
	return store.Spending{Replies: a.Replies + b.Replies, Tokens: a.Add(b.Tokens)}
}

// addDollars is nil only if both are.
func addDollars(a, b *float64) *float64 {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	return new(*a + *b)
}

func (l ledger) tally(prices *price.Table) Tally {
	t := Tally{UnpricedModels: []string{}, ByModel: make(map[string]Cost, len(l))}
	var (
		all     store.Spending
		dollars *float64
	)
	if len(l) == 0 {
		dollars = new(0.0)
	}
	for _, model := range slices.Sorted(maps.Keys(l)) {
		var (
			spent store.Spending
			cost  *float64
		)
		for tier, u := range l[model] {
			part := prices.CostAt(model, tier, u.Tokens)
			if part == nil {
				t.UnpricedModels = append(t.UnpricedModels, unpricedName(prices, model, tier))
			}
			spent = addSpending(spent, u)
			cost = addDollars(cost, part)
		}
		t.ByModel[model] = costOf(spent, cost)
		all = addSpending(all, spent)
		dollars = addDollars(dollars, cost)
	}
	slices.Sort(t.UnpricedModels)
	t.UnpricedModels = slices.Compact(t.UnpricedModels)
	t.Cost = costOf(all, dollars)
	return t
}

// unpricedName adds the speed to the model's name, if the model has a price at the standard one.
func unpricedName(prices *price.Table, model string, tier transcript.Tier) string {
	if tier.Speed == "" || prices.Cost(model, transcript.Tokens{}) == nil {
		return model
	}
	return model + " (" + tier.Speed + ")"
}

func costOf(u store.Spending, dollars *float64) Cost {
	if dollars != nil {
		dollars = new(math.Round(*dollars*1e10) / 1e10) // finer than any token's price; it removes binary noise
	}
	return Cost{
		InputTokens:         u.Input,
		OutputTokens:        u.Output,
		CacheReadTokens:     u.CacheRead,
		CacheCreationTokens: u.CacheWrite5m + u.CacheWrite1h,
		Replies:             u.Replies,
		CostUSD:             dollars,
	}
}
