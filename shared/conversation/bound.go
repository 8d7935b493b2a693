package conversation

import (
	"strings"

	"agentforge/shared/expr"
	"agentforge/shared/fault"
	"agentforge/shared/nodes"
	"agentforge/shared/step"
	"agentforge/shared/tools/outbound"
	"agentforge/shared/tools/toolport"
)

// A bound agent's tools are set up by whoever keeps the agent, so their failures have codes that say what that person must mend.
var (
	callCodes = map[string]string{
		"tool_not_found":      nodes.DeclarationNotFound,
		"unknown_server":      nodes.DeclarationNotFound,
		outbound.Unauthorized: nodes.CredentialInvalid,
		"secret_missing":      nodes.CredentialInvalid,
		"tool_server_failed":  nodes.ToolConfigInvalid,
		"tool_unavailable":    nodes.ToolConfigInvalid,
	}
	// kitCodes apply before the model is asked, when only fixed can be at fault.
	kitCodes = map[string]string{toolport.InvalidArguments: nodes.ToolConfigInvalid, "expression_failed": nodes.ParameterMissing}
)

func (c *Conversation) recode(err error, tables ...map[string]string) error {
	failure := fault.As(err)
	for _, codes := range tables {
		if c.bound && failure != nil && codes[failure.Code] != "" {
			recoded := *failure
			recoded.Code = codes[failure.Code]
			return &recoded
		}
	}
	return err
}

// applyEnvironment gives the step's commands the agent's variables. The admin may have withdrawn them since activation.
func applyEnvironment(s *step.Step, spec *nodes.Acting) error {
	if problems := spec.EnvProblems(s.Config); len(problems) > 0 {
		return fault.New(fault.Permission, problems[0].Code, "%s; %s", problems[0].Cause, problems[0].Fix)
	}
	if len(spec.Bound.Env) == 0 || len(spec.Commands(s.Config)) == 0 {
		return nil
	}
	env := map[string]string{}
	for _, variable := range spec.Bound.Env {
		// The command fills in the secrets itself. They are tried here, before a model is paid.
		switch value, err := s.Secrets.Expand(variable.Value); {
		case err != nil && s.Script == nil:
			return fault.New(fault.Fatal, nodes.CredentialInvalid, "%v", err)
		case strings.Contains(value, "\x00"):
			return fault.New(fault.Fatal, nodes.CredentialShapeInvalid, "the variable %s holds a NUL character, which no environment takes; encode its value", variable.Name)
		}
		env[variable.Name] = variable.Value
	}
	s.Config = s.Config.WithCommandEnv(env)
	return nil
}

// hiding returns grants that keep tools out of a kit, also if server.* is granted.
func hiding(tools []nodes.ToolRef) (grants []nodes.Grant) {
	for _, tool := range tools {
		never, _ := expr.CompileCondition("false") // a constant compiles
		grants = append(grants, nodes.Grant{ToolRef: tool, Terms: nodes.Terms{When: nodes.Condition{Condition: never}}})
	}
	return grants
}
