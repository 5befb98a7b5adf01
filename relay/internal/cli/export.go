package cli

import (
	"archive/zip"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"mime"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/google/renameio/v2"

	"commander/relay/internal/cli/client"
	"commander/shared/fault"
	"commander/shared/model"
)

type exportCommand struct {
	Place        string `arg:"" optional:"" name:"project" text:"" complete:"projects" help:"A project, a directory or a population. Defaults to the current directory."`
	Project      string `short:"p" aliases:"population" hidden:"" placeholder:"NAME|DIR" complete:"projects" help:"The same, as a flag."`
	Conversation string `short:"c" filled:"" placeholder:"CONVERSATION" complete:"conversations" help:"Export only this conversation."`
	All          bool   `short:"a" help:"Export every project."`
	Scope        string `enum:"hot,archive,both" default:"both" help:"Which transcripts, by their scan policy: hot, archive or both."`
	Output       string `short:"o" placeholder:"FILE" help:"A file or directory, or - for standard output. Defaults to a new file here."`
	Force        bool   `short:"f" help:"Replace a file that exists."`
	redaction
	worktreesFlag
	remote
}

func (c *exportCommand) Run(ctx context.Context, api *client.Client) error {
	q, err := c.query(ctx, api)
	if err != nil {
		return err
	}
	if c.Output == "-" && (stdout.terminal() || c.JSON) {
		return fault.Invalid("a zip cannot go to a terminal, or along with --json; " +
			"redirect it, or name a file with --output")
	}
	var saved counter
	done := progress(func() string {
		if saved.Load() == 0 {
			return "Preparing the export…"
		}
		return "Exporting… " + byteSize(saved.Load())
	})
	path, err := c.save(ctx, api, c.mask(q), &saved)
	done()
	switch {
	case fault.IsNotFound(err) && q["population"] != "":
		return fault.NotFound("there are no transcripts for %s; name another project or directory, or use --all",
			tilde(q["population"]))
	case err != nil || c.Output == "-":
		return err
	}
	leftOut, err := leftOutOf(path)
	if err != nil {
		return fmt.Errorf("%s was saved, but its manifest cannot be read: %w", path, err)
	}
	for _, place := range leftOut {
		tell("Left out: %s on node %s, whose %d transcripts are excluded from scans. Export that folder by itself.",
			inline(place.Dir), inline(place.Node), place.Count)
	}
	if c.JSON {
		return printJSON(map[string]any{"path": path, "sizeBytes": saved.Load(), "leftOut": leftOut})
	}
	note("Saved %s.", byteSize(saved.Load()))
	stdout.line("%s", inline(path))
	return nil
}

func (c *exportCommand) query(ctx context.Context, api *client.Client) (client.Query, error) {
	named := c.Place + c.Project
	choices := 0
	for _, isGiven := range []bool{c.Place != "", c.Project != "", c.Conversation != "", c.All} {
		if isGiven {
			choices++
		}
	}
	switch {
	case choices > 1:
		return nil, fault.Invalid("name one project or one conversation, or use --all")
	case c.Conversation != "":
		entry, err := c.findConversation(ctx, api, c.Conversation)
		return client.Query{"sid": entry.ID.String()}, err
	case c.All || strings.HasPrefix(named, "-"): // that is a population's own name
		return client.Query{"population": named, "scope": c.Scope}, nil
	}
	at, err := findPlace(ctx, api, cmp.Or(named, "."), "")
	return client.Query{"population": at.dir, "scope": c.Scope, "worktrees": strconv.FormatBool(c.Worktrees)}, err
}

// zipName is what a server may call a file on this machine.
var zipName = regexp.MustCompile(`^\w[\w.@-]*\.zip$`)

// save writes the whole zip or no file at all.
func (c *exportCommand) save(
	ctx context.Context,
	api *client.Client,
	q client.Query,
	saved *counter,
) (path string, err error) {
	resp, err := api.Download(ctx, "/api/transcripts/export", q)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	copyTo := func(w io.Writer) error {
		if _, err := io.Copy(io.MultiWriter(w, saved), resp.Body); err != nil {
			return fmt.Errorf("the export broke off after %s: %w", byteSize(saved.Load()), err)
		}
		return nil
	}
	if c.Output == "-" {
		return "", copyTo(os.Stdout)
	}

	path = expand(c.Output)
	if isFolder(path) || strings.HasSuffix(c.Output, "/") {
		_, suggested, _ := mime.ParseMediaType(resp.Header.Get("Content-Disposition"))
		path = filepath.Join(path, cmp.Or(zipName.FindString(suggested["filename"]), "transcripts.zip"))
	}
	return path, saveFile(path, c.Force, copyTo)
}

// saveFile writes a whole file that only its owner may read, or none at all. With force it replaces one that exists.
func saveFile(path string, force bool, write func(io.Writer) error) error {
	info, err := os.Lstat(path)
	exists := err == nil
	switch {
	case exists && !info.Mode().IsRegular():
		return fault.Conflict("%s is not a plain file; use --output - and redirect it", path)
	case exists && !force:
		return fault.Conflict("%s exists; name another file with --output, or replace it with --force", path)
	}
	beside := renameio.WithTempDir(filepath.Dir(path))
	file, err := renameio.NewPendingFile(path, beside, renameio.WithStaticPermissions(0o600))
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	defer file.Cleanup() //nolint:errcheck // the error that matters has been returned
	if err := write(file); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}

// leftOutOf reads from a saved export what it lacks.
func leftOutOf(path string) ([]model.Unexported, error) {
	saved, err := zip.OpenReader(path)
	if err != nil {
		return nil, err
	}
	defer saved.Close()
	content, err := fs.ReadFile(saved, "manifest.json")
	if err != nil {
		return nil, err
	}
	var manifest struct{ LeftOut []model.Unexported }
	err = json.Unmarshal(content, &manifest)
	return manifest.LeftOut, err
}

// counter counts the bytes that are written to it.
type counter struct{ atomic.Int64 }

func (c *counter) Write(p []byte) (int, error) {
	c.Add(int64(len(p)))
	return len(p), nil
}

func byteSize(bytes int64) string {
	if bytes < 1e6 {
		return fmt.Sprintf("%.1f kB", float64(bytes)/1e3)
	}
	return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
}
