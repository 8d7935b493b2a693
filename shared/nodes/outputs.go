package nodes

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"agentforge/shared/document"
	"agentforge/shared/finding"
)

// TextOutput is the output that every agent has.
const TextOutput = "text"

const fileType = "file"

var (
	reservedOutputs = []string{"switch", "_session"}
	outputName      = regexp.MustCompile(`^[A-Za-z_]\w{0,63}$`)
)

// Declared is one output that an agent's node asks for.
type Declared struct {
	At          finding.Position
	Name        string         `json:"name" required:"name it" doc:"The output's name."`
	Type        string         `json:"type" enum:"string,number,integer,boolean,object,array,file" doc:"The output's type. By default string, or array if it has items."`
	Items       string         `json:"items" enum:"string,number,integer,boolean,object,file" doc:"The type of an array's items."`
	Description string         `json:"description" doc:"Tells the model what to give."`
	Required    *bool          `json:"required" doc:"Whether the model must give it. By default it must, unless there is a default."`
	Default     *document.Node `json:"default" doc:"Applies if the model leaves the output out, or keeps giving the wrong type."`
}

// IsRequired reports whether the model must give it.
func (o Declared) IsRequired() bool { return o.Default == nil && (o.Required == nil || *o.Required) }

// HoldsFiles reports whether it is a file, or a list of them.
func (o Declared) HoldsFiles() bool { return o.Type == fileType || o.Items == fileType }

// DefaultFiles lists the ids of the files that its default names.
func (o Declared) DefaultFiles() []*document.Node {
	switch {
	case o.Default == nil || !o.HoldsFiles():
		return nil
	case o.Type == fileType:
		return []*document.Node{o.Default}
	}
	return o.Default.Items
}

// Outputs is a node's declared outputs.
type Outputs struct {
	Fields []Declared
	// Asked is the schema of the model's answer, and Given that of the node's output. They differ in files and defaults.
	Asked, Given Schema
}

// UnmarshalNode reads a list of outputs, or a mapping from each one's name to its type or its settings.
func (o *Outputs) UnmarshalNode(d document.Decoder, key string, node *document.Node) {
	items := slices.Clone(node.Items)
	for _, field := range node.Fields {
		item := &document.Node{Kind: document.Map, At: field.At, Fields: slices.Clone(field.Value.Fields)}
		if field.Value.Kind != document.Map {
			item.Fields = []document.Field{{Key: "type", At: field.At, Value: field.Value}}
		}
		item.Fields = append(item.Fields, document.Field{Key: "name", At: field.At, Value: &document.Node{Kind: document.String, Text: field.Key}})
		items = append(items, item)
	}
	if node.Kind != document.Map && !d.Expect(key, node, document.List) {
		return
	}
	for _, item := range items {
		var output Declared
		if d.Fields("an output", item, &output); item.Get("name") != nil && o.admits(d, output) {
			output.Type = cmp.Or(output.Type, map[bool]string{false: "string", true: "array"}[output.Items != ""])
			output.check(d)
			o.Fields = append(o.Fields, output)
		}
	}
	if len(o.Fields) > 0 {
		o.Asked, o.Given = compiled(o.schema(true), node.At), compiled(o.schema(false), node.At)
	}
}

func (o *Outputs) admits(d document.Decoder, output Declared) bool {
	switch name := output.Name; {
	case name == TextOutput:
		output.refuseName(d.Report, "is reserved for the free-form answer, which is always there")
	case slices.Contains(reservedOutputs, name):
		output.refuseName(d.Report, "is reserved")
	case !outputName.MatchString(name):
		d.Error(output.At, "invalid_value", fmt.Sprintf("an output cannot be called %q", name), "start with a letter, and use up to 64 letters, digits and _")
	case slices.ContainsFunc(o.Fields, func(earlier Declared) bool { return earlier.Name == name }):
		d.Error(output.At, "duplicate_output_name", fmt.Sprintf("there are two outputs called %q", name), "rename one")
	default:
		return true
	}
	return false
}

func (o Declared) refuseName(report finding.Report, why string) {
	report.Error(o.At, "reserved_output_name", fmt.Sprintf("the output name %q %s", o.Name, why), "choose another")
}

func (o Declared) check(d document.Decoder) {
	if o.Items != "" && o.Type != "array" {
		d.Error(o.At, "invalid_value", fmt.Sprintf("the output %s has items, but is no array", o.Name), "make it type: array")
	}
	if o.Default == nil {
		return
	}
	if o.Required != nil && *o.Required {
		d.Error(o.At, "invalid_value", fmt.Sprintf("the output %s is required, so its default would never apply", o.Name), "remove one of the two")
	}
	if err := compiled(o.schema(false), o.At).Validate(o.Default.Value()); err != nil {
		d.Error(o.Default.At, "wrong_type", fmt.Sprintf("the default of %s does not fit its type: %v", o.Name, err), "change one of the two")
	}
}

// Fits reports whether a model's value for the output is of its type.
func (o Declared) Fits(value any) bool { return compiled(o.schema(true), o.At).Validate(value) == nil }
