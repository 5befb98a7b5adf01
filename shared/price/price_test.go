package price_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"commander/shared/price"
	"commander/shared/transcript"
)

const million = 1_000_000

func cost(table *price.Table, model string, tokens transcript.Tokens) string {
	return written(table.Cost(model, tokens))
}

func written(dollars *float64) string {
	if dollars != nil {
		return fmt.Sprintf("%.4f", *dollars)
	}
	return "null"
}

func TestEachKindOfTokenHasItsOwnPrice(t *testing.T) {
	t.Parallel()
	for tokens, want := range map[transcript.Tokens]string{
		{Input: million}: "3.0000", {Output: million}: "15.0000", {CacheRead: million}: "0.3000",
		{CacheWrite5m: million}: "3.7500", {CacheWrite1h: million}: "6.0000",
		{CacheWrite5m: 400_000, CacheWrite1h: 600_000}: "5.1000",
	} {
		if got := cost(price.Default(), "claude-sonnet-4-5", tokens); got != want {
			t.Errorf("%+v: got %s, want %s", tokens, got, want)
		}
	}
	if got := cost(price.Default(), "gpt-5", transcript.Tokens{Input: 1, CacheWrite1h: 1}); got != "null" {
		t.Errorf("a kind of token without a price costs %s", got)
	}
}

func TestANameIsMatchedApartFromItsDecorationAndNeverGuessed(t *testing.T) {
	t.Parallel()
	for model, want := range map[string]string{
		"claude-opus-4-5-20251101": "5.0000", "claude-opus-4-20250514": "15.0000", "Claude-Opus-4-5[1m]": "5.0000",
		"us.anthropic.claude-opus-4-5-20251101-v1:0": "5.0000", "claude-opus-4-5@20251101": "5.0000",
		"anthropic/claude-opus-4.5": "5.0000", "gpt-5-2025-08-07": "1.2500",
		"claude-opus-4-99": "null", "gpt-5-ultra": "null", "": "null",
	} {
		if got := cost(price.Default(), model, transcript.Tokens{Input: million}); got != want {
			t.Errorf("%q: got %s, want %s", model, got, want)
		}
	}
}

func TestTheBuiltInPricesSayWhereAndWhenTheyWereFound(t *testing.T) {
	t.Parallel()
	if _, err := time.Parse(time.DateOnly, price.Default().Date); err != nil || len(price.Default().Sources) == 0 {
		t.Errorf("date: %v; sources: %v", err, price.Default().Sources)
	}
}

func TestAUsersFileAddsReplacesAndRemovesPricesHoweverItWasSaved(t *testing.T) {
	t.Parallel()
	const file = `{"models": {
"Local": {"input": 0, "output": 0},
"gpt-5": {"input": 7, "output": 1},
"gpt-5.1": null}}
`
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(file)
	if err != nil {
		t.Fatal(err)
	}
	for _, saved := range []string{file, "\uFEFF" + strings.ReplaceAll(file, "\n", "\r\n"), wide} {
		table, err := price.Default().Override([]byte(saved))
		if err != nil {
			t.Fatal(err)
		}
		costs := map[string]string{"local": "0.0000", "gpt-5": "7.0000", "gpt-5.1": "null", "gpt-5.2": "1.7500"}
		for model, want := range costs {
			if got := cost(table, model, transcript.Tokens{Input: million}); got != want {
				t.Errorf("%s: got %s, want %s", model, got, want)
			}
		}
	}
	if got := cost(price.Default(), "gpt-5", transcript.Tokens{Input: million}); got != "1.2500" {
		t.Errorf("the built-in price became %s", got)
	}
}

func TestABadFileIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	for file, want := range map[string]string{
		"{\n\"models\": {,}}":                  "line 2",
		`{"date": "01/02/2027", "models": {}}`: "write it like 2026-12-31",
		`{}`:                                   `"models" is missing`,
		`{"models": {"m": {"input": 1}}}`:      `model "m": "input" and "output" are required`,
		`{"models": {"m": {"input": 1, "output": 1, "cached": 1}}}`:                `unknown field "cached"`,
		`{"models": {"m": {"input": "$1", "output": 1}}}`:                          `unexpected string at ".input"`,
		`{"models": {"m": {"input": -1, "output": 1}}}`:                            "from 0 to",
		`{"models": {"m": {"input": 1, "output": 1, "long": {"over": 5}}}}`:        "must be one of [100000",
		`{"models": {"m": {"input": 1, "output": 1, "long": {"over": 200000.0}}}}`: `"long": "input" and "output"`,
		`{"models": {"m": {"input": 1, "output": 1, "speeds": {"fast": 0}}}}`:      "more than 0",
		`{"models": {"m": {"input": 1, "output": 1, "speeds": {"priority": 2}}}}`:  `such as "fast"`,
		`{"models": {"m": null, "M": null}}`:                                       "listed twice",
	} {
		if _, err := price.Default().Override([]byte(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", file, err, want)
		}
	}
}

func TestSpeedsAndLongPromptsHaveTheirOwnPricesOrNone(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		model, speed string
		input        int64
		want         string // for that and 1,000 tokens of output
	}{
		{"claude-opus-5", "standard", 900_000, "4.5250"},
		{"claude-opus-5", "fast", 100_000, "1.0500"},
		{"claude-sonnet-5", "fast", 100_000, "null"},
		{"claude-haiku-5-5", "", 100_000, "0.0105"},
		{"claude-haiku-5-5", "", 100_001, "0.0525"},
		{"claude-sonnet-4-5", "", 300_000, "1.8225"},
		{"gpt-5.5", "", 272_000, "1.3900"},
		{"gpt-5.5", "", 300_000, "3.0450"},
		{"gpt-5.6", "priority", 300_000, "4.8600"},
		{"gpt-5.5-pro", "flex", 100_000, "1.5900"},
		{"o3", "", 100_000, "0.2080"},
		{"o4-mini", "", 100_000, "0.1144"},
		{"codex-auto-review", "", 100_000, "0.0212"},
		{"gpt-5.3-codex-spark", "", 100_000, "0.1890"},
	} {
		tokens := transcript.Tokens{Input: c.input, Output: 1000}
		if got := written(price.Default().CostAt(c.model, transcript.TierOf(c.speed, tokens), tokens)); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func FuzzPriceFiles(f *testing.F) {
	f.Add(`{"date": "2026-12-31", "models": {"m": {"input": 1, "output": 2, "speeds": {"fast": 2}}}}`)
	f.Add(`{"models": {"m": {"input": 1, "output": 2, "long": {"over": 200000, "input": 2, "output": 3}}}}`)
	f.Add("\ufeff" + `{"models": {"m": null}}`)
	f.Fuzz(func(t *testing.T, file string) {
		table, err := price.Default().Override([]byte(file))
		if err != nil {
			return
		}
		for _, tier := range []transcript.Tier{{}, {Speed: "fast", PromptOver: 200_000}} {
			cost := table.CostAt("m", tier, transcript.Tokens{Input: 1e6, Output: 1e6})
			const dearest = 2e9 // the highest prices, at the highest factor
			if cost != nil && !(0 <= *cost && *cost <= dearest) {
				t.Errorf("two million tokens cost %v at %v", *cost, tier)
			}
		}
	})
}
