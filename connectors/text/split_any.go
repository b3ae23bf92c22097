package text

import (
	"bytes"
	"unicode/utf8"

	"github.com/ladle-etl/ladle/loader"
)

// splitAny is splitSimple for any syntax.
func (s *splitter) splitAny() (open int) {
	pos := s.pos
	for breaks, more := int64(0), true; more; {
		cell, end, inside := s.anyField(pos, s.line+breaks, len(s.cells))
		if end < 0 {
			break
		}
		if s.cells, breaks = append(s.cells, cell), breaks+inside; !isLineEnd(s.data[end]) {
			pos = end + len(s.separator)
			continue
		}
		pos = s.afterLineEnd(end)
		s.cells, more = s.endRow(s.cells, pos, breaks)
		breaks = 0
	}
	return pos
}

func (s *splitter) afterLineEnd(end int) int {
	if s.markAt(end, "\r\n") {
		return end + 2
	}
	return end + 1
}

// splitRecords takes rows of one cell from a file that has a length for them, and no line ends.
func (s *splitter) splitRecords() (open int) {
	limit := s.limit
	if s.final {
		limit = s.pos + len(bytes.TrimRight(s.data[s.pos:limit], "\r\n"))
	}
	for more := true; more; {
		size, count := runePrefix(s.data[s.pos:limit], s.recordLength)
		end := s.pos + size
		if s.final && count == 0 {
			s.pos = s.limit
		}
		// The last character of a block may be half of one.
		if count == 0 || !s.final && limit-end < utf8.UTFMax {
			break
		}
		s.cells, more = s.endRow(append(s.cells, spanOf(s.pos, end)), end, 0)
	}
	return s.pos
}

// runePrefix gives the bytes of the first characters of text, and how many of those wanted it has.
func runePrefix(text []byte, wanted int) (size, count int) {
	for ; size < len(text); size++ {
		if utf8.RuneStart(text[size]) {
			if count == wanted {
				break
			}
			count++
		}
	}
	return size, count
}

// flaw is a field whose quotes make no sense.
type flaw struct {
	at    int
	fault *loader.Error
}

// takeMalformed makes a row of the text up to the end of the line in which a flaw lies,
// so that reading can go on below it. It reports whether there is room for more.
func (s *splitter) takeMalformed() bool {
	found := s.flaw
	if s.flaw = (flaw{}); found.fault == nil {
		return false
	}
	ahead := bytes.IndexAny(s.data[found.at:s.limit], "\r\n")
	if ahead < 0 {
		return false
	}
	end, first := found.at+ahead, int(s.firstFreeCell())
	s.forgetEscapes(first)
	more, rows := false, len(s.rows)
	s.faults[s.line] = found.fault
	s.cells, more = s.endRow(append(s.cells[:first], spanOf(s.pos, end)), s.afterLineEnd(end), countLineEnds(s.data[s.pos:end]))
	if len(s.rows) > rows {
		s.rows[rows].malformed = true
	}
	return more
}
