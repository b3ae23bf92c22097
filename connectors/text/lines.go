package text

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"unicode/utf8"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/mask"
)

// column is how one field is written.
type column struct {
	name string
	width
	quoted bool // whatever the value
	isText bool // a value may be anything that a user typed
}

// refusal is a value that the file cannot hold.
type refusal struct {
	*loader.Error
	row int
}

func (c *column) refusef(row int, value []byte, hint, format string, args ...any) *refusal {
	return &refusal{&loader.Error{Column: c.name, Message: loader.Show(string(value)) + " " + fmt.Sprintf(format, args...), Hint: hint}, row}
}

// lineWriter makes lines of columns of text.
type lineWriter struct {
	*style
	columns  []column
	lineEnd  string
	null     string
	formulas string
	minimal  bool
	bareNull bool

	// A value that starts or ends with one of these bytes needs a closer look.
	oddStart, oddEnd [256]bool
	number           mask.Decimal
}

func (s *style) newLineWriter(columns []column, name string) *lineWriter {
	w := &lineWriter{
		style: s, columns: columns, lineEnd: lineEnds[cmp.Or(s.options.Text("line_end"), "lf")], null: s.options.Text("null_text"),
		formulas: s.options.Text("formulas"), minimal: s.options.Text("quoting") == quoteMinimal || s.raw, bareNull: s.options.Bool("pad"),
	}
	if w.formulas == checkFormulas && !opensInSpreadsheet(name) {
		w.formulas = keepFormulas
	}
	for _, c := range []byte{' ', noBreakSpace[0], firstByte(w.null), '=', '+', '-', '@'} {
		w.oddStart[c] = true
	}
	w.oddEnd[' '], w.oddEnd[noBreakSpace[1]] = true, true
	return w
}

// appendRows is the hot loop of writing, so it copies an ordinary value itself.
func (w *lineWriter) appendRows(dst []byte, values []loader.Vector, rows int) ([]byte, *refusal) {
	separator, quote := firstByte(w.separator), firstByte(w.quote)
	separators, quotes, short := uint64(separator)*everyByte, uint64(quote)*everyByte, len(w.separator) == 1
	for row := range rows {
		for i := range values {
			v, c := &values[i], &w.columns[i]
			span := v.Spans[row]
			if span.Start < span.End && c.size == 0 && !c.quoted && !w.oddStart[v.Data[span.Start]] && !w.oddEnd[v.Data[span.End-1]] &&
				isOrdinary(v.Data[span.Start:], int(span.End-span.Start), separators, quotes) {
				dst = v.AppendTo(dst, span)
			} else {
				var refused *refusal
				if dst, refused = w.appendValue(dst, c, v, row); refused != nil {
					return dst, refused
				}
			}
			if short {
				dst = append(dst, separator)
			} else {
				dst = append(dst, w.separator...)
			}
		}
		dst = append(dst[:len(dst)-len(w.separator)], w.lineEnd...)
	}
	return dst, nil
}

// isOrdinary reports whether the first bytes of data hold no control byte and neither of two
// others, each given in all bytes of a word. It may say no in doubt.
func isOrdinary(data []byte, size int, separators, quotes uint64) bool {
	for len(data) >= 8 {
		// A byte's high bit is set by a borrow, which only a match starts.
		word := binary.LittleEndian.Uint64(data)
		s, q := word^separators, word^quotes
		found := ((s-everyByte)&^s | (q-everyByte)&^q | (word-('\r'+1)*everyByte)&^word) & highBits
		if size <= 8 {
			return found<<(uint(64-8*size)&63) == 0
		}
		if found != 0 {
			break
		}
		data, size = data[8:], size-8
	}
	return false
}

// appendValue writes any value.
func (w *lineWriter) appendValue(dst []byte, c *column, values *loader.Vector, row int) ([]byte, *refusal) {
	value, present := values.At(row)
	// Kettle tells empty text from NULL only in that it pads it.
	if !present || w.kettle && len(value) == 0 && (c.size == 0 || w.null != "") {
		if len(w.columns) == 1 && w.null == "" && c.size == 0 && !w.minimal {
			return append(append(dst, w.quote...), w.quote...), nil // a blank line would be no row
		}
		spaces := c.size - utf8.RuneCountInString(w.null)
		if w.bareNull {
			spaces = 0
		}
		if c.quoted && spaces > 0 && w.null == "" {
			return append(c.fill(append(dst, w.quote...), spaces, c.right), w.quote...), nil
		}
		if spaces < 0 && c.size > 0 && w.separator == "" {
			return dst, c.refusef(row, []byte(w.null), "Widen the field, or shorten null_text.", "is longer than the field's %d characters", c.size)
		}
		return c.fill(append(c.fill(dst, spaces, true), w.null...), spaces, false), nil
	}
	if c.isText && w.formulas != keepFormulas && len(value) > 0 && (value[0] <= ' ' || w.oddStart[value[0]]) {
		if isFormula, acts := mask.JudgeFormula(value, &w.number); isFormula && w.formulas == escapeFormulas {
			value = append([]byte{'\''}, value...)
		} else if acts {
			return dst, c.refusef(row, value, "Set the option formulas to escape if people open the file, or to keep if a program reads it.",
				"would run as a formula when the file is opened in a spreadsheet")
		}
	}
	spaces := 0
	if c.size > 0 {
		if spaces = c.size - utf8.RuneCount(value); spaces < 0 && w.separator == "" {
			return dst, c.refusef(row, value, "Widen the field, or shorten the value.", "is longer than the field's %d characters", c.size)
		}
	}
	switch breaksOut := !c.quoted && !w.raw && w.breaksOut(value); {
	case breaksOut && w.quote == "":
		return dst, c.refusef(row, value, "Allow quotes, or replace it in the value.", "holds the separator or a line break")
	case w.quote == "" || !breaksOut && !c.quoted && (w.minimal || !w.wouldChange(value)):
		return c.fill(append(c.fill(dst, spaces, true), value...), spaces, false), nil
	case joins(value, w.quote):
		return dst, c.refusef(row, value, "Choose another quote.", "ends in a part of the quote")
	}
	dst = w.appendDoubled(c.fill(append(dst, w.quote...), spaces, true), value)
	return append(c.fill(dst, spaces, false), w.quote...), nil
}

// wouldChange reports whether a reader would trim a value without quotes, or take it for NULL.
func (w *lineWriter) wouldChange(value []byte) bool {
	return len(value) == 0 || string(value) == w.null || len(bytes.TrimSpace(value)) != len(value)
}

// fill appends spaces if they belong on this side of the value.
func (c *column) fill(dst []byte, spaces int, inFront bool) []byte {
	const blanks = "                                "
	for ; spaces > 0 && inFront == c.right; spaces -= len(blanks) {
		dst = append(dst, blanks[:min(spaces, len(blanks))]...)
	}
	return dst
}
