package validate

import "agentforge/shared/nodes"

func checkStarting(c checker) {
	check := nodes.Check{Report: c.report, At: c.At, Name: "the workflow " + c.Name, Catalogue: c.catalogue}
	c.CheckConcurrency(check)
	for _, node := range c.OfType(nodes.InputType) {
		input, _ := node.Spec.(*nodes.Input)
		c.CheckAgainst(check, input)
		c.CheckTriggers(check, input, c.Scope)
	}
}
