package text

import (
	"bytes"
	"context"
	"io"
	"slices"

	"github.com/ladle-etl/ladle/connectors/files"
	"github.com/ladle-etl/ladle/loader"
)

// row is a row that is not blank.
type row struct {
	start      int   // in the block
	line       int64 // on which it starts
	first, end int32 // its cells
	afterBlank bool
	malformed  bool // its one cell is its text
}

// chunk is a run of rows. All but its data is reused for the next.
type chunk struct {
	data    []byte
	cells   []loader.Span
	rows    []row
	escaped []int                   // the cells that had escapes or doubled quotes
	faults  map[int64]*loader.Error // by line, what is wrong with the malformed rows
	last    bool
}

func (c *chunk) cellsOf(r row) []loader.Span { return c.cells[r.first:r.end] }

// value gives nil for an empty cell.
func (c *chunk) value(cell loader.Span) []byte {
	if cell == loader.NullSpan {
		return nil
	}
	return c.data[cell.Start:cell.End]
}

func (c *chunk) strings(r row) []string {
	values := make([]string, r.end-r.first)
	for i, cell := range c.cellsOf(r) {
		values[i] = string(c.value(cell))
	}
	return values
}

// splitter cuts a stream into rows of cells. It drops blank rows and the spaces
// around unquoted values, and knows nothing of headers.
type splitter struct {
	syntax
	block
	sieve
	stream    *files.Stream
	blockSize int
	maxRows   int
	skipLines int64 // lines at the top that are not parsed at all
	holdBack  int   // the last chunk has at least this many rows, if the file has

	recordLength int  // if set, the characters in a row, which no line end follows
	verbatim     bool // accents are left apart

	ends       [256]bool // the bytes that start the end of an unquoted field
	stops      [256]bool // those, and the start of an escape
	pos        int
	line       int64
	afterBlank bool
	cells      []loader.Span
	rows       []row
	escaped    []int
	flaw       flaw
	faults     map[int64]*loader.Error
	fault      error // found after the rows that are still to be given
	done       bool
}

func newSplitter(stream *files.Stream, syntax syntax, skipLines int) *splitter {
	s := &splitter{
		syntax: syntax, stream: stream, skipLines: int64(skipLines), line: 1,
		blockSize: loader.BatchBytes, maxRows: loader.BatchRows, faults: map[int64]*loader.Error{},
	}
	s.ends[firstByte(syntax.separator)], s.ends['\n'], s.ends['\r'] = true, true, true
	s.stops = s.ends
	s.stops[firstByte(syntax.escape)] = true
	return s
}

func (s *splitter) faultf(line int64, format string, args ...any) *loader.Error {
	return loader.Errorf(format, args...).At(s.stream.Source.Place(line))
}

// next gives the following rows, or io.EOF after the chunk that is marked as last.
func (s *splitter) next(ctx context.Context) (chunk, error) {
	for s.fault == nil && !s.done {
		if err := ctx.Err(); err != nil {
			return chunk{}, err
		}
		s.cells, s.rows, s.escaped = s.cells[:0], s.rows[:0], s.escaped[:0]
		clear(s.faults)
		if s.skip(); s.pos < s.limit && s.line > s.skipLines {
			s.split()
		}
		if s.stopLine > 0 {
			s.fault = nil
		}
		s.done = s.final && s.pos >= s.limit && s.fault == nil || s.stopLine > 0
		if !s.done && s.fault == nil {
			s.unread(min(s.holdBack, len(s.rows)))
		}
		if len(s.rows) > 0 || s.done {
			s.tidy()
			return chunk{data: s.data, cells: s.cells, rows: s.rows, escaped: s.escaped, faults: s.faults, last: s.done}, nil
		}
		if s.fault == nil {
			s.fault = s.refill()
		}
	}
	if s.fault != nil {
		return chunk{}, s.fault
	}
	return chunk{}, io.EOF
}

func (s *splitter) skip() {
	for s.line <= s.skipLines {
		end := bytes.IndexAny(s.data[s.pos:s.limit], "\r\n")
		if end < 0 {
			s.pos = s.limit
			return
		}
		s.pos = s.afterLineEnd(s.pos + end)
		s.line++
	}
}

// unread leaves the last rows to be split again.
func (s *splitter) unread(rows int) {
	if rows > 0 {
		from := s.rows[len(s.rows)-rows]
		s.pos, s.line, s.afterBlank, s.rows = from.start, from.line, from.afterBlank, s.rows[:len(s.rows)-rows]
	}
}

// split takes whole rows until it has enough or the block ends.
func (s *splitter) split() {
	take := s.splitAny
	if s.recordLength > 0 {
		take = s.splitRecords
	} else if s.isSimple() {
		take = s.splitSimple
	}
	open := take()
	for s.takeMalformed() {
		open = take()
	}
	s.checkLimits(max(open, s.pos))
}

