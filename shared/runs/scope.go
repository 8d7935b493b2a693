package runs

import (
	"fmt"
	"strconv"
	"strings"

	"agentforge/shared/nodes"
	"agentforge/shared/workflow"
)

// StepID names one visit of a node. It comes from execution state, so a duplicate delivery has the same one.
type StepID struct {
	Scope Scope  `json:"scope,omitempty" doc:"The items of maps, subflows and agents' calls of workflows that the step lies in: NODE.VISIT.INDEX, NODE.VISIT.flow or NODE.VISIT.WORKFLOW-INDEX for each, joined by /."`
	Node  string `json:"node"`
	Visit int    `json:"visit"`
}

func (id StepID) String() string {
	return strings.TrimPrefix(fmt.Sprintf("%s/%s.%d", id.Scope, id.Node, id.Visit), "/")
}

// Prefix starts the names of the step's calls and waits, and of all that it runs.
func (id StepID) Prefix() string { return id.String() + "." }

// Scope is where in a run a step lies. It is empty at the top.
type Scope string

// flowItem names the one item of a subflow. Those of a map go by their indexes.
const flowItem = "flow"

// Frame is one item of a map or subflow, or an agent's call of a workflow.
type Frame struct {
	Step StepID
	Node *workflow.Node
	Item int
	// Callee is set for a call.
	Callee *workflow.Callee
}

// Program is what runs in the frame.
func (f Frame) Program() *workflow.Program {
	if f.Callee != nil {
		return f.Callee.Program
	}
	return f.Node.Body
}

// ItemName is what a scope and a machine call the item.
func (f Frame) ItemName() string {
	switch {
	case f.Callee != nil:
		return f.Callee.Key + "-" + strconv.Itoa(f.Item)
	case f.Node.Type == nodes.SubflowType:
		return flowItem
	}
	return strconv.Itoa(f.Item)
}

// splitItem reads an item's name. The key is empty but for a call.
func splitItem(name string) (key, index string) {
	dash := strings.LastIndex(name, "-")
	return name[:max(dash, 0)], name[dash+1:]
}

// Prefix starts the names of the item's steps, and of their calls and waits.
func (f Frame) Prefix() string { return string(f.Scope()) + "/" }

// Scope is the scope of the item's steps.
func (f Frame) Scope() Scope { return Scope(f.Step.Prefix() + f.ItemName()) }

// parts yields the node, the visit and the item of each frame, outermost first.
func (s Scope) parts() (parts [][3]string) {
	for part := range strings.FieldsFuncSeq(string(s), func(r rune) bool { return r == '/' }) {
		var fields [3]string
		copy(fields[:], strings.SplitN(part, ".", len(fields)))
		parts = append(parts, fields)
	}
	return parts
}

// Resolve returns the frames of the scope, outermost first, and the program that runs in it, or nil if there is no such scope.
func (s Scope) Resolve(program *workflow.Program) (frames []Frame, _ *workflow.Program) {
	var around Scope
	for _, part := range s.parts() {
		frame := Frame{Step: StepID{Scope: around, Node: part[0]}, Node: program.Node(part[0])}
		if frame.Node == nil {
			return nil, nil
		}
		key, index := splitItem(part[2])
		if frame.Callee = frame.Node.CalleeWithKey(key); frame.Program() == nil {
			return nil, nil
		}
		// What is no number makes another scope, which is refused below.
		frame.Step.Visit, _ = strconv.Atoi(part[1])
		frame.Item, _ = strconv.Atoi(index)
		frames, program, around = append(frames, frame), frame.Program(), frame.Scope()
	}
	if around != s {
		return nil, nil
	}
	return frames, program
}

// Label names the step's node as people do, without visits: workers[2], summary/draft, or ask/research[0]/draft.
func (id StepID) Label() string {
	var label strings.Builder
	inMap := false
	for _, part := range append(id.Scope.parts(), [3]string{id.Node, "", flowItem}) {
		// A map's node goes by the map's id.
		if !inMap {
			label.WriteString("/" + part[0])
		}
		key, index := splitItem(part[2])
		if inMap = key == "" && index != flowItem; key != "" {
			label.WriteString("/" + key)
		}
		if index != flowItem {
			label.WriteString("[" + index + "]")
		}
	}
	return label.String()[1:]
}
