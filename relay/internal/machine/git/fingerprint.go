package git

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// fingerprint stands for what a file holds now, whatever it is compared with, so it outlasts a commit.
// One that was written after readAt may differ from what was read, and gets a fingerprint that will not last.
func fingerprint(dir, path string, readAt time.Time) string {
	name := filepath.Join(dir, path)
	info, err := os.Lstat(name)
	if err != nil {
		return "absent"
	}
	var content string
	if info.IsDir() || info.Size() > maxFileBytes || info.ModTime().After(readAt) {
		content = fmt.Sprint(info.Size(), info.ModTime().UnixNano())
	} else {
		content, _ = readContent(name, info) // the changes show nothing of a file that cannot be read, either
	}
	kind := info.Mode() & (fs.ModeType | ownerExecutes)
	sum := sha256.Sum256(fmt.Append(nil, kind, content))
	return fmt.Sprintf("%.8x", sum)
}
