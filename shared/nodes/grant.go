package nodes

import (
	"fmt"
	"slices"
	"strings"

	"agentforge/shared/document"
	"agentforge/shared/escape"
	"agentforge/shared/finding"
	"agentforge/shared/workspace"
)

const (
	// AllTools is the tool name that stands for every tool of a server.
	AllTools = "*"
	// The built-in tools, which have no server: a planner hands out tasks, and an agent asks its contacts.
	DecomposeTool = "decompose"
	AskHumanTool  = "ask_human"
	// ArgsRoot is the name of a call's arguments in the condition for its approval.
	ArgsRoot = "args"
)

// ToolRef names a tool of a registered server.
type ToolRef struct {
	At     finding.Position
	Server string `json:"server" kind:"server" doc:"A tool server of the workspace."`
	Name   string `json:"tool" required:"name one of the server's tools" doc:"The tool's name, or server.tool."`
}

// UnmarshalNode reads server.tool, or the long form.
func (r *ToolRef) UnmarshalNode(d document.Decoder, key string, node *document.Node) {
	r.read(d, key, node, &struct{}{})
}

// read takes the long form's further keys into more. A tool's own name may hold dots.
func (r *ToolRef) read(d document.Decoder, key string, node *document.Node, more any) {
	if *r = (ToolRef{At: node.At, Name: node.Text}); !node.IsScalar() {
		d.Fields(key, node, r, more)
	}
	if r.Server != "" || r.IsBuiltIn() || (r.Name == "" && !node.IsScalar()) {
		return
	}
	if server, name, _ := strings.Cut(r.Name, "."); server != "" && name != "" {
		r.Server, r.Name = server, name
	} else {
		d.Error(node.At, "invalid_value", fmt.Sprintf("%q does not name a server and a tool", r.Name), "write server.tool")
	}
}

func (r ToolRef) String() string { return strings.TrimPrefix(r.Server+"."+r.Name, ".") }

// IsBuiltIn reports whether it names one of our own tools.
func (r ToolRef) IsBuiltIn() bool {
	return r.Server == "" && (r.Name == DecomposeTool || r.Name == AskHumanTool)
}

func (r ToolRef) check(c Check) {
	declared := c.Catalogue.DeclaredTools(r.Server)
	switch {
	case r.Server == "":
	case r.IsWorkflow():
		c.Error(r.At, "invalid_value", "only an agent has a workflow as a tool", "use a subflow node")
	case !c.Catalogue.HasServer(r.Server):
		fix := "register it in " + workspace.FileName
		if names := c.Catalogue.ServerNames(); len(names) > 0 {
			fix += ", or " + finding.Suggest(r.Server, names)
		}
		c.Block(r.At, "unknown_server", fmt.Sprintf("the tool server %q is not registered", r.Server), fix)
	case r.Server == workspace.KnowledgeServer && declared != nil && r.Name != AllTools && !slices.Contains(declared, r.Name):
		fix := "create it with agentforge datasets create " + r.Name
		if meant, near := finding.Nearest(r.Name, declared); near {
			fix = fmt.Sprintf("did you mean %q?", meant)
		}
		c.Block(r.At, "unknown_dataset", fmt.Sprintf("there is no dataset %q", r.Name), fix)
	case declared != nil && r.Name != AllTools && !slices.Contains(declared, r.Name):
		c.Block(r.At, "unknown_tool", fmt.Sprintf("%s has no tool %q", r.Server, r.Name), finding.Suggest(r.Name, declared))
	default:
		if problem, fix := c.Catalogue.Unavailable(r.Server, r.Name); problem != "" {
			c.Warn(r.At, "not_on_lambda", problem, fix)
		}
	}
}

// Languages says how the tool's arguments are escaped. Those of a workflow are not, since its own tools do that.
func (r ToolRef) Languages(catalogue *workspace.Config) Languages {
	if r.IsWorkflow() {
		return nil
	}
	return catalogue.Tool(r.Server, r.Name).Language
}

// checkArguments checks a mapping of the tool's arguments; key is its setting.
func (r ToolRef) checkArguments(c Check, key string, arguments *Mapping) {
	if !arguments.shape().MayBe("object") {
		c.Error(arguments.source.At, "wrong_type", key+" is not a mapping", "give each argument under its name")
	}
	arguments.eachTemplate(r.Languages(c.Catalogue), escape.None, func(template Template, language escape.Language) {
		reportExpression(c.Report, template.At, "unsafe_position", template.CheckEscaping(language))
		if template.IsWhole() && !template.IsRaw() && language != escape.None && language != escape.URL {
			c.Warn(template.At, "quoted_whole", "the whole argument is one value, so it will be sent in quotes",
				"if the value is itself the code to run, say so with {{ raw(...) }}")
		}
	})
}

// Grant is a tool that a model may call, and on what terms.
type Grant struct {
	ToolRef
	Terms
	WorkflowTool
}

// Terms are the terms of a grant.
type Terms struct {
	// When hides the tool unless it holds.
	When Condition `json:"when" doc:"The tool is hidden unless this holds."`
	// Fixed gives the arguments that the model neither sees nor sets.
	Fixed    *Mapping     `json:"fixed" doc:"Arguments that the model neither sees nor sets."`
	Approval ToolApproval `json:"approval" doc:"Has a person approve the calls: true, or {when, approvers}."`
	MaxTasks int          `json:"max_tasks" min:"1" max:"1000" doc:"For decompose: the most tasks that it may hand out."`
}

// UnmarshalNode implements document.Unmarshaler.
func (g *Grant) UnmarshalNode(d document.Decoder, key string, node *document.Node) {
	if node.Get("workflow") != nil {
		g.readWorkflow(d, key, node)
	} else if len(node.Fields) == 1 && strings.Contains(node.Fields[0].Key, ".") {
		// server.tool: CONDITION
		short := node.Fields[0]
		g.UnmarshalNode(d, key, &document.Node{Kind: document.String, At: short.At, Text: short.Key})
		g.When.UnmarshalNode(d, "the condition of "+short.Key, short.Value)
	} else if g.read(d, key, node, &g.Terms); g.IsWorkflow() {
		g.Workflow = g.Name
	}
}

func (g Grant) uses() []Use {
	return slices.Concat(g.When.uses(), g.Fixed.uses(), withRoot(ArgsRoot, g.Approval.When.uses()))
}

func (g Grant) check(c Check) {
	if g.IsWorkflow() {
		g.checkFixed(c, g.Fixed)
	} else {
		g.ToolRef.check(c)
	}
	g.checkArguments(c, "fixed", g.Fixed)
	switch {
	case g.IsBuiltIn() && (g.Fixed != nil || g.When.Condition != nil || g.Approval.Needed):
		c.Error(g.At, "invalid_value", g.Name+" takes no fixed, when or approval", "remove it")
	case g.String() != DecomposeTool && g.MaxTasks != 0:
		c.Error(g.At, "invalid_value", "only decompose takes max_tasks", "remove it")
	}
}
