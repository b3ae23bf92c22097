package spill

// Arena holds records in memory, in chunks that never move. The zero value is empty.
type Arena struct {
	chunks [][]byte
	used   int // chunks in use; the others wait since a Reset
	size   int
}

// Ref locates a record in an arena. Later records have higher ones.
type Ref uint64

// Add copies a record in.
func (a *Arena) Add(key, value []byte) Ref {
	size := len(key) + len(value) + recordOverhead
	if a.used == 0 || len(a.chunks[a.used-1])+size > cap(a.chunks[a.used-1]) {
		a.grow(size)
	}
	chunk := &a.chunks[a.used-1]
	ref := Ref(a.used-1)<<32 | Ref(len(*chunk))
	*chunk = appendRecord(*chunk, key, value)
	return ref
}

func (a *Arena) grow(size int) {
	const least, most = 512, 1 << 20
	if a.used == len(a.chunks) {
		a.chunks = append(a.chunks, nil)
	}
	chunk := &a.chunks[a.used]
	if cap(*chunk) < size {
		*chunk = make([]byte, 0, max(size, min(max(a.size/2, least), most)))
	}
	*chunk, a.used, a.size = (*chunk)[:0], a.used+1, a.size+cap(*chunk)
}

// At gives a record, whose bytes may be changed in place.
func (a *Arena) At(ref Ref) (key, value []byte) {
	key, value, _ = cutRecord(a.chunks[ref>>32][uint32(ref):])
	return key, value
}

// Touch reads the start of a record and the line of memory after it. In a loop that does nothing
// else, many such reads are under way at once, which takes the place of a prefetch.
func (a *Arena) Touch(ref Ref) byte {
	const line = 64
	data := a.chunks[ref>>32][uint32(ref):]
	return data[0] + data[min(line, len(data)-1)]
}

// Size is the number of bytes in use.
func (a *Arena) Size() int { return a.size }

// Reset forgets the records, and keeps the memory for others.
func (a *Arena) Reset() { a.used, a.size = 0, 0 }
