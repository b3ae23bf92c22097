package keys

import (
	"bytes"
	"encoding/binary"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/convert"
)

// Respelt finds, for a key that matches none, one that is only spelt in another way, as 007
// is beside 7. While neither has a type, nothing tells whether they are one number or two codes.
type Respelt struct {
	open        []bool // for each part, whether it has no type on either side
	looks       *convert.Looks
	budget      int
	known       Index // keys by their gists
	gist, value []byte
}

// NewRespelt gives nil if every part has a type. Past its budget it learns no more keys.
func NewRespelt(firsts, seconds []*Part, budget int) *Respelt {
	r := &Respelt{open: make([]bool, len(firsts)), budget: budget}
	for i := range firsts {
		if r.open[i] = convert.Claimed(&firsts[i].Field) == loader.Untyped && convert.Claimed(&seconds[i].Field) == loader.Untyped; r.open[i] {
			r.looks = convert.NewLooks(firsts[i].Field)
		}
	}
	if r.looks == nil {
		return nil
	}
	return r
}

// Add learns a key of an Equality. One that is its own gist need not be kept if Find will be given it.
func (r *Respelt) Add(key []byte, keptElsewhere bool) {
	if r.known.Size() < r.budget {
		if gist := r.gistOf(key); !keptElsewhere || !bytes.Equal(gist, key) {
			r.known.Put(gist, key)
		}
	}
}

// Find gives the first part in which a key that matches none is spelt otherwise than a known one. elsewhere may be nil.
func (r *Respelt) Find(key []byte, elsewhere *Index) (part int, own, other []byte, found bool) {
	gist := r.gistOf(key)
	twin := gist
	if at := r.known.number(gist); at != Absent {
		_, twin = r.known.At(at)
	} else if elsewhere == nil || bytes.Equal(gist, key) || elsewhere.number(gist) == Absent {
		return 0, nil, nil, false
	}
	for part := range r.open {
		own, key = cutValue(key)
		if other, twin = cutValue(twin); !bytes.Equal(own, other) {
			return part, own, other, true
		}
	}
	return 0, nil, nil, false
}

func (r *Respelt) gistOf(key []byte) []byte {
	r.gist = r.gist[:0]
	for _, open := range r.open {
		value, rest := cutValue(key)
		if open && len(value) > 0 {
			r.value = r.looks.AppendGist(r.value[:0], value)
			r.gist = append(binary.AppendUvarint(r.gist, uint64(len(r.value))+1), r.value...)
		} else {
			r.gist = append(r.gist, key[:len(key)-len(rest)]...)
		}
		key = rest
	}
	return r.gist
}

// cutValue takes the first of the values that spill.AppendValues wrote.
func cutValue(values []byte) (value, rest []byte) {
	size, width := binary.Uvarint(values)
	end := width + max(int(size)-1, 0)
	return values[width:end], values[end:]
}
