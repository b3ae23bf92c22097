package spill

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
)

const (
	wordSize = 8
	// fewEntries are sorted faster by insertion than by counting.
	fewEntries = 48
)

// run is as many records as are sorted in memory at once.
type run struct {
	records        Arena
	entries, spare []entry
	touched        byte
}

// entry stands for a record, with the eight bytes of its key that are being compared.
type entry struct {
	word uint64
	ref  Ref
}

// word gives eight bytes of a key as a number, with zeros past its end.
func word(key []byte, at int) uint64 {
	switch left := len(key) - at; {
	case left <= 0:
		return 0
	case cap(key)-at >= wordSize:
		past := uint(max(wordSize-left, 0)) * 8
		return binary.BigEndian.Uint64(key[at:at+wordSize]) >> past << past
	}
	var padded [wordSize]byte
	copy(padded[:], key[at:])
	return binary.BigEndian.Uint64(padded[:])
}

func (r *run) size() int {
	const entrySize = 16
	return r.records.Size() + 2*entrySize*len(r.entries)
}

func (r *run) reset() {
	r.records.Reset()
	r.entries = r.entries[:0]
}

func (r *run) sorted() *runCursor {
	r.spare = slices.Grow(r.spare[:0], len(r.entries))
	r.sort(r.entries, 0)
	return &runCursor{run: r}
}

// sort is a stable radix sort of entries whose keys agree before depth, and whose words start there.
func (r *run) sort(entries []entry, depth int) {
	for len(entries) > 1 {
		var differences uint64
		for _, e := range entries {
			differences |= e.word ^ entries[0].word
		}
		switch {
		case differences == 0:
			if depth += wordSize; !r.load(entries, depth) {
				return
			}
		case len(entries) <= fewEntries:
			r.sortFew(entries, depth)
			return
		default:
			entries = r.split(entries, depth, max(bits.Len64(differences)-8, 0))
		}
	}
}

// load takes the words at depth, and reports whether the keys go that far.
func (r *run) load(entries []entry, depth int) bool {
	if key, _ := r.records.At(entries[0].ref); len(key) <= depth {
		return false
	}
	r.touch(entries[:min(len(entries), touchAhead)])
	for i := range entries {
		key, _ := r.records.At(entries[i].ref)
		entries[i].word = word(key, depth)
	}
	return true
}

// split deals the entries by eight bits of their words, and sorts each part but the
// largest. It gives that one back, which keeps the calls shallow on any keys.
func (r *run) split(entries []entry, depth, shift int) (largest []entry) {
	var ends [256]int32
	for _, e := range entries {
		ends[byte(e.word>>shift)]++
	}
	var total int32
	for digit, count := range &ends {
		ends[digit], total = total, total+count
	}
	spare := r.spare[:len(entries)]
	for _, e := range entries {
		end := &ends[byte(e.word>>shift)]
		spare[*end] = e
		*end++
	}
	copy(entries, spare)
	var start int32
	for _, end := range &ends {
		part := entries[start:end]
		if start = end; len(part) > len(largest) {
			part, largest = largest, part
		}
		if len(part) > 1 {
			r.sort(part, depth)
		}
	}
	return largest
}

func (r *run) sortFew(entries []entry, depth int) {
	for i := 1; i < len(entries); i++ {
		e, at := entries[i], i
		for ; at > 0 && (e.word < entries[at-1].word || e.word == entries[at-1].word && r.isBefore(e, entries[at-1], depth)); at-- {
			entries[at] = entries[at-1]
		}
		entries[at] = e
	}
}

func (r *run) isBefore(a, b entry, depth int) bool {
	x, _ := r.records.At(a.ref)
	y, _ := r.records.At(b.ref)
	return bytes.Compare(x[depth:], y[depth:]) < 0
}

// touchAhead is how many records are fetched into the cache together.
const touchAhead = 64

func (r *run) touch(entries []entry) {
	var sum byte
	for _, e := range entries {
		sum += r.records.Touch(e.ref)
	}
	r.touched = sum
}

type runCursor struct {
	*run
	at int
}

func (c *runCursor) Next() (key, value []byte, ok bool) {
	if c.at == len(c.entries) {
		return nil, nil, false
	}
	if c.at%touchAhead == 0 {
		c.touch(c.entries[c.at:min(c.at+touchAhead, len(c.entries))])
	}
	key, value = c.records.At(c.entries[c.at].ref)
	c.at++
	return key, value, true
}
