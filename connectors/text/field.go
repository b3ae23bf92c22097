package text

import (
	"bytes"

	"github.com/ladle-etl/ladle/loader"
)

const quoteHint = "A quote inside a quoted field is written twice, or after the option escape. If quotes mean nothing in this file, set the option quote to none."

// spanOf gives NULL for an empty field.
func spanOf(start, end int) loader.Span {
	if start == end {
		return loader.NullSpan
	}
	return loader.Span{Start: uint32(start), End: uint32(end)}
}

func isSpace(c byte) bool   { return c == ' ' || c == '\t' }
func isLineEnd(c byte) bool { return c == '\n' || c == '\r' }

// markAt reports whether a mark stands at pos.
func (s *splitter) markAt(pos int, mark string) bool { return startsWith(s.data[pos:s.limit], mark) }

func (s *splitter) endsField(pos int) bool {
	return isLineEnd(s.data[pos]) || s.markAt(pos, s.separator)
}

func (s *splitter) skipSpaces(pos int) int {
	for pos < s.limit && isSpace(s.data[pos]) && !s.markAt(pos, s.separator) {
		pos++
	}
	return pos
}

// trim gives an unquoted field. Where spaces are kept, a line of nothing else is still blank.
func (s *splitter) trim(start, end int) loader.Span {
	from, to := start, end
	for from < to && isSpace(s.data[from]) {
		from++
	}
	if s.keepSpaces && (from < to || start != s.pos || !isLineEnd(s.data[end])) {
		return spanOf(start, end)
	}
	for to > from && isSpace(s.data[to-1]) {
		to--
	}
	return spanOf(from, to)
}

// anyField reads a field that starts at pos on the given line and will be the cell of
// that index. It gives the position of what ends it and the line breaks inside it, or
// a negative position if the field is malformed or goes on in the next block.
func (s *splitter) anyField(pos int, line int64, index int) (cell loader.Span, end int, breaks int64) {
	if start := s.skipSpaces(pos); s.markAt(start, s.quote) {
		return s.quotedField(start+len(s.quote), line, index)
	}
	data, escaped := s.data[:s.limit], false
	for end = pos; end < len(data); end++ {
		if !s.stops[data[end]] {
			continue
		}
		if s.endsField(end) {
			if escaped {
				s.escaped, breaks = append(s.escaped, index), countLineEnds(data[pos:end])
			}
			return s.trim(pos, end), end, breaks
		}
		if size := s.escapeAt(end); size > 0 {
			end, escaped = end+size-1, true
		}
	}
	return cell, -1, 0
}

// escapeAt gives the length of an escape at pos with what it protects, or zero.
func (s *splitter) escapeAt(pos int) int {
	end := s.limit
	if s.final { // the last line end is not the file's own
		end--
	}
	return s.escapeLength(s.data[pos:max(pos, end)])
}

func (s syntax) escapeLength(text []byte) int {
	if !startsWith(text, s.escape) {
		return 0
	}
	for _, mark := range [...]string{s.escape, s.quote, s.separator, "\r\n", "\n", "\r"} {
		if startsWith(text[len(s.escape):], mark) {
			return len(s.escape) + len(mark)
		}
	}
	return 0
}

// closingQuote gives the position of the quote that ends a field, or -1, and whether others are escaped before it.
func (s *splitter) closingQuote(pos int) (closing int, escaped bool) {
	data, quote, escape := s.data[:s.limit], s.quote[0], firstByte(s.escape)
	for pos < len(data) {
		if s.escape == "" {
			ahead := bytes.IndexByte(data[pos:], quote)
			if ahead < 0 {
				break
			}
			pos += ahead
		} else if c := data[pos]; c != quote && c != escape {
			pos++
			continue
		} else if size := s.escapeAt(pos); size > 0 {
			pos, escaped = pos+size, true
			continue
		}
		switch {
		case !s.markAt(pos, s.quote):
			pos++
		case s.markAt(pos+len(s.quote), s.quote):
			pos, escaped = pos+2*len(s.quote), true
		default:
			return pos, escaped
		}
	}
	return -1, false
}

func (s *splitter) quotedField(start int, line int64, index int) (cell loader.Span, end int, breaks int64) {
	closing, escaped := s.closingQuote(start)
	if closing < 0 {
		if s.final {
			s.flaw = flaw{start, s.faultf(line, "a quote opens here and is never closed").Hintf("The file may be cut short. %s", quoteHint)}
		}
		return cell, -1, 0
	}
	if end = s.skipSpaces(closing + len(s.quote)); end == s.limit {
		return cell, -1, 0
	}
	breaks = countLineEnds(s.data[start:closing])
	switch {
	case s.endsField(end):
		if escaped {
			s.escaped = append(s.escaped, index)
		}
		return spanOf(start, closing), end, breaks
	case !s.final && s.limit-end < max(len(s.separator), len(s.quote)): // it may be half of a mark
	case breaks > 0:
		s.flaw = flaw{start, s.faultf(line, "a quote opens here, and the next one, on line %d, does not end a field", line+breaks).Hintf("%s", quoteHint)}
	default:
		s.flaw = flaw{start, s.faultf(line, "text follows the closing quote of the field %s", loader.Show(string(s.data[start:closing]))).Hintf("%s", quoteHint)}
	}
	return cell, -1, 0
}
