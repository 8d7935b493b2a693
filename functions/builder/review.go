package builder

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"agentforge/shared/drafting/mend"
	"agentforge/shared/drafting/prompt"
	"agentforge/shared/finding"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/nodes"
	"agentforge/shared/runs"
	"agentforge/shared/workflow"
	"agentforge/shared/workspace"
)

// attempt is a reply, mended and checked.
type attempt struct {
	Name       string       `json:"name"`
	Definition string       `json:"definition"`
	Message    string       `json:"message"`
	Changes    []mend.Edit  `json:"changes"`
	Findings   finding.List `json:"findings"`
	// Problems are the findings that the model should put right.
	Problems finding.List `json:"problems"`
}

func (a attempt) isSound() bool { return a.Definition != "" && !a.Findings.HasErrors() }

func (a attempt) file() string { return cmp.Or(a.Name, "draft") + ".yaml" }

func (j *job) review(ctx context.Context, reply prompt.Reply) (attempt, error) {
	const longestMessage = 4000
	asks := prompt.AsksForSecret(reply.Message)
	if reply.Message = jsonvalue.Shorten(reply.Message, longestMessage); asks {
		reply.Message = ""
	}
	if reply.Definition != "" {
		return journalled(ctx, j.step, fmt.Sprint("check-", j.outcome.Repairs+1), runs.KindFunction, "mending and checking", func(ctx context.Context) (attempt, error) {
			return j.check(ctx, reply)
		})
	}
	report, at := finding.NewReport(), finding.Position{File: "reply", Line: 1, Column: 1}
	if asks {
		report.Error(at, "asks_for_secret", "the reply asks for a secret", "do without: tools get their credentials from the workspace")
	} else if reply.Message == "" {
		report.Error(at, "empty_reply", "the reply has no definition", "give one, in a fenced block marked yaml")
	}
	return attempt{Message: reply.Message, Findings: report.List(), Problems: report.List()}, nil
}

func (j *job) check(ctx context.Context, reply prompt.Reply) (checked attempt, err error) {
	order := mend.Job{Name: j.brief.Name}
	var known finding.List
	if j.brief.Definition != "" {
		order.Own = &workflow.Source{}
		if *order.Own, _, known, err = j.resolve(ctx, j.brief.Definition); err != nil {
			return checked, err
		}
	}
	if order.Reply, order.Config, _, err = j.resolve(ctx, reply.Definition); err != nil {
		return checked, err
	}
	order.Reply.Name = attempt{Name: order.Name}.file()
	if order.Taken, err = j.taken(ctx, order.Config); err != nil {
		return checked, err
	}
	mended := mend.Mend(order)
	checked = attempt{mended.Name, string(mended.Source.Text), reply.Message, mended.Changes, mended.Errors, mended.Errors}
	if len(mended.Errors) > 0 {
		return checked, nil
	}
	program, _, findings, err := j.shelf.Check(ctx, &mended.Source)
	checked.Findings = append(findings, j.unknownTools(program, findings)...).Sorted()
	for _, f := range checked.Findings {
		// What the user's own text was blocked by is not the model's to put right.
		inherited := slices.ContainsFunc(known, func(was finding.Finding) bool { return was.Rule == f.Rule && was.Node == f.Node })
		if f.Severity == finding.Error || f.Rule == unofferedTool || (f.BlocksActivation && !inherited) {
			checked.Problems = append(checked.Problems, f)
		}
	}
	return checked, err
}

// resolve returns a text with all that it names.
func (j *job) resolve(ctx context.Context, text string) (workflow.Source, *workspace.Config, finding.List, error) {
	source, err := j.shelf.Source(ctx, j.brief, text)
	if err != nil {
		return source, nil, nil, err
	}
	_, config, findings, err := j.shelf.Check(ctx, &source)
	return source, config, findings, err
}

// taken lists the names that mean something already. A saved workflow would hide an agent of its name from subflows.
func (j *job) taken(ctx context.Context, config *workspace.Config) ([]string, error) {
	workflows, agents, err := j.shelf.Contents(ctx)
	names := slices.Collect(maps.Keys(config.Budgets.Workflows))
	for _, entry := range append(workflows, agents...) {
		names = append(names, entry.Name)
	}
	for _, waiver := range config.Policy.Waivers {
		names = append(names, waiver.Workflow)
	}
	return names, err
}

const unofferedTool = "unoffered_tool"

// unknownTools finds the tools that a server did not list, which validation cannot know. The program may be nil.
func (j *job) unknownTools(program *workflow.Program, reported finding.List) finding.List {
	report := finding.NewReport()
	if program == nil {
		return nil
	}
	program.Each(func(node *workflow.Node) {
		for _, ref := range node.Tools() {
			offered := j.offeredBy(ref.Server)
			said := slices.ContainsFunc(reported, func(f finding.Finding) bool { return f.Rule == "unknown_tool" && f.Position == ref.At })
			if offered != nil && !said && ref.Name != nodes.AllTools && !slices.Contains(offered, ref.Name) {
				report.For(node.ID).Warn(ref.At, unofferedTool, fmt.Sprintf("%s does not offer a tool %q", ref.Server, ref.Name), finding.Suggest(ref.Name, offered))
			}
		}
	})
	return report.List()
}

// offeredBy is nil unless the server has listed its tools.
func (j *job) offeredBy(server string) (names []string) {
	for _, tool := range j.catalogue.Tools {
		if name, its := strings.CutPrefix(tool.Name, server+"."); its && server != workspace.KnowledgeServer && !slices.Contains(j.catalogue.Unreached, server) {
			names = append(names, name)
		}
	}
	return names
}
