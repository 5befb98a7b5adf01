// Package blame times the blame of a file that many conversations have edited.
package blame

import (
	"context"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/bench"
	"commander/relay/internal/testing/bench/rig"
)

const (
	lines, edits = 2000, 500
	// Every other conversation works in a worktree of its own.
	editsEach = 5
	name      = "steps.go"
)

// step is four lines, of which three are like those of every other step.
func step(n int) []string {
	return []string{fmt.Sprintf("\tvalue%d, err := fetch%d(ctx)", n, n), "\tif err != nil {", "\t\treturn err", "\t}"}
}

// Run has each edit put a step at a random place, and checks every line's author.
func Run(ctx context.Context) ([]bench.Row, error) {
	return rig.Run(ctx, []string{"--sweep-every", "0"}, func(r *rig.Rig) []bench.Row {
		authors := writeFile(r)
		r.Rescan()

		samples := make([]time.Duration, 11)
		var reply apitest.JSON
		for i := range samples {
			samples[i] = bench.Timed(func() { reply = r.Get("/api/projects/" + r.Repo + "/blame?path=" + name) })
		}
		right := 0
		for i, line := range reply.Get("lines").Array() {
			if line.Get("messageId").Str == authors[i] {
				right++
			}
		}
		return []bench.Row{
			bench.Budget("Blame of 2,000 lines with 500 edits", bench.Median(samples), 300, "ms"),
			{
				Name:     "Of those lines, blamed rightly",
				Ours:     float64(right),
				Unit:     "lines",
				PeerName: "all",
				Peer:     lines,
				Limit:    1,
				AtLeast:  true,
			},
		}
	})
}

// writeFile writes the file, and the conversations that edited it. It returns the message that wrote each line.
func writeFile(r *rig.Rig) (authors []string) {
	random := rand.New(rand.NewPCG(1, 1))
	var file []string
	var conversation *apitest.Transcript
	for n := range edits {
		cwd := r.Home.Repo
		if number := n / editsEach; number%2 == 1 {
			cwd = filepath.Join(cwd, ".claude/worktrees", fmt.Sprint(number))
		}
		if n%editsEach == 0 {
			conversation = apitest.NewTranscript(r.T, cwd)
		}
		added := step(n)
		at := len(added) * random.IntN(n+1)
		conversation.Prompt(fmt.Sprintf("Add step %d, and check its error as the others do", n))
		input := apitest.Body{"file_path": filepath.Join(cwd, name)}
		message := conversation.Call("Edit", input, insertion(file, at, added))
		conversation.Save(r.Home.ClaudeRoot)
		file = slices.Insert(file, at, added...)
		authors = slices.Insert(authors, at, slices.Repeat([]string{message}, len(added))...)
	}
	apitest.WriteFile(r.T, filepath.Join(r.Home.Repo, name), strings.Join(file, "\n")+"\n")
	return authors
}

// insertion is what Claude Code notes of an edit that puts lines into a file.
func insertion(file []string, at int, added []string) apitest.Body {
	const context = 3
	from, until := max(at-context, 0), min(at+context, len(file))
	var patch []string
	mark := func(sign string, lines []string) {
		for _, line := range lines {
			patch = append(patch, sign+line)
		}
	}
	mark(" ", file[from:at])
	mark("+", added)
	mark(" ", file[at:until])
	return apitest.Body{"structuredPatch": []apitest.Body{{"newStart": from + 1, "lines": patch}}}
}
