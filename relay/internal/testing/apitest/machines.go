package apitest

import (
	"net/url"
	"strings"
	"testing"

	"github.com/google/uuid"
)

// invitation joins a machine that never opens a link.
func invitation(t *testing.T, c Client, p project) {
	name, credential := "box "+uuid.NewString(), uuid.NewString()
	invite := c.Do("POST /api/node-invites", nil)
	code := invite.Get("code").Str
	command := invite.Get("command").Str
	if !strings.HasPrefix(command, "commander join ") || !strings.HasSuffix(command, code) {
		t.Fatal(command)
	}
	joining := Body{"code": code, "name": p.node, "instance": uuid.NewString(), "credential": credential}
	anyone, machine := c.As(""), c.As(credential)
	anyone.Refused("POST /api/node-joins", joining, 409, "is taken")
	joining["name"] = name
	for range 2 { // an answer may be lost
		Expect(t, anyone.Do("POST /api/node-joins", joining), "name", name)
	}
	joining["credential"] = uuid.NewString()
	anyone.Refused("POST /api/node-joins", joining, 401, "already used")

	machine.Get("/api/node-link")
	machine.Refused("GET /api/nodes", nil, 401, "token")
	Expect(t, c.Get("/api/nodes").Get(`nodes.#(name=="`+name+`")`), "up", "false", "machine.agents", "[]")
	path := "/api/nodes/" + url.PathEscape(name)
	c.Refused("GET "+path+"/folders", nil, 503, "cannot be reached")
	c.Do("DELETE "+path, nil)
	machine.Refused("GET /api/node-link", nil, 401, "removed")
	c.Refused("POST /api/nodes", Body{"ssh": "-oProxyCommand=x"}, 422, "not a target")
}
