// Package machines measures a machine at the end of a slow link, beside ssh with tmux, and a server with many machines.
package machines

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/creack/pty"
	"github.com/kballard/go-shellquote"
	"github.com/klauspost/compress/zstd"
	"github.com/shirou/gopsutil/v4/process"

	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/bench"
	"commander/relay/internal/testing/bench/index"
	"commander/relay/internal/testing/bench/rig"
	"commander/relay/internal/testing/boxtest"
	"commander/shared/testtool"
)

const (
	roundTrip, megabits = 40 * time.Millisecond, 100
	presses             = 100
	corpusBytes         = 300e6

	echoScript  = `stty raw -echo; printf '\136'; exec cat`
	floodScript = `while :; do head -c 3000000 /dev/urandom | base64; done`
	keys        = "YZ" // which no frame has
)

// Run measures one machine over SSH.
func Run(ctx context.Context) ([]bench.Row, error) {
	return rig.Run(ctx, nil, func(r *rig.Rig) []bench.Row {
		box := boxtest.New(r.T, r.Server.Addr)
		box.GiveSSHTo(r.Home)
		box.Link.Shape(roundTrip, megabits)
		project := box.Attach(r.Client, r.Binary, true)
		session := r.Start(project, "shell", apitest.Body{"args": []string{"-c", echoScript}})
		session.Shows("^")
		rows := []bench.Row{idleMemory(box)}

		peer := bench.Median(echoOfTmux(ctx, r, box))
		echo := func(during string, limit float64, samples []time.Duration) {
			rows = append(rows, bench.Row{
				Name: "Echo over a 40 ms link" + during, Ours: bench.Median(samples), Unit: "ms",
				Peer: peer, PeerName: "ssh + tmux", Limit: limit,
			})
		}
		press := typist(session)
		echo("", 1.1, repeat(press))

		flood := r.Start(project, "shell", apitest.Body{"args": []string{"-c", floodScript}})
		go drain(flood.Open())
		echo(", during another session's flood", 1.5, repeat(press))
		flood.Post("stop")

		samples, sent := firstIndex(r, box, press)
		echo(", during a first index", 1.5, samples)
		return append(rows, sent, comeback(r, box))
	})
}

func repeat(press func() time.Duration) (samples []time.Duration) {
	for range presses {
		samples = append(samples, press())
	}
	return samples
}

// typist returns what times a key until its echo.
func typist(s apitest.Session) func() time.Duration {
	ws, count := s.Open(), 0
	ws.Sees("^")
	return func() time.Duration {
		count++
		key, start := keys[count%2:][:1], time.Now()
		ws.Type(key)
		ws.Until(key, func(f apitest.JSON) bool { return strings.Contains(f.Get("data").Str, key) })
		return time.Since(start)
	}
}

func drain(ws *apitest.Socket) {
	for {
		if _, _, err := ws.NextReader(); err != nil {
			return
		}
	}
}

func echoOfTmux(ctx context.Context, r *rig.Rig, box *boxtest.Box) []time.Duration {
	tmux := shellquote.Join("env", "TERM=xterm-256color", rig.Must(testtool.Path("tmux")), "-f", "/dev/null",
		"-S", filepath.Join(box.Dir, "tmux"), "new-session", "/bin/sh", "-c", echoScript, ";", "set", "status", "off")
	ssh := r.Home.Command(ctx, "ssh", "-tt", boxtest.Name, tmux)
	terminal := rig.Must(pty.StartWithSize(ssh, &pty.Winsize{Cols: 120, Rows: 40}))
	defer terminal.Close()
	defer func() { _ = errors.Join(ssh.Process.Kill(), ssh.Wait()) }()
	screen, count := bufio.NewReader(terminal), 0
	rig.Must(screen.ReadString('^'))
	return repeat(func() time.Duration {
		count++
		key, start := keys[count%2], time.Now()
		rig.Must(terminal.Write([]byte{key}))
		rig.Must(screen.ReadString(key))
		return time.Since(start)
	})
}

// firstIndex moves a history in, and types for the first half of its way. It then cuts the link once.
func firstIndex(r *rig.Rig, box *boxtest.Box, press func() time.Duration) (samples []time.Duration, sent bench.Row) {
	corpus := filepath.Join(box.Dir, "corpus")
	rig.Check(index.Generate(corpus, 1000, corpusBytes))
	compressed, before := compressedSize(corpus), box.Link.FromBox.Load()
	soFar := func() int64 { return box.Link.FromBox.Load() - before }
	rig.Check(os.Rename(corpus, filepath.Join(box.ClaudeRoot, "projects")))
	for soFar() < compressed/2 {
		took := press()
		if soFar() > compressed/50 { // the index has really begun
			samples = append(samples, took)
		}
	}
	box.Link.Cut()
	boxtest.AwaitUp(r.Client, boxtest.Name, false)
	box.Link.Mend()
	boxtest.AwaitUp(r.Client, boxtest.Name, true)
	r.Rescan()
	return samples, bench.Row{
		Name: "Sent for a first index of 300 MB, with one cut", Ours: float64(soFar()) / 1e6, Unit: "MB",
		Peer: float64(compressed) / 1e6, PeerName: "each file with zstd -1", Limit: 1.25,
	}
}

func compressedSize(dir string) (size int64) {
	encoder := rig.Must(zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest)))
	rig.Check(filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			data := rig.Must(os.ReadFile(path))
			size += int64(len(encoder.EncodeAll(data, nil)))
		}
		return err
	}))
	return size
}

// comeback takes the longest of several returns, from outages that end at different points between two tries.
func comeback(r *rig.Rig, box *boxtest.Box) bench.Row {
	var longest time.Duration
	for round := range 6 {
		if round%2 == 0 {
			box.Link.Cut()
		} else {
			box.Link.Stall()
		}
		boxtest.AwaitUp(r.Client, boxtest.Name, false)
		time.Sleep(time.Duration(round) * 700 * time.Millisecond)
		box.Link.Orphan()
		box.Link.Mend()
		start := time.Now()
		boxtest.AwaitUp(r.Client, boxtest.Name, true)
		longest = max(longest, time.Since(start))
	}
	return bench.Budget("A machine is back after its link, at worst", longest.Seconds(), 3, "s")
}

// idleMemory counts each of Commander's processes on the box by its share of the pages that they have in common.
func idleMemory(box *boxtest.Box) bench.Row {
	time.Sleep(10 * time.Second)
	var kibibytes float64
	for _, p := range rig.Must(process.Processes()) {
		env, _ := p.Environ() // it may have ended
		if name, _ := p.Name(); name == "commander" && slices.Contains(env, "HOME="+box.Dir) {
			rollup := rig.Must(os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", p.Pid)))
			_, after, _ := strings.Cut(string(rollup), "Pss:")
			kibibytes += rig.Must(strconv.ParseFloat(strings.Fields(after)[0], 64))
		}
	}
	return bench.Budget("An idle machine, with its host", kibibytes/1024, 40, "MiB")
}
