package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"time"

	embedded "github.com/fergusstrange/embedded-postgres/v2"
)

const (
	downloadMajor = 18 // for a new cluster

	// answerLimit is how long the site has to begin its answer. A network that drops packets gives no error.
	answerLimit = 8 * time.Second
	// A download may take any time, as long as it moves.
	stallLimit    = time.Minute
	progressEvery = 2 * time.Second
)

var downloads = map[int]embedded.PostgresVersion{15: embedded.V15, 16: embedded.V16, 17: embedded.V17, 18: embedded.V18}

// download returns the directory of a version's programs, which it fetches unless they are in the cache.
func download(ctx context.Context, log *slog.Logger, major int) (string, error) {
	version, ok := downloads[major]
	if !ok {
		return "", errors.New("there is none for that version")
	}
	cache, err := downloadDir()
	if err != nil {
		return "", err
	}
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	client := &http.Client{Transport: watchedTransport{next: http.DefaultTransport, log: log, giveUp: giveUp}}
	request := embedded.BinaryRequest{Version: version, GOOS: runtime.GOOS, GOARCH: runtime.GOARCH}
	got, err := embedded.DownloadProvider{CacheDir: cache, Client: client}.Acquire(ctx, request)
	if err != nil {
		return "", cmp.Or(context.Cause(ctx), withoutAddress(err))
	}
	return filepath.Join(got.Dir, "bin"), got.Release()
}

// withoutAddress leaves the network's own complaint, which is all that the user can act on.
func withoutAddress(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	return err
}

func downloadDir() (string, error) {
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "commander", "postgres"), err
}

// watchedTransport logs how each download is getting on, and gives up one that is not answered or has stalled.
type watchedTransport struct {
	next http.RoundTripper
	log  *slog.Logger
	// giveUp cancels the requests' context, so that the library does not try again.
	giveUp context.CancelCauseFunc
}

func (t watchedTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	silence := time.AfterFunc(answerLimit, func() {
		t.giveUp(fmt.Errorf("%s did not answer within %s", req.URL.Host, answerLimit))
	})
	defer silence.Stop()
	resp, err := t.next.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	stall := time.AfterFunc(stallLimit, func() { t.giveUp(fmt.Errorf("nothing arrived for %s", stallLimit)) })
	resp.Body = &watchedBody{body: resp.Body, log: t.log, stall: stall, size: resp.ContentLength, logged: time.Now()}
	return resp, nil
}

type watchedBody struct {
	body  io.ReadCloser
	log   *slog.Logger
	stall *time.Timer

	read, size int64 // the size is -1 if the server does not say
	logged     time.Time
}

func (b *watchedBody) Read(p []byte) (int, error) {
	n, err := b.body.Read(p)
	b.read += int64(n)
	b.stall.Reset(stallLimit)
	if time.Since(b.logged) >= progressEvery && n > 0 {
		progress := fmt.Sprintf("%.1f MB", float64(b.read)/1e6)
		if b.size > 0 {
			progress += fmt.Sprintf(" of %.1f MB", float64(b.size)/1e6)
		}
		b.log.Info("downloading Postgres", "progress", progress)
		b.logged = time.Now()
	}
	return n, err
}

func (b *watchedBody) Close() error {
	b.stall.Stop()
	return b.body.Close()
}
