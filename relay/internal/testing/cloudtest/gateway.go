package cloudtest

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/aws/aws-lambda-go/events"
	"github.com/tidwall/gjson"
)

// maxEvent is the most that Lambda takes.
const maxEvent = 6 << 20

// gateway treats requests as AWS documents for a REST API with a proxy integration, where every media type is binary.
type gateway struct {
	stage  string
	routes []boundRoute
	// responses are the template's changes to the gateway's own replies.
	responses gjson.Result
}

func newGateway(t template) *gateway {
	api := t.Get("Resources.Api.Properties")
	return &gateway{stage: api.Get("StageName").Str, responses: api.Get("GatewayResponses")}
}

type boundRoute struct {
	route
	function *Function
}

func (r route) matches(method, path string) bool {
	if r.method != "ANY" && r.method != method {
		return false
	}
	prefix, isGreedy := strings.CutSuffix(r.path, "{proxy+}")
	isBelow := strings.HasPrefix(path, prefix) && path != prefix
	return path == r.path || isGreedy && isBelow
}

func (g *gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	path, staged := strings.CutPrefix(r.URL.EscapedPath(), "/"+g.stage)
	for _, route := range g.routes {
		if staged && route.matches(r.Method, path) {
			if status, err := g.proxy(w, r, route, path); err != nil {
				g.refuse(w, status, err.Error())
			}
			return
		}
	}
	g.refuse(w, http.StatusForbidden, "Missing Authentication Token")
}

func (g *gateway) refuse(w http.ResponseWriter, status int, message string) {
	response := g.responses.Get(fmt.Sprintf("DEFAULT_%dXX", status/100))
	for name, value := range response.Get("ResponseParameters.Headers").Map() {
		w.Header().Set(name, strings.Trim(value.Str, "'"))
	}
	w.WriteHeader(status)
	fmt.Fprintf(w, `{"message":%q}`, message)
}

func (g *gateway) proxy(w http.ResponseWriter, r *http.Request, route boundRoute, path string) (int, error) {
	event, err := g.event(r, route.path, path)
	if err != nil {
		return http.StatusBadRequest, err
	}
	if len(event) > maxEvent {
		return http.StatusRequestEntityTooLarge, errors.New("Request Too Long")
	}
	raw, err := route.function.Invoke(event)
	var reply events.APIGatewayProxyResponse
	if err == nil {
		err = json.Unmarshal(raw, &reply)
	}
	body := []byte(reply.Body)
	if err == nil && reply.IsBase64Encoded {
		body, err = base64.StdEncoding.DecodeString(reply.Body)
	}
	if err != nil {
		return http.StatusBadGateway, err
	}
	maps.Copy(w.Header(), reply.MultiValueHeaders)
	w.WriteHeader(reply.StatusCode)
	_, _ = w.Write(body) // fails only if the caller has gone
	return 0, nil
}

func (g *gateway) event(r *http.Request, resource, path string) ([]byte, error) {
	if strings.ContainsAny(r.URL.RawQuery, "|{}") {
		return nil, errors.New("the query has a character that must be encoded")
	}
	query, err := url.ParseQuery(strings.ReplaceAll(r.URL.RawQuery, ";", "&"))
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, err
	}
	header := r.Header.Clone()
	header.Del("Upgrade")
	header.Set("Host", r.Host)
	source, _, _ := net.SplitHostPort(r.RemoteAddr)
	return json.Marshal(events.APIGatewayProxyRequest{
		Resource:                        resource,
		Path:                            path,
		HTTPMethod:                      r.Method,
		MultiValueHeaders:               header,
		MultiValueQueryStringParameters: query,
		Body:                            base64.StdEncoding.EncodeToString(body),
		IsBase64Encoded:                 true,
		RequestContext: events.APIGatewayProxyRequestContext{
			DomainName: r.Host,
			Stage:      g.stage,
			Path:       r.URL.EscapedPath(),
			Identity:   events.APIGatewayRequestIdentity{SourceIP: source},
		},
	})
}
