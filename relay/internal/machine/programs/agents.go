package programs

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sync/singleflight"

	"commander/relay/internal/agent"
	"commander/shared/model"
)

// Versions remembers the versions of the agents' programs, because some take seconds to say. The zero value is ready.
type Versions struct {
	byStamp sync.Map
	asking  singleflight.Group
}

// Learn runs the programs that are new or have changed.
func (v *Versions) Learn(ctx context.Context, env agent.Environment, agents []agent.Agent) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), versionLimit) // others may wait for the answers
	defer cancel()
	var wg sync.WaitGroup
	for _, a := range agents {
		path, isFound := env.LookPath(a.Traits().Program)
		if !isFound || !saysVersion(a.Traits()) || v.of(path) != "" {
			continue
		}
		wg.Go(func() { v.ask(ctx, env, path) })
	}
	wg.Wait()
}

// ask runs a program for its version, or waits for the run that is under way.
func (v *Versions) ask(ctx context.Context, env agent.Environment, path string) {
	_, _, _ = v.asking.Do(path, func() (any, error) {
		before := stamp(path)
		said, _ := try(ctx, env, path) // doctor reports a program that does not run
		v.byStamp.Store(before, Number(said))
		return said, nil
	})
}

// of returns a program's version, or "" if that is not known.
func (v *Versions) of(path string) string {
	known, _ := v.byStamp.Load(stamp(path))
	version, _ := known.(string)
	return version
}

// stamp changes when a program is replaced.
func stamp(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return path
	}
	return fmt.Sprint(path, info.Size(), info.ModTime().UnixNano())
}

// Describe returns the agents as the API lists them.
func (v *Versions) Describe(env agent.Environment, agents []agent.Agent) []model.Agent {
	described := make([]model.Agent, len(agents))
	for i, a := range agents {
		t := a.Traits()
		path, isFound := env.LookPath(t.Program)
		described[i] = model.Agent{
			Name:          t.Name,
			Title:         t.Title,
			Icon:          t.Icon,
			Custom:        t.IsCustom,
			Installed:     isFound || t.Program == "",
			Install:       t.Advice(),
			Version:       v.of(path),
			TestedVersion: t.Tested,
			Surfaces:      t.Surfaces,
			Modes:         append([]string{}, t.Modes...),
			Models:        append([]string{}, t.Models...),
			Can:           t.Can,
			Leaves:        t.Leaves,
		}
	}
	return described
}

var versionNumber = regexp.MustCompile(`\d+(\.\d+)+`)

// Number returns the version in what a program says for --version, or "".
func Number(said string) string { return versionNumber.FindString(said) }

// isNewer reports whether a program says a later version than tested. It is false if either is not known.
func isNewer(said, tested string) bool {
	return tested != "" && slices.Compare(parts(Number(said)), parts(tested)) > 0
}

func parts(version string) (numbers []int) {
	for part := range strings.SplitSeq(version, ".") {
		n, _ := strconv.Atoi(part) // what is not a number comes first
		numbers = append(numbers, n)
	}
	return numbers
}
