package tools

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"agentforge/shared/document"
	"agentforge/shared/expr"
	"agentforge/shared/fault"
	"agentforge/shared/finding"
	"agentforge/shared/model"
	"agentforge/shared/nodes"
	"agentforge/shared/step"
	"agentforge/shared/tools/toolport"
)

// Kit is the tools that a model may call. A nil Kit has none.
type Kit struct {
	box   Box
	scope expr.Scope
	tools []*Granted
}

// Granted is a tool as a model is offered it, and the arguments that it does not get to choose.
type Granted struct {
	model.Tool
	Definition Definition
	fixed      map[string]any
	// guarded names arguments that are fixed for other tools of the server, and that this one does not declare.
	guarded   []string
	approvals []nodes.ToolApproval
}

// Kit resolves a node's grants. A tool that any of them hides is left out, whatever the others say.
func (b Box) Kit(ctx context.Context, grants []nodes.Grant, scope expr.Scope) (*Kit, error) {
	var open []nodes.Grant
	var wanted, hidden []nodes.ToolRef
	var workflows []Definition
	for _, grant := range grants {
		if grant.When.Condition != nil {
			// A condition that cannot be evaluated has not said yes.
			if holds, _ := grant.When.Holds(ctx, scope); !holds {
				hidden = append(hidden, grant.ToolRef)
				continue
			}
		}
		if callee := b.Step.Node.Callee(grant.ToolRef); callee != nil {
			open, workflows = append(open, grant), append(workflows, definitionOf(callee))
		} else if !grant.IsBuiltIn() {
			open, wanted = append(open, grant), append(wanted, grant.ToolRef)
		}
	}
	definitions, err := b.Describe(ctx, wanted)
	if err != nil {
		return nil, err
	}
	kit := &Kit{box: b, scope: scope}
	for _, definition := range slices.Concat(definitions, workflows) {
		// A server that is hidden as a whole leaves the tools that are granted by name.
		if slices.ContainsFunc(hidden, definition.is) && !slices.ContainsFunc(wanted, definition.is) {
			continue
		}
		granted, err := b.Grant(ctx, definition, "fixed", open, scope)
		if err != nil {
			return nil, err
		}
		kit.tools = append(kit.tools, granted)
	}
	return kit, nil
}

func (d Definition) is(ref nodes.ToolRef) bool { return ref.Server == d.Server && ref.Name == d.Name }

// Grant applies to a tool the fixed arguments of the grants that cover it; setting is their key.
func (b Box) Grant(ctx context.Context, definition Definition, setting string, grants []nodes.Grant, scope expr.Scope) (*Granted, error) {
	granted := &Granted{Definition: definition, fixed: map[string]any{}}
	declared := document.ParseJSON("schema", definition.Schema, finding.NewReport())
	properties := declared.Get("properties").Keys()
	grants = b.dropStale(granted, grants)
	// What is said of the tool itself comes last, and wins.
	for _, name := range []string{nodes.AllTools, definition.Name} {
		for _, grant := range grants {
			if grant.Server != definition.Server || grant.Name != name {
				continue
			}
			if grant.Approval.Needed {
				granted.approvals = append(granted.approvals, grant.Approval)
			}
			fixed, err := b.Arguments(ctx, setting, definition.Ref(), grant.Fixed, scope)
			if err != nil {
				return nil, err
			}
			for _, key := range slices.Sorted(maps.Keys(fixed)) {
				if meant, near := finding.Nearest(key, properties); near && !slices.Contains(properties, key) {
					// Else the model would be left to choose what was meant to be fixed.
					return nil, fault.New(fault.Validation, toolport.InvalidArguments, "%s names %q, which %s does not take; did you mean %q?",
						setting, key, definition.Ref(), meant)
				}
				if open := declared.Get("properties") == nil || declared.Get("additionalProperties").IsTrue(); hide(declared, key) || name != nodes.AllTools || open {
					granted.fixed[key] = fixed[key]
				} else {
					granted.guarded = append(granted.guarded, key)
				}
			}
		}
	}
	if err := b.withhold(granted, declared, setting); err != nil {
		return nil, err
	}
	var parameters json.RawMessage
	if declared != nil {
		parameters = declared.JSON()
	}
	granted.Tool = model.Tool{Name: model.ToolName(definition.Server, definition.Name), Description: definition.Description, Parameters: parameters}
	return granted, nil
}

// hide takes an argument out of a schema, and reports whether it may have been in it.
func hide(schema *document.Node, argument string) (declared bool) {
	if properties := schema.Get("properties"); properties.Get(argument) != nil {
		declared = true
		properties.Fields = slices.DeleteFunc(properties.Fields, func(field document.Field) bool { return field.Key == argument })
	}
	if required := schema.Get("required"); required != nil {
		required.Items = slices.DeleteFunc(required.Items, func(item *document.Node) bool { return item.Text == argument })
	}
	for _, keyword := range []string{"anyOf", "oneOf", "allOf"} {
		if branches := schema.Get(keyword); branches != nil {
			for _, branch := range branches.Items {
				declared = hide(branch, argument) || declared
			}
		}
	}
	return declared || schema.Get("$ref") != nil
}

// Complete returns a model's arguments with the fixed ones. Some servers read names without regard to case.
func (g *Granted) Complete(chosen map[string]any) map[string]any {
	arguments := maps.Clone(g.fixed)
	withheld := slices.AppendSeq(slices.Clone(g.guarded), maps.Keys(g.fixed))
	for key, value := range chosen {
		if !slices.ContainsFunc(withheld, func(name string) bool { return strings.EqualFold(name, key) }) {
			arguments[key] = value
		}
	}
	return arguments
}

// Arguments fills a mapping of a tool's arguments, each escaped for its language. One that is not set gives none.
func (b Box) Arguments(ctx context.Context, setting string, tool nodes.ToolRef, mapping *nodes.Mapping, scope expr.Scope) (map[string]any, error) {
	if mapping == nil {
		return map[string]any{}, nil
	}
	value, err := mapping.Value(ctx, scope, tool.Languages(b.Step.Config))
	if err != nil {
		return nil, step.ExpressionFault(setting, err)
	}
	arguments, isObject := value.(map[string]any)
	if !isObject {
		return nil, fault.New(fault.Validation, toolport.InvalidArguments, "%s must give an object of arguments", setting)
	}
	return arguments, nil
}

// Offered lists the tools as the model sees them.
func (k *Kit) Offered() (offered []model.Tool) {
	if k != nil {
		for _, tool := range k.tools {
			offered = append(offered, tool.Tool)
		}
	}
	return offered
}

// find takes the name that the model was given, or server.tool.
func (k *Kit) find(name string) *Granted {
	if k != nil {
		for _, tool := range k.tools {
			if tool.Name == name || tool.Definition.Ref().String() == name {
				return tool
			}
		}
	}
	return nil
}

// Has reports whether the model may call the tool.
func (k *Kit) Has(tool string) bool { return k.find(tool) != nil }
