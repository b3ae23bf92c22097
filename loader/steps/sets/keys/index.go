package keys

import (
	"bytes"
	"math/bits"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/steps/sets/spill"
)

// Absent is the number of a key that an index does not have.
const Absent = -1

// Index numbers records from zero as they come, and finds them by their keys. It holds
// no pointer per record, so the collector passes over it. The zero value is empty.
type Index struct {
	// A slot has 32 bits of a key's hash above its record's number plus one.
	slots   []uint64
	shift   uint8 // makes a position of a slot or a hash
	keys    int
	refs    []spill.Ref
	records spill.Arena
	hashes  []uint64
	touched uint64
}

// Len is the number of records.
func (x *Index) Len() int { return len(x.refs) }

// Size is the number of bytes in use.
func (x *Index) Size() int {
	const perSlots, perRef = 3 * 8, 8 // between a quarter and half of the slots are taken
	return x.keys*perSlots + len(x.refs)*perRef + x.records.Size()
}

// At gives a record.
func (x *Index) At(number int32) (key, value []byte) { return x.records.At(x.refs[number]) }

// Keep adds a record that is not to be found by its key.
func (x *Index) Keep(key, value []byte) int32 {
	x.refs = append(x.refs, x.records.Add(key, value))
	return int32(len(x.refs) - 1)
}

// Put gives the number of a key, after adding the record if the key is new.
func (x *Index) Put(key, value []byte) (number int32, isNew bool) {
	if 2*x.keys >= len(x.slots) {
		x.grow()
	}
	hash := xxh3.Hash(key)
	at, number := x.probe(key, hash)
	if number != Absent {
		return number, false
	}
	number = x.Keep(key, value)
	x.slots[at] = hash>>32<<32 | uint64(number+1)
	x.keys++
	return number, true
}

func (x *Index) number(key []byte) int32 {
	if x.keys == 0 {
		return Absent
	}
	_, number := x.probe(key, xxh3.Hash(key))
	return number
}

// probe gives the slot that has a key, or that would.
func (x *Index) probe(key []byte, hash uint64) (at int, number int32) {
	for at = int(hash >> x.shift); x.slots[at] != 0; at = (at + 1) & (len(x.slots) - 1) {
		if slot := x.slots[at]; (slot^hash)>>32 == 0 {
			if kept, _ := x.At(int32(slot) - 1); bytes.Equal(kept, key) {
				return at, int32(slot) - 1
			}
		}
	}
	return at, Absent
}

func (x *Index) grow() {
	old := x.slots
	x.slots = make([]uint64, max(2*len(old), 16))
	x.shift = uint8(bits.LeadingZeros64(uint64(len(x.slots) - 1)))
	for _, slot := range old {
		if slot != 0 {
			at := int(slot >> x.shift)
			for x.slots[at] != 0 {
				at = (at + 1) & (len(x.slots) - 1)
			}
			x.slots[at] = slot
		}
	}
}

// Find gives the number of each key, reusing the memory of numbers. A NULL key is Absent.
func (x *Index) Find(keys *loader.Vector, numbers []int32) []int32 {
	// Few enough keys that what is fetched for them stays in the nearest caches.
	const stride = 256
	if x.slots == nil {
		x.grow()
	}
	numbers = slices.Grow(numbers[:0], keys.Len())[:keys.Len()]
	for from := 0; from < len(numbers); from += stride {
		some := numbers[from:min(from+stride, len(numbers))]
		x.hashes = x.hashes[:0]
		for i := range some {
			key, _ := keys.At(from + i)
			x.hashes = append(x.hashes, xxh3.Hash(key))
		}
		x.fetch(some)
		for i, hash := range x.hashes {
			some[i] = Absent
			if key, ok := keys.At(from + i); ok {
				_, some[i] = x.probe(key, hash)
			}
		}
	}
	return numbers
}

// fetch brings into the cache what probing for the hashes will read. A probe waits for
// three reads, one after another; here each loop has many under way at once.
func (x *Index) fetch(likely []int32) {
	const cached = 16 << 10
	if x.keys < cached {
		return
	}
	var sum uint64
	for _, hash := range x.hashes {
		sum += x.slots[hash>>x.shift]
	}
	likely = likely[:0]
	for _, hash := range x.hashes {
		at := int(hash >> x.shift)
		for x.slots[at] != 0 && (x.slots[at]^hash)>>32 != 0 {
			at = (at + 1) & (len(x.slots) - 1)
		}
		if slot := x.slots[at]; slot != 0 {
			likely = append(likely, int32(slot)-1)
		}
	}
	for _, number := range likely {
		sum += uint64(x.refs[number])
	}
	for _, number := range likely {
		sum += uint64(x.records.Touch(x.refs[number]))
	}
	x.touched = sum
}

// Reset forgets the records, and keeps the memory for others.
func (x *Index) Reset() {
	clear(x.slots)
	x.records.Reset()
	x.keys, x.refs = 0, x.refs[:0]
}
