package custom

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/agent"
	"commander/relay/internal/agent/acp"
	"commander/relay/internal/agent/driver"
	"commander/shared/transcript"
	"commander/shared/transcript/journal"
)

// maxRecord is the size that a message is cut to, so that its line can be read again.
const maxRecord = transcript.MaxLine / 2

// Drive implements [agent.Chatter].
func (Agent) Drive(c driver.Chat, l agent.Launch) driver.Driver {
	return acp.New(c, acp.Config{
		Dir:        l.Dir,
		Kind:       l.Kind,
		NativeID:   l.NativeID,
		Want:       driver.Settings{Model: l.Model, Mode: l.PermissionMode},
		MCPServers: acp.Servers(l.Equipment.MCPServers),
		Journal: &journalFile{
			conversation: l.ID,
			path:         filepath.Join(l.Root.Path, journal.Path(l.ID.String())),
			about:        journal.Line{Type: journal.About, Cwd: l.Dir},
		},
	})
}

// journalFile implements [acp.Journal]. A chat in which nothing is said leaves no file.
type journalFile struct {
	// conversation is not derived from the agent's own id, which may come again, or be a built-in agent's too.
	conversation uuid.UUID
	path         string
	about        journal.Line
	isDescribed  bool // this process has written about
}

func (j *journalFile) Open(nativeID string) (uuid.UUID, error) {
	j.about.NativeID = nativeID
	return j.conversation, os.MkdirAll(filepath.Dir(j.path), 0o700)
}

func (j *journalFile) Add(m transcript.Message) error {
	m = m.Clone()
	m.Fit(maxRecord)
	return j.write(journal.Line{Type: journal.Message, Message: &m})
}

func (j *journalFile) Finish(message string, call transcript.Tool) error {
	m := transcript.Message{Tools: []transcript.Tool{call}}.Clone()
	m.Fit(maxRecord)
	return j.write(journal.Line{Type: journal.Result, MessageID: message, Call: &m.Tools[0]})
}

func (j *journalFile) Describe(title, model string) error {
	was := j.about
	j.about.Title = cmp.Or(transcript.CleanTitle(title), was.Title)
	j.about.Model = cmp.Or(model, was.Model)
	if !j.isDescribed || j.about == was {
		return nil
	}
	return j.write(j.about)
}

func (j *journalFile) write(line journal.Line) error {
	var data []byte
	if !j.isDescribed {
		// The blank line ends one that a crash or a full disk has cut off.
		data = append([]byte("\n"), encode(j.about)...)
	}
	file, err := os.OpenFile(j.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err == nil {
		_, err = file.Write(append(data, encode(line)...))
		err = errors.Join(err, file.Close())
	}
	j.isDescribed = err == nil
	return err
}

func encode(line journal.Line) []byte {
	line.Time = time.Now().UTC()
	data, _ := json.Marshal(line) // it holds only what came from JSON
	return append(data, '\n')
}
