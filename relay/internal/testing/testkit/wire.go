package testkit

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// object is a JSON object.
type object = map[string]any

func jsonText(v any) string {
	text, _ := json.Marshal(v) // only ever given plain values
	return string(text)
}

// with returns a copy of o with some fields replaced.
func with(o, changes object) object {
	o = maps.Clone(o)
	maps.Copy(o, changes)
	return o
}

func readJSON(r *http.Request) gjson.Result {
	raw, _ := io.ReadAll(r.Body) // a request that is cut off has nobody to answer
	return gjson.ParseBytes(raw)
}

func writeJSON(w http.ResponseWriter, status int, v any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprint(w, jsonText(v))
}

// stream writes server-sent events. Once the client has gone, it stops pausing.
type stream struct {
	w    http.ResponseWriter
	gone <-chan struct{}
}

func newStream(w http.ResponseWriter, r *http.Request) stream {
	w.Header().Set("Content-Type", "text/event-stream")
	return stream{w, r.Context().Done()}
}

func (s stream) send(kind string, event object) {
	event["type"] = kind
	fmt.Fprintf(s.w, "event: %s\n", kind)
	s.sendData(event)
}

// sendData ends an event, which need not have a kind.
func (s stream) sendData(data object) {
	fmt.Fprintf(s.w, "data: %s\n\n", jsonText(data))
	_ = http.NewResponseController(s.w).Flush() // fails only if the client has gone
}

func (s stream) pause(d time.Duration) {
	select {
	case <-s.gone:
	case <-time.After(d):
	}
}

// words hands out text a word at a time, spread over the given time.
func (s stream) words(text string, over time.Duration, send func(word string)) {
	words := strings.SplitAfter(text, " ")
	for _, word := range words {
		send(word)
		s.pause(over / time.Duration(len(words)))
	}
}
