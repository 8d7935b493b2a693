package triggers

import (
	"bytes"
	"encoding/json"
	"unicode/utf8"

	"agentforge/shared/document"
	"agentforge/shared/fault"
	"agentforge/shared/finding"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/nodes"
	"agentforge/shared/versions"
)

// readPayload takes a body for JSON if it is that, and else for text. No signature covers a content type, so none has a say.
func readPayload(body []byte, trigger nodes.Trigger, version *versions.Loaded) (any, error) {
	body = bytes.TrimPrefix(body, []byte("\ufeff"))
	shape := version.InputSchema().Shape()
	// For a workflow that takes only text, 42 is a text too.
	wantsText := trigger.Delivered.Input == nil && shape != nil && shape.TypeName() == "string"
	trimmed := bytes.TrimSpace(body)
	switch {
	case !utf8.Valid(body):
		return nil, fault.New(fault.Validation, "invalid_payload", "the payload is not UTF-8; send JSON or plain text, without compression")
	case len(trimmed) == 0 && !wantsText:
		return map[string]any{}, nil
	case !json.Valid(body) || (wantsText && trimmed[0] != '"'):
		return string(body), nil
	}
	report := finding.NewReport()
	if document.ParseJSON("payload", body, report); report.HasErrors() {
		return nil, fault.New(fault.Validation, "invalid_payload", "%v", report.List().Err())
	}
	return jsonvalue.Decode(body)
}
