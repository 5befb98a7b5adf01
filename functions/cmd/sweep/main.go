// Command sweep is the scheduled Lambda function. It asks every node to sweep, and returns their report.
//
// A node that is down is logged, and is no failure of the function's.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/aws/aws-lambda-go/events"

	"commander/functions/api"
	"commander/functions/internal/backend"
	"commander/functions/internal/gateway"
	"commander/shared/auth"
)

// tokenLife outlasts a run. It matters only for a run that is cut off before it revokes its token.
const tokenLife = 5 * time.Minute

func main() { backend.Start(build) }

func build(b backend.Backend) (func(context.Context, json.RawMessage) (json.RawMessage, error), error) {
	handler := api.New(api.Config{Store: b.DB})
	return func(ctx context.Context, _ json.RawMessage) (json.RawMessage, error) {
		// A token for each run leaves no secret to store or rotate.
		grant := auth.Grant{Scope: auth.Sweep, ExpiresAt: new(time.Now().Add(tokenLife))}
		token, err := b.DB.CreateToken(ctx, "Scheduled sweep", grant)
		if err != nil {
			return nil, fmt.Errorf("make the sweep's token: %w", err)
		}
		defer func() { _ = b.DB.RevokeToken(ctx, token.ID) }() // or else it expires
		return sweep(ctx, handler, token.Secret)
	}, nil
}

func sweep(ctx context.Context, handler http.Handler, token string) (json.RawMessage, error) {
	reply, err := gateway.Serve(ctx, handler, events.APIGatewayProxyRequest{
		HTTPMethod: http.MethodPost,
		Path:       "/api/admin/sweep",
		Headers:    map[string]string{"Authorization": "Bearer " + token},
	})
	if err != nil {
		return nil, err
	}
	if reply.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the sweep failed: %s", reply.Body)
	}
	var report struct {
		Failures []struct{ Node, Detail string }
	}
	err = json.Unmarshal([]byte(reply.Body), &report)
	for _, f := range report.Failures {
		slog.Warn("node not swept", "node", f.Node, "detail", f.Detail)
	}
	return json.RawMessage(reply.Body), err
}
