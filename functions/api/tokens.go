package api

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"time"

	"commander/shared/auth"
	"commander/shared/fault"
	"commander/shared/model"
	"commander/shared/store"
)

func (s *server) tokenRoutes() {
	route(s, op{Route: "GET /api/tokens", ID: "listTokens", Need: auth.Admin,
		Summary: "List the tokens, without their secrets"}, s.listTokens)
	route(s, op{Route: "POST /api/tokens", ID: "createToken", Need: auth.Admin, Status: http.StatusCreated,
		Summary: "Make a token that does not exceed the caller's"}, s.createToken)
	route(s, op{Route: "DELETE /api/tokens/{id}", ID: "revokeToken", Need: auth.Admin,
		Summary: "Revoke a token and those made through its sign-in links, and close their sockets"}, s.revokeToken)
	route(s, op{Route: "POST /api/sign-in-links", ID: "createSignInLink", Need: auth.AnyToken,
		Status:  http.StatusCreated,
		Summary: "Make a link that signs one browser in with the caller's rights"}, s.createSignInLink)
	route(s, op{Route: "POST /api/sign-in", ID: "signIn", Need: auth.Public, MaxBody: publicMaxBody,
		Summary: "Spend a sign-in code on a token"}, s.signIn)
	route(s, op{Route: "POST /api/sign-out", ID: "signOut", Need: auth.AnyToken,
		Summary: "Revoke the caller's own token, and those made through its sign-in links"}, s.signOut)
}

type tokenList struct {
	Tokens []model.Token `json:"tokens"`
	Paged
}

func (s *server) listTokens(ctx context.Context, in *Paging) (*body[tokenList], error) {
	tokens, next, err := listPage(*in,
		func(p store.Page) ([]model.Token, error) { return s.Store.Tokens(ctx, p) },
		func(t model.Token) store.Position { return store.Position{Time: t.CreatedAt, ID: t.ID} })
	return reply(tokenList{tokens, next}, err)
}

type tokenRequest struct {
	Name      string     `json:"name" maxLength:"200"`
	Scope     auth.Scope `json:"scope" enum:"full,viewer,embedded,sweep"`
	Features  []string   `json:"features,omitempty" maxItems:"10" enum:"transcript-search,session-manager,admin"`
	ExpiresAt *time.Time `json:"expiresAt,omitempty" doc:"Defaults to the caller's own expiry"`
}

func (s *server) createToken(ctx context.Context, in *body[tokenRequest]) (*body[model.NewToken], error) {
	req := in.Body
	if err := requireName(&req.Name); err != nil {
		return nil, err
	}
	if err := checkExpiry(req.ExpiresAt); err != nil {
		return nil, err
	}
	wanted := auth.Grant{Scope: req.Scope, Features: req.Features, ExpiresAt: req.ExpiresAt}
	grant, err := callOf(ctx).token.Delegate(wanted)
	if err != nil {
		return nil, err
	}
	return reply(s.Store.CreateToken(ctx, req.Name, grant))
}

// checkExpiry refuses a token that would never work, or with which no list of the tokens could be written.
func checkExpiry(expiresAt *time.Time) error {
	switch {
	case expiresAt == nil:
		return nil
	case expiresAt.Before(time.Now()):
		return fault.Invalid("the expiry is in the past")
	case !fitsInJSON(*expiresAt):
		return fault.Invalid("the expiry is too far off; choose an earlier time, or none")
	}
	return nil
}

func (s *server) revokeToken(ctx context.Context, in *ByID) (*empty, error) {
	return nil, s.Store.RevokeToken(ctx, in.ID)
}

func (s *server) signOut(ctx context.Context, _ *empty) (*empty, error) {
	if err := s.Store.RevokeToken(ctx, callOf(ctx).token.ID); err != nil && !fault.IsNotFound(err) {
		return nil, err
	}
	if s.Node == nil || s.Node.RenewOwner == nil {
		return nil, nil
	}
	// The browser may have been given the token that the command line uses.
	return nil, s.Node.RenewOwner(ctx)
}

// signInLink has the name that the OpenAPI document gives it.
type signInLink store.Invitation

func (s *server) createSignInLink(ctx context.Context, _ *empty) (*body[signInLink], error) {
	node, err := s.nearestNode(ctx)
	if err != nil {
		return nil, err
	}
	console := cmp.Or(s.ConsoleURL, node.URL)
	if console == "" {
		return nil, fault.Unavailable("no node is up to serve the console; start one")
	}
	made, err := s.Store.Invite(ctx, callOf(ctx).token.ID, console)
	return reply(signInLink(made), err)
}

type signInRequest struct {
	Code string `json:"code" maxLength:"200" doc:"The code in a sign-in link, or its short code"`
	Name string `json:"name,omitempty" maxLength:"200" doc:"What to call the new token, such as the browser's name"`
}

func (s *server) signIn(ctx context.Context, in *body[signInRequest]) (*body[model.NewToken], error) {
	from := callOf(ctx).request.RemoteAddr
	if s.signIns.blocked(from) {
		const message = "too many sign-ins from your address have failed; try again in %s"
		return nil, fault.New(http.StatusTooManyRequests, message, failureEvery)
	}
	token, err := s.Store.SignIn(ctx, in.Body.Code, cmp.Or(strings.TrimSpace(in.Body.Name), "Sign-in link"))
	if err != nil && fault.From(err).Status == http.StatusUnauthorized {
		s.signIns.fail(from)
	}
	return reply(token, err)
}

// requireName trims a name that was given, and refuses a blank one.
func requireName(name *string) error {
	if name == nil {
		return nil
	}
	*name = strings.TrimSpace(*name)
	if *name == "" {
		return fault.Invalid("the name is empty")
	}
	return nil
}
