package line

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"commander/shared/fault"
)

type methods struct{ cancelled chan bool }

func (methods) Add(a, b int) int { return a + b }
func (methods) Panic()           { panic("broken") }

func (m methods) Wait(ctx context.Context, patience time.Duration) {
	m.cancelled <- false // it has begun
	select {
	case <-ctx.Done():
	case <-time.After(patience):
	}
	m.cancelled <- ctx.Err() != nil
}

// counter counts what is written to a connection.
type counter struct {
	net.Conn
	bytes atomic.Int64
}

func (c *counter) Write(p []byte) (int, error) {
	c.bytes.Add(int64(len(p)))
	return c.Conn.Write(p)
}

func connect(t *testing.T, m methods) (*Line, *counter) {
	near, far := net.Pipe()
	sent := &counter{Conn: near}
	server, machine := New(sent, Config{IsServer: true, Patience: time.Minute}), New(far, Config{Patience: time.Minute})
	t.Cleanup(server.Close)
	calls := Calls{}
	Offer(calls, "Test", m)
	go machine.Serve(context.Background(), calls, 10)
	return server, sent
}

func call(ctx context.Context, l *Line, result any, name string, args ...any) error {
	s, release, err := l.Begin(ctx, name, args...)
	if err != nil {
		return err
	}
	defer release()
	return s.Result(result)
}

func TestCallsOfAnotherVersionWorkOrSayWhyNot(t *testing.T) {
	l, _ := connect(t, methods{})
	for want, args := range map[int][]any{3: {1, 2, "a newer argument"}, 1: {1}} {
		var sum int
		if err := call(t.Context(), l, &sum, "Test.Add", args...); err != nil || sum != want {
			t.Errorf("%v gave %d, %v", args, sum, err)
		}
	}
	if err := call(t.Context(), l, nil, "Test.Newer"); fault.From(err).Code != CodeUnknownCall {
		t.Error(err)
	}
	if err := call(t.Context(), l, nil, "Test.Panic"); err == nil || l.IsLost() {
		t.Errorf("a panic gave %v", err)
	}
	l.Close()
	if err := call(t.Context(), l, nil, "Test.Add"); !errors.Is(err, ErrNotSent) {
		t.Error(err)
	}
}

func TestACallEndsWithItsCallerAndNotWithItsLine(t *testing.T) {
	for _, isCancelled := range []bool{true, false} {
		m := methods{make(chan bool)}
		l, _ := connect(t, m)
		ctx, cancel := context.WithCancel(t.Context())
		patience, end := time.Minute, cancel
		if !isCancelled {
			patience, end = 200*time.Millisecond, l.Close
		}
		go func() { _ = call(ctx, l, nil, "Test.Wait", patience) }()
		<-m.cancelled
		end()
		if got := <-m.cancelled; got != isCancelled {
			t.Errorf("cancelled: %t, want %t", got, isCancelled)
		}
		cancel()
	}
}

func TestACallerThatHasGivenUpHarmsNothing(t *testing.T) {
	l, _ := connect(t, methods{})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for range 20 {
		if call(ctx, l, nil, "Test.Add", func() {}) == nil {
			t.Fatal("a call that cannot be sent has succeeded")
		}
	}
	if err := call(t.Context(), l, nil, "Test.Add", 1, 2); err != nil {
		t.Fatal(err)
	}
}

func TestWhatIsLargeIsCompressed(t *testing.T) {
	l, sent := connect(t, methods{})
	text := strings.Repeat("a line of a transcript\n", 100_000)
	err := call(t.Context(), l, nil, "Test.Add", 1, 2, text)
	if err != nil || sent.bytes.Load() > int64(len(text)/50) {
		t.Errorf("%d bytes were sent for %d: %v", sent.bytes.Load(), len(text), err)
	}
}

func TestASilentLineCloses(t *testing.T) {
	near, far := net.Pipe()
	go func() { _, _ = io.Copy(io.Discard, far) }()
	select {
	case <-New(near, Config{Patience: 20 * time.Millisecond}).Lost():
	case <-time.After(time.Minute):
		t.Fatal("it is still open")
	}
}

func TestMessagesPastALimitAreRefused(t *testing.T) {
	claiming := func(size int, message []byte) []byte {
		binary.BigEndian.PutUint32(message[plainSizeOffset:], uint32(size))
		return message
	}
	for name, message := range map[string][]byte{
		"too large a value":        claiming(MaxValue+1, encode(kindValue, []byte("1"))),
		"too large a piece":        encode(kindData, make([]byte, maxData+1)),
		"larger than it says":      claiming(4096, encode(kindValue, make([]byte, 1<<20))),
		"not compressed after all": claiming(4096, encode(kindValue, []byte("plain"))),
		"too many items":           encode(kindValue, []byte("["+strings.Repeat("0,", maxItems+1)+"0]")),
		"of no kind":               encode(9, nil),
	} {
		if _, _, err := decode(bytes.NewReader(message), MaxValue); !errors.Is(err, ErrProtocol) {
			t.Errorf("%s: %v", name, err)
		}
	}
	commas := []byte(`"\"` + strings.Repeat(",", 2*maxItems) + `"`)
	if _, body, err := decode(bytes.NewReader(encode(kindValue, commas)), MaxValue); !bytes.Equal(body, commas) {
		t.Errorf("a text of commas: %v", err)
	}
}

func TestAProblemIsNeitherASuccessNorARevocation(t *testing.T) {
	for _, status := range []int{-1, http.StatusOK, http.StatusFound, http.StatusUnauthorized, 1000} {
		got := fault.From((&Problem{Status: status, Message: "a\x00b\xff"}).Err())
		if got.Status != http.StatusBadGateway || got.Message != "ab" {
			t.Errorf("%d became %+v", status, got)
		}
	}
}

func TestTheWindowFollowsTheDelayThatBulkCauses(t *testing.T) {
	const roundTrip, piece = 40 * time.Millisecond, 32 << 10
	p := newPacer(nil)
	for _, c := range []struct {
		took   time.Duration
		isFull bool
		want   int
	}{
		{roundTrip, false, firstWindow},
		{roundTrip, true, mostWindow},
		{2 * roundTrip, true, leastWindow},
	} {
		for range 2000 {
			p.underWay = 0
			if c.isFull {
				p.underWay = p.window
			}
			p.adjustLocked(piece, c.took)
		}
		if p.window != c.want {
			t.Errorf("%+v: the window is %d", c, p.window)
		}
	}
}

func TestADialThatHangsIsOvertaken(t *testing.T) {
	var tries atomic.Int64
	want, _ := net.Pipe()
	got, err := Dial(func(ctx context.Context) (io.ReadWriteCloser, error) {
		if tries.Add(1) > 1 {
			return want, nil
		}
		<-ctx.Done()
		return nil, ctx.Err()
	}).Patiently(t.Context())
	if got != want || err != nil {
		t.Error(got, err)
	}
}
