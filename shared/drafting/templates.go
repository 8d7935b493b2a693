package drafting

import (
	"context"
	"fmt"
	"strings"

	"agentforge/shared/drafting/prompt"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/templates"
)

// mostTemplates bounds how many packages one request loads.
const mostTemplates = 100

// Templates lists the published templates that make a node.
func (s Shelf) Templates(ctx context.Context) (found []prompt.Template, _ error) {
	registry := &templates.Registry{Table: s.saved.Table, Blobs: s.saved.Blobs, Now: s.saved.Now}
	releases, _, err := registry.Search(ctx, s.run.Workspace, templates.Search{Status: templates.Published}, "", mostTemplates)
	if err != nil {
		return nil, err
	}
	for _, release := range releases {
		if release.Kind == templates.WholeWorkflow {
			continue
		}
		p, err := registry.Resolve(ctx, s.run.Workspace, release.Name, release.Version)
		if err != nil {
			return nil, err
		}
		listed := prompt.Template{
			Entry: prompt.Entry{Name: p.Name + "@^" + p.Version, Description: p.Description},
			Kind:  p.Kind, OptionalTools: p.OptionalTools, Input: p.InputSchema, Output: p.OutputSchema,
		}
		for _, param := range p.Params {
			listed.Params = append(listed.Params, describeParam(param))
		}
		found = append(found, listed)
	}
	return found, nil
}

func describeParam(param templates.FormField) string {
	const longest = 200
	terms := []string{param.Type}
	if param.Options != nil {
		terms = []string{"one of " + jsonvalue.Text(param.Options)}
	}
	if param.Min != nil {
		terms = append(terms, fmt.Sprint("from ", *param.Min))
	}
	if param.Max != nil {
		terms = append(terms, fmt.Sprint("up to ", *param.Max))
	}
	terms = append(terms, "by default "+jsonvalue.Shorten(jsonvalue.Text(param.Default), longest))
	if param.Description != "" {
		terms = append(terms, jsonvalue.Shorten(strings.Join(strings.Fields(param.Description), " "), longest))
	}
	return fmt.Sprintf("%s (%s)", param.Name, strings.Join(terms, ", "))
}
