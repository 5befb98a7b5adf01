package share

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"commander/shared/transcript"
)

func filled(t *testing.T, title string, messages ...transcript.Message) *Builder {
	t.Helper()
	b := NewBuilder(About{Title: title, Agent: "claude", Model: title})
	for _, m := range messages {
		if err := b.Add(m); err != nil {
			t.Fatal(err)
		}
	}
	b.StartSubagent(title)
	return b
}

func build(t *testing.T, title string, messages ...transcript.Message) Snapshot {
	t.Helper()
	return filled(t, title, messages...).Snapshot()
}

func pageOf(t *testing.T, s Snapshot, number int) string {
	t.Helper()
	page, err := Page(s.Head, s.Pages[number-1], number, len(s.Pages))
	if err != nil {
		t.Fatal(err)
	}
	return page
}

func reply(text string) transcript.Message {
	return transcript.Message{Role: transcript.RoleAssistant, Text: text}
}

// FuzzATranscriptAddsNoActiveMarkup puts one text in every place of a page that a transcript can fill.
func FuzzATranscriptAddsNoActiveMarkup(f *testing.F) {
	tag := regexp.MustCompile(`<(/?\w+)([^>]*)>`)
	attribute := regexp.MustCompile(`^(?: (?:class="[^"<>]*"|href="(?i:https?)://[^"<>]*"|target="_blank"|` +
		`rel="[a-z ]*"|start="\d+"|style="text-align:[a-z]+"|checked=""|disabled=""|type="checkbox"))*$`)
	allowed := strings.Fields(`html body main h1 h2 h3 h4 h5 h6 p b a article header details summary div pre code
		span ins del mark em strong ul ol li blockquote hr br input table thead tbody tr th td`)
	plainTop, _, _ := strings.Cut(Notice("a", "b"), "</head>")
	for _, hostile := range []string{
		`<script>alert(1)</script>`,
		`</title></style></pre></details><img src=x onerror=alert(1)>`,
		`text <iframe src="https://example.com"></iframe> and <!-- <b onclick=x> -->`,
		`[a](javascript:alert(1)) [b](JaVa&#115;cript:x) [c](data:text/html,x) [d](//example.com) [e](/api/tokens)`,
		`<javascript:alert(1)> <a@example.com> [f](https://example.com/"onmouseover="x "t\" onclick=\"y")`,
		`![pixel](https://example.com/p.png) ![](data:image/svg+xml,x)`,
		"```\"><script>\ncode\n```",
		"\x1b]8;;https://example.com\a\x00\x1b[31m<b onclick=x>",
		"- [x] *a*\n\n|a|\n|-:|\n|[REDACTED]|\n\n3. [b](https://example.com/[REDACTED])",
	} {
		f.Add(hostile)
	}
	f.Fuzz(func(t *testing.T, hostile string) {
		tools := []transcript.Tool{
			{Name: hostile, Summary: hostile, Command: hostile, Result: &transcript.Result{Text: hostile}},
			{Input: map[string]any{hostile: hostile}},
			{Edits: []transcript.Edit{{Path: hostile, Old: hostile, New: hostile, Patch: hostile}}},
		}
		prompt := transcript.Message{Role: transcript.RoleUser, Text: hostile}
		answer := transcript.Message{Role: transcript.RoleAssistant, Text: hostile, Thinking: hostile, Tools: tools}
		b := filled(t, hostile, prompt, answer)
		page := head(b.about, b.snapshot) + b.page.String() // compressing it would take most of the time
		top, body, _ := strings.Cut(page, "</head>")
		if strings.Count(top, "<") != strings.Count(plainTop, "<") {
			t.Errorf("%q adds to the head: %s", hostile, top)
		}
		for _, found := range tag.FindAllStringSubmatch(body, -1) {
			if !slices.Contains(allowed, strings.TrimPrefix(found[1], "/")) || !attribute.MatchString(found[2]) {
				t.Errorf("%q makes %s", hostile, found[0])
			}
		}
		if strings.ContainsAny(page, "\x00\a\x1b") {
			t.Errorf("%q leaves a control character", hostile)
		}
	})
}

func TestRepliesAreRenderedAndMasksAreCounted(t *testing.T) {
	s := build(t, "Title", reply("**Use** [REDACTED] in `a<b>`, <T> and [the docs](https://example.com/a?b&c)"))
	const want = `<p><strong>Use</strong> <mark>[REDACTED]</mark> in <code>a&lt;b&gt;</code>, &lt;T&gt; and ` +
		`<a href="https://example.com/a?b&amp;c" target="_blank" rel="noopener noreferrer nofollow">the docs</a></p>`
	if page := pageOf(t, s, 1); !strings.Contains(page, want) || !strings.Contains(page, "masked in 1 place<") {
		t.Errorf("got %s", page)
	}
}

func TestALongConversationIsPagedAndItsFileHasEachMessageOnce(t *testing.T) {
	var messages []transcript.Message
	for i := range 5 {
		messages = append(messages, reply(fmt.Sprintf("reply-%d ", i)+strings.Repeat("'", 1<<20)))
	}
	s := build(t, "Long", messages...)
	var file string
	for i, page := range s.Pages {
		if size := len(pageOf(t, s, i+1)); size > 2_500_000 {
			t.Errorf("page %d has %d bytes", i+1, size)
		}
		part, err := FilePart(s.Head, page, i+1, len(s.Pages))
		if err != nil {
			t.Fatal(err)
		}
		file += part
	}
	if second := pageOf(t, s, 2); !strings.Contains(second, `<a href="?page=3">Next</a>`) {
		t.Errorf("page 2 of %d has no link to the next", len(s.Pages))
	}
	for _, once := range []string{"<!doctype", "reply-0 ", "reply-2 ", "reply-4 ", "</html>"} {
		if n := strings.Count(file, once); n != 1 {
			t.Errorf("the file has %q %d times", once, n)
		}
	}
}
