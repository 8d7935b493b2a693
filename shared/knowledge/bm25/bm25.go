// Package bm25 ranks texts for a query by Okapi BM25. Texts are indexed in segments that
// never change, and are weighed against each other only when they are searched.
package bm25

import (
	"cmp"
	"encoding/binary"
	"errors"
	"hash/fnv"
	"math"
	"slices"
)

// MaxTexts is the most that one segment holds.
const MaxTexts = 256

// The usual parameters: how soon repeats of a term stop counting, and how much a long text is marked down.
const k1, b = 1.2, 0.75

// posting says how often a term is in a text: 40 bits of the term's hash, 8 for the text, 8 for the count.
type posting uint64

func firstOf(term string) posting {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(term)) // a hash takes all
	sum := hash.Sum64()
	return posting((sum^sum>>40)&(1<<40-1)) << 16
}

func (p posting) text() int  { return int(p >> 8 & 0xff) }
func (p posting) count() int { return int(p & 0xff) }

// Segment is the index of some texts. It is stored as its bytes.
type Segment struct {
	postings []posting // sorted
	lengths  []int
}

// Indexer makes segments. The zero value is ready.
type Indexer struct{ stems map[string]string }

// Index returns the bytes of the segment for up to MaxTexts texts.
func (x *Indexer) Index(texts []string) (data []byte) {
	if x.stems == nil {
		x.stems = map[string]string{}
	}
	var postings []posting
	for i, text := range texts {
		counts := map[posting]int{}
		for _, term := range termsOf(text, x.stems) {
			counts[firstOf(term)]++
		}
		for first, count := range counts {
			postings = append(postings, first|posting(i<<8|min(count, 0xff)))
		}
	}
	slices.Sort(postings)
	var previous posting
	for _, p := range postings {
		data, previous = binary.AppendUvarint(data, uint64(p-previous)), p
	}
	return data
}

// Read returns the segment that Index wrote.
func Read(data []byte) (*Segment, error) {
	s := &Segment{}
	for p := posting(0); len(data) > 0; {
		step, size := binary.Uvarint(data)
		if size <= 0 {
			return nil, errors.New("the index is damaged")
		}
		p, data = p+posting(step), data[size:]
		s.lengths = append(s.lengths, make([]int, max(0, p.text()+1-len(s.lengths)))...)
		s.lengths[p.text()] += p.count()
		s.postings = append(s.postings, p)
	}
	return s, nil
}

func (s *Segment) find(first posting) []posting {
	from, _ := slices.BinarySearch(s.postings, first)
	size, _ := slices.BinarySearch(s.postings[from:], first+1<<16)
	return s.postings[from : from+size]
}

// Hit is a text that has a term of the query.
type Hit struct {
	Segment, Text int
	Score         float64
}

// Search returns the best hits first, and equal ones in their order.
func Search(segments []*Segment, query string, limit int) (hits []Hit) {
	var texts, length float64
	for _, s := range segments {
		for _, each := range s.lengths {
			texts, length = texts+1, length+float64(each)
		}
	}
	scores, found := map[[2]int]float64{}, make([][]posting, len(segments))
	for _, term := range queryTerms(query) {
		first, having := firstOf(term), 0.0
		for i, s := range segments {
			found[i] = s.find(first)
			having += float64(len(found[i]))
		}
		rarity := math.Log(1 + (texts-having+0.5)/(having+0.5))
		for i, postings := range found {
			for _, p := range postings {
				count, relativeLength := float64(p.count()), float64(segments[i].lengths[p.text()])*texts/length
				scores[[2]int{i, p.text()}] += rarity * count * (k1 + 1) / (count + k1*(1-b+b*relativeLength))
			}
		}
	}
	for at, score := range scores {
		hits = append(hits, Hit{at[0], at[1], score})
	}
	slices.SortFunc(hits, func(x, y Hit) int { return cmp.Or(cmp.Compare(y.Score, x.Score), x.Segment-y.Segment, x.Text-y.Text) })
	return hits[:min(len(hits), limit)]
}
