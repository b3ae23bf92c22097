package text

import (
	"bytes"

	"github.com/ladle-etl/ladle/loader"
)

// tidy rewrites cells in place. It comes last, since rows that are split again need
// their bytes as they were.
func (s *splitter) tidy() {
	s.cells = s.cells[:s.firstFreeCell()]
	for _, index := range s.escaped {
		if index < len(s.cells) {
			quoted := isQuoted(s.data, s.cells[index], s.quote)
			s.shorten(&s.cells[index], func(value []byte) int { return s.unescape(value, quoted) })
		}
	}
	if s.ascii || s.verbatim || len(s.rows) == 0 {
		return
	}
	text := s.data[s.rows[0].start:s.pos]
	if !s.keepSpaces && bytes.Contains(text, []byte(noBreakSpace)) {
		s.trimNoBreakSpaces()
	}
	if findCombining(text) < 0 {
		return
	}
	for i, cell := range s.cells {
		if cell != loader.NullSpan {
			s.shorten(&s.cells[i], compose)
		}
	}
}

func isQuoted(data []byte, cell loader.Span, quote string) bool {
	start := int(cell.Start) - len(quote)
	return start >= 0 && startsWith(data[start:], quote)
}

const noBreakSpace = "\u00a0"

// trimNoBreakSpaces drops them around unquoted values, where a web page left them.
// Kept, they would make a new member of a key that looks the same.
func (s *splitter) trimNoBreakSpaces() {
	const spaces = " \t" + noBreakSpace
	for i, cell := range s.cells {
		if cell == loader.NullSpan || isQuoted(s.data, cell, s.quote) {
			continue
		}
		rest := bytes.TrimLeft(s.data[cell.Start:cell.End], spaces)
		start := int(cell.End) - len(rest)
		s.cells[i] = spanOf(start, start+len(bytes.TrimRight(rest, spaces)))
	}
}

func (s *splitter) shorten(cell *loader.Span, edit func([]byte) int) {
	cell.End = cell.Start + uint32(shorten(s.data[cell.Start:cell.End], edit))
}

// shorten applies an edit that gives a value's new length. Spaces fill what is freed,
// so that the block stays valid text.
func shorten(value []byte, edit func([]byte) int) int {
	length := edit(value)
	for i := length; i < len(value); i++ {
		value[i] = ' '
	}
	return length
}

func (s syntax) unescape(value []byte, quoted bool) int {
	length, quote, escape := 0, firstByte(s.quote), firstByte(s.escape)
	for i := 0; i < len(value); {
		if c := value[i]; c != quote && c != escape {
			value[length], length, i = c, length+1, i+1
			continue
		}
		dropped, size := 0, 1
		if escaped := s.escapeLength(value[i:]); escaped > 0 {
			dropped, size = len(s.escape), escaped
		} else if quoted && startsWith(value[i:], s.quote) {
			dropped, size = len(s.quote), 2*len(s.quote)
		}
		length += copy(value[length:], value[i+dropped:i+size])
		i += size
	}
	return length
}
