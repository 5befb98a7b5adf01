package api

import (
	"cmp"
	"encoding/base64"
	"encoding/json"

	"commander/shared/fault"
	"commander/shared/store"
)

const (
	// pageBytes bounds the items of a page, leaving room under 2.5 MB for the rest of the reply.
	pageBytes = 2_000_000
	// maxPageSize is the most items in a page. A list of small items has that many unless the caller asks for fewer.
	maxPageSize = 1000
	// usualPageSize is for the lists whose items are large, or costly to make.
	usualPageSize = 100
)

// Paging is the query of a long list.
type Paging struct {
	Limit  int    `query:"limit" minimum:"1" doc:"The most items to return"`
	Cursor string `query:"cursor" maxLength:"2000" doc:"The nextCursor of the page before"`
}

// Paged is the part of a reply that leads to the next page.
type Paged struct {
	NextCursor *string `json:"nextCursor" doc:"Null on the last page"`
}

// size returns the page's length: usual unless the caller asked, and never over maxPageSize.
func (p Paging) size(usual int) int {
	return min(cmp.Or(p.Limit, usual), maxPageSize)
}

// position decodes the cursor into v, which the first page leaves alone.
func (p Paging) position(v any) error {
	if p.Cursor == "" {
		return nil
	}
	data, err := base64.RawURLEncoding.DecodeString(p.Cursor)
	if err != nil || json.Unmarshal(data, v) != nil {
		return fault.Invalid("the cursor is not one that this list gave out; start again without it")
	}
	return nil
}

// pagedAt makes the cursor that [Paging.position] decodes into position.
func pagedAt(position any) (Paged, error) {
	data, err := json.Marshal(position)
	return Paged{new(base64.RawURLEncoding.EncodeToString(data))}, err
}

// cutPage returns the first page of items, which should number one more than size
// if there are more, and the cursor for what follows its last item.
func cutPage[T, P any](items []T, size int, position func(T) P) ([]T, Paged, error) {
	total := 0
	for i, item := range items {
		data, err := json.Marshal(item)
		if err != nil {
			return nil, Paged{}, err
		}
		total += len(data) + 1                   // with the comma after it
		isOverfull := i > 0 && total > pageBytes // the first item is given whatever its size
		if i == size || isOverfull {
			next, err := pagedAt(position(items[i-1]))
			return items[:i], next, err
		}
	}
	return items, Paged{}, nil
}

// listPage serves one page of a list that the store orders by [store.Position].
func listPage[T any](
	p Paging,
	fetch func(store.Page) ([]T, error),
	position func(T) store.Position,
) ([]T, Paged, error) {
	size := p.size(maxPageSize)
	page := store.Page{Limit: size + 1}
	if err := p.position(&page.After); err != nil {
		return nil, Paged{}, err
	}
	items, err := fetch(page)
	if err != nil {
		return nil, Paged{}, err
	}
	return cutPage(items, size, position)
}
