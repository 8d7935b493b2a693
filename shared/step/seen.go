package step

import (
	"context"
	"slices"

	"agentforge/shared/runs"
	"agentforge/shared/seen"
	"agentforge/shared/store"
)

// TakeUnseen takes up to most of the keys, which are distinct, for this step alone, and returns them in order.
// Those that it took before a crash, a retry, a fork or another round of a loop are still its own, and count first.
// A scripted run has handled nothing for real, so it neither reads nor leaves a trace.
func (s *Step) TakeUnseen(ctx context.Context, keys []string, most int) ([]string, error) {
	if s.run.Scripted {
		return keys[:min(len(keys), most)], nil
	}
	lineage, err := s.env.Runs.Lineage(ctx, s.run)
	if err != nil {
		return nil, err
	}
	isOwn := func(first *seen.Sighting) bool {
		return first.Step == s.ID.Label() && slices.Contains(lineage, first.Run)
	}
	var taken, unseen []string
	for _, key := range keys {
		switch first, err := s.handle.Seen(ctx, s.run, s.sighting(key)); {
		case err != nil:
			return nil, err
		case first == nil:
			unseen = append(unseen, key)
		case isOwn(first) && len(taken) < most:
			taken = append(taken, key)
		}
	}
	for len(unseen) > 0 && len(taken) < most {
		batch := unseen[:min(len(unseen), most-len(taken), store.MaxWrites/2)]
		stand, err := s.see(ctx, batch)
		if err != nil {
			return nil, err
		}
		for _, first := range stand {
			if isOwn(first) {
				taken = append(taken, first.Key)
			}
		}
		unseen = unseen[len(batch):]
	}
	return slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return !slices.Contains(taken, key) }), nil
}

// see returns who has each key, once this step has asked for them. It is fenced, so a run that was stopped takes nothing.
func (s *Step) see(ctx context.Context, keys []string) ([]*seen.Sighting, error) {
	stand := make([]*seen.Sighting, len(keys))
	return stand, s.update(ctx, func(c *runs.Change) (err error) {
		for i, key := range keys {
			if stand[i], err = c.See(ctx, s.sighting(key)); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *Step) sighting(key string) seen.Sighting {
	around := ""
	for _, frame := range s.frames {
		if around += frame.Step.Node + "/"; frame.Callee != nil {
			around += frame.Callee.Key + "/"
		}
	}
	return seen.Sighting{Key: key, Node: around + s.ID.Node, Step: s.ID.Label()}
}
