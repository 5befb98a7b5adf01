package cli

import (
	"context"
	"fmt"
	"io"
	"strconv"

	"commander/relay/internal/cli/client"
	"commander/shared/model"
)

// saveSnapshot writes the whole file, or none at all.
func saveSnapshot(ctx context.Context, api *client.Client, snapshot model.Snapshot, path string, force bool) error {
	return saveFile(path, force, func(w io.Writer) error { return writeSnapshot(ctx, api, snapshot, w) })
}

// writeSnapshot fetches the file a part at a time, since Lambda cannot send a long one whole.
func writeSnapshot(ctx context.Context, api *client.Client, snapshot model.Snapshot, w io.Writer) error {
	path := "/api/snapshots/" + snapshot.ID.String() + "/file"
	for part := range snapshot.Pages {
		resp, err := api.Download(ctx, path, client.Query{"part": strconv.Itoa(part + 1)})
		if err != nil {
			return err
		}
		_, err = io.Copy(w, resp.Body)
		resp.Body.Close()
		if err != nil {
			return fmt.Errorf("the page broke off: %w", err)
		}
	}
	return nil
}
