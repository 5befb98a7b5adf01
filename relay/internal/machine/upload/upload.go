// Package upload keeps the files that users hand to their sessions, such as
// pasted images, outside every workspace and readable only by the node's account.
//
// A file is at <dir>/<session>/<random>/<name>, so it keeps its name and never replaces another.
package upload

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/google/uuid"

	"commander/shared/fault"
	"commander/shared/model"
)

const (
	// The most bytes of a name's two parts. Together they are well within what any file system allows.
	maxStem, maxExtension = 90, 30
	// folderLength is how many random characters name an upload's own folder.
	folderLength = 10
)

// Dir is the absolute path of a directory of uploads. It is made when first needed.
type Dir string

// Of returns the directory of a session's uploads, which need not exist.
func (d Dir) Of(session uuid.UUID) string { return filepath.Join(string(d), session.String()) }

// Save stores a file under a plain form of name, and returns its path.
func (d Dir) Save(session uuid.UUID, name string, data []byte) (string, error) {
	folder := filepath.Join(d.Of(session), strings.ToLower(rand.Text()[:folderLength]))
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", err
	}
	path := filepath.Join(folder, plainName(name))
	if err := os.WriteFile(path, data, 0o600); err != nil {
		return "", errors.Join(err, os.RemoveAll(folder))
	}
	return path, nil
}

// plainName returns a file name that needs no quoting in a shell, is neither hidden
// nor a flag, and keeps the letters and the extension of name.
func plainName(name string) string {
	name = name[strings.LastIndexAny(name, `/\`)+1:]
	extension := filepath.Ext(name)
	stem := plainWords(strings.TrimSuffix(name, extension), maxStem)
	stem = cmp.Or(stem, "upload")
	return strings.TrimSuffix(stem+"."+plainWords(extension, maxExtension), ".")
}

// plainWords joins the words of text with underscores, and cuts that to limit bytes.
func plainWords(text string, limit int) string {
	isSeparator := func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) && !strings.ContainsRune("._-", r)
	}
	joined := strings.Join(strings.FieldsFunc(text, isSeparator), "_")
	cut := strings.ToValidUTF8(joined[:min(len(joined), limit)], "")
	return strings.Trim(cut, ".-")
}

// Read returns the content of a path that Save gave for this session, and refuses any other.
func (d Dir) Read(session uuid.UUID, path string) ([]byte, error) {
	refusal := fault.Invalid("%.300q is not one of this session's uploads; attach the file again", path)
	refusal = refusal.WithCode("bad_upload")
	name, inside := strings.CutPrefix(path, d.Of(session)+string(filepath.Separator))
	if !inside {
		return nil, refusal
	}
	root, err := os.OpenRoot(d.Of(session))
	if err != nil {
		return nil, refusal.WithCause(err)
	}
	defer root.Close()
	data, err := root.ReadFile(name)
	if err != nil {
		return nil, refusal.WithCause(err)
	}
	return data, nil
}

// Sweep deletes the uploads of the sessions that no longer exist, whichever
// node purged them. It is safe to run twice at once.
func (d Dir) Sweep(missing func(sessions []uuid.UUID) ([]uuid.UUID, error)) error {
	sessions, err := d.sessions()
	if len(sessions) == 0 {
		return err
	}
	gone, err := missing(sessions)
	for _, id := range gone {
		err = errors.Join(err, os.RemoveAll(d.Of(id)))
	}
	return err
}

// Purge deletes what sessions were given while they were on a conversation that has been purged.
func (d Dir) Purge(purgedVisits func(sessions []uuid.UUID) ([]model.Visit, error)) error {
	sessions, err := d.sessions()
	if len(sessions) == 0 {
		return err
	}
	visits, err := purgedVisits(sessions)
	for _, visit := range visits {
		err = errors.Join(err, d.deleteDuring(visit))
	}
	return err
}

func (d Dir) deleteDuring(visit model.Visit) error {
	uploads, err := os.ReadDir(d.Of(visit.SessionID))
	if errors.Is(err, fs.ErrNotExist) { // a sweep has just deleted them all
		return nil
	}
	for _, folder := range uploads {
		info, statErr := folder.Info()
		if statErr == nil && info.ModTime().After(visit.Began) && info.ModTime().Before(visit.Ended) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(d.Of(visit.SessionID), folder.Name())))
		}
	}
	return err
}

// sessions lists those that have a directory here.
func (d Dir) sessions() (sessions []uuid.UUID, err error) {
	entries, err := os.ReadDir(string(d))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if id, err := uuid.Parse(entry.Name()); err == nil {
			sessions = append(sessions, id)
		}
	}
	return sessions, err
}
