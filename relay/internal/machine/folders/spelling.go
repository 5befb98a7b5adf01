package folders

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Real returns the one path of a file that exists: without links, and spelled as on the disk. On macOS, other letter
// cases and Unicode forms lead to the same file.
func Real(path string) (string, error) {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	return spelledAsListed(path, namesIn), nil
}

func namesIn(dir string) []string {
	f, err := os.Open(dir)
	if err != nil {
		return nil // the name stays as it was typed
	}
	defer f.Close()
	names, _ := f.Readdirnames(-1) // likewise
	return names
}

// spelledAsListed gives each part of a clean, absolute path the spelling that its directory lists.
func spelledAsListed(path string, list func(dir string) []string) string {
	dir, name := filepath.Dir(path), filepath.Base(path)
	if dir == path {
		return path
	}
	dir = spelledAsListed(dir, list)
	names := list(dir)
	if !slices.Contains(names, name) {
		isSame := func(listed string) bool { return strings.EqualFold(norm.NFC.String(listed), norm.NFC.String(name)) }
		if i := slices.IndexFunc(names, isSame); i >= 0 {
			name = names[i]
		}
	}
	return filepath.Join(dir, name)
}

// RealSoFar is [Real] for an absolute path whose end may not exist. Any other path is returned as it is.
func RealSoFar(path string) string {
	if !filepath.IsAbs(path) || path == "/" {
		return path
	}
	if real, err := Real(path); err == nil {
		return real
	}
	return filepath.Join(RealSoFar(filepath.Dir(path)), filepath.Base(path))
}
