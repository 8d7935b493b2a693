package api

import (
	"context"
	"net/http"

	"agentforge/shared/auth"
	"agentforge/shared/workflow"
	"agentforge/statemachines/compiler"
)

// addDrawings adds the other forms of a definition: its graph and its machine.
func (s server) addDrawings() {
	route(s, auth.Edit, ofDefinition("draw", "/graph", "Get a definition's graph, without saving it"),
		func(ctx context.Context, caller auth.Principal, in *validateRequest) (*reply[workflow.Drawing], error) {
			program, err := s.valid(ctx, caller, in)
			if err != nil {
				return nil, err
			}
			return ok(program.Drawing(), nil)
		})
	route(s, auth.Edit, ofDefinition("compile", "/compile", "Get a definition's Step Functions definition (ASL), without saving it"),
		func(ctx context.Context, caller auth.Principal, in *validateRequest) (*reply[any], error) {
			program, err := s.valid(ctx, caller, in)
			if err != nil {
				return nil, err
			}
			machine, err := compiler.Compile(program, compiler.Placeholder)
			if err != nil {
				return nil, err
			}
			return ok[any](machine.Definition, nil)
		})
	route(s, auth.View, operation("draw-version", http.MethodGet, "/workflows/{name}/versions/{n}/graph", "Get a version's graph and the schema of its input"),
		func(ctx context.Context, caller auth.Principal, in *VersionPath) (*reply[workflow.Drawing], error) {
			version, err := s.Versions.Load(ctx, caller.Workspace, in.Name, in.Number)
			if err != nil {
				return nil, err
			}
			return ok(version.Drawing(), nil)
		})
}

// valid returns the request's program, or what keeps it from being one.
func (s server) valid(ctx context.Context, caller auth.Principal, in *validateRequest) (*workflow.Program, error) {
	program, verdict, err := s.check(ctx, caller, in)
	if err == nil && program == nil {
		err = verdict.Findings.Err()
	}
	return program, err
}
