package evaluator

import (
	"context"

	"agentforge/shared/fault"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/step"
)

// callFunction takes true or false, a score, or an object with passed or score or both.
func (e evaluation) callFunction(ctx context.Context, candidate step.Value) (verdict, error) {
	returned, err := e.functions.Call(ctx, e.step, candidate.Node+"-function", e.spec.Function, candidate.Output)
	if err != nil {
		return verdict{}, err
	}
	fields, isObject := returned.(map[string]any)
	if _, isBool := returned.(bool); isBool {
		fields = map[string]any{"passed": returned}
	} else if !isObject {
		fields = map[string]any{"score": returned}
	}
	found := verdict{score: readScore(fields["score"])}
	found.criteria, _ = fields["criteria"].(map[string]any)
	for _, key := range []string{"message", "feedback", "reason", "reasoning"} {
		if fields[key] != nil {
			found.reasoning = jsonvalue.Text(fields[key])
		}
	}
	var decided bool
	switch found.passed, decided = fields["passed"].(bool); {
	case decided && fields["score"] == nil:
		implied := 0.0
		if found.passed {
			implied = 1
		}
		found.score = exact(implied)
	case found.score == nil || (!decided && fields["passed"] != nil):
		return verdict{}, fault.New(fault.Validation, "invalid_output",
			"the function returned %s; it must return True or False, a score from 0 to 1, or a dict with passed or score",
			jsonvalue.Shorten(jsonvalue.Text(returned), 200))
	case !decided:
		found.passed = e.passes(found.score)
	}
	return found, nil
}
