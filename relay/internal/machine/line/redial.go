package line

import (
	"context"
	"io"
	"time"
)

const (
	// patientLimit is enough for a slow link, and for a login that has much to do.
	patientLimit = 40 * time.Second
	// hastyLimit is the length of each of the tries that are made beside the patient one.
	hastyLimit = 2 * time.Second
)

// Dial makes one try to open the stream under a line. ctx bounds the try, and not the stream.
type Dial func(ctx context.Context) (io.ReadWriteCloser, error)

// Patiently is dial for a link that may be down. The system repeats a lost packet ever more seldom, so a try that began
// during an outage notices its end late. While that waits, fresh ones are therefore made beside it.
func (dial Dial) Patiently(ctx context.Context) (io.ReadWriteCloser, error) {
	ctx, cancel := context.WithTimeout(ctx, patientLimit)
	defer cancel()
	hasty := make(chan io.ReadWriteCloser, 1)
	go func() {
		hasty <- dial.hastily(ctx)
		cancel()
	}()
	conn, err := dial(ctx)
	cancel()
	other := <-hasty
	if other == nil {
		return conn, err
	}
	if err == nil { // both have succeeded, and one is enough
		conn.Close()
	}
	return other, nil
}

// hastily makes short tries until one succeeds. It returns nil once ctx has ended.
func (dial Dial) hastily(ctx context.Context) io.ReadWriteCloser {
	due := time.NewTicker(hastyLimit)
	defer due.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-due.C:
		}
		try, cancel := context.WithTimeout(ctx, hastyLimit)
		conn, err := dial(try)
		cancel()
		if err == nil {
			return conn
		}
	}
}
