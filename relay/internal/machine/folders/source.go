package folders

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"commander/shared/fault"
	"commander/shared/model"
)

// MaxSource is the size of the largest file that [Home.ReadSource] reads.
const MaxSource = 2 << 20

// ReadSource returns a text file in dir, given its path as people type it.
func (h Home) ReadSource(dir, typed string) (file model.SourceFile, err error) {
	const longestPath = 4096
	if strings.TrimSpace(typed) == "" || len(typed) > longestPath || strings.ContainsRune(typed, 0) {
		return file, fault.Invalid("name a file, such as src/main.go")
	}
	dir = RealSoFar(dir)
	file.Path, file.Lines = h.findSource(dir, typed)
	isInside := strings.HasPrefix(file.Path+"/", strings.TrimSuffix(dir, "/")+"/")
	if !isInside {
		refusal := fault.Invalid("%.200q is outside the project %s; name a file in it", typed, dir)
		return file, refusal.WithCode("outside_project")
	}
	file.Text, err = readText(file.Path)
	return file, err
}

// findSource tries the ways to read what was typed, since a file's own name may end in :12 or hold a backslash.
func (h Home) findSource(dir, typed string) (path string, lines model.LineRange) {
	resolve := func(name string) string {
		name = h.Expand(name)
		if !filepath.IsAbs(name) {
			name = filepath.Join(dir, name)
		}
		return RealSoFar(name)
	}
	if whole := resolve(typed); exists(whole) {
		return whole, lines
	}
	name, lines := model.CutLines(h.Expand(typed))
	asTyped, unescaped := resolve(name), resolve(unescape(name))
	if !exists(asTyped) && exists(unescaped) {
		return unescaped, lines
	}
	return asTyped, lines
}

func readText(path string) (string, error) {
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOFOLLOW, 0) // a pipe must not hold it up
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return "", fault.NotFound("there is no file %.300s", path)
	}
	if err != nil {
		return "", fault.Invalid("%.300s cannot be opened: %v", path, errors.Unwrap(err))
	}
	defer f.Close()
	switch info, err := f.Stat(); {
	case err != nil:
		return "", err
	case info.IsDir():
		return "", fault.Invalid("%s is a folder; name a file in it", path)
	case !info.Mode().IsRegular():
		return "", fault.Invalid("%s is not an ordinary file", path)
	case info.Size() > MaxSource:
		return "", fault.Invalid("%s is too large: it has %.1f MiB, and blame reads files of up to %d MiB",
			path, float64(info.Size())/(1<<20), MaxSource>>20).WithCode("too_large")
	}
	// A byte order mark tells of UTF-16, and is no part of the first line.
	decoder := unicode.BOMOverride(unicode.UTF8.NewDecoder())
	text, err := io.ReadAll(transform.NewReader(io.LimitReader(f, MaxSource), decoder))
	if err != nil {
		return "", fault.Invalid("%s cannot be read: %v", path, err)
	}
	if bytes.IndexByte(text, 0) >= 0 {
		return "", fault.Invalid("%s is a binary file, which has no lines to blame", path).WithCode("binary")
	}
	return string(text), nil
}
