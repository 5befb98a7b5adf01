package index

import (
	"context"
	"io"
	"net/http"
	"time"

	"commander/relay/internal/testing/bench"
	"commander/relay/internal/testing/bench/rig"
)

// RunSecrets measures what masking costs, on a fifth of the usual corpus.
func RunSecrets(ctx context.Context) ([]bench.Row, error) {
	const (
		scale   = 0.2
		secrets = "/api/transcripts/secrets"
		export  = "/api/transcripts/export"
	)
	return rig.Run(ctx, quiet, func(r *rig.Rig) []bench.Row {
		firstIndex(ctx, r, conversations*scale, corpusBytes*scale)
		start := time.Now()
		for done := false; !done; {
			done = r.Get(secrets).Get("remaining").Int() == 0
		}
		rate := corpusBytes * scale / 1e6 / time.Since(start).Seconds()
		first := bench.Budget("The first list of secrets", rate, 40, "MB/s")
		first.AtLeast = true

		masked := func(name, path string, measure func(path string) float64, limit float64) bench.Row {
			return bench.Row{
				Name: name, Unit: "ms", Limit: limit,
				Ours: measure(path + "&redact=1"), PeerName: "unmasked", Peer: measure(path),
			}
		}
		often := func(path string) float64 { return timed(11, func() { r.Get(path) }) }
		once := func(path string) float64 { return timed(1, func() { download(ctx, r, path) }) }
		page := "/api/claude-sessions/" + r.Get(listPage).Get("sessions.0.id").Str + "/prompts?detail=full"
		return []bench.Row{
			first,
			bench.Budget("The list of secrets, with nothing new", often(secrets), 50, "ms"),
			masked("A masked page of a conversation", page, often, 4),
			bench.Budget("A masked search, the commonest word", often(searchFor+"the&redact=1"), 100, "ms"),
			masked("A masked export", export+"?scope=both", once, 4),
		}
	})
}

func download(ctx context.Context, r *rig.Rig, path string) {
	req := rig.Must(http.NewRequestWithContext(ctx, http.MethodGet, r.URL+path, nil))
	req.Header.Set("Authorization", "Bearer "+r.Token)
	resp, err := http.DefaultClient.Do(req)
	rig.Check(err)
	defer resp.Body.Close()
	if rig.Must(io.Copy(io.Discard, resp.Body)); resp.StatusCode != http.StatusOK {
		r.T.Fatalf("%s: %s", path, resp.Status)
	}
}
