// Package gateway serves an http.Handler behind an API Gateway REST API.
package gateway

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/aws/aws-lambda-go/events"

	"agentforge/functions/browser"
)

// maxResponse is Lambda's 6 MB, less room for the envelope.
const maxResponse = 6_000_000

// Proxy turns API Gateway's events into requests.
type Proxy struct {
	Handler http.Handler
	// PublicURL, if set, is where the world reaches the handler, with {api} for the API's id.
	PublicURL string
	// Share, if set, puts a response that is too large for Lambda, or is not text, where the client can be sent.
	Share func(ctx context.Context, key, mediaType string, data []byte) (string, error)
}

// Handle is the Lambda's handler.
func (p Proxy) Handle(ctx context.Context, event events.APIGatewayProxyRequest) (response events.APIGatewayProxyResponse, err error) {
	request, err := p.toRequest(ctx, event)
	if err != nil {
		return response, err
	}
	recorder := httptest.NewRecorder()
	p.Handler.ServeHTTP(recorder, request)
	response = events.APIGatewayProxyResponse{StatusCode: recorder.Code, MultiValueHeaders: recorder.Header(), Body: recorder.Body.String()}
	// API Gateway passes bytes that are not text only to a client with the right Accept header.
	if encoded, err := json.Marshal(response.Body); err != nil || (len(encoded) <= maxResponse && utf8.ValidString(response.Body)) || p.Share == nil {
		return response, err
	}
	location, err := p.Share(ctx, "_responses/"+rand.Text(), recorder.Header().Get("Content-Type"), recorder.Body.Bytes())
	return events.APIGatewayProxyResponse{StatusCode: http.StatusSeeOther, Headers: map[string]string{"Location": location}}, err
}

func (p Proxy) toRequest(ctx context.Context, event events.APIGatewayProxyRequest) (_ *http.Request, err error) {
	body := []byte(event.Body)
	if event.IsBase64Encoded {
		if body, err = base64.StdEncoding.DecodeString(event.Body); err != nil {
			return nil, err
		}
	}
	// Under a custom domain, Path still has the base path; the greedy parameter does not.
	path := event.Path
	if rest, greedy := event.PathParameters["proxy"]; greedy {
		path = strings.TrimSuffix(event.Resource, "{proxy+}") + rest
	}
	if decoded, err := url.PathUnescape(path); err == nil {
		path = decoded
	}
	address := url.URL{Path: path, RawQuery: url.Values(event.MultiValueQueryStringParameters).Encode()}
	request, err := http.NewRequestWithContext(browser.WithBase(ctx, p.base(event, path)), event.HTTPMethod, address.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	for name, values := range event.MultiValueHeaders {
		request.Header[http.CanonicalHeaderKey(name)] = values
	}
	request.Host, request.RemoteAddr = request.Header.Get("Host"), event.RequestContext.Identity.SourceIP
	return request, nil
}

// base is what comes before a handler's path: the host, and the stage or a custom domain's base path.
func (p Proxy) base(event events.APIGatewayProxyRequest, path string) url.URL {
	if public, err := url.Parse(strings.ReplaceAll(p.PublicURL, "{api}", event.RequestContext.APIID)); err == nil && public.Host != "" {
		return *public
	}
	// Counted in segments, since only one of the two paths has been decoded.
	segments := strings.Split(strings.TrimSuffix(event.RequestContext.Path, "/"), "/")
	prefix := segments[:max(len(segments)-strings.Count(strings.TrimSuffix(path, "/"), "/"), 0)]
	return url.URL{Scheme: "https", Host: event.RequestContext.DomainName, Path: strings.Join(prefix, "/")}
}