// splitSimple gives where the field starts at which it stopped. It is the hot loop of
// a load, so it handles plain and simply quoted fields itself.
func (s *splitter) splitSimple() (open int) {
	data, marks, cells, separator := s.data[:s.limit], s.marks, s.cells, firstByte(s.separator)
	pos, at := s.pos, cursorAt(s.marks, s.pos)
	for breaks := int64(0); ; {
		var end int
		if end, at = at.next(marks); end >= len(data) {
			break
		}
		cell := loader.Span{Start: uint32(pos), End: uint32(end)}
		if !s.ends[data[end]] {
			if closing, after := s.closeSimply(pos, end, at); closing > 0 {
				cell, end, at = spanOf(pos+1, closing), closing+1, after
			} else {
				var inside int64
				if cell, end, inside = s.anyField(pos, s.line+breaks, len(cells)); end < 0 {
					break
				}
				breaks, at = breaks+inside, cursorAt(marks, end+1)
			}
		} else if pos == end || data[pos] <= ' ' || data[end-1] <= ' ' {
			cell = s.trim(pos, end)
		}
		cells, pos = append(cells, cell), end+1
		if data[end] == separator {
			continue
		}
		if data[end] == '\r' && pos < len(data) && data[pos] == '\n' {
			_, at = at.next(marks)
			pos++
		}
		var more bool
		if cells, more = s.endRow(cells, pos, breaks); !more {
			break
		}
		breaks = 0
	}
	s.cells = cells
	return pos
}

// closeSimply finds the closing quote of a field that has no spaces around it and no
// quote or line break in it, and moves past the field's end. Otherwise it gives zero.
func (s *splitter) closeSimply(start, mark int, at cursor) (int, cursor) {
	data, separator, quote := s.data[:s.limit], firstByte(s.separator), firstByte(s.quote)
	if mark != start || data[mark] != quote {
		return 0, at
	}
	mark, at = at.next(s.marks)
	for mark < len(data) && data[mark] == separator {
		mark, at = at.next(s.marks)
	}
	if mark+1 >= len(data) || data[mark] != quote || !s.ends[data[mark+1]] {
		return 0, at
	}
	_, at = at.next(s.marks)
	return mark, at
}

func (s *splitter) firstFreeCell() int32 {
	if len(s.rows) == 0 {
		return 0
	}
	return s.rows[len(s.rows)-1].end
}

// endRow records the row that ends before next, and reports whether there is room for more.
func (s *splitter) endRow(cells []loader.Span, next int, breaks int64) ([]loader.Span, bool) {
	first := s.firstFreeCell()
	if len(cells)-int(first) > loader.MaxFields+1 {
		return cells, false
	}
	blank := cells[first] == loader.NullSpan && firstFilled(cells[first:]) < 0
	added := s.final && s.pos == s.limit-1 // the last line end is not the file's own
	if blank && (added || !s.keepsBlank(s.data[s.pos:next])) || s.filters() && !s.passes(s.data[s.pos:next], s.line) {
		s.forgetEscapes(int(first))
		cells = cells[:first]
	} else {
		s.rows = append(s.rows, row{start: s.pos, line: s.line, first: first, end: int32(len(cells)), afterBlank: s.afterBlank})
	}
	s.pos, s.line, s.afterBlank = next, s.line+breaks+1, blank
	return cells, len(s.rows) <= s.holdBack || len(s.rows)-s.holdBack < s.maxRows && next-s.rows[0].start <= s.blockSize
}

// forgetEscapes is for cells that are dropped, from the first on.
func (s *splitter) forgetEscapes(first int) {
	for len(s.escaped) > 0 && s.escaped[len(s.escaped)-1] >= first {
		s.escaped = s.escaped[:len(s.escaped)-1]
	}
}

func firstFilled(cells []loader.Span) int {
	return slices.IndexFunc(cells, func(cell loader.Span) bool { return cell != loader.NullSpan })
}

// checkLimits looks at the rows taken, and at the unfinished one whose last field starts at open.
func (s *splitter) checkLimits(open int) {
	if s.fault != nil {
		return
	}
	if len(s.cells)-int(s.firstFreeCell()) > loader.MaxFields+1 { // one more for a trailing separator
		s.fault = tooWide(s.stream.Source.Place(s.line))
	}
	if s.limit <= maxFieldBytes {
		return
	}
	tooLong := func(cell loader.Span) bool { return cell != loader.NullSpan && cell.End-cell.Start > maxFieldBytes }
	for i, r := range s.rows {
		if slices.ContainsFunc(s.cells[r.first:r.end], tooLong) {
			s.rows, s.fault = s.rows[:i], s.fieldTooLong(r.line)
			return
		}
	}
	if len(s.rows) <= s.holdBack && s.limit-open > maxFieldBytes+len(`""`) {
		s.fault = s.fieldTooLong(s.line)
	}
}

func tooWide(place loader.Place) error {
	return loader.Errorf("the row has more than the limit of %d fields", loader.MaxFields).At(place).
		Hintf("Check that the file is delimited text, with a line end after each row.")
}

func (s *splitter) fieldTooLong(line int64) error {
	return s.faultf(line, "a field is longer than the limit of %d MiB", maxFieldBytes>>20).Hintf("Check for a quote that is never closed.")
}
