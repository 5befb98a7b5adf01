package overssh

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"regexp"
	"runtime"
	"strings"
	"time"

	"commander/shared/fault"
)

// Found is what a machine has.
type Found struct {
	// Platform is as in linux/amd64.
	Platform string
	// Digest is the SHA-256 of the Commander that it has, in hex, or "".
	Digest string
}

var (
	foundLine  = regexp.MustCompile(`commander-found (\S+) (\S+) ?([0-9a-f]{64})?`)
	systems    = map[string]string{"Linux": "linux", "Darwin": "darwin"}
	processors = map[string]string{"x86_64": "amd64", "amd64": "amd64", "aarch64": "arm64", "arm64": "arm64"}
)

// Inspect looks at the machine, and changes nothing.
func (t Target) Inspect(ctx context.Context) (Found, error) {
	const limit = 20 * time.Second
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	script := fmt.Sprintf(`f="$HOME/%s"; echo commander-found $(uname -sm) `+
		`$( (sha256sum <"$f" || shasum -a 256 <"$f") 2>/dev/null)`, program)
	cmd, words, err := t.command(ctx, script)
	if err != nil {
		return Found{}, err
	}
	output := &lastWords{}
	cmd.Stdout = output
	_ = cmd.Run() // what it has printed says more
	parts := foundLine.FindStringSubmatch(string(output.text))
	if parts == nil {
		return Found{}, t.explain(ctx, cmd, words)
	}
	system, processor := systems[parts[1]], processors[parts[2]]
	if system == "" || processor == "" {
		return Found{}, fault.Conflict("%s is %.40q on %.40q, and Commander runs only on Linux and macOS, "+
			"on amd64 or arm64", t.Address, parts[1], parts[2])
	}
	return Found{Platform: system + "/" + processor, Digest: parts[3]}, nil
}

// Program is a Commander for some platform.
type Program struct {
	// Digest is as in [Found].
	Digest string

	size      int64
	path      string
	isArchive bool
}

// ProgramFor returns the one in a release archive or, without one, this very program if it fits.
func (t Target) ProgramFor(platform, archive string) (p Program, err error) {
	p = Program{path: archive, isArchive: archive != ""}
	own := runtime.GOOS + "/" + runtime.GOARCH
	if archive == "" && platform != own {
		return p, fault.Conflict("%s is %s, and this Commander is for %s; make a release archive with "+
			"`make dist PLATFORMS=%[2]s` in Commander's checkout, and give it with --archive",
			t.Address, platform, own).WithCode("needs_archive")
	}
	if archive == "" {
		if p.path, err = os.Executable(); err != nil {
			return p, err
		}
	}
	err = p.read(func(content io.Reader) (err error) {
		sum := sha256.New()
		p.size, err = io.Copy(sum, content)
		p.Digest = hex.EncodeToString(sum.Sum(nil))
		return err
	})
	if err != nil {
		return p, fault.Invalid("Commander cannot be read from %s on the server's machine (%v); "+
			"give an archive that `make dist` has made", p.path, err)
	}
	return p, nil
}

// read gives the program's bytes to use, out of its archive if it is in one.
func (p Program) read(use func(io.Reader) error) error {
	file, err := os.Open(p.path)
	if err != nil {
		return err
	}
	defer file.Close()
	if !p.isArchive {
		return use(file)
	}
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	entries := tar.NewReader(unzipped)
	for {
		entry, err := entries.Next()
		switch {
		case errors.Is(err, io.EOF):
			return errors.New("it has no file named commander")
		case err != nil:
			return err
		case entry.Typeflag == tar.TypeReg && path.Base(entry.Name) == "commander":
			return use(entries)
		}
	}
}

// Install puts p in the user's home. It replaces what was there only once it has arrived whole, and runs.
func (t Target) Install(ctx context.Context, p Program) error {
	const limit = 10 * time.Minute
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	const compress = "-C"
	cmd, words, err := t.command(ctx, installScript(p.size), compress)
	if err != nil {
		return err
	}
	return p.read(func(content io.Reader) error {
		cmd.Stdin = content
		if cmd.Run() != nil {
			return t.explain(ctx, cmd, words)
		}
		return nil
	})
}

// installScript takes a program of that size from its input.
func installScript(size int64) string {
	steps := []string{
		`mkdir -p "$HOME/` + Folder + `"`,
		`cd "$HOME/` + Folder + `"`,
		`f=./new.$$`,
		`cat >$f`,
		fmt.Sprintf(`test $(wc -c <$f) -eq %d`, size),
		`chmod 700 $f`,
		`{ $f version >/dev/null 2>&1 || { echo the program is for another platform >&2; false; }; }`,
		`mv -f $f commander`,
	}
	return `umask 077; ` + strings.Join(steps, " && ") + ` || { rm -f "$f"; exit 1; }`
}
