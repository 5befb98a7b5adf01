// Package cloudtest runs the stack in template.yaml on one machine.
//
//	cloud, err := cloudtest.Open(ctx)
//	defer cloud.Close()
//	node, err := cloud.NewNode(ctx, "a")
//	err = node.Start(ctx)
//
// The functions are the real binaries under AWS's runtime interface emulator, with the template's routes, variables,
// timeouts, concurrency and S3 permissions. Postgres, MinIO and the nodes are real. API Gateway, the load balancers,
// Secrets Manager and Lambda's Invoke are small stand-ins. The program must have called testkit.Isolate, and
// `make build functions` must have run.
package cloudtest

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"commander/shared/blob/s3test"
	"commander/shared/postgres"
	"commander/shared/testtool"
)

const (
	bucket     = "transcripts"
	secretName = "commander-database-Secret" // what the template imports
	// maxNodes have their addresses before the stack is deployed, as DNS names would.
	maxNodes = 3
)

// Cloud is a deployed stack.
type Cloud struct {
	// URL is the API's, with its stage. HTTP trusts its certificate, which is also the nodes'.
	URL  string
	HTTP *http.Client
	// Postgres and S3 are how everything reaches those, and can be cut.
	Postgres *Link
	S3       *S3Link
	// Functions are by their names in the template.
	Functions map[string]*Function

	dir, checkout string
	template      template
	minio         *s3test.Server
	balancers     []*balancer
	nodes         int
	undo          []func() error
}

// Open deploys the stack, without any node.
func Open(ctx context.Context) (_ *Cloud, err error) {
	c := &Cloud{Functions: map[string]*Function{}}
	defer func() {
		if err != nil {
			err = errors.Join(err, c.Close())
		}
	}()
	if c.checkout, err = testtool.Root(); err != nil {
		return nil, err
	}
	if c.dir, err = os.MkdirTemp("", "cloud"); err != nil {
		return nil, err
	}
	c.undo = append(c.undo, func() error { return os.RemoveAll(c.dir) })
	if err := c.startStorage(ctx); err != nil {
		return nil, err
	}
	for range maxNodes {
		b, err := newBalancer()
		if err != nil {
			return nil, err
		}
		c.balancers = append(c.balancers, b)
		c.closeServer(b.Server)
	}
	c.HTTP = c.balancers[0].Client()
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: c.balancers[0].Certificate().Raw})
	if err := os.WriteFile(c.CertificateFile(), certificate, 0o600); err != nil {
		return nil, err
	}
	return c, c.deploy(ctx)
}

// Close ends everything, and removes its files.
func (c *Cloud) Close() (err error) {
	for _, undo := range slices.Backward(c.undo) {
		err = errors.Join(err, undo())
	}
	c.undo = nil
	return err
}

func (c *Cloud) onClose(undo func()) {
	c.undo = append(c.undo, func() error {
		undo()
		return nil
	})
}

func (c *Cloud) closeServer(s *httptest.Server) {
	c.onClose(s.Close)
	c.onClose(s.CloseClientConnections)
}

// CertificateFile has the certificate that HTTP trusts, for a program to trust too.
func (c *Cloud) CertificateFile() string { return filepath.Join(c.dir, "ca.pem") }

// Binary is the path of the commander program.
func (c *Cloud) Binary() string { return filepath.Join(c.checkout, "bin", "commander") }

// DatabaseURL is what a node is given.
func (c *Cloud) DatabaseURL() string {
	return "postgres://commander@" + c.Postgres.Addr().String() + "/postgres?sslmode=disable"
}

// BlobURL goes with DatabaseURL.
func (c *Cloud) BlobURL() string { return "s3://" + bucket }

func (c *Cloud) startStorage(ctx context.Context) error {
	db, err := postgres.Start(ctx, postgres.Config{Dir: filepath.Join(c.dir, "postgres"), Ephemeral: true})
	if err != nil {
		return err
	}
	c.undo = append(c.undo, db.Stop)
	dbURL, err := url.Parse(db.URL())
	if err != nil {
		return err
	}
	socket := filepath.Join(dbURL.Query().Get("host"), ".s.PGSQL."+dbURL.Query().Get("port"))
	if c.Postgres, err = newLink("unix", socket); err != nil {
		return err
	}
	c.onClose(c.Postgres.close)

	if c.minio, err = s3test.Open(ctx, filepath.Join(c.dir, "minio")); err != nil {
		return err
	}
	c.onClose(c.minio.Close)
	c.S3 = newS3Link(strings.TrimPrefix(c.minio.URL, "http://"))
	c.closeServer(c.S3.server)
	_, err = c.minio.Client().CreateBucket(ctx, &s3.CreateBucketInput{Bucket: aws.String(bucket)})
	return err
}

