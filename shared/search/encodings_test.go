package search_test

import (
	"slices"
	"strings"
	"testing"

	"commander/shared/search"
)

const sampleTexts = "got io.ErrUnexpectedEOF in cmd/server.go\nthe server 请修复登录 🎉\n\nİstanbul and the HTTPServer"

// FuzzWordIndex checks that the pages give, for each token, just the texts that have it. Each line is a text.
func FuzzWordIndex(f *testing.F) {
	f.Add(sampleTexts, uint8(200))
	f.Fuzz(func(t *testing.T, texts string, step uint8) {
		var (
			indexer search.Indexer
			number  int64
		)
		want := map[string][]int64{}
		for line := range strings.Lines(search.Clean(texts)) {
			number += 1 + int64(step)
			indexer.Add(number, line)
			for _, token := range search.Tokens(line) {
				want[token] = append(want[token], number)
			}
		}
		if indexer.Len() != len(want) {
			t.Fatalf("the index has %d tokens, and the texts have %d", indexer.Len(), len(want))
		}
		pages := indexer.Pages()
		for token, numbers := range want {
			var found search.Set
			search.Word{Token: token}.Find(pageOf(pages, token), &found)
			if !slices.Equal(found.Numbers(), numbers) {
				t.Fatalf("%q is found in %v, and is in %v", token, found.Numbers(), numbers)
			}
		}
	})
}

// pageOf picks the page that the store would.
func pageOf(pages []search.Page, token string) (data []byte) {
	for _, page := range pages {
		if page.First <= token {
			data = page.Data
		}
	}
	return data
}

// FuzzFilter checks that a filter never rules out a text that has a match.
func FuzzFilter(f *testing.F) {
	for _, typed := range []string{"unexpectedeo", "server.go", "登录", `"the http"`} {
		f.Add(sampleTexts, typed)
	}
	f.Add("H\xf2\u0341", "") // a broken byte, and a mark that has another normal form
	f.Fuzz(func(t *testing.T, text, typed string) {
		filter, clean := filterOf(text), search.Clean(text)
		tokens := search.Tokens(clean)
		for _, typed := range append(tokens[:min(len(tokens), 4)], typed) {
			q, err := search.Parse(typed)
			if err != nil {
				continue
			}
			if _, found := q.Locate(clean); found && !passes(filter, q) {
				t.Fatalf("%q is in %q, and does not pass its filter", typed, text)
			}
		}
	})
}
