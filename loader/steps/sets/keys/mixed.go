package keys

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/convert"
	"github.com/ladle-etl/ladle/loader/expr"
)

// mixed orders an untyped field: numbers by value, then dates by time, then all else as text.
// A type for the whole column would not do, since one "n/a" in it, even in a row that a
// filter has dropped, would put 10 before 9. The column only settles how 1.234 and 01/02/2024 are read.
type mixed struct {
	name           string
	looks          *convert.Looks
	numbers, times reading
	text           string // the first value that is neither
}

// reading is the values of one kind in a column.
type reading struct {
	converter *convert.Converter
	written   loader.Vector // of the batch; NULL where a value is of another kind
	canonical loader.Vector
	count     int
	example   string
}

func newMixed(field loader.Field) (*mixed, error) {
	const nanoDigits = 9
	m := &mixed{name: field.Name, looks: convert.NewLooks(field)}
	var faults [2]error
	m.numbers.converter, faults[0] = convert.New(field, loader.Type{Kind: loader.Decimal}, nil)
	m.times.converter, faults[1] = convert.New(field, loader.Type{Kind: loader.Timestamp, Scale: nanoDigits}, nil)
	return m, errors.Join(faults[:]...)
}

func (m *mixed) read(ctx context.Context, batch *loader.Batch, values *loader.Vector) error {
	m.numbers.start(values)
	m.times.start(values)
	for row, span := range values.Spans {
		value, ok := values.At(row)
		switch kind := m.looks.Kind(value); {
		case kind == loader.Decimal:
			m.numbers.take(row, span)
		case kind == loader.Timestamp && convert.IsDate(value):
			m.times.note(span) // canonical already
		case kind == loader.Timestamp:
			m.times.take(row, span)
		case m.takeAmount(row, value):
		case ok && m.text == "":
			m.text = string(value)
		}
	}
	for _, r := range [...]*reading{&m.numbers, &m.times} {
		var err error
		if r.canonical = r.written; r.count > 0 {
			r.canonical, err = r.converter.Convert(ctx, &r.written)
		}
		if refusal, ok := errors.AsType[*convert.ValueError](err); ok {
			return refusal.At(loader.Place{}, m.name).Hintf("%s To order it as text, write cast(%s as text).", refusal.Hint, expr.Quote(m.name)).InRow(batch, refusal.Row)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// takeAmount takes a number that has a currency or percent sign, as $9 and 10 % have.
func (m *mixed) takeAmount(row int, value []byte) bool {
	const longest = 32
	if len(value) < 2 || len(value) > longest || isLetter(value[0]) || isLetter(value[len(value)-1]) {
		return false
	}
	isSign := func(r rune) bool { return r == '%' || unicode.IsSpace(r) || unicode.Is(unicode.Sc, r) }
	unsigned := bytes.TrimPrefix(value, []byte("-"))
	bare := bytes.TrimFunc(unsigned, isSign)
	if len(bare) == len(unsigned) || m.looks.Kind(bare) != loader.Decimal {
		return false
	}
	written := &m.numbers.written
	start := len(written.Data)
	written.Data = append(append(written.Data, value[:len(value)-len(unsigned)]...), bare...)
	m.numbers.take(row, loader.Span{Start: uint32(start), End: uint32(len(written.Data))})
	return true
}

func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }

func (r *reading) start(values *loader.Vector) {
	r.written.Data, r.written.Spans, r.count = slices.Clip(values.Data), slices.Grow(r.written.Spans[:0], values.Len())[:values.Len()], 0
	for row := range r.written.Spans {
		r.written.Spans[row] = loader.NullSpan
	}
}

func (r *reading) take(row int, span loader.Span) {
	r.written.Spans[row] = span
	r.count++
	r.note(span)
}

func (r *reading) note(span loader.Span) {
	if r.example == "" {
		r.example = string(r.written.Data[span.Start:span.End])
	}
}

func (m *mixed) appendTo(dst, value []byte, row int) []byte {
	if number, ok := m.numbers.canonical.At(row); ok {
		// 007 is another code than 7, so the two must not mingle.
		zeros := 0
		for zeros+1 < len(value) && value[zeros] == '0' && value[zeros+1]-'0' <= 9 {
			zeros++
		}
		return append(appendDecimal(dst, number), byte(zeros))
	}
	if time, ok := m.times.canonical.At(row); ok {
		return appendTime(dst, time)
	}
	if convert.IsDate(value) {
		return appendTime(dst, value)
	}
	if len(value) >= len("9:30") && value[0]-'0' <= 9 && value[1] == ':' {
		return appendText(append(dst, textTag, '0'), value) // before 10:00
	}
	return appendText(append(dst, textTag), value)
}

func (m *mixed) note() string {
	var kinds []string
	for _, seen := range []loader.Pair{{Key: "numbers", Value: m.numbers.example}, {Key: "dates", Value: m.times.example}, {Key: "text", Value: m.text}} {
		if seen.Value != "" {
			kinds = append(kinds, fmt.Sprintf("%s such as %s", seen.Key, loader.Show(seen.Value)))
		}
	}
	if len(kinds) < 2 {
		return ""
	}
	return fmt.Sprintf("%s is of mixed kinds, in this order from low to high: %s", m.name, strings.Join(kinds, ", then "))
}
