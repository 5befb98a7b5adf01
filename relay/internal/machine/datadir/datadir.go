// Package datadir knows the data directory: where it is, who is using it, and
// the small files through which a server and its local clients find each other.
package datadir

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
	"github.com/google/uuid"

	"commander/relay/internal/agent"
	"commander/relay/internal/machine/folders"
)

// Dir is the absolute path of a data directory.
type Dir string

// The entries of a data directory.
const (
	Postgres   = "postgres"
	Blobs      = "blobs"
	Briefs     = "briefs"
	Uploads    = "uploads"
	Worktrees  = "worktrees"
	SentAlerts = "sent-alerts"
	Hosts      = "hosts"
	Journals   = "journals"
	AgentsFile = "agents.toml"
	Token      = "token"       // the owner's
	Membership = "joined.json" // which server a machine has joined, with its credential
	URL        = "url"         // where the server last listened
	ServerLog  = "server.log"  // of a server that `up` started

	lockFile      = "lock"
	startLockFile = "start.lock"
	identityFile  = "node.json"
)

// Find returns the directory that the user named, or else the default.
func Find(named string, env agent.Environment) (Dir, error) {
	home := folders.Home(env.Get("HOME"))
	switch xdg := env.Get("XDG_DATA_HOME"); {
	case strings.TrimSpace(named) != "":
		named = home.Expand(named)
	case filepath.IsAbs(xdg):
		named = filepath.Join(xdg, "commander")
	case home != "":
		named = filepath.Join(string(home), ".local", "share", "commander")
	default:
		return "", errors.New("HOME is not set; name a data directory with --data-dir")
	}
	path, err := filepath.Abs(named)
	return Dir(path), err
}

// Path returns the path of an entry.
func (d Dir) Path(entry string) string { return filepath.Join(string(d), entry) }

// OwnDir returns the folder that Commander keeps for one of an agent's roots.
func (d Dir) OwnDir(root agent.Root) string {
	sum := sha256.Sum256([]byte(root.Path))
	return filepath.Join(d.Path(Journals), root.Agent, hex.EncodeToString(sum[:6]))
}

// Read returns the text of an entry, without the blanks around it.
func (d Dir) Read(entry string) (string, error) {
	data, err := os.ReadFile(d.Path(entry))
	return strings.Trim(string(data), "\ufeff \t\r\n"), err
}

// Write replaces an entry, all at once, with one line that only the owner can read.
func (d Dir) Write(entry, line string) error {
	if old, err := d.Read(entry); err == nil && old == line {
		return nil
	}
	const ownerOnly = 0o600
	options := []renameio.Option{renameio.WithTempDir(string(d)), renameio.WithStaticPermissions(ownerOnly)}
	return renameio.WriteFile(d.Path(entry), []byte(line+"\n"), ownerOnly, options...)
}

// Identity is what a node remembers of itself.
type Identity struct {
	Name     string    `json:"name"`
	Instance uuid.UUID `json:"instance"`
}

// Identity returns what was remembered, or a new instance without a name.
func (d Dir) Identity() (Identity, error) {
	id := Identity{Instance: uuid.New()}
	text, err := d.Read(identityFile)
	if errors.Is(err, fs.ErrNotExist) {
		return id, nil
	}
	if err == nil {
		err = json.Unmarshal([]byte(text), &id)
	}
	if err != nil {
		return id, fmt.Errorf("%s cannot be read; remove it, and start with --node set to this node's name: %w",
			d.Path(identityFile), err)
	}
	return id, nil
}

// Remember keeps id for later starts.
func (d Dir) Remember(id Identity) error {
	text, err := json.Marshal(id)
	if err != nil {
		return err
	}
	return d.Write(identityFile, string(text))
}
