package postgres

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// slowServer sends a megabyte after each pause.
type slowServer []time.Duration

func (pauses slowServer) RoundTrip(req *http.Request) (*http.Response, error) {
	body, w := io.Pipe()
	go func() {
		for _, pause := range pauses {
			if sleep(req.Context(), pause) != nil {
				break
			}
			_, _ = w.Write(make([]byte, 1e6)) // the test counts what arrives
		}
		w.CloseWithError(context.Cause(req.Context()))
	}()
	return &http.Response{StatusCode: http.StatusOK, Body: body, ContentLength: int64(len(pauses)) * 1e6}, nil
}

// silentServer is behind a network that drops every packet.
type silentServer struct{}

func (silentServer) RoundTrip(req *http.Request) (*http.Response, error) {
	<-req.Context().Done()
	return nil, context.Cause(req.Context())
}

func TestADownloadShowsProgressAndFailsOnlyWhenItStalls(t *testing.T) {
	t.Parallel()
	fetch := func(server http.RoundTripper) (logged string, err error) {
		log := logTo(func(line string) { logged += line })
		ctx, giveUp := context.WithCancelCause(context.Background())
		defer giveUp(nil)
		req, _ := http.NewRequestWithContext(ctx, http.MethodGet, "http://127.0.0.1/postgres.tar.gz", nil)
		resp, err := watchedTransport{next: server, log: log, giveUp: giveUp}.RoundTrip(req)
		if err != nil {
			return "", err
		}
		defer resp.Body.Close()
		_, err = io.Copy(io.Discard, resp.Body)
		return logged, err
	}
	synctest.Test(t, func(t *testing.T) {
		const slow = 50 * time.Second
		logged, err := fetch(slowServer{slow, slow, slow, slow})
		if err != nil || !strings.Contains(logged, "2.0 MB of 4.0 MB") {
			t.Errorf("a slow download: got %v, and logged %q", err, logged)
		}
		_, err = fetch(slowServer{time.Second, time.Hour})
		if err == nil || !strings.Contains(err.Error(), "nothing arrived") {
			t.Errorf("a stalled download: got %v", err)
		}
		_, err = fetch(silentServer{})
		if err == nil || !strings.Contains(err.Error(), "127.0.0.1 did not answer within 8s") {
			t.Errorf("no network: got %v", err)
		}
	})
}
