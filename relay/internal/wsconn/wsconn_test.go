package wsconn

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/gorilla/websocket"

	"commander/relay/internal/testing/must"
)

func TestMessagesAreOneStreamUntilAnEmptyOne(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		conn := New(must.Get(new(websocket.Upgrader).Upgrade(w, r, nil)))
		defer conn.Close()
		for _, text := range []string{"one ", "", "two"} {
			_, _ = io.WriteString(conn, text) // the reader says what is missing
		}
		_ = conn.CloseWrite()
	}))
	defer server.Close()
	ws, _, err := websocket.DefaultDialer.Dial("ws"+strings.TrimPrefix(server.URL, "http"), nil)
	must.Succeed(t, err)
	conn := New(ws)
	defer conn.Close()
	// This reads in pieces of several sizes, and into no room at all.
	must.Succeed(t, iotest.TestReader(conn, []byte("one two")))
}
