package workspace

import (
	"maps"
	"slices"

	"agentforge/shared/finding"
)

// The variables that set up traces without the file. They are read as secrets are.
const (
	OTLPEndpoint       = "OTEL_EXPORTER_OTLP_ENDPOINT"
	OTLPTracesEndpoint = "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"
	OTLPHeaders        = "OTEL_EXPORTER_OTLP_HEADERS"
	OTLPTracesHeaders  = "OTEL_EXPORTER_OTLP_TRACES_HEADERS"
	OTLPProtocol       = "OTEL_EXPORTER_OTLP_PROTOCOL"
	OTLPTracesProtocol = "OTEL_EXPORTER_OTLP_TRACES_PROTOCOL"
	OTelServiceName    = "OTEL_SERVICE_NAME"
	OTelResource       = "OTEL_RESOURCE_ATTRIBUTES"
	OTelDisabled       = "OTEL_SDK_DISABLED"
	LangfusePublicKey  = "LANGFUSE_PUBLIC_KEY"
	LangfuseSecretKey  = "LANGFUSE_SECRET_KEY"
	LangfuseBaseURL    = "LANGFUSE_BASE_URL"
	LangfuseHost       = "LANGFUSE_HOST"
)

var (
	// TelemetrySettings are the variables that hold no credential.
	TelemetrySettings = []string{
		OTLPEndpoint, OTLPTracesEndpoint, OTLPProtocol, OTLPTracesProtocol, OTelServiceName, OTelResource, OTelDisabled, LangfuseBaseURL, LangfuseHost,
	}
	// TelemetryVariables are all of them.
	TelemetryVariables = append([]string{OTLPHeaders, OTLPTracesHeaders, LangfusePublicKey, LangfuseSecretKey}, TelemetrySettings...)
)

// Telemetry says where traces go. Its endpoint and headers may hold {{secret.NAME}}.
type Telemetry struct {
	At      finding.Position
	Enabled *bool `json:"enabled" doc:"With false, no traces are sent, whatever variables are set."`
	// Endpoint is the base URL of an OTLP/HTTP receiver.
	Endpoint string            `json:"endpoint" kind:"secret" doc:"The base URL of an OTLP/HTTP receiver."`
	Headers  map[string]string `json:"headers" kind:"secret" doc:"Headers for every request."`
	// CaptureContent is false to leave out prompts, values and the messages of errors.
	CaptureContent *bool  `json:"capture_content" default:"true" doc:"With false, spans leave out prompts, values and the messages of errors."`
	ServiceName    string `json:"service_name" doc:"The service's name in traces."`
}

// IsOn reports whether traces are to be sent, given the variables that are set. One Langfuse key counts, so that the lack of the other is told.
func (t Telemetry) IsOn(set []string) bool {
	namesReceiver := func(name string) bool {
		return name == OTLPEndpoint || name == OTLPTracesEndpoint || name == LangfusePublicKey || name == LangfuseSecretKey
	}
	return !t.IsDisabled() && (t.Endpoint != "" || slices.ContainsFunc(set, namesReceiver))
}

// IsDisabled reports whether the file turns traces off, whatever variables are set.
func (t Telemetry) IsDisabled() bool { return t.Enabled != nil && !*t.Enabled }

// Captures reports whether spans hold content.
func (t Telemetry) Captures() bool { return t.CaptureContent == nil || *t.CaptureContent }

func (t Telemetry) texts() []string { return append(values(t.Headers), t.Endpoint) }

func (t Telemetry) check(report finding.Report) {
	checkURL(t.At, "the endpoint of telemetry", t.Endpoint, report)
	checkHeaders(t.At, "telemetry", slices.Sorted(maps.Keys(t.Headers)), report)
	if len(t.Headers) > 0 && t.Endpoint == "" {
		report.Error(t.At, "missing_setting", "telemetry has headers, but no endpoint to send them to", "add endpoint, or give the headers in "+OTLPHeaders)
	}
}
