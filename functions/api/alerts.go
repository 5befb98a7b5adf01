package api

import (
	"cmp"
	"context"
	"crypto/ecdh"
	"encoding/base64"
	"net/http"
	"net/url"
	"strings"

	"commander/shared/auth"
	"commander/shared/fault"
	"commander/shared/live"
	"commander/shared/store"
)

func (s *server) alertRoutes() {
	route(s, op{Route: "GET /api/alert-targets", ID: "listAlertTargets", Need: auth.Admin,
		Summary: "List where alerts go, with each target's last error"}, s.listAlertTargets)
	route(s, op{Route: "POST /api/alert-targets", ID: "addAlertTarget", Need: auth.Admin, Status: http.StatusCreated,
		Summary: "Add a webhook or a browser's subscription, or update the target that has its URL"}, s.addAlertTarget)
	route(s, op{Route: "DELETE /api/alert-targets/{id}", ID: "removeAlertTarget", Need: auth.Admin,
		Summary: "Stop sending alerts to a target"}, s.removeAlertTarget)
	route(s, op{Route: "POST /api/alert-targets/{id}/test", ID: "testAlertTarget", Need: auth.Admin,
		Summary: "Send a target one test alert from a node; 502 says why it was not taken"}, s.testAlertTarget)
	route(s, op{Route: "GET /api/alert-targets/push-key", ID: "pushKey", Need: auth.Admin,
		Summary: "Get the VAPID public key that a browser subscribes with"}, s.pushKey)
}

type alertTargetList struct {
	Targets []store.AlertTarget `json:"targets"`
}

func (s *server) listAlertTargets(ctx context.Context, _ *empty) (*body[alertTargetList], error) {
	targets, err := s.Store.AlertTargets(ctx)
	return reply(alertTargetList{targets}, err)
}

type alertTargetRequest struct {
	Kind         string            `json:"kind" enum:"webhook,webpush"`
	Name         string            `json:"name,omitempty" maxLength:"200" doc:"Defaults to its host"`
	URL          string            `json:"url,omitempty" maxLength:"4096" doc:"Of a webhook"`
	Subscription *pushSubscription `json:"subscription,omitempty" doc:"What the browser's PushSubscription.toJSON() gives"`
}

type pushSubscription struct {
	_        struct{}       `additionalProperties:"true"` // such as expirationTime
	Endpoint string         `json:"endpoint" maxLength:"4096"`
	Keys     store.PushKeys `json:"keys"`
}

func (s *server) addAlertTarget(ctx context.Context, in *body[alertTargetRequest]) (*body[store.AlertTarget], error) {
	req := in.Body
	target := store.AlertTarget{Kind: req.Kind}
	address, field := req.URL, "url"
	if req.Kind == store.WebPush {
		if req.Subscription == nil {
			return nil, fault.Invalid(
				"a webpush target needs subscription, as the browser's PushSubscription.toJSON() gives it",
			)
		}
		keys, err := checkPushKeys(req.Subscription.Keys)
		if err != nil {
			return nil, err
		}
		target.Keys, target.TokenID = &keys, &callOf(ctx).token.ID
		address, field = req.Subscription.Endpoint, "subscription.endpoint"
	}
	parsed, ok := parseWebAddress(address)
	if !ok {
		return nil, fault.Invalid("%s is not a web address; give all of it, starting with https://", field)
	}
	target.URL, target.Host = parsed.String(), parsed.Host
	target.Name = cmp.Or(strings.TrimSpace(req.Name), parsed.Host)
	return reply(s.Store.AddAlertTarget(ctx, target))
}

// parseWebAddress reads an http or https URL, without the spaces, quotes and brackets that it may be pasted with.
func parseWebAddress(pasted string) (*url.URL, bool) {
	parsed, err := url.Parse(strings.Trim(pasted, " \t\r\n\u00a0\ufeff\"'<>"))
	if err != nil {
		return nil, false
	}
	isWeb := parsed.Scheme == "http" || parsed.Scheme == "https"
	return parsed, isWeb && parsed.Hostname() != ""
}

// checkPushKeys refuses keys that nothing could be encrypted for, and spells the others in one way.
func checkPushKeys(keys store.PushKeys) (store.PushKeys, error) {
	const secretBytes = 16
	toURL := strings.NewReplacer("+", "-", "/", "_", "=", "")
	keys.P256dh, keys.Auth = toURL.Replace(keys.P256dh), toURL.Replace(keys.Auth)
	point, err := base64.RawURLEncoding.DecodeString(keys.P256dh)
	if err == nil {
		_, err = ecdh.P256().NewPublicKey(point)
	}
	if err != nil {
		return keys, fault.Invalid("subscription.keys.p256dh is not a P-256 public key in base64; subscribe again")
	}
	secret, err := base64.RawURLEncoding.DecodeString(keys.Auth)
	if err != nil || len(secret) != secretBytes {
		return keys, fault.Invalid("subscription.keys.auth is not %d bytes in base64; subscribe again", secretBytes)
	}
	return keys, nil
}

func (s *server) removeAlertTarget(ctx context.Context, in *ByID) (*empty, error) {
	return nil, s.Store.RemoveAlertTarget(ctx, in.ID)
}

// testAlertTarget sends from a node because real alerts leave from one.
func (s *server) testAlertTarget(ctx context.Context, in *ByID) (*empty, error) {
	target, err := s.Store.AlertTarget(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	node, err := s.nearestNode(ctx)
	if err != nil {
		return nil, err
	}
	if node.Name == "" {
		return nil, errNodeDown("no node is up to send the alert; start one")
	}
	return onNode(ctx, s, node.Name, func(n *live.Node) (*empty, error) { return nil, n.TestAlert(ctx, target) })
}

type pushKey struct {
	PublicKey string `json:"publicKey" doc:"The applicationServerKey, in unpadded base64url"`
}

func (s *server) pushKey(ctx context.Context, _ *empty) (*body[pushKey], error) {
	key, err := s.Store.PushKey(ctx)
	if err != nil {
		return nil, err
	}
	return reply(pushKey{base64.RawURLEncoding.EncodeToString(key.PublicKey().Bytes())}, nil)
}
