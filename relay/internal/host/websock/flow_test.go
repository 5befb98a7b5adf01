package websock

import (
	"strings"
	"testing"
	"time"
)

// simulate floods a link for ten seconds, with unbounded buffers in between. It returns the bytes a second that were
// sent, and the longest that any of them waited on the way.
func simulate(bytesPerSecond int, trip time.Duration) (rate int, wait time.Duration) {
	type pong struct {
		payload string
		at      time.Time
	}
	f := newFlow()
	start := time.Now()
	now, linkFree := start, start
	pongs := []pong{{string(f.ask(now)), now.Add(trip)}}
	for now.Sub(start) < 10*time.Second {
		if f.isFull() {
			now = pongs[0].at
			f.acknowledge(pongs[0].payload, now)
			pongs = pongs[1:]
			continue
		}
		size := min(64<<10, f.window/4)
		if linkFree.Before(now) {
			linkFree = now
		}
		linkFree = linkFree.Add(time.Duration(size) * time.Second / time.Duration(bytesPerSecond))
		wait = max(wait, linkFree.Sub(now))
		if payload := f.add(size, now); payload != nil {
			pongs = append(pongs, pong{string(payload), linkFree.Add(trip)})
		}
	}
	return f.sent / 10, wait
}

func TestTheWindowFillsALinkButNotItsBuffers(t *testing.T) {
	for _, link := range []struct {
		bytesPerSecond int
		trip           time.Duration
	}{
		{125_000, time.Millisecond},
		{125_000, 300 * time.Millisecond},
		{1_250_000, 50 * time.Millisecond},
		{12_500_000, 150 * time.Millisecond},
		{125_000_000, time.Millisecond},
	} {
		rate, wait := simulate(link.bytesPerSecond, link.trip)
		if rate < link.bytesPerSecond*3/4 || wait > 700*time.Millisecond {
			t.Errorf("%+v: %d bytes a second, which wait up to %s", link, rate, wait)
		}
	}
}

func TestOnlyAPeerThatHasAnsweredIsWaitedFor(t *testing.T) {
	f, now := newFlow(), time.Now()
	first := f.add(minWindow, now)
	f.acknowledge("not ours", now)
	if !f.isFull() {
		t.Fatal("a full window has room")
	}
	f.timeOut()
	if f.isFull() {
		t.Fatal("a peer that answers no pings is waited for")
	}
	f.add(4*minWindow, now)
	f.acknowledge(string(first), now)
	f.timeOut()
	if !f.isFull() {
		t.Fatal("a peer that is only slow is not waited for")
	}
}

// FuzzPongs has a peer answer with each word of a text, after as many tenths of a second as the word has bytes.
func FuzzPongs(f *testing.F) {
	f.Add("16384 32768 49152", uint16(16384))
	f.Add("27000 9000 -1 none 27000", uint16(9000))
	f.Fuzz(func(t *testing.T, pongs string, frameSize uint16) {
		flow, now := newFlow(), time.Now()
		for payload := range strings.SplitSeq(pongs, " ") {
			flow.add(int(frameSize), now)
			now = now.Add(time.Duration(len(payload)) * 100 * time.Millisecond)
			readBefore := flow.read
			window := flow.acknowledge(payload, now)
			if window < minWindow || window > maxWindow {
				t.Fatalf("after %q the window has %d bytes", payload, window)
			}
			if flow.read < readBefore || flow.read > flow.sent {
				t.Fatalf("after %q the peer has read %d of %d bytes", payload, flow.read, flow.sent)
			}
		}
	})
}
