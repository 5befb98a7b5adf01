// Package backend connects a Lambda function to what its environment names.
//
// The database is DATABASE_URL or, without that, the Secrets Manager secret DATABASE_SECRET. The blob store is the
// S3 bucket BUCKET. The SDK's own AWS_ENDPOINT_URL and AWS_ENDPOINT_URL_<SERVICE> override its endpoints.
//
// Opening sends no request but the one for the secret, so a function starts, and answers 503, while Postgres is away.
package backend

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"os"
	"strings"

	"github.com/aws/aws-lambda-go/lambda"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/google/uuid"

	"commander/shared/blob"
	"commander/shared/blob/s3blob"
	"commander/shared/store"
)

// poolSize is small because every instance has a pool of its own, and serves one event at a time.
const poolSize = "2"

// ExportEvent is what the api function sends the export function.
type ExportEvent struct {
	Job uuid.UUID `json:"job"`
}

// Backend is what every function runs on.
type Backend struct {
	AWS aws.Config
	DB  *store.Store
}

// Start serves events with the handler that build returns. It does not return.
func Start[In, Out any](build func(Backend) (func(context.Context, In) (Out, error), error)) {
	slog.SetDefault(slog.New(slog.NewJSONHandler(os.Stderr, nil)))
	b, err := open(context.Background())
	var handler func(context.Context, In) (Out, error)
	if err == nil {
		handler, err = build(b)
	}
	if err != nil {
		slog.Error("cannot start", "err", err)
		os.Exit(1)
	}
	lambda.Start(handler)
}

// Blobs opens the bucket.
func (b Backend) Blobs() (blob.Store, error) {
	bucket := os.Getenv("BUCKET")
	if bucket == "" {
		return nil, errors.New("set BUCKET to the name of the S3 bucket")
	}
	return s3blob.New(b.AWS, bucket, "")
}

func open(ctx context.Context) (b Backend, err error) {
	if b.AWS, err = config.LoadDefaultConfig(ctx); err != nil {
		return b, fmt.Errorf("load the AWS configuration: %w", err)
	}
	b.DB, err = openDatabase(ctx, b.AWS)
	return b, err
}

func openDatabase(ctx context.Context, cfg aws.Config) (*store.Store, error) {
	if source := os.Getenv("DATABASE_URL"); strings.TrimSpace(source) != "" {
		dbURL, err := databaseURL(source)
		if err != nil {
			return nil, err
		}
		return store.New(ctx, dbURL)
	}
	readURL := func(ctx context.Context) (string, error) {
		source, err := readSecret(ctx, cfg, os.Getenv("DATABASE_SECRET"))
		if err != nil {
			return "", err
		}
		return databaseURL(source)
	}
	dbURL, err := readURL(ctx)
	if err != nil {
		return nil, err
	}
	if passwordIn(dbURL) == "" { // the URL gives it in another way, or there is none
		return store.New(ctx, dbURL)
	}
	p := &password{readURL: readURL, last: passwordIn(dbURL), fresh: true}
	return store.NewWithPassword(ctx, dbURL, p.current)
}

func readSecret(ctx context.Context, cfg aws.Config, id string) (string, error) {
	if id == "" {
		return "", errors.New("set DATABASE_URL, or DATABASE_SECRET to a secret's name or ARN")
	}
	client := secretsmanager.NewFromConfig(cfg)
	out, err := client.GetSecretValue(ctx, &secretsmanager.GetSecretValueInput{SecretId: &id})
	if err != nil {
		return "", fmt.Errorf("read the secret %s: %w", id, err)
	}
	return aws.ToString(out.SecretString), nil
}

// errSource repeats nothing of the value, which holds a password.
var errSource = errors.New(
	"the database must be given as a postgres:// URL, or as RDS's JSON with host, username and password",
)

// databaseURL takes a URL or a secret as RDS writes it, and bounds the pool unless that says how.
func databaseURL(source string) (string, error) {
	source = strings.TrimSpace(source)
	u, err := url.Parse(source)
	if strings.HasPrefix(source, "{") {
		u, err = fromRDS(source)
	}
	if err != nil || !strings.HasPrefix(u.Scheme, "postgres") {
		return "", errSource
	}
	if !u.Query().Has("pool_max_conns") {
		u.RawQuery = strings.TrimPrefix(u.RawQuery+"&pool_max_conns="+poolSize, "&")
	}
	return u.String(), nil
}

func fromRDS(secret string) (*url.URL, error) {
	var s struct {
		Host, Username, Password, DBName string
		Port                             json.Number
	}
	if json.Unmarshal([]byte(secret), &s) != nil || s.Host == "" {
		return nil, errSource
	}
	return &url.URL{
		Scheme:   "postgres",
		User:     url.UserPassword(s.Username, s.Password),
		Host:     net.JoinHostPort(s.Host, cmp.Or(s.Port.String(), "5432")),
		Path:     "/" + cmp.Or(s.DBName, "postgres"),
		RawQuery: "sslmode=" + cmp.Or(os.Getenv("PGSSLMODE"), "require"),
	}, nil
}
