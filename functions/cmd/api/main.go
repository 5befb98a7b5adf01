// Command api is the Lambda function behind API Gateway. It serves every route.
//
// Beside what package backend reads, it takes EXPORT_FUNCTION, ALLOWED_ORIGINS (with commas between) and CONSOLE_URL.
package main

import (
	"context"
	"encoding/json"
	"net/http"
	"os"
	"strings"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/aws/aws-sdk-go-v2/service/lambda/types"
	"github.com/google/uuid"

	"commander/functions/api"
	"commander/functions/internal/backend"
	"commander/functions/internal/gateway"
	"commander/shared/auth"
)

type (
	request  = events.APIGatewayProxyRequest
	response = events.APIGatewayProxyResponse
)

func main() { backend.Start(build) }

func build(b backend.Backend) (func(context.Context, request) (response, error), error) {
	cfg := api.Config{
		Store:       b.DB,
		ConsoleURL:  strings.TrimRight(os.Getenv("CONSOLE_URL"), "/ "),
		StartExport: startExport(b),
	}
	var err error
	if cfg.Blobs, err = b.Blobs(); err != nil {
		return nil, err
	}
	origins := append(strings.Split(os.Getenv("ALLOWED_ORIGINS"), ","), cfg.ConsoleURL)
	if cfg.Origins, err = auth.ParseOrigins(origins); err != nil {
		return nil, err
	}
	// The template cannot tell the function its own URL without a circular reference, so the events do.
	var handler http.Handler
	return func(ctx context.Context, event request) (response, error) {
		if base := gateway.BaseURL(event); base != cfg.PublicURL {
			cfg.PublicURL = base
			handler = api.New(cfg)
		}
		return gateway.Serve(ctx, handler, event)
	}, nil
}

func startExport(b backend.Backend) func(context.Context, uuid.UUID) error {
	client := lambda.NewFromConfig(b.AWS)
	return func(ctx context.Context, job uuid.UUID) error {
		payload, err := json.Marshal(backend.ExportEvent{Job: job})
		if err != nil {
			return err
		}
		_, err = client.Invoke(ctx, &lambda.InvokeInput{
			FunctionName:   aws.String(os.Getenv("EXPORT_FUNCTION")),
			InvocationType: types.InvocationTypeEvent,
			Payload:        payload,
		})
		return err
	}
}
