package alert

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"syscall"
	"time"

	webpush "github.com/SherClockHolmes/webpush-go"

	"commander/shared/store"
	"commander/shared/version"
)

const (
	attemptTimeout = 10 * time.Second
	// pushLife is how long a push service keeps an alert for a device that is offline.
	pushLife = 12 * time.Hour
	// pushRecord is the size that every push is padded to. Firefox on Android takes less than the standard's 4 KiB.
	pushRecord = 2800
)

// targetError is an attempt that a target did not take.
type targetError struct {
	reason     string // in our own words: the network's and the target's may repeat the URL
	final      bool
	expired    bool
	retryAfter time.Duration
}

func (e *targetError) Error() string { return e.reason }

// newClient follows no redirect, which would turn the POST into a GET that seems to succeed.
func newClient() *http.Client {
	return &http.Client{
		Timeout:       attemptTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			Proxy:             http.ProxyFromEnvironment,
			ForceAttemptHTTP2: true,
			IdleConnTimeout:   30 * time.Second,
		},
	}
}

// send makes one request. If the target is at fault, the error is a *targetError.
func (s *Sender) send(ctx context.Context, target store.AlertTarget, m message) error {
	post := s.postWebhook
	if target.Kind == store.WebPush {
		post = s.postPush
	}
	resp, err := post(ctx, target, m)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode < http.StatusMultipleChoices {
		return nil
	}
	return refusalIn(resp, target)
}

// refusalIn explains an answer that is no success, and says whether to try again.
func refusalIn(resp *http.Response, target store.AlertTarget) *targetError {
	status := resp.StatusCode
	refusal := &targetError{
		reason: strings.TrimSpace(fmt.Sprintf("it answered %d %s", status, http.StatusText(status))),
		final:  true,
	}
	isGone := status == http.StatusNotFound || status == http.StatusGone
	isBusy := status == http.StatusRequestTimeout || status == http.StatusTooManyRequests
	switch {
	case status < http.StatusBadRequest:
		refusal.reason += "; add the address that it redirects to instead"
	case isGone && target.Kind == store.WebPush:
		refusal.reason = "the subscription has expired, and was removed; turn alerts on again in that browser"
		refusal.expired = true
	case isBusy || status >= http.StatusInternalServerError:
		seconds, _ := strconv.Atoi(resp.Header.Get("Retry-After")) // without a number, the usual pause will do
		refusal.retryAfter = time.Duration(seconds) * time.Second
		refusal.final = false
	default:
		refusal.reason += "; check that its address is still right"
	}
	return refusal
}

func (s *Sender) postWebhook(ctx context.Context, target store.AlertTarget, m message) (*http.Response, error) {
	body, err := json.Marshal(m.forWebhook())
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, target.URL, bytes.NewReader(body))
	if err != nil {
		return nil, unreached(ctx, err)
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("User-Agent", "Commander/"+version.Version)
	// ntfy fills these in from the body, so no name is ever in a header or read as a template.
	req.Header.Set("X-Template", "yes")
	req.Header.Set("X-Title", "{{.title}}")
	req.Header.Set("X-Message", "{{.body}}")
	req.Header.Set("X-Click", m.URL)
	resp, err := s.client.Do(req)
	return resp, unreached(ctx, err)
}

func (s *Sender) postPush(ctx context.Context, target store.AlertTarget, m message) (*http.Response, error) {
	key, err := s.Store.PushKey(ctx)
	if err != nil {
		return nil, err
	}
	body, err := json.Marshal(m.forPush())
	if err != nil {
		return nil, err
	}
	encode := base64.RawURLEncoding.EncodeToString
	subscription := &webpush.Subscription{
		Endpoint: target.URL,
		Keys:     webpush.Keys{Auth: target.Keys.Auth, P256dh: target.Keys.P256dh},
	}
	options := &webpush.Options{
		HTTPClient:      s.client,
		RecordSize:      pushRecord,
		Subscriber:      pushContact(s.Console),
		TTL:             int(pushLife.Seconds()),
		Urgency:         webpush.UrgencyHigh,
		VAPIDPublicKey:  encode(key.PublicKey().Bytes()),
		VAPIDPrivateKey: encode(key.Bytes()),
	}
	resp, err := webpush.SendNotificationWithContext(ctx, body, subscription, options)
	return resp, unreached(ctx, err)
}

// unreached says why a request got no answer, without the address that err holds.
func unreached(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	_, isUnknown := errors.AsType[*net.DNSError](err)
	_, isUntrusted := errors.AsType[*tls.CertificateVerificationError](err)
	network, isNetwork := errors.AsType[net.Error](err)
	errno, isSystem := errors.AsType[syscall.Errno](err)
	reason := "the connection broke before it answered"
	switch {
	case isUnknown:
		reason = "its host name could not be looked up"
	case isUntrusted:
		reason = "its TLS certificate is not trusted"
	case errors.Is(err, http.ErrSchemeMismatch):
		reason = "it speaks http, not https"
	case isNetwork && network.Timeout():
		reason = "it did not answer within " + attemptTimeout.String()
	case isSystem:
		reason = "it could not be reached: " + errno.Error()
	}
	return &targetError{reason: reason}
}
