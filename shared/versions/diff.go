package versions

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"agentforge/shared/document"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/workflow"
)

// Diff is how two versions differ.
type Diff struct {
	From    int          `json:"from"`
	To      int          `json:"to"`
	Changes []Difference `json:"changes"`
	Text    string       `json:"text" doc:"A unified diff of the definition, and of all that it names."`
}

// Difference is a change in what the versions say, whatever their comments and layout.
type Difference struct {
	Kind string `json:"kind" enum:"added,changed,removed"`
	Of   string `json:"of" enum:"node,edge,setting"`
	Name string `json:"name"`
}

// Diff compares two versions of a workflow.
func (s *Service) Diff(ctx context.Context, workspace, name string, from, to int) (*Diff, error) {
	var parts [2]map[Difference]string
	var texts [2]map[string]string
	for i, number := range []int{from, to} {
		version, err := s.Load(ctx, workspace, name, number)
		if err != nil {
			return nil, err
		}
		_, source, err := s.Get(ctx, workspace, name, number)
		if err != nil {
			return nil, err
		}
		parts[i], texts[i] = partsOf(version), map[string]string{}
		collectTexts(texts[i], "", name, source)
	}
	diff := &Diff{From: from, To: to, Changes: []Difference{}}
	for _, part := range slices.SortedFunc(keysOfBoth(parts[0], parts[1]), compareParts) {
		before, was := parts[0][part]
		after, is := parts[1][part]
		switch {
		case !was:
			part.Kind = "added"
		case !is:
			part.Kind = "removed"
		case before != after:
			part.Kind = "changed"
		default:
			continue
		}
		diff.Changes = append(diff.Changes, part)
	}
	for _, file := range slices.Sorted(keysOfBoth(texts[0], texts[1])) {
		diff.Text += udiff.Unified(fmt.Sprintf("%d/%s", from, file), fmt.Sprintf("%d/%s", to, file), texts[0][file], texts[1][file])
	}
	return diff, nil
}

func keysOfBoth[K comparable](a, b map[K]string) iter.Seq[K] {
	both := maps.Clone(a)
	maps.Copy(both, b)
	return maps.Keys(both)
}

func compareParts(a, b Difference) int {
	return cmp.Or(cmp.Compare(b.Of, a.Of), cmp.Compare(a.Name, b.Name))
}

// partsOf gives each setting, node and edge a text that is the same if it says the same.
func partsOf(version *Loaded) map[Difference]string {
	parts := map[Difference]string{{Of: "setting", Name: "the workspace's defaults"}: jsonvalue.Hash(version.Version.Defaults)}
	for key, value := range settingsOf(version.Workflow) {
		parts[Difference{Of: "setting", Name: key}] = jsonvalue.Hash(value)
	}
	for _, node := range version.Nodes {
		// Its essence has the nodes of the workflows that it runs, but not their limits, defaults or policy.
		said := []any{node.Essence()}
		node.Each(func(inner *workflow.Node) {
			for _, program := range inner.Runs() {
				said = append(said, settingsOf(program.Workflow))
			}
		})
		parts[Difference{Of: "node", Name: node.ID}] = jsonvalue.Hash(said)
	}
	for _, edge := range version.Graph.Edges {
		parts[Difference{Of: "edge", Name: fmt.Sprintf("%s.%s -> %s", edge.From.ID, edge.Port, edge.To.ID)}] = ""
	}
	return parts
}

// settingsOf returns what a workflow says beside its nodes and edges.
func settingsOf(flow *workflow.Workflow) map[string]any {
	settings := map[string]any{}
	if flow.Written == nil {
		return settings
	}
	for _, field := range flow.Written.Fields {
		if field.Key != "nodes" && field.Key != "edges" {
			settings[field.Key] = field.Value.Value()
		}
	}
	return settings
}

func collectTexts(into map[string]string, folder, name string, source workflow.Source) {
	into[folder+name] = string(document.ToUTF8(source.Text))
	for file, text := range source.FileTexts() {
		into[folder+"files/"+file] = text
	}
	for key, callee := range source.Workflows {
		collectTexts(into, folder+"workflows/"+key+"/", key, callee)
	}
	for key, agent := range source.Agents {
		collectTexts(into, folder+"agents/"+key+"/", key, agent.Source)
	}
	for key, template := range source.Templates {
		collectTexts(into, folder+"templates/"+key+"/", workflow.TemplateFile, template.Source)
	}
}
