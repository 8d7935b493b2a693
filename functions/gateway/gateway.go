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
)

// maxResponse is Lambda's 6 MB, less room for the envelope.
const maxResponse = 6_000_000

// Proxy turns API Gateway's events into requests.
type Proxy struct {
	Handler http.Handler
	// Share, if set, puts a response that is too large for Lambda where the client can be sent.
	Share func(ctx context.Context, key string, data []byte) (string, error)
}

// Handle is the Lambda's handler.
func (p Proxy) Handle(ctx context.Context, event events.APIGatewayProxyRequest) (response events.APIGatewayProxyResponse, err error) {
	request, err := toRequest(ctx, event)
	if err != nil {
		return response, err
	}
	recorder := httptest.NewRecorder()
	p.Handler.ServeHTTP(recorder, request)
	response = events.APIGatewayProxyResponse{StatusCode: recorder.Code, MultiValueHeaders: recorder.Header(), Body: recorder.Body.String()}
	if !utf8.ValidString(response.Body) {
		response.Body, response.IsBase64Encoded = base64.StdEncoding.EncodeToString(recorder.Body.Bytes()), true
	}
	if encoded, err := json.Marshal(response.Body); err != nil || len(encoded) <= maxResponse || p.Share == nil {
		return response, err
	}
	location, err := p.Share(ctx, "_responses/"+rand.Text(), recorder.Body.Bytes())
	return events.APIGatewayProxyResponse{StatusCode: http.StatusSeeOther, Headers: map[string]string{"Location": location}}, err
}

func toRequest(ctx context.Context, event events.APIGatewayProxyRequest) (_ *http.Request, err error) {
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
	request, err := http.NewRequestWithContext(ctx, event.HTTPMethod, address.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	for name, values := range event.MultiValueHeaders {
		request.Header[http.CanonicalHeaderKey(name)] = values
	}
	return request, nil
}
