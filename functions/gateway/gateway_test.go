package gateway_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/stretchr/testify/require"

	"agentforge/functions/browser"
	"agentforge/functions/gateway"
)

func TestAHandlerLearnsWhereTheWorldReachesIt(t *testing.T) {
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		cookie := browser.SessionCookie(r, "token", time.Hour)
		_, _ = fmt.Fprintln(w, browser.Address(r, "/join"), cookie.Path, cookie.Secure, browser.Source(r))
	})
	for _, c := range []struct{ public, path, want string }{
		{"", "/v1/members/a%40example.com", "https://api.example.com/v1/join /v1/ true"},
		{"", "/members/a@example.com", "https://api.example.com/join / true"},
		{"", "/team/forge/members/a@example.com/", "https://api.example.com/team/forge/join /team/forge/ true"},
		{"http://127.0.0.1:4566/{api}/v1/", "/v1/members/a@example.com", "http://127.0.0.1:4566/abc/v1/join /abc/v1/ false"},
	} {
		response, err := gateway.Proxy{Handler: handler, PublicURL: c.public}.Handle(t.Context(), events.APIGatewayProxyRequest{
			HTTPMethod: http.MethodGet, Resource: "/{proxy+}", PathParameters: map[string]string{"proxy": "members/a%40example.com"},
			RequestContext: events.APIGatewayProxyRequestContext{
				APIID: "abc", DomainName: "api.example.com", Path: c.path, Identity: events.APIGatewayRequestIdentity{SourceIP: "192.0.2.7"},
			},
		})
		require.NoError(t, err)
		require.Equal(t, c.want+" 192.0.2.7\n", response.Body)
	}
}
