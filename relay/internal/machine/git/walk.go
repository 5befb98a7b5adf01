package git

import (
	"bufio"
	"context"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"commander/shared/fault"
)

const (
	// largeFolder is the weight past which an untracked folder is one row. A file weighs 1.
	largeFolder = 500
	// largeWeight is what a large folder adds to its parent. So a new project that holds a node_modules is listed
	// around it, while a folder of five large ones is large itself.
	largeWeight = largeFolder/5 + 1
	// walkStep is how many entries are read at once.
	walkStep = 128
)

// walker lists untracked folders. git would go through all of one before it said anything.
type walker struct {
	dir   string
	rules ignoreRules
}

// walk lists a folder, whose path ends in a slash, and returns its weight. The project's own, "", is never large.
// As with git, a folder that cannot be read is empty, and a repository is one entry.
func (w *walker) walk(ctx context.Context, folder string) (found []otherFile, weight int, err error) {
	isProject := folder == ""
	if !isProject && exists(filepath.Join(w.dir, folder, ".git")) {
		return []otherFile{{path: folder}}, 1, nil
	}
	dir, err := os.Open(filepath.Join(w.dir, folder))
	if err != nil {
		return nil, 0, nil
	}
	defer dir.Close()
	for {
		entries, _ := dir.ReadDir(walkStep)
		if len(entries) == 0 {
			return found, weight, nil
		}
		if entries, err = w.rules.filter(ctx, folder, entries); err != nil {
			return nil, 0, err
		}
		for _, entry := range entries {
			switch name := folder + entry.Name(); {
			case entry.IsDir():
				inside, insideWeight, err := w.walk(ctx, name+"/")
				if err != nil {
					return nil, 0, err
				}
				found = append(found, inside...)
				weight += insideWeight
			case entry.Type().IsRegular(), entry.Type() == fs.ModeSymlink:
				found = append(found, otherFile{path: name})
				weight++
			}
			if weight > largeFolder && !isProject {
				return []otherFile{{path: folder, large: true}}, largeWeight, nil
			}
		}
	}
}

// ignoreRules asks one `git check-ignore`, which starts with the first question.
type ignoreRules struct {
	repo      Repo
	cmd       *exec.Cmd
	questions io.WriteCloser
	answers   *bufio.Reader
}

func (g *ignoreRules) start(ctx context.Context) (err error) {
	repo := g.repo.withEnv("GIT_FLUSH", "1")
	cmd := repo.command(ctx, "check-ignore", "--stdin", "-z", "--verbose", "--non-matching", "--no-index")
	if g.questions, err = cmd.StdinPipe(); err != nil {
		return err
	}
	answers, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	g.cmd, g.answers = cmd, bufio.NewReader(answers)
	return nil
}

// filter returns those of a folder's entries that are not ignored.
func (g *ignoreRules) filter(ctx context.Context, folder string, entries []fs.DirEntry) ([]fs.DirEntry, error) {
	if g.cmd == nil {
		if err := g.start(ctx); err != nil {
			return nil, err
		}
	}
	var questions strings.Builder
	for _, entry := range entries {
		questions.WriteString("./" + folder + entry.Name() + "\x00") // a leading colon would be pathspec magic
	}
	// git answers as it reads, so neither pipe may wait for the other. A failure shows in the answers.
	go func() { _, _ = io.WriteString(g.questions, questions.String()) }()

	var kept []fs.DirEntry
	for _, entry := range entries {
		isIgnored, err := g.readAnswer()
		if err != nil {
			return nil, fault.Unavailable("`git check-ignore` failed or took too long in %s", g.repo.dir)
		}
		if !isIgnored {
			kept = append(kept, entry)
		}
	}
	return kept, nil
}

// readAnswer reads what git says of the next path.
func (g *ignoreRules) readAnswer() (isIgnored bool, err error) {
	var fields [4]string // the file of rules, the line, the pattern and the path, each ending in NUL
	for i := range fields {
		if fields[i], err = g.answers.ReadString(0); err != nil {
			return false, err
		}
	}
	pattern := strings.TrimSuffix(fields[2], "\x00")
	isException := strings.HasPrefix(pattern, "!")
	return pattern != "" && !isException, nil
}

func (g *ignoreRules) close() {
	if g.cmd != nil {
		g.questions.Close()
		_ = g.cmd.Wait() // it exits with 1 if nothing was ignored
	}
}
