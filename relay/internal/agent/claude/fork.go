package claude

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"strconv"

	"github.com/google/uuid"
)

// WriteFork implements [agent.LateForker]. Like the CLI, it repeats the chained records under the new id, and marks
// each reply with the conversation that paid for it.
func (Agent) WriteFork(w io.Writer, source io.Reader, from, to uuid.UUID) error {
	lines := bufio.NewReader(source)
	out := json.NewEncoder(w)
	out.SetEscapeHTML(false)
	for isLast := false; !isLast; {
		line, err := lines.ReadBytes('\n')
		isLast = errors.Is(err, io.EOF)
		if err != nil && !isLast {
			return err
		}
		var record map[string]json.RawMessage
		if json.Unmarshal(line, &record) != nil || record["uuid"] == nil {
			continue // the source's own metadata, or a line that was still being written
		}
		record["sessionId"] = json.RawMessage(strconv.Quote(to.String()))
		if string(record["type"]) == `"assistant"` && record["requestSessionId"] == nil {
			record["requestSessionId"] = json.RawMessage(strconv.Quote(from.String()))
		}
		if err := out.Encode(record); err != nil {
			return err
		}
	}
	return nil
}
