// Package link calls a host through its socket.
package link

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"time"

	"commander/relay/internal/host/protocol"
	"commander/shared/fault"
)

// Client calls one host.
type Client struct {
	Dir  protocol.Dir
	http *http.Client
}

// New returns a Client that has not yet connected.
func New(dir protocol.Dir) *Client {
	transport := &http.Transport{
		DialContext:         func(ctx context.Context, _, _ string) (net.Conn, error) { return dir.Dial(ctx) },
		MaxIdleConnsPerHost: 4,
		DisableCompression:  true,
	}
	return &Client{Dir: dir, http: &http.Client{Transport: transport}}
}

// Close frees the connections that are not in use.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// CodeNoAnswer is the code of a call that may or may not have had its effect.
const CodeNoAnswer = "host_no_answer"

func noAnswer(err error) error {
	unavailable := fault.Unavailable("the host that holds this machine's agents did not answer; try again shortly")
	return unavailable.WithCode(CodeNoAnswer).WithCause(err)
}

// callLimit is beyond what any call takes, so that a host which has been suspended holds nothing up for good.
const callLimit = 30 * time.Second

// Call makes one of the calls of package protocol.
func Call[Reply any](ctx context.Context, c *Client, path string, request any) (reply Reply, err error) {
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	body, err := c.post(ctx, path, request)
	if err != nil {
		return reply, err
	}
	defer body.Close()
	data, err := io.ReadAll(body)
	if err == nil {
		err = json.Unmarshal(data, &reply)
	}
	if err != nil {
		return reply, noAnswer(err)
	}
	return reply, nil
}

func newRequest(ctx context.Context, path string, request any) (*http.Request, error) {
	data, err := json.Marshal(request)
	if err != nil {
		return nil, err
	}
	return http.NewRequestWithContext(ctx, http.MethodPost, "http://host"+path, bytes.NewReader(data))
}

func (c *Client) post(ctx context.Context, path string, request any) (io.ReadCloser, error) {
	req, err := newRequest(ctx, path, request)
	if err != nil {
		return nil, err
	}
	resp, err := c.http.Do(req)
	if err != nil {
		return nil, noAnswer(err)
	}
	if resp.StatusCode != http.StatusOK {
		defer resp.Body.Close()
		return nil, refusal(resp.Body)
	}
	return resp.Body, nil
}

// refusal returns the fault in the body of a host's answer.
func refusal(body io.Reader) error {
	var problem protocol.Problem
	if err := json.NewDecoder(body).Decode(&problem); err != nil {
		return noAnswer(err)
	}
	return problem.Err()
}

// Stream is a server's news from a host.
type Stream struct {
	news *json.Decoder
	end  func()
}

// ErrSilent means that a host runs, and does not answer.
var ErrSilent = errors.New("the host does not answer")

// Open makes the caller the host's server, until the Stream is closed. It returns the first news, which has every run.
func (c *Client) Open(hello protocol.Hello, limit time.Duration) (*Stream, protocol.News, error) {
	ctx, cancel := context.WithCancelCause(context.Background())
	giveUp := time.AfterFunc(limit, func() { cancel(ErrSilent) })
	defer giveUp.Stop()

	s := &Stream{end: func() { cancel(nil) }}
	var first protocol.News
	body, err := c.post(ctx, protocol.PathLink, hello)
	if err == nil {
		context.AfterFunc(ctx, func() { body.Close() })
		s.news = json.NewDecoder(body)
		first, err = s.Next()
	}
	if err != nil {
		err = errors.Join(err, context.Cause(ctx))
		s.Close()
		return nil, first, err
	}
	return s, first, nil
}

// Next waits for news. It fails once the host is closing or gone.
func (s *Stream) Next() (news protocol.News, err error) {
	err = s.news.Decode(&news)
	return news, err
}

// Close leaves the host without a server.
func (s *Stream) Close() { s.end() }
