package modeltest

import (
	"fmt"
	"net/http"
	"strings"
)

// Moderations is the API of a request to OpenAI's moderation endpoint. Each of its texts is a message.
const Moderations = "moderations"

type moderationRequest struct {
	Model string   `json:"model"`
	Input []string `json:"input"`
}

func (m *moderationRequest) read(_ *Server, seen *Request, rules *rules) {
	seen.Model = m.Model
	rules.require(strings.Contains(m.Model, "-moderation-"), "%q is no moderation model", m.Model)
	rules.require(len(m.Input) > 0, "input is missing")
	for _, text := range m.Input {
		seen.Messages = append(seen.Messages, Message{Role: "user", Text: text})
	}
}

// answer flags the last text.
func (m *moderationRequest) answer(_ *Server, n int, turn Turn) object {
	results := make([]object, len(m.Input))
	for i := range results {
		categories, flagged := object{"hate": false, "violence": false}, i == len(results)-1 && len(turn.Flagged) > 0
		for _, category := range turn.Flagged {
			categories[category] = flagged
		}
		results[i] = object{"flagged": flagged, "categories": categories}
	}
	return object{"id": fmt.Sprint("modr-", n), "model": m.Model, "results": results}
}

func (*moderationRequest) failure(e Error, header http.Header) object {
	return (&responsesRequest{}).failure(e, header)
}
