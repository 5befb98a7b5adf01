// Package alerttest receives alerts on loopback: as a webhook, or as a push service and the browser behind it.
package alerttest

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/ecdh"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"math/big"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"commander/relay/internal/testing/apitest"
)

// SecretPath is the path of every receiver's URL.
const SecretPath = "/services/s3cret-path"

var b64 = base64.RawURLEncoding

// Alert is one request, with its body decrypted.
type Alert struct {
	apitest.JSON
	Header http.Header
	At     time.Time
}

// Receiver is an alert target that has been added to a Commander.
type Receiver struct {
	ID, URL string
	// Path is the target's route.
	Path string

	client apitest.Client
	mu     sync.Mutex
	got    []Alert
	script []http.HandlerFunc
}

// Webhook adds a webhook.
func Webhook(c apitest.Client) *Receiver {
	r := listen(c, func(_ *http.Request, body []byte) ([]byte, error) { return body, nil })
	return r.add(apitest.Body{"kind": "webhook", "url": r.URL})
}

// Push subscribes as a browser would. A push that a push service would refuse, or a browser could not read, arrives
// as {"error": why}.
func Push(c apitest.Client) *Receiver {
	key, err := ecdh.P256().GenerateKey(rand.Reader)
	if err != nil {
		c.T.Fatal(err)
	}
	secret := []byte(rand.Text()[:16])
	serverKey := c.Get("/api/alert-targets/push-key").Get("publicKey").Str
	r := listen(c, func(req *http.Request, body []byte) ([]byte, error) {
		if err := verify(req, serverKey); err != nil {
			return nil, err
		}
		return decrypt(body, key, secret)
	})
	keys := apitest.Body{"p256dh": b64.EncodeToString(key.PublicKey().Bytes()), "auth": b64.EncodeToString(secret)}
	subscription := apitest.Body{"endpoint": r.URL, "expirationTime": nil, "keys": keys}
	return r.add(apitest.Body{"kind": "webpush", "subscription": subscription})
}

func listen(c apitest.Client, open func(*http.Request, []byte) ([]byte, error)) *Receiver {
	r := &Receiver{client: c}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		body, err := io.ReadAll(req.Body)
		if err == nil {
			body, err = open(req, body)
		}
		if err != nil {
			body = fmt.Appendf(nil, `{"error": %q}`, err)
		}
		answer := Status(http.StatusOK)
		r.mu.Lock()
		r.got = append(r.got, Alert{gjson.ParseBytes(body), req.Header, time.Now()})
		if len(r.script) > 0 {
			answer, r.script = r.script[0], r.script[1:]
		}
		r.mu.Unlock()
		answer(w, req)
	}))
	c.T.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	r.URL = server.URL + SecretPath
	return r
}

func (r *Receiver) add(target apitest.Body) *Receiver {
	r.ID = r.client.Do("POST /api/alert-targets", target).Get("id").Str
	r.Path = "/api/alert-targets/" + r.ID
	return r
}

// Answer sets how the next requests are answered. Those after them succeed.
func (r *Receiver) Answer(answers ...http.HandlerFunc) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.script = answers
}

// Status answers with a status and, as many servers do, the path that was asked for.
func Status(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { http.Error(w, r.URL.Path, code) }
}

// Hang never answers.
func Hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

// Got returns the requests so far.
func (r *Receiver) Got() []Alert {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.got)
}

// Await returns the nth request, counting from 1, once it has come.
func (r *Receiver) Await(n int) Alert {
	r.client.T.Helper()
	apitest.Eventually(r.client.T, func() string {
		if got := r.Got(); len(got) < n {
			return fmt.Sprintf("want %d alerts, got %v", n, got)
		}
		return ""
	})
	return r.Got()[n-1]
}

// verify checks a push as RFC 8030 and RFC 8292 have a push service do.
func verify(req *http.Request, serverKey string) error {
	token, key, _ := strings.Cut(strings.TrimPrefix(req.Header.Get("Authorization"), "vapid t="), ", k=")
	parts := strings.Split(token, ".")
	hasHeaders := req.Header.Get("TTL") != "" && req.Header.Get("Content-Encoding") == "aes128gcm"
	if key != serverKey || len(parts) != 3 || !hasHeaders {
		return fmt.Errorf("wrong headers: %v", req.Header)
	}
	if !isSigned(parts[0]+"."+parts[1], parts[2], key) {
		return errors.New("the VAPID signature is wrong")
	}

	payload, _ := b64.DecodeString(parts[1]) // what cannot be decoded has no claims
	claims := gjson.ParseBytes(payload)
	life := time.Until(time.Unix(claims.Get("exp").Int(), 0))
	isInDate := life >= 0 && life <= 24*time.Hour
	if claims.Get("aud").Str != "http://"+req.Host || !isInDate || !claims.Get("sub").Exists() {
		return fmt.Errorf("wrong claims: %s", payload)
	}
	return nil
}

// isSigned checks an ES256 signature. It and the key are in base64.
func isSigned(text, signature, key string) bool {
	const half = 32
	point, _ := b64.DecodeString(key)
	numbers, _ := b64.DecodeString(signature)
	public, err := ecdsa.ParseUncompressedPublicKey(elliptic.P256(), point)
	if err != nil || len(numbers) != 2*half {
		return false
	}
	r, s := new(big.Int).SetBytes(numbers[:half]), new(big.Int).SetBytes(numbers[half:])
	digest := sha256.Sum256([]byte(text))
	return ecdsa.Verify(public, digest[:], r, s)
}

// decrypt reads a push as RFC 8291 has a browser do.
func decrypt(body []byte, key *ecdh.PrivateKey, secret []byte) ([]byte, error) {
	const saltEnd, keyStart, headerEnd, most = 16, 21, 86, 4096
	if len(body) < headerEnd || len(body) > most {
		return nil, fmt.Errorf("a body of %d bytes", len(body))
	}
	salt, senderKey := body[:saltEnd], body[keyStart:headerEnd]
	sender, err := ecdh.P256().NewPublicKey(senderKey)
	if err != nil {
		return nil, err
	}
	shared, err := key.ECDH(sender)
	if err != nil {
		return nil, err
	}
	derive := func(secret, salt []byte, info string, length int) []byte {
		derived, _ := hkdf.Key(sha256.New, secret, salt, info, length) // fails only for a huge length
		return derived
	}
	material := derive(shared, secret, "WebPush: info\x00"+string(key.PublicKey().Bytes())+string(senderKey), 32)
	block, err := aes.NewCipher(derive(material, salt, "Content-Encoding: aes128gcm\x00", 16))
	if err != nil {
		return nil, err
	}
	gcm, err := cipher.NewGCM(block)
	if err != nil {
		return nil, err
	}
	padded, err := gcm.Open(nil, derive(material, salt, "Content-Encoding: nonce\x00", 12), body[headerEnd:], nil)
	plain, last := bytes.CutSuffix(bytes.TrimRight(padded, "\x00"), []byte{2})
	if err == nil && !last {
		err = errors.New("the record is not marked as the last")
	}
	return plain, err
}
