package member

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"strings"
	"time"

	"commander/relay/internal/cli/client"
	"commander/relay/internal/machine/datadir"
	"commander/relay/internal/machine/line"
	"commander/shared/auth"
	"commander/shared/fault"
	"commander/shared/model"
)

const (
	redialAfter = time.Second
	// laterRedialAfter follows an answer that no node is up. On AWS, each of those has a price.
	laterRedialAfter = 2 * time.Second
)

// membership is what a machine remembers of its server.
type membership struct {
	Server     string `json:"server"`
	Credential string `json:"credential"`
	// Name is empty until the server has confirmed it.
	Name string `json:"name"`
}

// HasJoined reports whether a data directory is that of a machine which has joined a server.
func HasJoined(dir datadir.Dir) bool {
	joined, _ := readMembership(dir) // the next use says what is wrong with it
	return joined.Name != ""
}

func readMembership(dir datadir.Dir) (joined membership, err error) {
	text, err := dir.Read(datadir.Membership)
	if errors.Is(err, fs.ErrNotExist) {
		return joined, nil
	}
	if err == nil {
		err = json.Unmarshal([]byte(text), &joined)
	}
	if err != nil {
		return joined, fmt.Errorf("%s cannot be read; remove it, and join with a new invitation: %w",
			dir.Path(datadir.Membership), err)
	}
	return joined, nil
}

func (m *Member) remember(joined membership) error {
	text, _ := json.Marshal(joined) // it has only strings
	return m.Dir.Write(datadir.Membership, string(text))
}

// Join spends an invitation. Repeating it does no harm. Without a code, it notes the server's new address.
func (m *Member) Join(ctx context.Context, server, code, name string) error {
	joined, err := readMembership(m.Dir)
	if err != nil {
		return err
	}
	api, err := client.ForMachine(server, "")
	if err != nil {
		return err
	}
	code = strings.Trim(code, " \t\r\n\"'`.") // as it is copied out of a sentence
	if code == "" {
		return m.move(ctx, joined, api.URL)
	}
	if joined.Name != "" && joined.Server != api.URL {
		return fault.Conflict("this machine has joined %s; if that has moved, run `commander join %s` without a code. "+
			"To join another server as well, use another --data-dir", joined.Server, api.URL)
	}
	if joined.Server != api.URL {
		// The credential is stored first, so that it is not lost if the server's answer is.
		joined = membership{Server: api.URL, Credential: "cmdm_" + auth.NewCode() + auth.NewCode()}
		if err := m.remember(joined); err != nil {
			return err
		}
	}
	hostname, _ := os.Hostname() // the server refuses an empty name
	request := model.Joining{
		Code:       code,
		Name:       cmp.Or(name, joined.Name, hostname),
		Instance:   m.Instance,
		Credential: joined.Credential,
	}
	var answer model.Joined
	if err := api.Do(ctx, "POST /api/node-joins", request, &answer); err != nil {
		if joined.Name == "" && !client.Passing(err) {
			_ = os.Remove(m.Dir.Path(datadir.Membership)) // it would only keep a server from using the directory
		}
		return orTooOld(err, api.URL)
	}
	joined.Name = answer.Name
	return m.remember(joined)
}

// orTooOld explains a server that has no such route, and so asks for a token.
func orTooOld(err error, server string) error {
	if f := fault.From(err); f.Status == http.StatusUnauthorized && f.Code == "" {
		return fault.Conflict("the Commander at %s is too old to be joined; upgrade it", server)
	}
	return err
}

var errNotJoined error = fault.Invalid("this machine has not joined a server; " +
	"run `commander node invite` on the server, and then the command that it prints")

// move notes the server's new address, once the server there has accepted the machine's credential.
func (m *Member) move(ctx context.Context, joined membership, server string) error {
	if joined.Name == "" {
		return errNotJoined
	}
	if joined.Server == server {
		return nil
	}
	joined.Server = server
	api, err := client.ForMachine(server, joined.Credential)
	if err != nil {
		return err
	}
	if err := api.Do(ctx, "GET /api/node-link", nil, nil); err != nil {
		return err
	}
	return m.remember(joined)
}

// StayJoined keeps a link to the server, until ctx ends or the server has done with the machine.
func (m *Member) StayJoined(ctx context.Context) error {
	joined, err := readMembership(m.Dir)
	if err != nil {
		return err
	}
	if joined.Name == "" {
		return errNotJoined
	}
	api, err := client.ForMachine(joined.Server, joined.Credential)
	if err != nil {
		return err
	}
	var reported string // the last failure in the log, which is not repeated
	for ctx.Err() == nil {
		next := time.Now().Add(redialAfter)
		conn, err := line.Dial(api.OpenLink).Patiently(ctx)
		switch {
		case err == nil:
			m.Log.Info("linked", "server", joined.Server, "node", joined.Name)
			m.serve(ctx, conn)
			isDismissed, failure := m.dismissal()
			if isDismissed || ctx.Err() != nil {
				return failure
			}
			m.Log.Warn("the link is lost; the agents go on, and it is tried again")
			reported = ""
		case ctx.Err() != nil:
			return nil
		case fault.From(err).Code == model.CodeMachineRemoved:
			return err
		case err.Error() != reported:
			reported = err.Error()
			m.Log.Warn("no link yet, and it is tried again: " + reported)
		}
		if err != nil && fault.From(err).Code == model.CodeNodeDown {
			next = time.Now().Add(laterRedialAfter)
		}
		_ = client.Sleep(ctx, time.Until(next)) // the loop ends with ctx
	}
	return nil
}
