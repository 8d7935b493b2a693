package audit

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"agentforge/shared/budget"
	"agentforge/shared/graph"
	"agentforge/shared/money"
	"agentforge/shared/nodes"
	"agentforge/shared/workflow"
)

// Cost is an estimate for one run.
type Cost struct {
	Expected  money.USD  `json:"expected_usd" doc:"For models, on the dearest path, with no loop taken."`
	WorstCase money.USD  `json:"worst_case_usd" doc:"For models, with every loop, retry, turn and item, if no limit stopped it."`
	Cap       *money.USD `json:"max_cost_usd,omitempty"`
	// AWS is at list prices, with no free tier.
	AWSExpected  money.USD  `json:"aws_expected_usd"`
	AWSWorstCase money.USD  `json:"aws_worst_case_usd"`
	Path         []string   `json:"path" doc:"The nodes of the dearest path."`
	Nodes        []NodeCost `json:"nodes"`
}

// NodeCost is the share of a node that asks a model. One with no price counts as nothing.
type NodeCost struct {
	Node       string    `json:"node"`
	Guardrail  string    `json:"guardrail,omitempty" doc:"Set if the model is the judge of this guardrail of the node."`
	Model      string    `json:"model"`
	Unpriced   bool      `json:"unpriced,omitempty"`
	Expected   money.USD `json:"expected_usd" doc:"For one visit."`
	MostVisits int64     `json:"most_visits"`
	WorstCase  money.USD `json:"worst_case_usd"`
}

// charge is in nano-dollars, as floats, since a worst case can pass any integer.
type charge struct{ models, aws float64 }

func (c charge) plus(other charge) charge { return charge{c.models + other.models, c.aws + other.aws} }
func (c charge) times(n float64) charge   { return charge{c.models * n, c.aws * n} }

func dollars(nanos float64) money.USD { return money.USD(math.Ceil(min(nanos, float64(money.Max)))) }

// estimate is the cost of a workflow, or of a visit of a node.
type estimate struct {
	expected, worst charge
	path            []string
}

func (a *auditor) checkCost() *Cost {
	cost := &Cost{Cap: a.Limits.MaxCost, Nodes: []NodeCost{}}
	whole := a.estimate(a.Program, 1, cost)
	cost.Expected, cost.WorstCase, cost.Path = dollars(whole.expected.models), dollars(whole.worst.models), whole.path
	cost.AWSExpected, cost.AWSWorstCase = dollars(whole.expected.aws+awsForRun), dollars(whole.worst.aws+awsForRun)
	check := func(limit money.USD, name string) {
		if cost.Expected > limit {
			a.report.Along(whole.path).Block(cmp.Or(a.Limits.At, a.At), overBudget,
				fmt.Sprintf("a run is expected to cost %s, above %s of %s: %s", cost.Expected, name, limit, arrows(whole.path)), lowerTheCost)
		}
	}
	if cost.Cap != nil {
		check(*cost.Cap, "its max_cost_usd")
	}
	for _, allowance := range budget.Allowances(a.config.Budgets, a.Name) {
		if allowance.Binds() {
			check(allowance.Monthly, "the monthly "+allowance.Account+" budget")
		}
	}
	return cost
}

const lowerTheCost = "raise the limit, choose a cheaper model, or say what a node really takes in expected_tokens"

// estimate prices a workflow that may be run so many times, and lists its nodes in cost.
func (a *auditor) estimate(program *workflow.Program, runs float64, cost *Cost) (whole estimate) {
	expected := make([]charge, len(program.Nodes))
	for i, node := range program.Nodes {
		visits := mostVisits(program, node)
		visit := a.estimateVisit(node, runs*visits, cost)
		// To end when its own budget does is how an agent loop is meant to work.
		if limit := node.Cap(); limit != nil && node.Type == nodes.AgentLoopType {
			visit.expected.models = min(visit.expected.models, float64(*limit))
		}
		a.checkCap(node, node.ID, node.Cap(), &visit.expected)
		expected[i], whole.worst = visit.expected, whole.worst.plus(visit.worst.times(visits))
	}
	path := dearestPath(program, expected)
	program.Plan.Each(func(node *graph.Node) {
		if node.Within(path) {
			whole.path, whole.expected = append(whole.path, node.ID), whole.expected.plus(expected[node.Index])
		}
	})
	return whole
}

// checkCap blocks what is expected to cost more than its own limit, if it has one, and counts it for no more.
func (a *auditor) checkCap(node *workflow.Node, what string, limit *money.USD, expected *charge) {
	if limit != nil && dollars(expected.models) > *limit {
		a.report.For(node.ID).Block(node.At, overBudget,
			fmt.Sprintf("%s is expected to cost %s, above its max_cost_usd of %s", what, dollars(expected.models), limit), lowerTheCost)
		expected.models = float64(*limit)
	}
}

// mostVisits adds where nested loops would multiply, since a retry node counts over the whole run.
func mostVisits(program *workflow.Program, node *workflow.Node) float64 {
	visits := 1.0
	for _, other := range program.Nodes {
		if retry, is := other.Spec.(*nodes.Retry); is && node.Flow.InLoop() && node.Flow.Follows(other.Flow) && other.Flow.Follows(node.Flow) {
			visits += float64(retry.MaxRetries)
		}
	}
	return visits
}

// dearestPath returns the nodes that run if each takes the port behind which the most is spent, and no loop goes round.
func dearestPath(program *workflow.Program, expected []charge) *bitset.BitSet {
	total := func(set *bitset.BitSet) (sum charge) {
		for index := range set.EachSet() {
			sum = sum.plus(expected[index])
		}
		return sum
	}
	ahead := map[*graph.Node]*bitset.BitSet{}
	var from func(*graph.Node) *bitset.BitSet
	from = func(node *graph.Node) *bitset.BitSet {
		if ahead[node] != nil {
			return ahead[node]
		}
		best := &bitset.BitSet{}
		for _, port := range program.Nodes[node.Index].Spec.Ports() {
			behind := &bitset.BitSet{}
			for _, edge := range node.Out {
				if edge.Port == port && !edge.Back && port != nodes.PortError {
					behind.InPlaceUnion(from(edge.To))
				}
			}
			if best.None() || total(behind).models > total(best).models {
				best = behind
			}
		}
		ahead[node] = best.Set(uint(node.Index))
		return best
	}
	start := slices.IndexFunc(program.Nodes, func(node *workflow.Node) bool { return len(node.Flow.In) == 0 })
	return from(program.Nodes[start].Flow)
}
