package secret

import (
	"fmt"
	"hash/crc32"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
	"github.com/zricethezav/gitleaks/v8/config"
)

// gitleaksRules is all that is taken from the library: its detector would link archive readers and a template
// engine into every command, and compile each pattern at once.
var gitleaksRules = config.DefaultConfig

// revision rises whenever a change to this package finds other secrets in the same text.
const revision = 1

// Version changes whenever the rules do, so that what was found under older ones is looked for again.
var Version = sync.OnceValue(func() int64 {
	return revision<<32 | int64(crc32.ChecksumIEEE([]byte(gitleaksRules+ownRules)))
})

// precision ranks a rule that names a kind of secret over one that knows only its setting.
func precision(rule string) int {
	switch rule {
	case "":
		return 0
	case genericRule, "password", "hashicorp-tf-password":
		return 1
	case "url-password", "authorization-header", "session-cookie", "curl-auth-header", "curl-auth-user":
		return 2
	case "anthropic-token", "model-api-key":
		return 3
	}
	return 4
}

const genericRule = "generic-api-key"

// ruleFile is the part of gitleaks' format that applies to text. A conversation has no path, so a rule that gitleaks
// keeps to some files applies everywhere, and an exception for some files nowhere.
type ruleFile struct {
	Allowlist *allowlist
	Rules     []*rule
}

type rule struct {
	ID          string
	Regex       string
	SecretGroup int
	Entropy     float64
	Keywords    []string
	Allowlists  []*allowlist

	// anchored is true if the pattern is tried only where one of its possible beginnings stands. Any other is sought
	// around its keywords.
	anchored bool
	pattern  func() *regexp.Regexp
}

type allowlist struct {
	Regexes     []string
	RegexTarget string
	StopWords   []string
	Paths       []string

	once    sync.Once
	pattern *regexp.Regexp // any of Regexes; nil if there are none
}

var rules = sync.OnceValue(func() *ruleSet {
	var file, own ruleFile
	mustParse(gitleaksRules, &file)
	mustParse(ownRules, &own)
	set := &ruleSet{triggers: map[uint32][]trigger{}}
	for _, r := range slices.Concat(file.Rules, own.Rules) {
		if r.Regex == "" {
			continue
		}
		r.Allowlists = slices.DeleteFunc(r.Allowlists, func(a *allowlist) bool { return len(a.Paths) > 0 })
		r.Allowlists = append(r.Allowlists, file.Allowlist, own.Allowlist)
		set.add(r, r.prepare())
	}
	return set
})

func mustParse(text string, file *ruleFile) {
	if err := toml.Unmarshal([]byte(text), file); err != nil {
		panic(fmt.Errorf("the built-in rules for secrets cannot be read: %w", err))
	}
}

// The parts that gitleaks builds most of its patterns from.
const (
	// namePrefix takes in the start of a variable's name. It decides nothing, and would make a pattern start anywhere.
	namePrefix = `[\w.-]{0,50}?`
	// endInCode is what may follow a secret in source code.
	endInCode = `(?:[\x60'"\s;]|\\[nr]|$)`
)

// In prose, a path or a URL, any punctuation may follow a secret. The generic rule allows less, or it would take a
// function's name for one.
const (
	endInProse   = `(?:[^A-Za-z0-9]|$)`
	endOfGeneric = `(?:[\x60'"\s;,&)\]}<\\]|[^\x00-\x7F]|[!?*:]+(?:\s|$)|$)`
)

// prepare adapts the rule to conversations, and returns the lower-case words at which to try it.
func (r *rule) prepare() []string {
	end := endInProse
	switch r.ID {
	case genericRule:
		end = endOfGeneric
	case "hashicorp-tf-password": // outside Terraform's files, a plain word is a label
		r.Allowlists = append(r.Allowlists, &allowlist{Regexes: []string{`^[A-Za-z_-]+$`}})
	}
	source := strings.NewReplacer(namePrefix, "", endInCode, end).Replace(r.Regex)
	words := beginnings(source)
	r.anchored = words != nil && !r.readsWholeLines()
	if r.anchored {
		source = `^(?s:.)(?:` + source + `)` // the character before it, so that \b means what it did
	} else {
		words = r.Keywords
	}
	r.pattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
	return words
}

// readsWholeLines is true of the rules that are too slow to try afresh at each of many triggers on one line.
func (r *rule) readsWholeLines() bool { return strings.HasPrefix(r.ID, "curl-") }

// reach is how far from its trigger a rule looks.
func (r *rule) reach() int {
	switch {
	case r.ID == "private-key" && r.anchored:
		return 64 << 10
	case r.ID == "private-key":
		return 4 << 10
	case r.readsWholeLines():
		return 2 << 10
	case r.anchored:
		return 16 << 10
	}
	return 256
}

// value picks the secret out of a match, given as [regexp.Regexp.FindStringSubmatchIndex] does.
func (r *rule) value(match []int) (start, end int) {
	// The groups of these two are only parts of the secret.
	if r.ID != "jwt-base64" && r.ID != "microsoft-teams-webhook" {
		for group := max(r.SecretGroup, 1); 2*group < len(match); group++ {
			if match[2*group+1] > match[2*group] {
				return match[2*group], match[2*group+1]
			}
		}
	}
	return match[0], match[1]
}
