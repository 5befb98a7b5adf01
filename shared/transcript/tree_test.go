package transcript_test

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"testing"

	"commander/shared/transcript"
)

// randomSteps are mostly a chain, with rewinds, late results, repeated records, new roots and rollbacks among them.
func randomSteps(random *rand.Rand, count int64) (steps []transcript.Step) {
	for i := range count {
		step := transcript.Step{Offset: i, ID: i + 1, Parent: i, Opens: random.IntN(3) == 0}
		switch random.IntN(25) {
		case 0, 1:
			step.Parent = random.Int64N(i + 1)
		case 2:
			step.ID = random.Int64N(i + 1)
		case 3:
			step = transcript.Step{Offset: i, Undo: random.Int64N(4)}
		case 4:
			step.Parent, step.Root = 0, step.Opens
		}
		steps = append(steps, step)
	}
	return steps
}

// abandonedSteps is the rule at its plainest: a step is abandoned unless its turn leads to the leaf.
func abandonedSteps(steps []transcript.Step) (abandoned []bool) {
	parents, turnOf := []int{0}, map[int64]int{}
	var turns []int
	current, leaf := 0, 0
	for _, step := range steps {
		turn, repeated := turnOf[step.ID]
		if !repeated {
			var known bool
			if turn, known = turnOf[step.Parent]; !known && !step.Root {
				turn = current
			}
			for n := step.Undo; n > 0 && turn > 0; n-- {
				turn, leaf = parents[turn], parents[turn]
			}
			if step.Opens {
				parents = append(parents, turn)
				turn, leaf = len(parents)-1, len(parents)-1
			}
			if step.ID != 0 {
				turnOf[step.ID] = turn
			}
		}
		turns, current = append(turns, turn), turn
	}
	live := map[int]bool{}
	for turn := leaf; !live[turn]; turn = parents[turn] {
		live[turn] = true
	}
	for _, turn := range turns {
		abandoned = append(abandoned, !live[turn])
	}
	return abandoned
}

func TestATreeThatGrowsInPiecesAbandonsWhatTheWholeFileDoes(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		steps := randomSteps(random, 120)
		var (
			saved = []byte("{}")
			runs  []transcript.Run
			spans []transcript.Span
		)
		turnOf := map[int64]int{}
		for done := 0; done < len(steps); {
			var tree transcript.Tree
			must(0, json.Unmarshal(saved, &tree))
			piece := steps[done:min(done+1+random.IntN(8), len(steps))]
			wasDead := tree.Dead()
			added := tree.Add(piece, turnOf)
			if !slices.Equal(wasDead, tree.Dead()) {
				spans = tree.Abandoned(nil, runs)
			}
			spans, runs = tree.Abandoned(spans, added), append(runs, added...)
			saved, done = must(json.Marshal(tree)), done+len(piece)

			for i, want := range abandonedSteps(steps[:done]) {
				covers := func(s transcript.Span) bool { return s.From <= int64(i) && int64(i) < s.To }
				if slices.ContainsFunc(spans, covers) != want {
					t.Fatalf("seed %d, after %d steps: step %d should be abandoned: %t; got %v",
						seed, done, i, want, spans)
				}
			}
		}
	}
}

// FuzzOutlineOfTurns saves and restores the tree between steps, as an outline does, and compares what it abandons with
// what one pass over all the steps does. Each two bytes are a step: its kind, and its parent.
func FuzzOutlineOfTurns(f *testing.F) {
	f.Add([]byte{1, 0, 0, 1, 1, 2, 0, 3, 1, 2, 3, 1, 2, 0}, uint8(2))
	f.Fuzz(func(t *testing.T, data []byte, every uint8) {
		var steps []transcript.Step
		for i := 0; i+1 < min(len(data), 200); i += 2 {
			number := int64(len(steps))
			step := transcript.Step{Offset: number, ID: number + 1, Parent: int64(data[i+1]) % (number + 1)}
			switch data[i] % 4 {
			case 1:
				step.Opens = true
			case 2:
				step.Opens, step.Root, step.Parent = true, true, 0
			case 3:
				step = transcript.Step{Offset: number, Undo: int64(data[i+1] % 4)}
			}
			steps = append(steps, step)
		}
		var whole transcript.Tree
		wholeRuns := whole.Add(steps, map[int64]int{})

		var (
			tree transcript.Tree
			runs []transcript.Run
		)
		turnOf := map[int64]int{}
		for some := range slices.Chunk(steps, int(every)+1) {
			runs = append(runs, tree.Add(some, turnOf)...)
			saved := must(json.Marshal(tree))
			tree = transcript.Tree{}
			must(0, json.Unmarshal(saved, &tree))
		}
		same(t, "spans", tree.Abandoned(nil, runs), whole.Abandoned(nil, wholeRuns))
	})
}
