package node

import (
	"cmp"
	"context"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"commander/relay/internal/machine/line"
	"commander/relay/internal/machine/overssh"
	"commander/relay/internal/machine/remote"
	"commander/shared/fault"
	"commander/shared/model"
	"commander/shared/store"
)

const (
	redialAfter = time.Second
	// A login that keeps failing can get the server's address banned.
	firstRetryOfRefusal, lastRetryOfRefusal = 15 * time.Second, 10 * time.Minute
	// addLimit is how long a machine that has answered once may take to come up.
	addLimit = time.Minute
)

// dialler keeps up the link to one machine over SSH.
type dialler struct {
	machine store.Machine
	stop    context.CancelFunc // leaves a link that is up to itself
}

// dialAll has a dialler for each of the machines that this node dials, and for no other.
func (f *fleet) dialAll(machines []store.Machine) {
	f.mu.Lock()
	defer f.mu.Unlock()
	unwanted := maps.Clone(f.dialled)
	for _, m := range machines {
		m.Link = nil // a new link is no reason to dial anew
		if m.SSH == "" || m.Server != f.own.Name {
			continue
		}
		if d := f.dialled[m.Name]; d == nil || d.machine != m {
			f.dialLocked(m)
		}
		delete(unwanted, m.Name)
	}
	for name, d := range unwanted {
		d.stop()
		delete(f.dialled, name)
	}
}

func (f *fleet) dialLocked(m store.Machine) {
	if earlier := f.dialled[m.Name]; earlier != nil {
		earlier.stop()
	}
	ctx, stop := context.WithCancel(f.life)
	f.dialled[m.Name] = &dialler{m, stop}
	f.goLocked(func() { f.keepDialling(ctx, m) })
}

func (f *fleet) target(address string) overssh.Target {
	return overssh.Target{Address: address, Env: f.own.local.Env}
}

// keepDialling serves a machine over one link after another, until ctx ends.
func (f *fleet) keepDialling(ctx context.Context, m store.Machine) {
	var dial line.Dial = func(ctx context.Context) (io.ReadWriteCloser, error) {
		return f.target(m.SSH).Dial(ctx, m.Folder)
	}
	var reported string
	backoff := firstRetryOfRefusal
	for ctx.Err() == nil {
		next := time.Now().Add(redialAfter)
		conn, err := dial.Patiently(ctx)
		if err == nil {
			err = f.serve(m, conn)
		}
		switch {
		case err == nil || ctx.Err() != nil:
			reported, backoff = "", firstRetryOfRefusal
		case err.Error() != reported:
			reported = err.Error()
			f.report(m.Name, err)
		}
		if isRefusal(err) {
			next = time.Now().Add(backoff)
			backoff = min(2*backoff, lastRetryOfRefusal)
		}
		select {
		case <-ctx.Done():
		case <-time.After(time.Until(next)):
		}
	}
}

// isRefusal reports whether a machine was reached and would not do, so that dialling again soon will not help.
func isRefusal(err error) bool {
	if err == nil {
		return false
	}
	code := fault.From(err).Code
	return code == overssh.CodeRefused || code == "machine_too_old"
}

// add implements [live.Node.AddMachine]. Adding a machine again upgrades it.
func (f *fleet) add(ctx context.Context, req model.NewMachine) (string, error) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx)) // an upload may outlast a gateway's patience
	defer cancel()
	stopWatching := context.AfterFunc(f.life, cancel)
	defer stopWatching()
	m, err := f.describe(ctx, req)
	if err != nil {
		return "", err
	}
	if err := f.install(ctx, f.target(m.SSH), req); err != nil {
		return "", err
	}
	ctx, cancel = context.WithTimeout(ctx, addLimit)
	defer cancel()
	if m.Instance, err = f.identify(ctx, m); err != nil {
		return "", err
	}
	if err := f.own.Store.AddMachine(ctx, m); err != nil {
		return "", err
	}
	f.mu.Lock()
	f.dialLocked(m) // now, although the last try may have been refused
	f.mu.Unlock()
	return m.Name, f.awaitUp(ctx, m.Name)
}

// describe returns the machine that a request asks for, without its instance.
func (f *fleet) describe(ctx context.Context, req model.NewMachine) (m store.Machine, err error) {
	address, host, err := overssh.Parse(req.SSH)
	if err != nil {
		return m, err
	}
	machines, err := f.own.Store.Machines(ctx)
	if err != nil {
		return m, err
	}
	// A folder for each server, so that two of them can share a box.
	m = store.Machine{Name: host, Folder: f.own.identity.Instance.String()[:8]}
	name := strings.TrimSpace(req.Name)
	isSame := func(o store.Machine) bool { return o.SSH != "" && (o.SSH == address || o.Name == name) }
	known := slices.IndexFunc(machines, isSame)
	if known >= 0 {
		m.Name, m.Folder = machines[known].Name, machines[known].Folder
	}
	m.SSH, m.Server = address, f.own.Name
	if m.Name, err = model.MachineName(cmp.Or(name, m.Name)); err != nil {
		return m, err
	}
	if known >= 0 {
		return m, nil
	}
	// Adding it would refuse the name too, but only after Commander has been installed there.
	if _, err := f.own.Store.Node(ctx, m.Name); err == nil {
		return m, fault.Conflict("the name %q is taken; choose another with --name", m.Name).WithCode("name_taken")
	}
	return m, nil
}

func (f *fleet) install(ctx context.Context, target overssh.Target, req model.NewMachine) error {
	found, err := target.Inspect(ctx)
	if err != nil {
		return err
	}
	archive := strings.TrimSpace(req.Archive)
	if archive != "" {
		archive = f.own.cfg.home().Expand(archive)
	}
	program, err := target.ProgramFor(found.Platform, archive)
	if err != nil || program.Digest == found.Digest {
		return err
	}
	if !req.Install {
		return fault.Conflict("%s (%s) needs this version of Commander, which would go in ~/%s there",
			target.Address, found.Platform, overssh.Folder).WithCode("needs_install")
	}
	return target.Install(ctx, program)
}

// identify asks a machine which data directory it is.
func (f *fleet) identify(ctx context.Context, m store.Machine) (uuid.UUID, error) {
	conn, err := f.target(m.SSH).Dial(ctx, m.Folder)
	if err != nil {
		return uuid.Nil, err
	}
	l := f.newLine(conn, "")
	defer l.Close()
	greeted, err := remote.Greet(ctx, l)
	if err != nil {
		return uuid.Nil, err
	}
	return greeted.Greeting.Instance, nil
}

func (f *fleet) awaitUp(ctx context.Context, name string) error {
	const poll = 25 * time.Millisecond
	for {
		node, err := f.own.Store.Node(ctx, name)
		switch {
		case ctx.Err() != nil:
			return fault.Conflict("the machine %q is added, but has not come up; `commander node ls` says why", name)
		case err != nil || node.Up:
			return err
		}
		time.Sleep(poll)
	}
}