func (c *Cloud) nodeOrigins() string {
	var origins []string
	for _, b := range c.balancers {
		origins = append(origins, b.URL)
	}
	return strings.Join(origins, ",")
}

func (c *Cloud) deploy(ctx context.Context) (err error) {
	c.template, err = readTemplate(filepath.Join(c.checkout, "template.yaml"), map[string]string{
		"Bucket": bucket, "ConsoleUrl": c.balancers[0].URL, "AllowedOrigins": c.nodeOrigins(),
	})
	if err != nil {
		return err
	}
	services := httptest.NewServer(c.services())
	c.closeServer(services)
	gateway := newGateway(c.template)
	for name, spec := range c.template.functions() {
		env, err := c.awsEnv(ctx, spec.statements)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		env = append(env, "AWS_ENDPOINT_URL_LAMBDA="+services.URL, "AWS_ENDPOINT_URL_SECRETS_MANAGER="+services.URL,
			"PGSSLMODE=disable")
		f := newFunction(name, spec, filepath.Join(c.checkout, "bin", name), env, filepath.Join(c.dir, name+".log"))
		c.Functions[name] = f
		c.onClose(f.close)
		for _, r := range spec.routes {
			gateway.routes = append(gateway.routes, boundRoute{r, f})
		}
	}
	front := httptest.NewTLSServer(gateway)
	c.closeServer(front)
	c.URL = front.URL + "/" + gateway.stage
	return nil
}

// awsEnv is the environment of a role. MinIO holds its credentials to the role's statements about S3.
func (c *Cloud) awsEnv(ctx context.Context, statements []json.RawMessage) ([]string, error) {
	role, err := c.assumeRole(ctx, statements)
	if err != nil {
		return nil, err
	}
	// Of two values for a variable, the last counts.
	return append(
		c.minio.Env(),
		"AWS_ENDPOINT_URL_S3="+c.S3.URL(),
		"SSL_CERT_FILE="+c.CertificateFile(),
		"AWS_ACCESS_KEY_ID="+role.AccessKeyID,
		"AWS_SECRET_ACCESS_KEY="+role.SecretAccessKey,
		"AWS_SESSION_TOKEN="+role.SessionToken,
	), nil
}

// assumeRole returns credentials for the statements about S3. Without any, they are ones that MinIO does not know.
func (c *Cloud) assumeRole(ctx context.Context, statements []json.RawMessage) (aws.Credentials, error) {
	isAboutOtherService := func(s json.RawMessage) bool { return !strings.Contains(string(s), `"s3:`) }
	statements = slices.DeleteFunc(statements, isAboutOtherService)
	if len(statements) == 0 {
		return aws.Credentials{AccessKeyID: "nothing", SecretAccessKey: "nothing"}, nil
	}
	policy, err := json.Marshal(map[string]any{"Version": "2012-10-17", "Statement": statements})
	if err != nil {
		return aws.Credentials{}, err
	}
	out, err := sts.NewFromConfig(c.minio.Config()).AssumeRole(ctx, &sts.AssumeRoleInput{
		RoleArn:         aws.String("arn:aws:iam::123456789012:role/test"),
		RoleSessionName: aws.String("test"),
		Policy:          aws.String(string(policy)),
	})
	if err != nil {
		return aws.Credentials{}, err
	}
	return aws.Credentials{
		AccessKeyID:     *out.Credentials.AccessKeyId,
		SecretAccessKey: *out.Credentials.SecretAccessKey,
		SessionToken:    *out.Credentials.SessionToken,
	}, nil
}

// services answers Lambda's asynchronous Invoke and Secrets Manager's GetSecretValue.
func (c *Cloud) services() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /2015-03-31/functions/{name}/invocations", func(w http.ResponseWriter, r *http.Request) {
		f := c.Functions[r.PathValue("name")]
		event, err := io.ReadAll(r.Body)
		if f == nil || err != nil || r.Header.Get("X-Amz-Invocation-Type") != "Event" {
			http.Error(w, `{"Message":"no such function, or not an event"}`, http.StatusBadRequest)
			return
		}
		f.invokeLater(event)
		w.WriteHeader(http.StatusAccepted)
	})
	mux.HandleFunc("POST /{$}", func(w http.ResponseWriter, r *http.Request) {
		var asked struct{ SecretID string }
		if json.NewDecoder(r.Body).Decode(&asked) != nil || asked.SecretID != secretName {
			http.Error(w, `{"__type":"ResourceNotFoundException"}`, http.StatusBadRequest)
			return
		}
		host, port, _ := strings.Cut(c.Postgres.Addr().String(), ":")
		secret := fmt.Sprintf(`{"engine":"postgres","host":%q,"port":%s,`+
			`"username":"commander","password":"p@ss/word","dbname":"postgres"}`, host, port)
		_ = json.NewEncoder(w).Encode(map[string]string{"SecretString": secret})
	})
	return mux
}
