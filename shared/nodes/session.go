package nodes

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"

	"agentforge/shared/document"
	"agentforge/shared/expr"
	"agentforge/shared/finding"
)

// Session gives an agent the turns of earlier runs. Its methods work on nil.
type Session struct {
	At  finding.Position
	Key SessionKey `json:"key" required:"say what tells conversations apart, such as key: context.chat_id" doc:"The path that tells conversations apart, such as context.chat_id."`
	// TTL is the seconds after its last turn at which it expires; 0 is never.
	TTL int64 `json:"ttl" min:"60" max:"3153600000" doc:"The seconds after its last turn at which it expires. By default it never does."`
	// Name lets workflows share their sessions. By default it is the workflow's.
	Name      string `json:"name" doc:"Lets workflows share their sessions. By default the workflow's name."`
	MaxTokens int64  `json:"max_tokens" min:"100" max:"1000000" default:"16000" doc:"The most that the history adds to a request."`
	Trust     string `json:"trust" enum:"trusted,untrusted" default:"untrusted" doc:"Whether the history may reach a write that no person has seen."`
}

// HistoryTokens is the most that the history adds to a request.
func (s *Session) HistoryTokens() int64 {
	const byDefault = 16_000
	if s == nil {
		return 0
	}
	return cmp.Or(s.MaxTokens, byDefault)
}

// IsUntrusted reports whether there is a history, and nobody vouches for it.
func (s *Session) IsUntrusted() bool { return s != nil && s.Trust != "trusted" }

func (s *Session) uses() []Use {
	if s == nil || s.Key.Ref == nil {
		return nil
	}
	return []Use{{At: s.Key.At, Refs: []expr.Ref{s.Key.Ref}}}
}

var sessionName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$`)

func (s *Session) check(c Check) {
	if s != nil && s.Name != "" && !sessionName.MatchString(s.Name) {
		c.Error(s.At, "invalid_value", fmt.Sprintf("a session cannot be called %q", s.Name), "use up to 64 letters, digits, -, _ and .")
	}
}

// SessionKey is the path to the value that tells sessions apart.
type SessionKey struct {
	expr.Ref
	At finding.Position
}

var (
	sessionPath = regexp.MustCompile(`^(?:context|input)\.[\pL\pN_@$-]+(?:\.[\pL\pN_@$-]+|\[\d{1,9}\])*$`)
	pathPart    = regexp.MustCompile(`\[(\d+)\]|[^.\[]+`)
)

// UnmarshalNode implements document.Unmarshaler.
func (k *SessionKey) UnmarshalNode(d document.Decoder, key string, node *document.Node) {
	if k.At = node.At; !d.Expect(key, node, document.String) {
		return
	}
	if !sessionPath.MatchString(node.Text) {
		d.Error(node.At, "invalid_value", fmt.Sprintf("the session's key %q is not a path that starts with context. or input.", node.Text),
			"write one such as context.chat_id or input.user.id, without {{ }}")
		return
	}
	for _, part := range pathPart.FindAllStringSubmatch(node.Text, -1) {
		if index, err := strconv.Atoi(part[1]); err == nil {
			k.Ref = append(k.Ref, index)
		} else {
			k.Ref = append(k.Ref, part[0])
		}
	}
}
