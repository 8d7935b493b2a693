// Package knowledgetool offers each of a workspace's datasets as a tool that searches it.
package knowledgetool

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	"agentforge/shared/fault"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/knowledge"
	"agentforge/shared/tools/toolport"
	"agentforge/shared/workspace"
)

// Session implements toolport.Session.
type Session struct {
	Library   *knowledge.Library
	Workspace string
	Settings  map[string]workspace.Dataset
}

// Tools lists the datasets.
func (s Session) Tools(ctx context.Context) (tools []toolport.Tool, _ error) {
	schema := toolport.ObjectSchema(map[string]any{
		"query": map[string]any{"type": "string", "description": "The words to look for. They are matched, not understood, so try others if nothing fits."},
		"limit": map[string]any{
			"type": "integer", "minimum": 1, "maximum": knowledge.MaxResults,
			"description": fmt.Sprintf("The most passages to return; %d if left out.", knowledge.DefaultResults),
		},
	}, []string{"query"}, false)
	datasets, err := s.Library.List(ctx, s.Workspace)
	for _, dataset := range datasets {
		description := fmt.Sprintf("Searches the documents of %s, and returns the best passages with their sources.", dataset.Name)
		if about := cmp.Or(s.Settings[dataset.Name].Description, dataset.Description); about != "" {
			description += " What they hold: " + about
		}
		tools = append(tools, toolport.Tool{Name: dataset.Name, Description: description, Schema: schema})
	}
	return tools, err
}

// Call searches a dataset. The arguments have been checked against its schema.
func (s Session) Call(ctx context.Context, tool string, arguments map[string]any, _ string) (toolport.Result, error) {
	limit, _ := strconv.ParseFloat(jsonvalue.Text(arguments["limit"]), 64) // 0 if there is none
	found, err := s.Library.Search(ctx, knowledge.Ref{Workspace: s.Workspace, Name: tool}, jsonvalue.Text(arguments["query"]), int(limit))
	if fault.Is(err, "not_found") {
		return toolport.Result{}, fault.New(fault.Fatal, "tool_not_found", "%v", err)
	}
	return toolport.Result{Text: jsonvalue.Text(map[string]any{"results": found})}, err
}
