package wire

import (
	"time"

	"agentforge/shared/finding"
)

// AgentVersion is a saved agent file.
type AgentVersion struct {
	Agent      string       `json:"agent"`
	Version    int          `json:"version"`
	Digest     string       `json:"digest"`
	CreatedBy  string       `json:"created_by"`
	CreatedAt  time.Time    `json:"created_at"`
	Findings   finding.List `json:"findings,omitempty"`
	Definition string       `json:"definition,omitempty"`
	// Files has the text of each skill and file, under its path.
	Files map[string]string `json:"files,omitempty"`
}
