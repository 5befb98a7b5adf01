//go:build cloud

package cloudtest_test

import (
	"os"
	"strings"
	"testing"

	"commander/relay/internal/testing/apitest"
	"commander/relay/internal/testing/boxtest"
	"commander/relay/internal/testing/must"
	"commander/relay/internal/testing/testkit"
)

// joinedMachine joins through the gateway, and so finds a node to serve it.
func (s *stack) joinedMachine(t *testing.T) {
	c, home := s.api.In(t), testkit.NewHome(t)
	command := strings.Fields(c.Do("POST /api/node-invites", apitest.Body{"name": "box"}).Get("command").Str)
	join := home.Command(t.Context(), s.Binary(), command[1:]...)
	join.Env = append(join.Env, "SHELL=/bin/sh", "SSL_CERT_FILE="+s.CertificateFile())
	join.Stderr = os.Stderr
	must.Succeed(t, join.Start())
	boxtest.AwaitUp(c, "box", true)

	onBox := c.Do("POST /api/projects", apitest.Body{"path": "~/shop-api", "node": "box"})
	shell := c.Start(onBox.Get("id").Str, "shell")
	ws := shell.Open()
	ws.Type("echo \"in $HOME\"\r")
	ws.Sees("in " + home.Dir)
	shell.Shows("in " + home.Dir)
	c.Do("DELETE "+shell.Path, nil)
	c.Do("DELETE /api/nodes/box", nil)
	must.Succeed(t, join.Wait())
}
