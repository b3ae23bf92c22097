package sets

import (
	"bytes"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/steps/sets/keys"
	"github.com/ladle-etl/ladle/loader/steps/sets/spill"
)

// A partner is a row of the second input as bytes: its ordinal, its place, and the values that are wanted.

// keeping says which of the partners with one key are of use.
type keeping uint8

const (
	keepAll keeping = iota
	keepFirst
	keepLast
	keepTwoThatDiffer
)

// matches gives the partners of a batch's rows. It is asked about each row in turn, until
// that has no more. A partner lasts until the next call.
type matches interface {
	next(row int) (partner []byte, ok bool)
}

// partners holds some of the second input in memory.
type partners struct {
	store   *spill.Store
	budget  int
	keeping keeping
	index   keys.Index
	links   []link // for each record, once any key has two
	pending []int32
}

// link chains the records of one key. Zero is none, as the first record follows no other.
type link struct{ next, last int32 }

func (p *partners) isFull() bool {
	const linkSize = 8
	return p.index.Size()+linkSize*cap(p.links) > p.budget/4*3
}

func (p *partners) add(key, partner []byte) {
	first, isNew := p.index.Put(key, partner)
	if isNew || p.keeping == keepFirst {
		return
	}
	p.links = append(p.links, make([]link, p.index.Len()+1-len(p.links))...)
	head := &p.links[first]
	if _, kept := p.index.At(first); p.keeping == keepTwoThatDiffer && (head.next != 0 || sameValues(p.store, kept, partner)) {
		p.links = p.links[:p.index.Len()]
		return
	}
	added := p.index.Keep(key, partner)
	if head.last == 0 || p.keeping == keepLast {
		head.next = added
	} else {
		p.links[head.last].next = added
	}
	head.last = added
}

func partnerValues(store *spill.Store, partner []byte) (loader.Place, []byte) {
	return store.CutPlace(partner[spill.OrdinalSize:])
}

func sameValues(store *spill.Store, a, b []byte) bool {
	_, x := partnerValues(store, a)
	_, y := partnerValues(store, b)
	return bytes.Equal(x, y)
}

func (p *partners) reset() {
	p.index.Reset()
	p.links = p.links[:0]
}

// match finds the partners for a batch with these keys.
func (p *partners) match(keys *loader.Vector) matches {
	p.pending = p.index.Find(keys, p.pending)
	return p
}

func (p *partners) next(row int) (partner []byte, ok bool) {
	at := p.pending[row]
	if at == keys.Absent {
		return nil, false
	}
	if p.pending[row] = keys.Absent; int(at) < len(p.links) && p.links[at].next != 0 {
		p.pending[row] = p.links[at].next
	}
	_, partner = p.index.At(at)
	return partner, true
}

// matchPile gives a tape of answers for each part of the pile that fits in memory.
func (p *partners) matchPile(asking, pile *spill.Tape) (answers []*spill.Tape) {
	cursor := pile.Drain()
	for more := !asking.IsEmpty() && !pile.IsEmpty(); more; {
		p.reset()
		for more && (p.index.Len() == 0 || !p.isFull()) {
			var key, partner []byte
			if key, partner, more = cursor.Next(); more {
				p.add(key, partner)
			}
		}
		answers = append(answers, p.answer(asking.Read()))
	}
	return answers
}

// answer files each partner in memory under the ordinals of the rows that ask for it.
func (p *partners) answer(asking spill.Cursor) *spill.Tape {
	// Few enough that the partners found are still in the cache when they are copied.
	const atOnce = 256
	answers := p.store.NewTape()
	var keys, ordinals loader.Vector
	for more := true; more; {
		keys.Data, keys.Spans, ordinals.Data, ordinals.Spans = keys.Data[:0], keys.Spans[:0], ordinals.Data[:0], ordinals.Spans[:0]
		for more && keys.Len() < atOnce && len(keys.Data) < loader.BatchBytes {
			var key, ordinal []byte
			if key, ordinal, more = asking.Next(); more {
				keys.Append(key)
				ordinals.Append(ordinal)
			}
		}
		found := p.match(&keys)
		for row := 0; row < keys.Len() && !p.store.Stopped(); row++ {
			ordinal, _ := ordinals.At(row)
			for partner, ok := found.next(row); ok; partner, ok = found.next(row) {
				answers.Add(ordinal, partner)
			}
		}
	}
	answers.End()
	return answers
}

// spilledMatches reads partners that are filed under the ordinals of their rows.
type spilledMatches struct {
	cursor           spill.Cursor
	first            spill.Ordinal // of the batch
	ordinal, partner []byte
	ahead            bool
}

func (s *spilledMatches) next(row int) (partner []byte, ok bool) {
	if !s.ahead {
		s.ordinal, s.partner, s.ahead = s.cursor.Next()
	}
	if !s.ahead || spill.OrdinalOf(s.ordinal) != s.first+spill.Ordinal(row) {
		return nil, false
	}
	s.ahead = false
	return s.partner, true
}
