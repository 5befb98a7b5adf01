package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"time"

	"commander/relay/internal/machine"
	"commander/relay/internal/machine/line"
)

// batchSize is how many paths one call asks about, which keeps its answer within a message.
const batchSize = 5000

// Files implements [machine.Machine].
func (m *Machine) Files() machine.Files { return files{m} }

type files struct{ m *Machine }

func (s FileStatus) unpack() machine.FileStatus {
	return machine.FileStatus{
		Size:      max(s.Size, 0),
		Inode:     s.Inode,
		Written:   unpackTime(s.Written),
		Changed:   unpackTime(s.Changed),
		IsDir:     s.IsDir,
		IsRegular: s.IsRegular,
		Err:       s.Problem.Err(),
	}
}

func unpackTime(parts [2]int64) time.Time { return time.Unix(parts[0], parts[1]) }

// mostEntries bounds one level of a walk.
const mostEntries = 2_000_000

func (f files) List(ctx context.Context, root string, requests []machine.ListRequest) ([]machine.Directory, error) {
	directories := make([]machine.Directory, 0, len(requests))
	count := 0
	for batch := range slices.Chunk(requests, batchSize) {
		questions := make([]ListRequest, len(batch))
		for i, request := range batch {
			questions[i] = ListRequest{request, Name(request.Path)}
		}
		answers, err := ask[[]Directory](ctx, f.m, "Files.List", root, questions)
		answers, err = oneEach(f.m, len(batch), answers, err)
		if err != nil {
			return nil, err
		}
		for i, answer := range answers {
			count += len(answer.Entries)
			if count > mostEntries {
				return nil, f.m.errNonsense(fmt.Errorf("%s has over %d files at one depth", root, mostEntries))
			}
			directories = append(directories, answer.unpack(batch[i]))
		}
	}
	return directories, nil
}

func (d Directory) unpack(request machine.ListRequest) machine.Directory {
	directory := machine.Directory{
		FileStatus:   d.Status.unpack(),
		Version:      d.Version,
		Unchanged:    d.Unchanged && request.Version != 0,
		IsBrokenLink: d.IsBrokenLink,
		Problem:      d.Problem.Err(),
	}
	for _, e := range d.Entries {
		if name := string(e.Name); isEntryName(name) {
			entry := machine.DirectoryEntry{Name: name, IsDir: e.IsDir, IsLink: e.IsLink}
			directory.Entries = append(directory.Entries, entry)
		}
	}
	return directory
}

func (f files) Stat(ctx context.Context, root string, paths []string) ([]machine.FileStatus, error) {
	statuses := make([]machine.FileStatus, 0, len(paths))
	for batch := range slices.Chunk(paths, batchSize) {
		names := make([]Name, len(batch))
		for i, path := range batch {
			names[i] = Name(path)
		}
		answers, err := ask[[]FileStatus](ctx, f.m, "Files.Stat", root, names)
		answers, err = oneEach(f.m, len(batch), answers, err)
		if err != nil {
			return nil, err
		}
		for _, answer := range answers {
			statuses = append(statuses, answer.unpack())
		}
	}
	return statuses, nil
}

// Watch falls silent if the link is lost. The next link begins with a scan of everything.
func (f files) Watch(ctx context.Context, roots []string) <-chan machine.FileEvent {
	events := make(chan machine.FileEvent)
	s, release, err := f.m.begin(ctx, nil, "Files.Watch", roots)
	go func() {
		defer close(events)
		if err == nil {
			passEvents(ctx, s, events)
			release()
		}
		<-ctx.Done()
	}()
	return events
}

func passEvents(ctx context.Context, s *line.Stream, events chan<- machine.FileEvent) {
	for {
		var sent FileEvent
		if s.Receive(&sent) != nil {
			return
		}
		event := machine.FileEvent{Root: sent.Root, Path: string(sent.Path)}
		if !filepath.IsLocal(event.Path) || len(event.Path) > longestPath {
			event = machine.FileEvent{}
		}
		select {
		case events <- event:
		case <-ctx.Done():
			return
		}
	}
}

func (f files) Open(ctx context.Context, root, path string) (machine.File, error) {
	var status FileStatus
	s, release, err := f.m.begin(ctx, &status, "Files.Open", root, Name(path))
	if err != nil {
		return nil, err
	}
	return &file{m: f.m, path: root + "/" + path, status: status.unpack(), stream: s, release: release}, nil
}

func (f files) Create(ctx context.Context, root, path string, content io.Reader) error {
	return f.write(ctx, content, "Files.Create", root, Name(path))
}

func (f files) Replace(ctx context.Context, root, path string, stamp int64, content io.Reader) error {
	return f.write(ctx, content, "Files.Replace", root, Name(path), stamp)
}

// write sends content behind a call. The machine may refuse before it has read it all.
func (f files) write(ctx context.Context, content io.Reader, call string, args ...any) error {
	s, release, err := f.m.line.Begin(ctx, call, args...)
	if err != nil {
		return f.m.explain(ctx, err)
	}
	sent := make(chan error)
	go func() { sent <- s.Copy(content) }()
	err = s.Result(nil)
	release()
	copyErr := <-sent
	hasContentFailed := copyErr != nil && !errors.Is(copyErr, line.ErrBroken)
	if err != nil && hasContentFailed {
		return copyErr // the machine's refusal only repeats it
	}
	return f.m.explain(ctx, err)
}

func (f files) Remove(ctx context.Context, root string, removal machine.Removal) error {
	return f.m.tell(ctx, "Files.Remove", root, removal)
}
