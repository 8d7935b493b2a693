package ways

import (
	"fmt"
	"maps"

	"github.com/bits-and-blooms/bitset"

	"agentforge/shared/workflow"
)

type factKind int

const (
	// untrusted: the part of a node's output with a name, or with no node of the context, is untrusted and unseen.
	untrusted factKind = iota
	// wasUntrusted: a node's output once was. An approval of that output says nothing of the next.
	wasUntrusted
	// given and returned: the workflow's input is untrusted; its output is.
	given
	returned
	// carried: a node's untrusted output is on a channel. With no node it is an output that has since been replaced.
	carried
	// remarked: on the way to a channel, an evaluator has said something untrusted.
	remarked
	// fedBack: a node will be shown untrusted feedback. With no node, all of them will.
	fedBack
	// steered: a node has chosen its port by untrusted data. With no node, the run was started by it.
	steered
	// lacks: the way has passed no approval, or no evidence with a name. Its route is kept on each channel.
	lacks
	route
)

// fact is something that may be so in a state.
type fact struct {
	kind    factKind
	node    *workflow.Node
	channel *channel
	name    string
}

// facts gives each fact an example of how it comes about.
type facts map[fact]*Trail

// set removes the fact if there is no trail.
func (f facts) set(key fact, trail *Trail) {
	if trail == nil {
		delete(f, key)
	} else {
		f[key] = trail
	}
}

// add keeps the example that there is.
func (f facts) add(key fact, trail *Trail) {
	if trail != nil && f[key] == nil {
		f[key] = trail
	}
}

// state is all the runs that have the same edges live at some point.
type state struct {
	// marks are so in each of those runs, and facts in some.
	marks bitset.BitSet
	facts facts
}

func (s *search) clone(original *state) *state {
	const ofItself = 20
	s.work -= ofItself + len(original.facts)
	return &state{*original.marks.Clone(), maps.Clone(original.facts)}
}

// states is a set, in the order in which they were found, so that findings are the same each time.
type states struct {
	list  []*state
	index map[string]*state
}

// add takes the state over. It returns the one that now stands for it, and whether that says more than before.
func (s *states) add(next *state) (*state, bool) {
	key := fmt.Sprint(next.marks.AppendTo(nil))
	known := s.index[key]
	if known == nil {
		if s.index == nil {
			s.index = map[string]*state{}
		}
		s.list, s.index[key] = append(s.list, next), next
		return next, true
	}
	before := len(known.facts)
	for key, trail := range next.facts {
		known.facts.add(key, trail)
	}
	return known, len(known.facts) > before
}
