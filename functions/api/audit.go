package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"agentforge/shared/audit"
	"agentforge/shared/auth"
	"agentforge/shared/versions"
	"agentforge/shared/workflow"
)

func (s server) addAudit() {
	const strict = "What would block activation is an error here."
	route(s, auth.Edit, huma.Operation{
		OperationID: "audit", Method: http.MethodPost, Path: "/audit", Summary: "Audit a definition without saving it", Description: bodyIsDefinition + " " + strict,
	}, func(ctx context.Context, caller auth.Principal, in *validateRequest) (*reply[audit.Verdict], error) {
		_, report, err := s.check(ctx, caller, in)
		return forActivation(report, err)
	})
	route(s, auth.View, huma.Operation{
		OperationID: "audit-version", Method: http.MethodGet, Path: "/workflows/{name}/versions/{n}/audit",
		Summary: "Audit a version against the workspace as it is now", Description: strict,
	}, func(ctx context.Context, caller auth.Principal, in *VersionPath) (*reply[audit.Verdict], error) {
		_, report, err := s.Versions.Audit(ctx, caller.Workspace, in.Name, in.Number)
		return forActivation(report, err)
	})
}

func forActivation(report audit.Verdict, err error) (*reply[audit.Verdict], error) {
	report.Findings = report.Findings.ForActivation()
	return ok(report, err)
}

func (s server) check(ctx context.Context, caller auth.Principal, in *validateRequest) (*workflow.Program, audit.Verdict, error) {
	source, configPath, err := in.read(caller, in.RawBody)
	if err != nil {
		return nil, audit.Verdict{}, err
	}
	program, _, report, err := s.Versions.Check(ctx, &versions.Draft{Workspace: caller.Workspace, ConfigPath: configPath, Source: source})
	return program, report, err
}
