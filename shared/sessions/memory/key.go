package memory

import (
	"context"
	"encoding/json"
	"regexp"
	"strings"

	"agentforge/shared/fault"
	"agentforge/shared/nodes"
	"agentforge/shared/step"
)

// placeholder matches what redaction leaves behind: [redacted:NAME], [REDACTED_EMAIL], [EMAIL]. It also
// matches either half of the first, which is what middleware gets by splitting a message at a colon.
var placeholder = regexp.MustCompile(`\[(?i:redacted)[^\]]*\]?|\[[A-Z][A-Z0-9_]+\]|^[\w.-]+\]`)

// keyOf returns the value at a session's path, or "" if there is none.
func keyOf(ctx context.Context, s *step.Step, path nodes.SessionKey) (string, error) {
	scope, err := s.Scope(ctx)
	if err != nil {
		return "", err
	}
	value, _ := path.Resolve(scope) // it fails only for a path that leads nowhere
	switch value := value.(type) {
	case nil:
		return "", nil
	case json.Number:
		return value.String(), nil
	case string:
		if mark := placeholder.FindString(s.Secrets.Redact(value)); mark != "" {
			return "", fault.New(fault.Validation, "invalid_session_key",
				"the session's key, %s, has been redacted to %s, so different people would share one session; use an id that is no secret and that no guardrail redacts, or list its field under the guardrail's except",
				path.Ref, mark)
		}
		if strings.TrimSpace(value) == "" {
			return "", nil
		}
		return value, nil
	}
	return "", fault.New(fault.Validation, "invalid_session_key", "the session's key, %s, is neither a text nor a number; name a field that is", path.Ref)
}
