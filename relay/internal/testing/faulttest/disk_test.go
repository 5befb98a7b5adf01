//go:build faults

package faulttest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/must"
)

// onSmallDisk has the server start with a file system of its own as the data directory.
func onSmallDisk(size string) func(*world) {
	return func(w *world) {
		data := filepath.Join(w.home.Dir, "data")
		must.Succeed(w.t, os.MkdirAll(data, 0o700))
		namespaces := "-Urm"
		if os.Geteuid() == 0 { // root may mount without a user namespace
			namespaces = "-m"
		}
		inside := fmt.Sprintf(`mount -t tmpfs -o size=%s,mode=700 tmpfs "%s" && exec "%s" "$@"`, size, data, w.binary)
		script := fmt.Sprintf("#!/bin/sh\n"+`exec unshare %s sh -c '%s' sh "$@"`, namespaces, inside)
		w.binary = filepath.Join(w.t.TempDir(), "commander")
		must.Succeed(w.t, os.WriteFile(w.binary, []byte(script), 0o700))
		w.data = func() string { return fmt.Sprintf("/proc/%d/root%s", w.server.PID(), data) }
	}
}

func (w *world) fillDisk() {
	f := must.Get(os.OpenFile(filepath.Join(w.data(), "ballast"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600))
	defer f.Close()
	var err error
	for block := make([]byte, 1<<20); err == nil; {
		_, err = f.Write(block)
	}
	if !errors.Is(err, syscall.ENOSPC) {
		w.t.Error(err)
	}
}

func (w *world) freeDisk() { must.Succeed(w.t, os.Remove(filepath.Join(w.data(), "ballast"))) }

func TestTheDiskFills(t *testing.T) {
	t.Parallel()
	w := newWorld(t, onSmallDisk("400m"))
	for range *rounds {
		w.round(w.fillDisk, w.freeDisk)
	}

	ws := w.Start(w.project, "shell").Open()
	ws.Await("status")
	w.fillDisk()
	made := 1
	bulky := body{"project_id": w.project, "agent": "shell", "args": []string{"-s", strings.Repeat("x", 1000)}}
	for ; ; made++ {
		status, reply := w.Try("POST /api/sessions", bulky)
		if status != 201 {
			if !strings.Contains(reply.Get("detail").Str, "disk is full") {
				t.Errorf("the refusal does not name the cause: %s", reply.Raw)
			}
			break
		}
		w.fillDisk()
	}
	ws.Type("echo $((6*7))\r")
	ws.Sees("42")
	w.freeDisk()
	w.insist("POST /api/admin/rescan", nil, 200, 204)
	apitest.Expect(t, w.Get("/api/sessions?limit=500"), "sessions.#", fmt.Sprint(made))
	w.verify()
}

func TestAStartOnAFullDiskSaysSo(t *testing.T) {
	t.Parallel()
	for _, size := range []string{"4k", "8m"} {
		w := prepareWorld(t, onSmallDisk(size))
		_, err := w.home.Serve(t.Context(), w.binary, w.addr)
		if err == nil || !strings.Contains(strings.ToLower(err.Error()), "no space left") {
			t.Errorf("with %s: %v", size, err)
		}
	}
}
