package secret

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"commander/shared/secret/secrettest"
)

func encoded(t testing.TB, v any) string {
	t.Helper()
	data, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func record(t testing.TB, text string) string { return encoded(t, map[string]string{"text": text}) }

func learned(texts ...string) *Masker {
	m := &Masker{}
	for _, text := range texts {
		for _, s := range In(text) {
			m.Learn(s)
		}
	}
	return m
}

func TestEachKindIsFoundByItsRule(t *testing.T) {
	for seed := range uint64(20) {
		for _, f := range secrettest.Fakes(seed) {
			found := In("see " + f.Text + " there")
			if len(found) != 1 || found[0].Rule != f.Rule || !strings.Contains(found[0].Value, f.Random) {
				t.Errorf("seed %d: %s was found as %v", seed, f.Rule, found)
			}
		}
	}
}

func TestSecretsAreMaskedHoweverTheyAreWritten(t *testing.T) {
	settings := map[string]func(string) string{
		"alone":          func(s string) string { return s },
		"in a sentence":  func(s string) string { return "It is " + s + ", I think. Or (" + s + ")? Yes: " + s + "." },
		"in Chinese":     func(s string) string { return "密钥是" + s + "。谢谢" },
		"in Markdown":    func(s string) string { return "**" + s + "** and `" + s + "`" },
		"on a line":      func(s string) string { return "first\r\n" + s + "\r\n\t" + s },
		"in colour":      func(s string) string { return "\x1b[01;31m" + s[:5] + "\x1b[m\x1b[K" + s[5:] + "\x1b[0m" },
		"in JSON":        func(s string) string { return record(t, "a\n"+s+"\n<b>") },
		"in JSON, twice": func(s string) string { return record(t, record(t, "a\n"+s+"\n<b>")) },
		"in a URL":       func(s string) string { return "https://example.com/?next=" + url.PathEscape("/a?b "+s) },
	}
	for name, set := range settings {
		for _, f := range secrettest.Fakes(1) {
			text, only := set(f.Text), []secrettest.Fake{f}
			secrettest.Absent(t, "the text "+name, new(Masker).Text(text), only)
			masked := new(Masker).Record(record(t, text))
			secrettest.Absent(t, "the record "+name, masked, only)
			if !json.Valid([]byte(masked)) {
				t.Errorf("%s %s is no longer JSON: %s", f.Rule, name, masked)
			}
		}
	}
}

func TestMaskingChangesNothingElse(t *testing.T) {
	f := secrettest.Fakes(2)[0]
	line := "\uFEFF" + `{"a": "caf\u00e9\n` + f.Text + `\t\"x\"", "n": 1.0, "api_key":"` + f.Random + `"}` + "\r\n"
	want := "\uFEFF" + `{"a": "caf\u00e9\n[REDACTED]\t\"x\"", "n": 1.0, "api_key":"[REDACTED]"}` + "\r\n"
	if got := new(Masker).Record(line); got != want {
		t.Errorf("got %q", got)
	}
	if got := (*Masker)(nil).Record(line); got != line {
		t.Errorf("a nil masker gave %q", got)
	}
}

func TestPasswordsAreMaskedInShortNamesCommandLinesAndCookies(t *testing.T) {
	const value = "Zx81kkqq" + "0Lm4Tt7Pw2"
	for _, setting := range []string{
		"export DB_PASS=%s", `"MYSQL_PWD": "%s",`, "mysql -h db -u root -p%s shop", "mysqldump -p'%s'",
		"login --password %s --yes", "sshpass -p %s ssh db", "Cookie: theme=dark; sessionid=%s; lang=en",
		"set-cookie: connect.sid=%s; Path=/",
	} {
		got, want := new(Masker).Text(fmt.Sprintf(setting, value)), fmt.Sprintf(setting, Mark)
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestOrdinaryTextIsLeftAlone(t *testing.T) {
	for _, text := range []string{
		`token := base64.StdEncoding.EncodeToString(data)`,
		`api_key = os.environ["SERVICE_API_KEY"]`,
		`password: ${DATABASE_PASSWORD}`,
		`passwordLabel = "Password"`,
		`DB_PASS=$SECRET_2 OLD_PWD=/srv/app2/current first_pass = results1 login --password --user1234`,
		`docker run --name mysql -p3306:3306 mysql && mysql -p shop_2026, Cookie: theme=solarized-dark-2026`,
		`postgres://user:password@localhost:5432/app and http://localhost:8080/a@b`,
		`Authorization: Bearer $TOKEN, or Authorization: Bearer YOUR_ACCESS_TOKEN`,
		`the disk_test_directory1 and options.aVeryLongPropertyName2Go`,
		`commit 3f786850e387550fdab836ed7e6dc881de23001b, primary_key = "4f9Qz81LmXv03bTk"`,
		`{"turnAttributionKey":"2aeb05e6-21c2-4725-915c-6e87db973020","userType":"external"}`,
		`postgres://app:[REDACTED]@db and password=[REDACTED]`,
	} {
		if found := In(text); len(found) > 0 {
			t.Errorf("%s has %v", text, found)
		}
	}
}

func TestTheRealAgentsFilesHoldNoFalseAlarm(t *testing.T) {
	files := 0
	err := filepath.WalkDir("../transcript/testdata", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".jsonl") {
			return err
		}
		content, err := os.ReadFile(path)
		for line := range strings.Lines(string(content)) {
			if found := In(line); len(found) > 0 {
				t.Errorf("%s has %v", path, found)
			}
		}
		files++
		return err
	})
	if err != nil || files == 0 {
		t.Fatalf("read %d files: %v", files, err)
	}
}

func TestImagesAreNotSpoiled(t *testing.T) {
	image := strings.Repeat("iVBORw0KGgo+", 30) + "/" + secrettest.Fakes(3)[3].Text + "/"
	line := encoded(t, map[string]string{"data": image, "image_url": "data:image/png;base64," + image})
	if got := new(Masker).Record(line); got != line {
		t.Errorf("got %s", got)
	}
}

func TestALearnedSecretIsMaskedWhereverItIsCut(t *testing.T) {
	for _, f := range secrettest.Fakes(4) {
		m, only := learned(f.Text), []secrettest.Fake{f}
		for cut := range len(f.Text) {
			secrettest.Absent(t, "the start", m.Text("a "+f.Text[:cut]+" [cut]"), only)
			secrettest.Absent(t, "the end", m.Text("[cut] "+f.Text[cut:]+" b"), only)
		}
		secrettest.Absent(t, "the bare value", m.Text("use "+f.Random), only)
	}
}

func TestALearnedSecretIsMaskedInAFoldersEncodedName(t *testing.T) {
	f := secrettest.Fakes(5)[0]
	got := learned("/work/" + f.Text + "/app").Text("projects/-work-ghp-" + f.Random + "-app/a.jsonl")
	if got != "projects/-work-[REDACTED]-app/a.jsonl" {
		t.Errorf("got %s", got)
	}
}

func TestWordsInsideALearnedSecretStayReadable(t *testing.T) {
	fakes := secrettest.Fakes(6)
	m := learned(fakes[10].Text, fakes[20].Text, "password=Sunshine"+"1987!")
	const text = "Sunshine on the services, and a PRIVATE KEY ------------"
	if got := m.Text(text); got != text {
		t.Errorf("got %s", got)
	}
}

func TestASecretThatEndedASentenceIsLearnedWithoutTheStop(t *testing.T) {
	value := secrettest.Fakes(11)[21].Random[:16]
	if got := learned("Set token=" + value + ". Then go on.").Text("use " + value); got != "use "+Mark {
		t.Errorf("got %s", got)
	}
}

func TestANameThatWasTakenForASecretSpoilsNoOtherName(t *testing.T) {
	m := learned("key = ssa.OpAMD64VROUNDPS128")
	if got := m.Text("ssa.OpAMD64ADDQ, ssa.OpAMD64VROUNDPS128"); got != "ssa.OpAMD64ADDQ, "+Mark {
		t.Errorf("got %s", got)
	}
}

func TestAmongManySecretsAShortPieceIsTakenForChance(t *testing.T) {
	const short = "k3Zq9xLw7"
	m, hex := learned("password="+short), secrettest.Fakes(0)[15].Random
	for seed := range uint64(10) {
		for _, f := range secrettest.Fakes(seed) {
			m.Learn(In(f.Text)[0])
		}
	}
	if got := m.Text(hex[:8] + " " + hex[:12] + " " + short); got != hex[:8]+" "+Mark+" "+Mark {
		t.Errorf("got %s", got)
	}
}

func TestAnExcerptKeepsNothingOfASecretThatWasCut(t *testing.T) {
	f := secrettest.Fakes(7)[0]
	for cut := 1; cut < len(f.Text); cut++ {
		if got := new(Masker).Excerpt("use " + f.Text[:cut] + "…"); got != "use …" {
			t.Errorf("cut at %d: %s", cut, got)
		}
	}
	between := strings.Repeat(" and ", 200)
	if got := learned(f.Text).Excerpt(f.Text[35:] + between + f.Text[:6]); got != Mark+between+Mark {
		t.Errorf("got %s", got)
	}
}

func TestHalfOfAPrivateKeyIsMasked(t *testing.T) {
	key := secrettest.Fakes(8)[20:21]
	lines := strings.SplitAfter(key[0].Text, "\n")
	secrettest.Absent(t, "the head", new(Masker).Text(strings.Join(lines[:4], "")+"$ ls"), key)
	secrettest.Absent(t, "the tail", new(Masker).Text("$ tail\n"+strings.Join(lines[4:], "")), key)
}

func TestAPreviewShowsTheSettingAndNoSecret(t *testing.T) {
	fakes := secrettest.Fakes(9)
	var previews []string
	text := "first\nexport A=" + fakes[0].Text + " B=" + fakes[2].Text + "\n" + fakes[22].Text
	for _, f := range new(Masker).Findings(text) {
		previews = append(previews, f.Rule+": "+f.Preview)
	}
	want := []string{
		"github-pat: export A=[REDACTED] B=[REDACTED]",
		"gitlab-pat: export A=[REDACTED] B=[REDACTED]",
		"url-password: postgres://app:[REDACTED]@db.example.com/app",
	}
	if !slices.Equal(previews, want) {
		t.Errorf("got %q", previews)
	}
}

func TestEveryRuleCompilesAndHasATrigger(t *testing.T) {
	ids := map[string]bool{}
	for _, triggers := range rules().triggers {
		for _, trigger := range triggers {
			trigger.rule.pattern()
			for _, a := range trigger.rule.Allowlists {
				a.matches("")
			}
			ids[trigger.rule.ID] = true
		}
	}
	var file ruleFile
	mustParse(gitleaksRules, &file)
	for _, r := range file.Rules {
		if r.Regex != "" && !ids[r.ID] {
			t.Errorf("%s is never tried", r.ID)
		}
	}
}

func TestMaskedRecordsStayJSON(t *testing.T) {
	parts := []string{`\`, `"`, "\n", "\b", "n", "u001b", "\x1b", "[31m", "%", "%22", "é", "😀", " ", "=", "curl -u "}
	var texts []string
	for _, f := range secrettest.Fakes(10) {
		texts = append(texts, f.Text)
		parts = append(parts, f.Text, f.Text[:len(f.Text)/2], `\`, `"`)
	}
	m, random := learned(texts...), rand.New(rand.NewPCG(1, 2))
	draw := func() string {
		var text string
		for range random.IntN(8) {
			text += parts[random.IntN(len(parts))]
		}
		return text
	}
	for range 2000 {
		line := encoded(t, map[string]any{draw(): draw(), "list": []string{draw(), record(t, draw())}})
		if masked := m.Record(line); !json.Valid([]byte(masked)) {
			t.Fatalf("%s became %s", line, masked)
		}
	}
}

func TestRecordsGiveBackEveryByte(t *testing.T) {
	content := "{}\n\n" + strings.Repeat("a line of text\r\n", 100_000) + "no newline"
	for jsonLines, want := range map[bool]int{true: 100_003, false: 2} {
		var records []string
		for record, err := range Records(strings.NewReader(content), jsonLines) {
			if err != nil {
				t.Fatal(err)
			}
			records = append(records, record)
		}
		if len(records) != want || strings.Join(records, "") != content {
			t.Errorf("with jsonLines %t, got %d records", jsonLines, len(records))
		}
	}
}
