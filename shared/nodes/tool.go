package nodes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"agentforge/shared/document"
	"agentforge/shared/escape"
	"agentforge/shared/finding"
	"agentforge/shared/schema"
	"agentforge/shared/workspace"
)

// ResultRoot is the name of a tool's result in an output_mapping.
const ResultRoot = "result"

// Tool calls one tool, with no model.
type Tool struct {
	Tool          ToolRef  `json:"tool" required:"name one, such as tool: crm.lookup"`
	InputMapping  *Mapping `json:"input_mapping"`
	OutputMapping *Mapping `json:"output_mapping"`
	OutputSchema  Schema   `json:"output_schema"`
}

// Ports implements Spec.
func (*Tool) Ports() []string { return []string{PortOut, PortError} }

// Uses implements Spec.
func (t *Tool) Uses() []Use {
	return slices.Concat(t.InputMapping.uses(""), t.OutputMapping.uses(ResultRoot))
}

// Shape implements Spec.
func (t *Tool) Shape() *schema.Shape { return cmp.Or(t.OutputSchema.Shape(), t.OutputMapping.shape()) }

// Check implements Checker.
func (t *Tool) Check(c Check) {
	t.Tool.check(c)
	if t.Tool.Name == AllTools {
		c.Error(t.Tool.At, "invalid_value", "a tool node calls one tool, not "+t.Tool.String(), "name it")
	}
	if !t.InputMapping.shape().MayBe("object") {
		c.Error(t.InputMapping.source.At, "wrong_type", "input_mapping is not a mapping", "give each argument under its name")
	}
	t.OutputMapping.checkAgainst(t.OutputSchema, c)
	registered := c.Catalogue.Servers[t.Tool.Server].Tools[t.Tool.Name]
	t.InputMapping.eachTemplate(registered.Language, escape.None, func(template Template, language escape.Language) {
		reportExpression(c.Report, template.At, "unsafe_position", template.CheckEscaping(language))
		if template.IsWhole() && !template.IsRaw() && language != escape.None && language != escape.URL {
			c.Warn(template.At, "quoted_whole", "the whole argument is one value, so it will be sent in quotes",
				"if the value is itself the code to run, say so with {{ raw(...) }}")
		}
	})
}

// AllTools is the tool name that stands for every tool of a server.
const AllTools = "*"

// ToolRef names a tool of a registered server.
type ToolRef struct {
	At     finding.Position
	Server string `json:"server" required:"name a server of the workspace file"`
	Name   string `json:"tool" required:"name one of the server's tools"`
}

// UnmarshalNode reads server.tool, or the long form. A tool's own name may hold dots.
func (r *ToolRef) UnmarshalNode(d document.Decoder, key string, node *document.Node) {
	if !node.IsScalar() {
		d.Fields(key, node, r)
	} else if server, name, _ := strings.Cut(node.Text, "."); server != "" && name != "" {
		*r = ToolRef{At: node.At, Server: server, Name: name}
	} else {
		d.Error(node.At, "invalid_value", fmt.Sprintf("%q does not name a server and a tool", node.Text), "write server.tool")
	}
}

func (r ToolRef) String() string { return r.Server + "." + r.Name }

func (r ToolRef) check(c Check) {
	if _, registered := c.Catalogue.Servers[r.Server]; registered || r.Server == "" {
		return
	}
	fix := "add it under mcp_servers in " + workspace.FileName
	if len(c.Catalogue.Servers) > 0 {
		fix += ", or " + finding.Suggest(r.Server, c.Catalogue.ServerNames())
	}
	c.Block(r.At, "unknown_server", fmt.Sprintf("the tool server %q is not registered", r.Server), fix)
}
