package apitest

import (
	"strings"
	"testing"
)

func signIn(t *testing.T, c Client, p project) {
	made := c.Do("POST /api/tokens", Body{"name": "laptop", "scope": "viewer", "features": []string{}})
	laptop, anyone := c.As(made.Get("token").Str), c.As("")
	link := laptop.Do("POST /api/sign-in-links", nil).Get("url").Str
	_, code, _ := strings.Cut(link, "#code=")
	signedIn := anyone.Do("POST /api/sign-in", Body{"code": code})
	browser := c.As(signedIn.Get("token").Str)
	anyone.Refused("POST /api/sign-in", Body{"code": code}, 401, "already used")
	Expect(t, browser.Get("/api/client-config"), "token.scope", "viewer")

	s := c.Start(p.id, "shell")
	ws := browser.Dial(s.Get("wsUrl").Str)
	ws.Await("status")
	c.Do("DELETE /api/tokens/"+made.Get("id").Str, nil)
	if code := ws.Closed(); code != 1008 {
		t.Errorf("the socket of a revoked token closed with %d", code)
	}
	browser.Refused("GET /api/sessions", nil, 401, "revoked")
	s.Post("stop")
}

func delegation(t *testing.T, c Client, _ project) {
	const create, expiry = "POST /api/tokens", "2999-01-01T00:00:00Z"
	maker := c.Do(create, Body{"name": "a", "scope": "full", "features": []string{"admin"}, "expiresAt": expiry})
	admin := c.As(maker.Get("token").Str)
	wider := Body{"name": "b", "scope": "full", "features": []string{"session-manager"}}
	admin.Refused(create, wider, 403, "session-manager")
	longer := Body{"name": "b", "scope": "viewer", "expiresAt": "3000-01-01T00:00:00Z"}
	admin.Refused(create, longer, 403, "outlive")

	made := admin.Do(create, Body{"name": "b", "scope": "viewer"})
	Expect(t, made, "expiresAt", expiry)
	list := c.Get("/api/tokens").Raw
	if strings.Contains(list, made.Get("token").Str) || !strings.Contains(list, made.Get("id").Str) {
		t.Errorf("the list must have the token, and not its secret: %s", list)
	}
}
