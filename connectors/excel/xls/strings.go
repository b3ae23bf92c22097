package xls

import (
	"cmp"
	"slices"

	"github.com/ladle-etl/ladle/connectors/excel/book"
)

// Short texts are stored once, as long as there is room to remember them.
const (
	mostRemembered    = 1 << 15
	longestRemembered = 64
	countsSize        = 8 // the table starts with its numbers of uses and of strings
)

// stringTable is the record of a workbook's texts, and those that continue it.
type stringTable struct {
	first       []byte // the first record, which stays in memory until its counts are known
	tape        *book.Tape
	record      []byte // the one being filled
	known       map[string]uint32
	uses, count uint32
	units       []byte
	err         error
}

func newStringTable() *stringTable {
	return &stringTable{tape: book.NewTape(tapeMegabytes), record: make([]byte, countsSize, maxRecord), known: map[string]uint32{}}
}

// add gives the number of a text.
func (t *stringTable) add(text []byte) uint32 {
	t.uses++
	if index, found := t.known[string(text)]; found {
		return index
	}
	if len(t.known) < mostRemembered && len(text) <= longestRemembered {
		t.known[string(text)] = t.count
	}
	var length int
	t.units, length = appendUnits(t.units[:0], text)
	const headAndPair = 3 + 4
	if len(t.record)+headAndPair > maxRecord {
		t.flush()
	}
	t.record = le.AppendUint16(t.record, uint16(length))
	for flags, rest := t.units[0], t.units[1:]; ; t.flush() {
		size := min(len(rest), (maxRecord-len(t.record)-1)&^1)
		if flags == wideText && rest[size-1]&0xfc == 0xd8 {
			size -= 2 // the halves of a pair stay together
		}
		if t.record, rest = append(append(t.record, flags), rest[:size]...), rest[size:]; len(rest) == 0 {
			break
		}
	}
	t.count++
	return t.count - 1
}

func (t *stringTable) flush() {
	if t.first == nil {
		t.first = slices.Clone(t.record)
	} else {
		_, err := t.tape.Write(appendRecord(nil, recordContinue, nil, t.record...))
		t.err = cmp.Or(t.err, err)
	}
	t.record = t.record[:0]
}

// end gives the first record. The others are on the tape.
func (t *stringTable) end() []byte {
	t.flush()
	le.PutUint32(t.first, t.uses)
	le.PutUint32(t.first[4:], t.count)
	return appendRecord(nil, recordSST, nil, t.first...)
}
