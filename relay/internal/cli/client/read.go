package client

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// Get returns what is at a path. Empty values are left out of the query.
func Get[T any](ctx context.Context, c *Client, path string, query Query) (reply T, err error) {
	err = c.Do(ctx, "GET "+path+query.Encode(), nil, &reply)
	return reply, err
}

// Query is the parameters of a request.
type Query map[string]string

// Encode returns what follows a path: nothing, or "?" and the values that are not empty.
func (q Query) Encode() string {
	values := url.Values{}
	for name, value := range q {
		if value != "" {
			values.Set(name, value)
		}
	}
	return strings.TrimSuffix("?"+values.Encode(), "?")
}

// pageSize is the most that a route gives at once.
const pageSize = 1000

// Pages reads a long list, whose items are in the named field, until visit has had enough. With size 0, the pages are
// as long as they can be.
func Pages[T any](
	ctx context.Context,
	c *Client,
	path string,
	query Query,
	field string,
	size int,
	visit func([]T) (more bool, err error),
) error {
	paged := Query{"limit": strconv.Itoa(min(cmp.Or(size, pageSize), pageSize))}
	maps.Copy(paged, query)
	for {
		page, err := Get[map[string]json.RawMessage](ctx, c, path, paged)
		if err != nil {
			return err
		}
		var items []T
		var cursor string
		itemsErr := json.Unmarshal(page[field], &items)
		cursorErr := json.Unmarshal(page["nextCursor"], &cursor)
		if err := errors.Join(itemsErr, cursorErr); err != nil {
			return fmt.Errorf("the %s from %s cannot be read; compare versions with `commander doctor`: %w",
				field, c.URL, err)
		}
		more, err := visit(items)
		if err != nil || !more || cursor == "" {
			return err
		}
		paged["cursor"] = cursor
	}
}

// List returns the first items of a long list: up to limit of them, or all for 0.
func List[T any](ctx context.Context, c *Client, path string, query Query, field string, limit int) ([]T, error) {
	all := []T{}
	err := Pages(ctx, c, path, query, field, limit, func(items []T) (bool, error) {
		all = append(all, items...)
		return limit == 0 || len(all) < limit, nil
	})
	if limit > 0 && len(all) > limit {
		all = all[:limit]
	}
	return all, err
}

// Download returns the reply that holds a file. It waits while the file is being built, and follows a link to it.
func (c *Client) Download(ctx context.Context, path string, query Query) (*http.Response, error) {
	for {
		resp, err := c.getOrFollow(ctx, path+query.Encode())
		if err != nil || resp.StatusCode == http.StatusOK {
			return resp, err
		}
		if resp.StatusCode != http.StatusAccepted {
			err := c.refusal(resp)
			resp.Body.Close()
			return nil, err
		}
		resp.Body.Close()
		seconds, _ := strconv.Atoi(resp.Header.Get("Retry-After")) // without it, the least
		if err := Sleep(ctx, time.Duration(max(seconds, 1))*time.Second); err != nil {
			return nil, err
		}
	}
}

// getOrFollow gets a path or, without the token, the link that it answers with.
func (c *Client) getOrFollow(ctx context.Context, path string) (*http.Response, error) {
	resp, err := c.Send(ctx, "GET "+path, nil)
	if err != nil || resp.StatusCode != http.StatusSeeOther {
		return resp, err
	}
	resp.Body.Close()
	return c.send(ctx, http.MethodGet, resp.Header.Get("Location"), http.Header{}, nil)
}
