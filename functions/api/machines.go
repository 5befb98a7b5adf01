package api

import (
	"context"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"commander/shared/auth"
	"commander/shared/fault"
	"commander/shared/live"
	"commander/shared/model"
)

func (s *server) machineRoutes() {
	route(s, op{Route: "POST /api/node-invites", ID: "inviteNode", Need: auth.Admin, Status: http.StatusCreated,
		Summary: "Make a code with which one machine may join"}, s.inviteNode)
	route(s, op{Route: "POST /api/node-joins", ID: "joinNode", Need: auth.Public, MaxBody: publicMaxBody,
		Summary: "Spend an invitation on a machine"}, s.joinNode)
	route(s, op{Route: "GET /api/node-link", ID: "findLink", Need: auth.Public,
		Summary: "Tell a machine where to open its link. It takes the machine's credential in place of a token"},
		s.findLink)
	route(s, op{Route: "POST /api/nodes", ID: "addMachine", Need: auth.Admin, Status: http.StatusCreated,
		Summary: "Reach a machine over SSH, or upgrade one; 409 needs_install until that is allowed"}, s.addMachine)
	route(s, op{Route: "POST /api/sessions/{id}/carry", ID: "carrySession", Need: auth.Control,
		Status:  http.StatusCreated,
		Summary: "Go on with a session on another machine, with its branch and its uncommitted changes"},
		s.carrySession)
}

func (s *server) carrySession(ctx context.Context, in *struct {
	ByID
	Body model.CarryRequest
}) (*body[model.Session], error) {
	in.Body.Node = strings.TrimSpace(in.Body.Node)
	return reply(onSessionNode(ctx, s, in.ID, func(n *live.Node) (model.Session, error) {
		arrived, err := n.Carry(ctx, in.ID, in.Body)
		return s.forCaller(ctx, arrived), err
	}))
}

type inviteRequest struct {
	Name string `json:"name,omitempty" maxLength:"200" doc:"What the machine will be called. That of a node which was removed gives it that node's projects"`
}

func (s *server) inviteNode(ctx context.Context, in *struct{ Body *inviteRequest }) (*body[model.NodeInvite], error) {
	name, err := s.freeMachineName(ctx, orZero(in.Body).Name)
	if err != nil {
		return nil, err
	}
	invite, err := s.Store.InviteNode(ctx, callOf(ctx).token.ID, name)
	base := s.baseURL(ctx)
	invite.Command = "commander join " + shellWord(base) + " " + invite.Code
	if address, _ := url.Parse(base); address != nil && isLoopback(address.Hostname()) {
		invite.Warning = "This address works only on the server's own machine. Give the server an https address, " +
			"or add the machine over SSH instead."
	}
	return reply(invite, err)
}

// freeMachineName returns a typed name as it is kept, or "" for none. It refuses one that a node has.
func (s *server) freeMachineName(ctx context.Context, typed string) (string, error) {
	if strings.TrimSpace(typed) == "" {
		return "", nil
	}
	name, err := model.MachineName(typed)
	if err != nil {
		return "", err
	}
	_, err = s.Store.Node(ctx, name)
	if fault.IsNotFound(err) {
		return name, nil
	}
	if err != nil {
		return "", err
	}
	const message = "the name %q is taken; choose another, or remove that node first"
	return "", fault.Conflict(message, name).WithCode("name_taken")
}

var plainWord = regexp.MustCompile(`^[\w:/.%-]+$`)

// shellWord quotes what a shell would not take as it is.
func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

func isLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

func (s *server) joinNode(ctx context.Context, in *body[model.Joining]) (*body[model.Joined], error) {
	in.Body.Code = strings.ToLower(in.Body.Code)
	name, err := s.Store.JoinNode(ctx, in.Body)
	return reply(model.Joined{Name: name}, err)
}

func (s *server) findLink(ctx context.Context, _ *empty) (*body[model.LinkTarget], error) {
	credential := auth.Bearer(callOf(ctx).request.Header.Get("Authorization"))
	machine, err := s.Store.AuthenticateMachine(ctx, credential)
	if err != nil || s.Node != nil {
		return reply(model.LinkTarget{}, err)
	}
	// It stays with its server while it can, since its viewers have that address.
	node, err := s.Store.Node(ctx, machine.Server)
	if err != nil || !node.Up {
		node, err = s.nearestNode(ctx)
	}
	if err == nil && node.URL == "" {
		err = errNodeDown("no node is up to serve this machine; start one")
	}
	return reply(model.LinkTarget{URL: node.URL}, err)
}

func (s *server) addMachine(ctx context.Context, in *body[model.NewMachine]) (*body[model.Node], error) {
	dialler, err := s.chooseServer(ctx, in.Body.Server)
	if err != nil {
		return nil, err
	}
	return reply(onNode(ctx, s, dialler, func(n *live.Node) (model.Node, error) {
		name, err := n.AddMachine(ctx, in.Body)
		if err != nil {
			return model.Node{}, err
		}
		added, err := s.Store.Node(ctx, name)
		added.Roots = []model.Root{}
		return added, err
	}))
}

// chooseServer is chooseNode among the nodes that are their own servers.
func (s *server) chooseServer(ctx context.Context, name string) (string, error) {
	if name == "" {
		node, err := s.nearestNode(ctx)
		if err == nil && node.Name == "" {
			err = errNodeDown("no node is up to dial the machine; start one")
		}
		return node.Name, err
	}
	node, err := s.Store.Node(ctx, name)
	if node.Machine != nil {
		err = fault.Invalid("%q has no server of its own, so it cannot dial another machine", name)
	}
	return name, err
}
