package console_test

import (
	"net/http"
	"regexp"
	"testing"
	"testing/fstest"

	"github.com/aws/aws-lambda-go/events"
	"github.com/stretchr/testify/require"

	"agentforge/functions/console"
	"agentforge/functions/gateway"
)

var site = fstest.MapFS{
	"index.html":     {Data: []byte(`<base href="{base}"><meta content="{nonce}">`)},
	"assets/main.js": {Data: []byte("// {base}")},
}

func get(t *testing.T, files fstest.MapFS, prefix, path string) (int, http.Header, string) {
	routes := http.NewServeMux()
	console.Site{Files: files}.AddTo(routes)
	response, err := gateway.Proxy{Handler: routes}.Handle(t.Context(), events.APIGatewayProxyRequest{
		HTTPMethod: http.MethodGet, Path: path, RequestContext: events.APIGatewayProxyRequestContext{DomainName: "example.com", Path: prefix + path},
	})
	require.NoError(t, err)
	return response.StatusCode, response.MultiValueHeaders, response.Body
}

func TestEveryScreenIsThePageWithItsBaseUnderAnyPrefix(t *testing.T) {
	nonces := map[string]bool{}
	for _, prefix := range []string{"", "/v1", "/team/forge"} {
		for _, path := range []string{"/console", "/console/", "/console/runs/01abc"} {
			status, header, body := get(t, site, prefix, path)
			found := regexp.MustCompile(`^<base href="(.*)"><meta content="(\w+)">$`).FindStringSubmatch(body)
			require.Equal(t, []any{http.StatusOK, prefix + "/console/"}, []any{status, found[1]})
			require.Contains(t, header.Get("Content-Security-Policy"), "script-src 'self'; style-src 'self' 'nonce-"+found[2]+"';")
			nonces[found[2]] = true
		}
		status, header, _ := get(t, site, prefix, "/")
		require.Equal(t, []any{http.StatusFound, prefix + "/console/"}, []any{status, header.Get("Location")})
	}
	require.Len(t, nonces, 9)
}

func TestAnAssetIsServedAsItIsAndAMissingOneIsNoPage(t *testing.T) {
	status, header, body := get(t, site, "/v1", "/console/assets/main.js")
	require.Equal(t, []any{http.StatusOK, "text/javascript; charset=utf-8", "// {base}"}, []any{status, header.Get("Content-Type"), body})
	status, _, _ = get(t, site, "/v1", "/console/assets/gone.js")
	require.Equal(t, http.StatusNotFound, status)
}

func TestABuildWithoutTheConsoleSaysHowToGetIt(t *testing.T) {
	status, _, body := get(t, fstest.MapFS{}, "", "/console/")
	require.Equal(t, http.StatusNotImplemented, status)
	require.Contains(t, body, "install Node.js")
}
