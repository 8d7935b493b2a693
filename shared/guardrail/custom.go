package guardrail

import (
	"context"
	"reflect"

	"agentforge/shared/fault"
	"agentforge/shared/nodes"
)

// callFunction takes true or false, or an object with passed and, to redact, the value to go on with.
func (p *pass) callFunction(ctx context.Context, name string, rail nodes.Guardrail) (found map[string]int, replacement any, _ error) {
	returned, err := p.Code.Call(ctx, p.Step, name, rail.Function, p.value)
	if err != nil {
		return nil, nil, err
	}
	fields, isObject := returned.(map[string]any)
	if isObject {
		returned = fields["passed"]
	}
	switch passed, decided := returned.(bool); {
	case !decided:
		return nil, nil, fault.New(fault.Validation, "invalid_verdict", "its function must return True, False, or a dict with passed")
	case passed:
		return nil, nil, nil
	case rail.Mode == nodes.ModeRedact && reflect.TypeOf(fields["value"]) != reflect.TypeOf(p.value):
		return nil, nil, fault.New(fault.Validation, "invalid_verdict", "to redact, its function must return a dict with passed and a value of the type that it was given")
	}
	return map[string]int{rail.Name: 1}, fields["value"], nil
}
