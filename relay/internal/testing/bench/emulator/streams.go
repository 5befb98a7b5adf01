package emulator

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

type stream struct {
	name    string
	data    []byte
	scrolls bool
}

// streams returns about size bytes each of log lines, of lines with a colour for every word,
// and of real agents' redraws.
func streams(testdata string, size int) ([]stream, error) {
	var recorded []byte
	for _, name := range []string{"claude", "codex", "codex-inline"} {
		data, err := os.ReadFile(filepath.Join(testdata, "recordings", name+"-120x40.raw"))
		if err != nil {
			return nil, err
		}
		recorded = append(recorded, data...)
	}
	plain := lines(size, func(dst []byte, word string, _ *rand.Rand) []byte { return append(dst, word...) })
	colour := lines(size, func(dst []byte, word string, r *rand.Rand) []byte {
		switch r.IntN(3) {
		case 0:
			return fmt.Appendf(dst, "\x1b[1;%dm%s\x1b[0m", 31+r.IntN(7), word)
		case 1:
			return fmt.Appendf(dst, "\x1b[38;5;%dm%s\x1b[39m", r.IntN(256), word)
		}
		return fmt.Appendf(dst, "\x1b[38;2;%d;%d;%dm%s\x1b[0m", r.IntN(256), r.IntN(256), r.IntN(256), word)
	})
	return []stream{
		{"plain text", plain, true},
		{"coloured text", colour, true},
		{"agents' redraws", bytes.Repeat(recorded, 1+size/len(recorded)), false},
	}, nil
}

func lines(size int, appendWord func(dst []byte, word string, r *rand.Rand) []byte) []byte {
	const vocabulary = "INFO request served in 12ms from cache worker=7 status=200 /api/sessions compiling module ok"
	words := strings.Fields(vocabulary)
	r := rand.New(rand.NewPCG(1, 0))
	var data []byte
	for n := 0; len(data) < size; n++ {
		data = fmt.Appendf(data, "%08d", n)
		for range 6 + r.IntN(10) {
			data = appendWord(append(data, ' '), words[r.IntN(len(words))], r)
		}
		data = append(data, "\r\n"...)
	}
	return data
}
