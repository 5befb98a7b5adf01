// Package folders reads the node's directories, and paths as people type them.
package folders

import (
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"commander/shared/fault"
	"commander/shared/model"
)

// maxListed is how many folders a listing has.
const maxListed = 2000

// Home is a user's home directory, which is what ~ stands for in the paths that they type.
type Home string

// escaped is how a terminal writes a special character of a dropped path.
var escaped = regexp.MustCompile(`\\(.)`)

func unescape(path string) string { return escaped.ReplaceAllString(path, "$1") }

// Expand undoes the ways in which a path gets typed or pasted: blanks and
// quotes around it, a file URL, a leading ~ and a trailing slash.
func (h Home) Expand(path string) string {
	path = strings.TrimSpace(path)
	for _, quotes := range [][2]string{{`"`, `"`}, {`'`, `'`}, {"“", "”"}, {"‘", "’"}} {
		inner, isOpened := strings.CutPrefix(path, quotes[0])
		inner, isClosed := strings.CutSuffix(inner, quotes[1])
		if isOpened && isClosed {
			path = inner
		}
	}
	// "file:12" has no path, and is line 12 of a file of that name.
	if link, err := url.Parse(path); err == nil && link.Scheme == "file" && link.Path != "" {
		path = link.Path
	}
	if path == "~" || strings.HasPrefix(path, "~/") {
		path = string(h) + path[1:]
	}
	return filepath.Clean(path)
}

// Resolve takes a path as people type it, and returns the real path of that directory.
func (h Home) Resolve(typed string) (string, error) {
	path := h.Expand(typed)
	if !filepath.IsAbs(path) {
		return "", fault.Invalid("%.200q is not a full path; start it with / or ~", typed)
	}
	if err := Check(path); err != nil {
		path = unescape(path)
		if Check(path) != nil {
			return "", err
		}
	}
	return Real(path)
}

// Check says why a process could not run in dir, or returns nil.
func Check(dir string) error {
	_, err := os.Stat(dir + "/.") // which needs a directory, and the right to enter it
	switch {
	case err == nil:
		return nil
	case errors.Is(err, fs.ErrNotExist):
		return fault.Invalid("the folder %s does not exist", dir)
	case errors.Is(err, syscall.ENOTDIR):
		return fault.Invalid("%s is a file, not a folder", dir)
	}
	return fault.Invalid("the folder %.200q cannot be opened: %v", dir, errors.Unwrap(err))
}

// List returns the directories in path, or in the home directory for "".
func (h Home) List(path string) (model.Listing, error) {
	if strings.TrimSpace(path) == "" {
		path = "~"
	}
	dir, err := h.Resolve(path)
	if err != nil {
		return model.Listing{}, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return model.Listing{}, fault.Invalid("the folder %s cannot be read: %v", dir, errors.Unwrap(err))
	}
	slices.SortStableFunc(entries, func(a, b fs.DirEntry) int {
		return strings.Compare(strings.ToLower(a.Name()), strings.ToLower(b.Name()))
	})

	listing := model.Listing{Path: dir, Folders: []model.Folder{}}
	if parent := filepath.Dir(dir); parent != dir {
		listing.Parent = parent
	}
	for _, e := range entries {
		child := filepath.Join(dir, e.Name())
		isLinkToFolder := e.Type() == fs.ModeSymlink && Check(child) == nil
		if !e.IsDir() && !isLinkToFolder {
			continue
		}
		if len(listing.Folders) == maxListed {
			listing.Truncated = true
			break
		}
		isRepository := exists(filepath.Join(child, ".git"))
		listing.Folders = append(listing.Folders, model.Folder{Name: e.Name(), Path: child, Git: isRepository})
	}
	return listing, nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
