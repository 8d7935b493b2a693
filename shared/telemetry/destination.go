package telemetry

import (
	"cmp"
	"encoding/base64"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"agentforge/shared/fault"
	"agentforge/shared/secret"
	"agentforge/shared/secret/leak"
	"agentforge/shared/workspace"
)

const (
	tracesPath    = "/v1/traces"
	langfuseCloud = "https://cloud.langfuse.com"
	langfusePath  = "/api/public/otel"
)

// Destination is a receiver of OTLP over HTTP.
type Destination struct {
	url        string
	header     http.Header
	isLangfuse bool
	resource   attributes
}

// Variables are the values of those of workspace.TelemetryVariables that are set.
type Variables map[string]string

// Locate returns where a workspace's traces go, or nil if they are turned off. The file comes first, then the OTEL_ variables, then
// Langfuse's. Each brings its own headers, so that no credential reaches a receiver that it was not meant for.
// It has secrets conceal those that it finds.
func Locate(settings workspace.Telemetry, variables Variables, secrets *secret.Set) (to *Destination, err error) {
	if settings.IsDisabled() || strings.EqualFold(variables[workspace.OTelDisabled], "true") {
		return nil, nil
	}
	if !settings.IsOn(slices.Collect(maps.Keys(variables))) {
		return nil, fault.New(fault.Fatal, "not_configured", "the receiver that was set when the run started is not set now; set it, and resume the run")
	}
	secrets.Conceal(workspace.LangfuseSecretKey, variables[workspace.LangfuseSecretKey])
	var headers map[string]string
	to = &Destination{header: http.Header{}}
	switch {
	case settings.Endpoint != "":
		to.url, headers, err = inFile(settings, secrets)
	case variables[workspace.OTLPEndpoint]+variables[workspace.OTLPTracesEndpoint] != "":
		to.url, headers, err = variables.otlp()
	default:
		to.url, headers, err = variables.langfuse()
	}
	if err != nil {
		return nil, err
	}
	for name, value := range headers {
		if to.header.Set(name, strings.TrimSpace(value)); leak.IsCredentialName(name) {
			secrets.Conceal(name, leak.WithoutScheme(value))
		}
	}
	to.header.Set("Content-Type", "application/x-protobuf")
	if to.isLangfuse = strings.Contains(to.url, langfusePath); to.isLangfuse {
		to.header.Set("X-Langfuse-Ingestion-Version", "4")
	}
	resource, err := variables.pairs(workspace.OTelResource)
	if err != nil {
		return nil, err
	}
	resource["service.name"] = cmp.Or(settings.ServiceName, variables[workspace.OTelServiceName], resource["service.name"], "agentforge")
	for _, key := range slices.Sorted(maps.Keys(resource)) {
		to.resource.set(key, resource[key])
	}
	return to, nil
}

// misset is transient, since a setting can be put right while the trace waits.
func misset(format string, args ...any) error {
	return fault.New(fault.Transient, "not_configured", format, args...)
}

func inFile(settings workspace.Telemetry, secrets *secret.Set) (string, map[string]string, error) {
	endpoint, endpointErr := secrets.Expand(settings.Endpoint)
	headers, err := secrets.ExpandAll(settings.Headers)
	if err = cmp.Or(endpointErr, err); err != nil {
		return "", nil, misset("%v", err)
	}
	return withPath(endpoint, tracesPath), headers, nil
}

func (v Variables) otlp() (string, map[string]string, error) {
	if cmp.Or(v[workspace.OTLPTracesProtocol], v[workspace.OTLPProtocol]) == "grpc" {
		return "", nil, misset("the OTEL_ variables ask for grpc, and traces are sent over HTTP; set %s to http/protobuf, and %s to that port, usually 4318",
			workspace.OTLPTracesProtocol, workspace.OTLPTracesEndpoint)
	}
	name := workspace.OTLPTracesHeaders
	if v[name] == "" {
		name = workspace.OTLPHeaders
	}
	headers, err := v.pairs(name)
	return cmp.Or(v[workspace.OTLPTracesEndpoint], withPath(v[workspace.OTLPEndpoint], tracesPath)), headers, err
}

func (v Variables) langfuse() (string, map[string]string, error) {
	for _, name := range []string{workspace.LangfusePublicKey, workspace.LangfuseSecretKey} {
		if v[name] == "" {
			return "", nil, misset("Langfuse needs both of its keys; set %s too", name)
		}
	}
	keys := base64.StdEncoding.EncodeToString([]byte(v[workspace.LangfusePublicKey] + ":" + v[workspace.LangfuseSecretKey]))
	host := cmp.Or(v[workspace.LangfuseBaseURL], v[workspace.LangfuseHost], langfuseCloud)
	return withPath(withPath(host, langfusePath), tracesPath), map[string]string{"Authorization": "Basic " + keys}, nil
}

// pairs reads a list of NAME=VALUE, with commas between and the values percent-encoded.
func (v Variables) pairs(variable string) (map[string]string, error) {
	pairs := map[string]string{}
	for pair := range strings.FieldsFuncSeq(v[variable], func(r rune) bool { return r == ',' }) {
		name, encoded, paired := strings.Cut(pair, "=")
		value, err := url.PathUnescape(strings.TrimSpace(encoded))
		if name = strings.TrimSpace(name); !paired || name == "" || err != nil {
			return nil, misset("%s is not a list of NAME=VALUE, with commas between and the values percent-encoded", variable)
		}
		pairs[name] = value
	}
	return pairs, nil
}

// withPath ends an address with a path, unless it does. What is no address is left for the post to refuse.
func withPath(address, path string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return address
	}
	parsed.Path = strings.TrimSuffix(strings.TrimRight(parsed.Path, "/"), path) + path
	return parsed.String()
}
