package knowledge

import (
	"cmp"
	"context"
	"errors"
	"math"
	"strings"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"agentforge/shared/fault"
	"agentforge/shared/knowledge/bm25"
	"agentforge/shared/knowledge/passage"
	"agentforge/shared/store"
)

// The bounds of a search.
const (
	DefaultResults = 5
	MaxResults     = 20
	MaxQueryLength = 4000
)

// Found is a passage, and where it is from.
type Found struct {
	Source string `json:"source" doc:"The document's name."`
	passage.Passage
	Score float64 `json:"score" doc:"By BM25. It compares only the results of one search."`
}

// index is what a search needs of a dataset, as it was after some number of changes. It is never edited.
type index struct {
	changes  int
	segments []*bm25.Segment
	// sources and parts name the document and the part of each segment.
	sources, parts []string
}

// Search returns the passages that fit a query best. A limit of 0 means DefaultResults.
func (l *Library) Search(ctx context.Context, ref Ref, query string, limit int) ([]Found, error) {
	const attempts = 8
	if utf8.RuneCountInString(query) > MaxQueryLength {
		query = string([]rune(query)[:MaxQueryLength])
	}
	for range attempts {
		h, err := l.head(ctx, store.NewSession(l.table), ref)
		if err != nil {
			return nil, err
		}
		x, err := l.index(ctx, ref.partition(h), h.Changes)
		var found []Found
		if err == nil {
			found, err = l.fetch(ctx, ref.partition(h), x, bm25.Search(x.segments, query, min(cmp.Or(limit, DefaultResults), MaxResults)))
		}
		// A part is missing if its document has been replaced or removed since the head was read.
		if !errors.Is(err, store.ErrNotFound) {
			return found, err
		}
	}
	return nil, fault.New(fault.Transient, fault.ServiceUnavailable, "the dataset %s keeps changing during the search; try again", ref.Name)
}

// index reads only the segments that this process does not have yet.
func (l *Library) index(ctx context.Context, partition string, changes int) (*index, error) {
	old, cached := l.indexes.Get(partition)
	if cached && old.changes == changes {
		return old, nil
	}
	entries, _, err := store.List[entry](ctx, l.table, store.Query{Partition: partition, Prefix: documentPrefix})
	if err != nil {
		return nil, err
	}
	known := map[string]*bm25.Segment{}
	if cached {
		for i, part := range old.parts {
			known[part] = old.segments[i]
		}
	} else if err := l.readSegments(ctx, partition, known); err != nil {
		return nil, err
	}
	x := &index{changes: changes}
	for _, e := range entries {
		for number := range e.Parts {
			part := partName(e.ID, number)
			x.segments, x.sources, x.parts = append(x.segments, known[part]), append(x.sources, e.Name), append(x.parts, part)
		}
	}
	var reads errgroup.Group
	reads.SetLimit(atOnce)
	for i, part := range x.parts {
		if known[part] == nil {
			reads.Go(func() error {
				item, err := l.table.Get(ctx, store.Key{Partition: partition, Sort: indexPrefix + part})
				if err == nil {
					x.segments[i], err = segmentOf(item)
				}
				return err
			})
		}
	}
	if err := reads.Wait(); err != nil {
		return nil, err
	}
	l.indexes.Add(partition, x)
	return x, nil
}

func (l *Library) readSegments(ctx context.Context, partition string, into map[string]*bm25.Segment) error {
	for item, err := range store.Items(ctx, l.table, store.Query{Partition: partition, Prefix: indexPrefix}) {
		if err == nil {
			into[strings.TrimPrefix(item.Sort, indexPrefix)], err = segmentOf(item)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func segmentOf(item store.Item) (*bm25.Segment, error) {
	data, err := store.Decode[[]byte](item)
	if err != nil {
		return nil, err
	}
	return bm25.Read(*data)
}

func (l *Library) fetch(ctx context.Context, partition string, x *index, hits []bm25.Hit) ([]Found, error) {
	found, bySegment := make([]Found, len(hits)), map[int][]int{}
	for rank, hit := range hits {
		bySegment[hit.Segment] = append(bySegment[hit.Segment], rank)
	}
	var reads errgroup.Group
	for segment, ranks := range bySegment {
		reads.Go(func() error {
			passages, err := store.Read[[]passage.Passage](ctx, store.NewSession(l.table), store.Key{Partition: partition, Sort: textPrefix + x.parts[segment]})
			if passages == nil {
				return cmp.Or(err, store.ErrNotFound)
			}
			for _, rank := range ranks {
				found[rank] = Found{x.sources[segment], (*passages)[hits[rank].Text], math.Round(hits[rank].Score*1000) / 1000}
			}
			return nil
		})
	}
	return found, reads.Wait()
}
