package s3blob_test

import (
	"errors"
	"io"
	"mime"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"commander/shared/blob"
	"commander/shared/blob/blobtest"
	"commander/shared/blob/s3blob"
	"commander/shared/blob/s3test"
)

func TestOnMinIO(t *testing.T) {
	t.Parallel()
	srv := s3test.Start(t)
	open := func(t *testing.T, bucket string) *s3blob.Store {
		t.Helper()
		s, err := s3blob.New(srv.Config(), bucket, "/some/prefix/")
		if err != nil {
			t.Fatal(err)
		}
		return s
	}

	blobtest.Run(t, func(t *testing.T) blob.Store { return open(t, srv.Bucket(t)) })

	t.Run("a presigned link downloads under the given name", func(t *testing.T) {
		t.Parallel()
		const name = `résumé "1".zip`
		s := open(t, srv.Bucket(t))
		link, err := s.Presign(t.Context(), "export", name, time.Hour)
		if err := errors.Join(err, s.Put(t.Context(), "export", []byte("content"))); err != nil {
			t.Fatal(err)
		}
		resp, err := http.Get(link)
		if err != nil {
			t.Fatal(err)
		}
		defer resp.Body.Close()
		body, _ := io.ReadAll(resp.Body)
		_, params, _ := mime.ParseMediaType(resp.Header.Get("Content-Disposition"))
		if string(body) != "content" || params["filename"] != name {
			t.Errorf("got %q as %q", body, params["filename"])
		}
	})

	t.Run("a missing bucket is not a missing blob", func(t *testing.T) {
		t.Parallel()
		_, err := open(t, "no-such-bucket").Get(t.Context(), "k")
		if err == nil || errors.Is(err, blob.ErrNotFound) || !strings.Contains(err.Error(), "NoSuchBucket") {
			t.Errorf("error = %v", err)
		}
	})

	t.Run("a failed stream leaves no parts", func(t *testing.T) {
		t.Parallel()
		bucket := srv.Bucket(t)
		broken := io.MultiReader(strings.NewReader(strings.Repeat("x", 9<<20)), iotest.ErrReader(io.ErrClosedPipe))
		if err := open(t, bucket).PutStream(t.Context(), "k", broken); !errors.Is(err, io.ErrClosedPipe) {
			t.Fatalf("error = %v", err)
		}
		request := &s3.ListMultipartUploadsInput{Bucket: &bucket, Prefix: new("some/prefix/k")}
		out, err := srv.Client().ListMultipartUploads(t.Context(), request)
		if err != nil || len(out.Uploads) > 0 {
			t.Errorf("open uploads: %+v, error %v", out, err)
		}
	})
}
