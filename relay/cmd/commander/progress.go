package main

import (
	"fmt"
	"os"
	"sync"

	"golang.org/x/term"

	"commander/relay/internal/server/transfer"
	"commander/shared/model"
)

const clearLine = "\r\x1b[K"

// showIndexing returns a function that keeps a line of progress on standard error, if that is a terminal.
// It shows nothing of a scan that is over at once.
func showIndexing() func(model.Indexing) {
	terminal, shown := term.IsTerminal(int(os.Stderr.Fd())), false
	var mu sync.Mutex // a scan and an upgrade may report together
	return func(p model.Indexing) {
		mu.Lock()
		defer mu.Unlock()
		switch {
		case terminal && p.Done < p.Total:
			percent := 100 * p.Done / p.Total
			fmt.Fprintf(os.Stderr, "%sIndexing transcripts: %d of %d (%d%%)\r", clearLine, p.Done, p.Total, percent)
			shown = true
		case shown:
			fmt.Fprintf(os.Stderr, "%sIndexed %d transcripts.\n", clearLine, p.Total)
			shown = false
		}
	}
}

// copyData runs a copy, shows its progress at a terminal, and reports it.
func copyData(source *transfer.Source, verb string, run func() (transfer.Report, error)) error {
	if term.IsTerminal(int(os.Stderr.Fd())) {
		source.Progress = func(done, total int) { fmt.Fprintf(os.Stderr, "\r%d of %d blobs", done, total) }
	}
	report, err := run()
	if source.Progress != nil {
		fmt.Fprint(os.Stderr, clearLine)
	}
	if err != nil {
		return err
	}
	megabytes := float64(report.Bytes) / 1e6
	fmt.Printf("%s and verified %d rows and %d blobs (%.1f MB).\n", verb, report.Rows, report.Blobs, megabytes)
	if report.Missing > 0 {
		return fmt.Errorf("the copy is incomplete: the blob store lacks %d transcript segments that the database "+
			"lists; check that it is the one that the server uses", report.Missing)
	}
	return nil
}
