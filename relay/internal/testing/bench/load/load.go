// Package load measures what must not grow with the size of a history: the cost of a page of a conversation, the
// memory that its readers take, the time of a usage report for each row, and the requests that the console makes.
package load

import (
	"time"

	"commander/relay/internal/testing/apitest"
)

// quiet keeps the sweep out of the figures.
var quiet = []string{"--sweep-every", "0"}

// rescan returns once the index has caught up with the disk. Unlike the client's own, it has no time limit.
func rescan(c apitest.Client) {
	for !c.Do("POST /api/admin/rescan", nil).Get("done").Bool() {
		time.Sleep(100 * time.Millisecond)
	}
}
