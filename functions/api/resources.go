package api

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"agentforge/functions/api/wire"
	"agentforge/shared/auth"
	"agentforge/shared/budget"
	"agentforge/shared/files"
	"agentforge/shared/files/pdfpages"
	"agentforge/shared/invoke"
	"agentforge/shared/runs"
	"agentforge/shared/tools/toolport"
	"agentforge/shared/workspace"
)

func (s server) addResources() {
	uploads := s.Runs.Files()
	uploads.CountPages = pdfpages.Count
	route(s, auth.TakePart, huma.Operation{
		OperationID: "upload-file", Method: http.MethodPost, Path: "/files", DefaultStatus: http.StatusCreated, Summary: "Upload a file",
		Description: "The body is the file, or a form with one. Its id is the value of an input field with format: file.",
	}, func(ctx context.Context, caller auth.Principal, in *uploadRequest) (*reply[*files.File], error) {
		name, data := in.file()
		if err := s.screenUpload(ctx, caller, data); err != nil {
			return nil, err
		}
		return ok(uploads.Put(ctx, caller.Workspace, cmp.Or(in.Name, name, "file"), data))
	})
	route(s, auth.TakePart, huma.Operation{
		OperationID: "join-files", Method: http.MethodPost, Path: "/files/joined", DefaultStatus: http.StatusCreated,
		Summary: "Join uploaded parts into a file that is too large for one request",
	}, func(ctx context.Context, caller auth.Principal, in *struct{ Body wire.JoinFiles }) (*reply[*files.File], error) {
		return ok(uploads.Join(ctx, caller.Workspace, cmp.Or(in.Body.Name, "file"), in.Body.Parts))
	})
	route(s, auth.View, huma.Operation{
		OperationID: "get-file", Method: http.MethodGet, Path: "/files/{file_id}", Summary: "Describe a file",
	}, func(ctx context.Context, caller auth.Principal, in *filePath) (*reply[*files.File], error) {
		return ok(uploads.Stat(ctx, caller.Workspace, in.ID))
	})
	route(s, auth.Edit, huma.Operation{
		OperationID: "test-tools", Method: http.MethodPost, Path: "/tools/test", Summary: "Test the connection to tool servers, and list their tools",
	}, s.testTools)
	route(s, auth.View, huma.Operation{OperationID: "list-budgets", Method: http.MethodGet, Path: "/budgets", Summary: "See this month's budgets"}, s.listBudgets)
}

type filePath struct {
	ID string `path:"file_id" maxLength:"200"`
}

// ConfigHeader names the workspace file that a request is about.
type ConfigHeader struct {
	Config string `header:"Agentforge-Config" doc:"Owners of an embedded runtime's default workspace only: the path of the workspace file, percent-encoded."`
}

func (s server) config(ctx context.Context, caller auth.Principal, header ConfigHeader) (config *workspace.Config, path string, err error) {
	if path, err = ownersHeader(caller, wire.ConfigHeader, header.Config); err == nil {
		config, err = s.Versions.Registry.Config(ctx, caller.Workspace, path)
	}
	return config, path, err
}

type testToolsRequest struct {
	ConfigHeader
	Body *wire.TestTools
}

func (s server) testTools(ctx context.Context, caller auth.Principal, in *testToolsRequest) (*reply[wire.List[toolport.Report]], error) {
	_, path, err := s.config(ctx, caller, in.ConfigHeader)
	if err != nil {
		return nil, err
	}
	payload, err := json.Marshal(toolport.Probe{
		Op: toolport.ProbeOp, Workspace: caller.Workspace, ConfigPath: path, Servers: cmp.Or(in.Body, &wire.TestTools{}).Servers,
		Seconds: min(s.MaxWait-time.Second, time.Minute).Seconds(),
	})
	if err != nil {
		return nil, err
	}
	response, err := s.Functions.Invoke(ctx, invoke.Target{Function: s.ToolFunction}, payload)
	var reports []toolport.Report
	if err == nil {
		err = json.Unmarshal(response, &reports)
	}
	return page(reports, "", err)
}

func (s server) listBudgets(ctx context.Context, caller auth.Principal, in *ConfigHeader) (*reply[wire.List[runs.MonthView]], error) {
	config, _, err := s.config(ctx, caller, *in)
	if err != nil {
		return nil, err
	}
	allowances := budget.Allowances(workspace.Budgets{Workspace: config.Budgets.Workspace}, "")
	for _, name := range slices.Sorted(maps.Keys(config.Budgets.Workflows)) {
		allowances = append(allowances, budget.Allowances(workspace.Budgets{Workflows: config.Budgets.Workflows}, name)...)
	}
	months, err := s.Runs.Months(ctx, caller.Workspace, allowances)
	return page(months, "", err)
}
