package layout

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"

	"commander/shared/testtool"
)

var (
	markdownLink    = regexp.MustCompile(`\]\(([^):\s]+)\)`) // without a colon, so not an address
	markdownHeading = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnAnchor   = regexp.MustCompile(`[^\pL\pN _-]`)
	pageInAComment  = regexp.MustCompile(`//.*\b(docs/[\w/-]+\.md)`)
)

// manual is the text of each page, by its path in the checkout.
type manual map[string]string

func readManual(t *testing.T) (manual, fs.FS) {
	t.Helper()
	root, err := testtool.Root()
	if err != nil {
		t.Fatal(err)
	}
	checkout, pages := os.DirFS(root), manual{}
	for _, pattern := range []string{"README.md", "docs/*.md", "docs/*/*.md"} {
		names, _ := fs.Glob(checkout, pattern) // the pattern is valid
		for _, name := range names {
			text, err := fs.ReadFile(checkout, name)
			if err != nil {
				t.Fatal(err)
			}
			pages[name] = string(text)
		}
	}
	return pages, checkout
}

// hasAnchor follows GitHub's rule for a heading's anchor.
func (m manual) hasAnchor(page, anchor string) bool {
	for _, heading := range markdownHeading.FindAllStringSubmatch(m[page], -1) {
		words := notInAnAnchor.ReplaceAllString(strings.ToLower(heading[1]), "")
		if strings.ReplaceAll(words, " ", "-") == anchor {
			return true
		}
	}
	return false
}

func TestEveryLinkInTheManualLeadsSomewhere(t *testing.T) {
	t.Parallel()
	pages, checkout := readManual(t)
	for page, text := range pages {
		for _, link := range markdownLink.FindAllStringSubmatch(text, -1) {
			file, anchor, hasAnchor := strings.Cut(link[1], "#")
			target := page
			if file != "" {
				target = path.Join(path.Dir(page), file)
			}
			_, err := fs.Stat(checkout, target)
			if err != nil || hasAnchor && !pages.hasAnchor(target, anchor) {
				t.Errorf("%s links to %s, which is not there", page, link[1])
			}
		}
	}
}

func TestTheReadmeListsEveryPage(t *testing.T) {
	t.Parallel()
	pages, _ := readManual(t)
	for page := range pages {
		if page != "README.md" && !strings.Contains(pages["README.md"], "("+page+")") {
			t.Errorf("the README does not link to %s", page)
		}
	}
}

func TestCommentsNameOnlyPagesThatExist(t *testing.T) {
	t.Parallel()
	pages, _ := readManual(t)
	eachFile(t, "*.go", func(file string, source []byte) {
		for _, mention := range pageInAComment.FindAllStringSubmatch(string(source), -1) {
			if _, exists := pages[mention[1]]; !exists {
				t.Errorf("%s names %s, which is not there", file, mention[1])
			}
		}
	})
}
