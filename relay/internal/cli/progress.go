package cli

import (
	"fmt"
	"os"
	"sync"
	"time"
)

// progress shows what is going on, at a terminal and once it has taken a moment. Call done before any other output.
func progress(describe func() string) (done func()) {
	if !stderr.capable() {
		return func() {}
	}
	stop := make(chan struct{})
	var spinning sync.WaitGroup
	spinning.Go(func() { spin(describe, stop) })
	return func() {
		close(stop)
		spinning.Wait()
	}
}

// spin draws a line with a spinner until stop is closed, and then erases it.
func spin(describe func() string, stop <-chan struct{}) {
	const (
		quietTime   = 400 * time.Millisecond
		frameTime   = 100 * time.Millisecond
		eraseRest   = "\x1b[K"
		spinnerRoom = 3 // with its space, and the last column, at which the line would wrap
	)
	frames := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	pause := quietTime
	for drawn := 0; ; drawn++ {
		select {
		case <-stop:
			if drawn > 0 {
				fmt.Fprint(os.Stderr, "\r"+eraseRest)
			}
			return
		case <-time.After(pause):
		}
		text := cut(inline(describe()), stderr.width()-spinnerRoom)
		fmt.Fprintf(os.Stderr, "\r%c %s%s", frames[drawn%len(frames)], text, eraseRest)
		pause = frameTime
	}
}

// busy is progress with a fixed text.
func busy(format string, args ...any) (done func()) {
	return progress(func() string { return fmt.Sprintf(format, args...) + "…" })
}
