package served

import (
	"bytes"
	"context"
	"io"
	"time"

	"commander/relay/internal/machine"
	"commander/relay/internal/machine/line"
	"commander/relay/internal/machine/remote"
)

type files struct {
	m    *Machine
	disk machine.Files
}

func packStatus(s machine.FileStatus) remote.FileStatus {
	return remote.FileStatus{
		Size:      s.Size,
		Inode:     s.Inode,
		Written:   packTime(s.Written),
		Changed:   packTime(s.Changed),
		IsDir:     s.IsDir,
		IsRegular: s.IsRegular,
		Problem:   line.ProblemOf(s.Err),
	}
}

func packTime(t time.Time) [2]int64 { return [2]int64{t.Unix(), int64(t.Nanosecond())} }

func (f files) List(ctx context.Context, root string, questions []remote.ListRequest) ([]remote.Directory, error) {
	requests := make([]machine.ListRequest, len(questions))
	for i, question := range questions {
		requests[i] = question.ListRequest
		requests[i].Path = string(question.Path)
	}
	directories, err := f.disk.List(ctx, root, requests)
	answers := make([]remote.Directory, len(directories))
	for i, d := range directories {
		answers[i] = remote.Directory{
			Status:       packStatus(d.FileStatus),
			Version:      d.Version,
			Unchanged:    d.Unchanged,
			IsBrokenLink: d.IsBrokenLink,
			Problem:      line.ProblemOf(d.Problem),
		}
		for _, e := range d.Entries {
			entry := remote.Entry{Name: remote.Name(e.Name), IsDir: e.IsDir, IsLink: e.IsLink}
			answers[i].Entries = append(answers[i].Entries, entry)
		}
	}
	return answers, err
}

func (f files) Stat(ctx context.Context, root string, names []remote.Name) ([]remote.FileStatus, error) {
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = string(name)
	}
	statuses, err := f.disk.Stat(ctx, root, paths)
	answers := make([]remote.FileStatus, len(statuses))
	for i, status := range statuses {
		answers[i] = packStatus(status)
	}
	return answers, err
}

// Watch ends the watch before it, since a machine has one at a time.
func (f files) Watch(ctx context.Context, s *line.Stream, roots []string) {
	ctx, cancel := context.WithCancel(ctx)
	ended := make(chan struct{})
	defer close(ended)
	m := f.m
	m.watching.Lock()
	m.stopWatch()
	m.stopWatch = func() {
		cancel()
		<-ended
	}
	events := f.disk.Watch(ctx, roots)
	m.watching.Unlock()

	go func() {
		s.AwaitClose()
		cancel()
	}()
	_ = s.Reply(nil, nil) // a stream that fails has been closed, which ends the watch
	for event := range events {
		_ = s.Send(remote.FileEvent{Root: event.Root, Path: remote.Name(event.Path)})
	}
}

// Open answers reads of a file, until the stream is closed.
func (f files) Open(ctx context.Context, s *line.Stream, root string, path remote.Name) error {
	file, err := f.disk.Open(ctx, root, string(path))
	if err != nil {
		return err
	}
	defer file.Close()
	err = s.Reply(packStatus(file.Status()), nil)
	for err == nil {
		err = answerNextRead(s, file)
	}
	return nil // the stream has been closed, or has carried the failure
}

func answerNextRead(s *line.Stream, file machine.File) error {
	var read remote.Read
	if err := s.Receive(&read); err != nil {
		return err
	}
	if !read.IsDigest {
		return s.Copy(io.NewSectionReader(file, read.Offset, read.Size))
	}
	sum, err := file.Digest(read.Size)
	if err != nil {
		return s.End(err)
	}
	return s.Copy(bytes.NewReader(sum))
}

func (f files) Create(ctx context.Context, s *line.Stream, root string, path remote.Name) error {
	return f.disk.Create(ctx, root, string(path), s)
}

func (f files) Replace(ctx context.Context, s *line.Stream, root string, path remote.Name, stamp int64) error {
	return f.disk.Replace(ctx, root, string(path), stamp, s)
}

func (f files) Remove(ctx context.Context, root string, removal machine.Removal) error {
	return f.disk.Remove(ctx, root, removal)
}
