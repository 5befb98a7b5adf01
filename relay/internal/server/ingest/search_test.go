package ingest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

func TestSearchFindsWhatPeopleType(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	c := r.start(shop, "请检查数据库连接, got io.ErrUnexpectedEOF in cmd/server.go at 100% load")
	r.start(shop, "go to the server at 100 percent")
	r.rescan()
	for _, q := range []string{"数据", "ErrUnexpectedEOF", "server.go", "100%", "unexpectedeo", `"got io"`} {
		same(t, q, texts(r.search(q).Get("#.sid")), ids(c))
	}
}

func TestSearchPagesNewestFirstAndFilters(t *testing.T) {
	t.Parallel()
	r, c := newRig(t), newChat(shop)
	var want []string
	for i := range 400 {
		text := "common " + strconv.Itoa(i)
		if i%40 == 0 {
			text += " rare"
			want = slices.Insert(want, 0, text)
		}
		r.say(c, c.user(text))
	}
	r.rescan()
	for q, count := range map[string]int{"rare": 10, "common": 400} {
		var got []string
		for cursor, more := "", true; more; more = cursor != "" {
			page := r.Get(fmt.Sprintf("/api/transcripts/search?q=%s&limit=%d&cursor=%s", q, count/5+1, cursor))
			got, cursor = append(got, texts(page.Get("hits.#.snippet"))...), page.Get("nextCursor").Str
		}
		same(t, q, len(got), count)
		same(t, q+" in order",
			slices.DeleteFunc(got, func(s string) bool { return !strings.HasSuffix(s, "rare") }), want)
	}
	day := func(days int) string { return c.at.UTC().AddDate(0, 0, days).Format(time.DateOnly) }
	for filter, count := range map[string]string{
		"&role=assistant": "0", "&agent=codex": "0", "&project=/elsewhere": "0",
		"&from=" + day(1): "0", "&to=" + day(-1): "0",
		"&role=user&agent=claude&project=" + shop + "/&from=" + day(0) + "&to=" + day(0): "10",
	} {
		same(t, filter, r.search("rare", filter).Get("#").Raw, count)
	}
}
