package search_test

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5"

	"commander/shared/postgres/pgtest"
	"commander/shared/search"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func parse(t *testing.T, text string) search.Query {
	t.Helper()
	q, err := search.Parse(text)
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return q
}

func TestTokens(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"io.ErrUnexpectedEOF":    "io errunexpectedeof unexpectedeof eof",
		"HTTPServer snake_case":  "httpserver server snake case",
		"The the THE":            "the",
		"修复登录 ok":                "修复 复登 登录 录 ok",
		"cafe\u0301 ΟΔΟΣ 🎉":      "café οδοσ 🎉",
		"a\x00b\xffc'd\\e":       "a b c d e",
		strings.Repeat("x", 100): strings.Repeat("x", 64),
	} {
		if got := strings.Join(search.Tokens(text), " "); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestPostgresFindsWhatPeopleSearchFor(t *testing.T) {
	t.Parallel()
	conn, err := pgx.Connect(t.Context(), pgtest.URL(t))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	long := strings.Repeat("filler ", (search.MaxRow-7)/7) + "across the cut " + strings.Repeat("z ", 100)
	for _, c := range []struct {
		text        string
		found, gone []string
	}{
		{"请修复登录页面的错误", []string{"登录", "登", "误", "修复登录"}, []string{"录登", "登页"}},
		{"got io.ErrUnexpectedEOF here", []string{"ErrUnexpectedEOF", "errunexpectedeof", "UnexpectedEOF", "io.ErrUnexp", "eof"}, []string{"os.ErrUnexpectedEOF"}},
		{"see cmd/server.go:12", []string{"server.go", "cmd/server.go:12", "serv"}, []string{"serv ", "go.server", "server_go"}},
		{"it is 100% done", []string{"100%", `"100% done"`, "“100% done”", "done 100"}, []string{"100%%", `"done 100"`, "it missing"}},
		{"100 items", []string{"100"}, []string{"100%", "100_"}},
		{"CAFÉ İstanbul don’t", []string{"café", "cafe\u0301", "istanbul", "don't"}, []string{"cafe "}},
		{"a\x00b \xff c", []string{"a\x00b", "\xffc", `"b c"`}, []string{"d"}},
		{`x') OR 1=1; -- \d [a] (b|c) & !d:*`, []string{`x')`, `\d`, `[a]`, `(b|c)`, `!d:*`, `"or 1`}, []string{`(c|b)`, `x.*`}},
		{long, []string{`"filler across the cut z"`}, []string{`"cut across"`}},
	} {
		for _, text := range slices.Concat(c.found, c.gone) {
			q, found := parse(t, text), false
			for _, row := range search.Split(c.text) {
				var hit bool
				const query = `SELECT array_to_tsvector($1::text[]) @@ $2::tsquery AND $3::text ~ ALL($4::text[])`
				err := conn.QueryRow(t.Context(), query, search.Tokens(row), q.TSQuery, row, q.Patterns).Scan(&hit)
				if err != nil {
					t.Fatalf("%q: %v", text, err)
				}
				found = found || hit
			}
			if want := slices.Contains(c.found, text); found != want || want && !q.Match(c.text) {
				t.Errorf("%q in %.40q: Postgres says %v and Match %v, want %v",
					text, c.text, found, q.Match(c.text), want)
			}
		}
	}
}

func TestAQueryThatIsTooLongOrHasNoWordIsRefused(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]error{
		strings.Repeat("語", search.MaxQuery):   nil,
		strings.Repeat("a", search.MaxQuery+1): search.ErrTooLong,
		"":                                     search.ErrNoWords,
		`"" %_ &`:                              search.ErrNoWords,
	} {
		if _, err := search.Parse(text); !errors.Is(err, want) {
			t.Errorf("%.20q: got %v, want %v", text, err, want)
		}
	}
}

func TestASnippetIsOneLineWithItsMatchesMarked(t *testing.T) {
	t.Parallel()
	q := parse(t, "login FIX")
	want := search.Snippet{Text: "🎉 fix the Login", Ranges: [][2]int{{3, 6}, {11, 16}}}
	if diff := cmp.Diff(want, q.Snippet("🎉 fix\n\x1bthe  Login")); diff != "" {
		t.Error(diff)
	}
	filler := strings.Repeat("word ", 1000)
	if got := q.Snippet(filler + "login " + filler).Text; len(got) > 400 ||
		!strings.HasPrefix(got, "…word") || !strings.Contains(got, " login ") {
		t.Errorf("got %q", got)
	}
}

func FuzzQuery(f *testing.F) {
	f.Add(`"a b" 登录 x.y`, "A B 登录 x.y")
	f.Add("İ\xff", "\x00i\u0307")
	f.Fuzz(func(t *testing.T, query, text string) {
		for _, token := range search.Tokens(text) {
			if token == "" || !utf8.ValidString(token) || strings.ContainsAny(token, "\x00'\\") {
				t.Errorf("token %q", token)
			}
		}
		q, err := search.Parse(query)
		if errors.Is(err, search.ErrTooLong) || errors.Is(err, search.ErrNoWords) {
			return
		} else if err != nil {
			t.Fatal(err)
		}
		snippet := q.Snippet(text)
		for _, r := range snippet.Ranges {
			if r[0] >= r[1] || r[1] > len(utf16.Encode([]rune(snippet.Text))) {
				t.Errorf("range %v of %q", r, snippet.Text)
			}
		}
	})
}

func BenchmarkTokens(b *testing.B) {
	const sentence = "The handler in cmd/server.go returns io.ErrUnexpectedEOF when the buffer is short, so retry it. "
	text := strings.Repeat(sentence, 10)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		search.Tokens(search.Split(text)[0])
	}
}
