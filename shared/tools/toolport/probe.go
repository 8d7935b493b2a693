package toolport

import "agentforge/shared/fault"

// ProbeOp marks a payload of the tool function as a Probe.
const ProbeOp = "probe"

// Probe asks for a connection test. It is made by the tool function, which has the secrets and the programs that a run would.
type Probe struct {
	Op         string `json:"op"`
	Workspace  string `json:"workspace"`
	ConfigPath string `json:"config_path,omitempty"`
	// Servers is empty for all of them.
	Servers []string `json:"servers,omitempty"`
	Seconds float64  `json:"seconds"`
}

// Report is the outcome of a connection test.
type Report struct {
	Server       string       `json:"server"`
	OK           bool         `json:"ok"`
	Error        *fault.Error `json:"error,omitempty"`
	Milliseconds int64        `json:"milliseconds"`
	Tools        []ProbedTool `json:"tools"`
	// Missing are the tools that the workspace file names and the server does not offer. They leave OK as it is.
	Missing []string `json:"missing,omitempty"`
}

// ProbedTool is a tool that a server offers, and the permission that a call of it needs.
type ProbedTool struct {
	Tool
	Permission string `json:"permission"`
}
