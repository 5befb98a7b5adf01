// Package chats measures how soon a chat's viewer has a streamed chunk, and a long conversation.
package chats

import (
	"context"
	_ "embed"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/bench"
	"commander/relay/internal/testing/bench/rig"
	"commander/relay/internal/testing/bench/web"
)

// agent stands in for a real CLI, which does not say when it has written a chunk.
//
//go:embed agent.cjs
var agent string

const messages = 5000

// Run measures one chat, first with its process and then without.
func Run(ctx context.Context) ([]bench.Row, error) {
	return rig.Run(ctx, nil, func(r *rig.Rig) []bench.Row {
		script := filepath.Join(r.Home.Dir, "agent.cjs")
		apitest.WriteFile(r.T, script, agent)
		definition := fmt.Sprintf("[timed]\ncommand = 'node'\nacp = [%q]\n", script)
		apitest.WriteFile(r.T, filepath.Join(r.Server.DataDir, "agents.toml"), definition)
		s := r.Start(r.Repo, "timed", apitest.Body{"surface": "chat"})
		s.Becomes("activity", "idle")
		rows := []bench.Row{bench.Budget("Chat: a chunk reaches a viewer, 99th percentile", chunkDelay(s), 20, "ms")}

		s.Send(strconv.Itoa(messages))
		s.Becomes("activity", "idle")
		rows = append(rows, bench.Budget("Chat: open 5,000 messages, running", opening(s), 500, "ms"))
		rows = append(rows, bench.Budget("Chat: open 5,000 messages, stopped", opening(s, "stop"), 500, "ms"))
		return append(rows, inConsole(ctx, r)...)
	})
}

// inConsole drives relay/console/e2e/measure-chat.ts, which also counts what the browser takes to draw the chat.
func inConsole(ctx context.Context, r *rig.Rig) []bench.Row {
	var took struct{ LiveMs, StoppedMs []float64 }
	web.Measure(ctx, r, "chat", &took)
	return []bench.Row{
		bench.Budget("Chat: open 5,000 messages in the console, running", bench.Middle(took.LiveMs), 500, "ms"),
		bench.Budget("Chat: open 5,000 messages in the console, stopped", bench.Middle(took.StoppedMs), 500, "ms"),
	}
}

// chunkDelay is in milliseconds, from the agent's write to the viewer's socket.
func chunkDelay(s apitest.Session) float64 {
	const chunks = 200
	ws := s.Open()
	defer ws.Close()
	ws.Await("chat_history")
	ws.Send(apitest.Body{"type": "chat_send", "text": "stream"})
	var delays []float64
	for len(delays) < chunks {
		text := ws.Await("chat_delta").Get("text").Str
		now := float64(time.Now().UnixMicro()) / 1000
		for written := range strings.FieldsSeq(text) {
			delays = append(delays, now-rig.Must(strconv.ParseFloat(written, 64)))
		}
	}
	s.Becomes("activity", "idle")
	slices.Sort(delays)
	return delays[chunks*99/100-1]
}

// opening is the median time until a new viewer has the end of the conversation, after any actions on the session.
func opening(s apitest.Session, actions ...string) float64 {
	for _, action := range actions {
		s.Post(action)
	}
	var times []time.Duration
	for range 11 {
		start := time.Now()
		ws := s.Open()
		history := ws.Await("chat_history")
		times = append(times, time.Since(start))
		ws.Close()
		if !strings.Contains(history.Raw, fmt.Sprintf("Message %d ", messages-1)) {
			s.Client.T.Fatal("the viewer lacks the last message")
		}
	}
	return bench.Median(times)
}
