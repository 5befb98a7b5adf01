package cli

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"commander/relay/internal/cli/client"
	"commander/shared/model"
)

// certificateNotice is how long before its expiry a certificate is worth a warning.
const certificateNotice = 48 * time.Hour

// checkFromOutside goes the way that a phone would, to the address that the node has published.
func (c *checkup) checkFromOutside(ctx context.Context) {
	i := slices.IndexFunc(c.nodes, func(n model.Node) bool { return n.Name == c.config.Node })
	if i < 0 {
		return
	}
	address := c.nodes[i].URL
	if !strings.HasPrefix(address, "https://") && strings.HasPrefix(c.api.URL, "https://") {
		address = c.api.URL // a proxy that the node has not been told of
	}
	switch {
	case strings.HasPrefix(address, "https://"):
		c.checkHTTPS(ctx, address)
	case client.IsLoopback(address):
		c.found("https", remark, "only this machine can reach Commander; for a phone, %s", outsideRecipe)
	default:
		c.found("https", failure, "%s is plain HTTP, which shows tokens to the network and gives a phone no alerts; %s",
			address, outsideRecipe)
	}
}

func (c *checkup) checkHTTPS(ctx context.Context, address string) {
	expiry, err := c.overHTTPS(ctx, address)
	if c.failed("https", err) {
		return
	}
	if left := time.Until(expiry); left < certificateNotice {
		c.found("https", warning, "%s works, but its certificate expires in %.0f hours; see that it is renewed",
			address, left.Hours())
		return
	}
	c.found("https", passed, "%s has a certificate until %s, and passes requests and WebSockets on",
		address, expiry.Format(time.DateOnly))
}

// isHealthy reports whether what answers a client is a Commander that works.
func isHealthy(ctx context.Context, api *client.Client) bool {
	health, err := client.Get[struct{ Status string }](ctx, api, "/healthz", nil)
	return err == nil && health.Status == "ok"
}

// overHTTPS returns when the certificate at address expires.
func (c *checkup) overHTTPS(ctx context.Context, address string) (expiry time.Time, err error) {
	// Without the token, until what answers there has shown that it is a Commander.
	anonymous := c.api.Via(address).Anonymous()
	resp, err := anonymous.Send(ctx, "GET /healthz", nil)
	if err != nil {
		return expiry, fmt.Errorf("%w, and the proxy at --public-url", err)
	}
	resp.Body.Close()
	if resp.StatusCode != http.StatusOK || !isHealthy(ctx, anonymous) {
		return expiry, fmt.Errorf("what answers at %s (%s) is not Commander; "+
			"point the proxy at the address of --listen", address, resp.Status)
	}
	public := c.api.Via(address)
	if _, err := readConfig(ctx, public); err != nil {
		return expiry, fmt.Errorf("%s does not take this token, "+
			"so the proxy leads to another server or drops the Authorization header", address)
	}
	socket, err := public.Dial(ctx, model.SocketURL(address)+"/events", address)
	if err != nil {
		return expiry, fmt.Errorf("%s passes requests on but not WebSockets, so no terminal would show: %w",
			address, err)
	}
	socket.Close()
	return resp.TLS.PeerCertificates[0].NotAfter, nil
}
