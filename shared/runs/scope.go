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
	Scope Scope  `json:"scope,omitempty" doc:"The items of maps and subflows that the step lies in: NODE.VISIT.INDEX or NODE.VISIT.flow for each, joined by /."`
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

// Frame is one item of a map or subflow.
type Frame struct {
	Step StepID
	Node *workflow.Node
	Item int
}

// ItemName is what a scope and a machine call the item.
func (f Frame) ItemName() string {
	if f.Node.Type == nodes.SubflowType {
		return flowItem
	}
	return strconv.Itoa(f.Item)
}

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
		if frame.Node == nil || frame.Node.Body == nil {
			return nil, nil
		}
		// What is no number makes another scope, which is refused below.
		frame.Step.Visit, _ = strconv.Atoi(part[1])
		frame.Item, _ = strconv.Atoi(part[2])
		frames, program, around = append(frames, frame), frame.Node.Body, frame.Scope()
	}
	if around != s {
		return nil, nil
	}
	return frames, program
}

// Label names the step's node as people do, without visits: workers[2], or summary/draft.
func (id StepID) Label() string {
	var label strings.Builder
	inMap := false
	for _, part := range append(id.Scope.parts(), [3]string{id.Node, "", flowItem}) {
		// A map's node goes by the map's id.
		if !inMap {
			label.WriteString("/" + part[0])
		}
		if inMap = part[2] != flowItem; inMap {
			label.WriteString("[" + part[2] + "]")
		}
	}
	return label.String()[1:]
}
