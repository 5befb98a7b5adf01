package git

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"commander/relay/internal/agent"
	"commander/shared/fault"
	"commander/shared/model"
)

// QuoteLines returns the lines that each comment is about, or "" for one that has its quote or no line.
// Lines of a file that is there are read without git, so dir need not be in a repository.
func QuoteLines(
	ctx context.Context,
	env agent.Environment,
	dir, madeFrom string,
	comments []model.Comment,
) ([]string, error) {
	quotes := make([]string, len(comments))
	for i, c := range comments {
		if c.Quote != "" {
			continue
		}
		content, err := readCommented(ctx, env, dir, madeFrom, c)
		if err == nil && c.Line > 0 {
			quotes[i], err = linesOf(content, c)
		}
		if err != nil {
			return nil, err
		}
	}
	return quotes, nil
}

// readCommented returns the version of the file that a comment is about. Of a deleted file, that is the old one.
func readCommented(ctx context.Context, env agent.Environment, dir, madeFrom string, c model.Comment) (string, error) {
	if c.Side != model.OldSide {
		content, err := readInside(dir, c.Path, c.Line > 0)
		if !errors.Is(err, fs.ErrNotExist) {
			return content, err
		}
	}
	return readBeforeChanges(ctx, env, dir, madeFrom, c.Path)
}

// readInside checks that a file is in dir, and returns its content if that is wanted. A link's content is its target.
func readInside(dir, path string, wanted bool) (string, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return "", fault.Conflict("%s cannot be opened; put it back, or move the project", dir)
	}
	defer root.Close()
	unreadable := fault.Invalid("%q cannot be read inside the session's folder", path)
	info, err := root.Lstat(path)
	switch {
	case isAbsent(err):
		return "", fs.ErrNotExist
	case err != nil:
		return "", unreadable.WithCause(err)
	case !wanted:
		return "", nil
	case isLink(info):
		return root.Readlink(path)
	case !info.Mode().IsRegular() || info.Size() > maxFileBytes:
		return "", errNoLines(path)
	}
	content, err := root.ReadFile(path)
	if err != nil {
		return "", unreadable.WithCause(err)
	}
	return string(content), nil
}

// readBeforeChanges returns a file as it was where the work left its base or, if it is newer, in the last commit.
func readBeforeChanges(ctx context.Context, env agent.Environment, dir, madeFrom, path string) (string, error) {
	missing := fault.Invalid("there is no file %q in the session's folder; name it as the changes list it", path)
	r, err := Open(ctx, env, dir)
	if err != nil {
		return "", missing.WithCause(err)
	}
	r = r.offline()
	head, err := r.Head(ctx)
	if err != nil {
		return "", err
	}
	_, forkPoint, err := r.Base(ctx, head, madeFrom)
	if err != nil {
		return "", err
	}
	for _, commit := range []string{cmp.Or(forkPoint, "HEAD"), "HEAD"} {
		object := commit + ":./" + path
		printed, err := r.output(ctx, "cat-file", "-s", object)
		if err != nil {
			continue // that commit lacks the file
		}
		if size, _ := strconv.Atoi(printed); size > maxFileBytes {
			return "", nil // it has no lines to show
		}
		var content strings.Builder
		err = r.runInto(ctx, &content, "cat-file", "blob", object)
		return content.String(), err
	}
	return "", missing
}

func linesOf(content string, c model.Comment) (string, error) {
	if content == "" || isBinary(content) {
		return "", errNoLines(c.Path)
	}
	lines := strings.Split(strings.TrimSuffix(content, "\n"), "\n")
	last := max(c.Line, c.EndLine)
	if last > len(lines) {
		return "", fault.Invalid("%q has no line %d; its last is %d", c.Path, last, len(lines))
	}
	return strings.Join(lines[c.Line-1:last], "\n") + "\n", nil
}

func errNoLines(path string) error {
	return fault.Invalid("%q has no lines of text to quote; comment on the whole file", path)
}
