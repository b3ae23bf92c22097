package keys

import (
	"context"
	"encoding/binary"
	"math"
	"strconv"

	"github.com/ladle-etl/ladle/loader"
)

// The first byte of a value's encoding. Those of negative numbers, and all bytes of a
// descending value, are inverted; so none of them is ever that of NULL.
const (
	nullFirst byte = 0x00
	zeroTag   byte = 0x80
	numberTag byte = 0x81 // plus the number of digits before the point
	hugeTag   byte = 0xEF // that number follows
	pastTag   byte = 0xF0
	timeTag   byte = 0xF1
	futureTag byte = 0xF2
	textTag   byte = 0xF3
	nullLast  byte = 0xFF
)

// Term is one part of an order.
type Term struct {
	*Part
	Descending, NullsFirst bool

	mixed  *mixed
	values loader.Vector
}

// Order is a key by which rows are sorted.
type Order []*Term

// Encode gives each row's key.
func (o Order) Encode(ctx context.Context, batch *loader.Batch) (loader.Vector, error) {
	size := 0
	for _, term := range o {
		if err := term.read(ctx, batch); err != nil {
			return loader.Vector{}, err
		}
		size += term.values.Size() + 3*batch.Len()
	}
	keys := loader.NewVector(batch.Len(), size)
	for row := range batch.Len() {
		key := keys.Data
		for _, term := range o {
			key = term.appendTo(key, row)
		}
		keys.Extend(key)
	}
	return keys, nil
}

// Notes names the untyped fields that turned out to hold values of several kinds.
func (o Order) Notes() (notes []string) {
	for _, term := range o {
		if term.mixed != nil && term.mixed.note() != "" {
			notes = append(notes, term.mixed.note())
		}
	}
	return notes
}

func (t *Term) read(ctx context.Context, batch *loader.Batch) (err error) {
	if t.values, err = t.Compared(ctx, batch); err != nil {
		return err
	}
	if t.kind != loader.Untyped || t.Field.Declared.Kind == loader.Text || t.noCase {
		t.values = t.folded(t.values)
		return nil
	}
	if t.mixed == nil {
		if t.mixed, err = newMixed(t.Field); err != nil {
			return err
		}
	}
	return t.mixed.read(ctx, batch, &t.values)
}

func (t *Term) appendTo(dst []byte, row int) []byte {
	value, ok := t.values.At(row)
	start := len(dst)
	switch {
	case !ok && t.NullsFirst:
		return append(dst, nullFirst)
	case !ok:
		return append(dst, nullLast)
	case t.mixed != nil:
		dst = t.mixed.appendTo(dst, value, row)
	case t.kind == loader.Integer || t.kind == loader.Decimal:
		dst = appendDecimal(dst, value)
	case t.kind == loader.Float:
		dst = appendFloat(dst, value)
	case t.kind.IsTime():
		dst = appendTime(dst, value)
	default:
		dst = appendText(append(dst, textTag), value)
	}
	if t.Descending {
		invert(dst[start:])
	}
	return dst
}

func invert(data []byte) {
	for i := range data {
		data[i] = ^data[i]
	}
}

// appendText ends text with a zero, and writes the two lowest bytes as pairs to free it.
func appendText(dst, value []byte) []byte {
	for _, c := range value {
		if c <= 1 {
			dst, c = append(dst, 1), c+1
		}
		dst = append(dst, c)
	}
	return append(dst, 0)
}

func appendDecimal(dst, value []byte) []byte {
	start, negative := len(dst), value[0] == '-'
	if negative {
		value = value[1:]
	}
	if value[0] == '0' {
		value = value[1:]
	}
	whole := 0
	for whole < len(value) && value[whole] != '.' {
		whole++
	}
	switch value = significant(value); {
	case len(value) == 0:
		return append(dst, zeroTag)
	case whole < int(hugeTag-numberTag):
		dst = append(dst, numberTag+byte(whole))
	default:
		dst = binary.BigEndian.AppendUint32(append(dst, hugeTag), uint32(whole))
	}
	if dst = appendDigits(dst, value); negative {
		invert(dst[start:])
	}
	return dst
}

// appendTime gives a date the key of its midnight.
func appendTime(dst, value []byte) []byte {
	switch string(value) {
	case loader.StartOfTime:
		return append(dst, pastTag)
	case loader.EndOfTime:
		return append(dst, futureTag)
	}
	return appendDigits(append(dst, timeTag), significant(value))
}

// significant cuts a number or a time after its last digit that is not zero.
func significant(value []byte) []byte {
	for len(value) > 0 && value[len(value)-1]-'1' > 8 {
		value = value[:len(value)-1]
	}
	return value
}

// appendDigits packs the digits of a value two to a byte, each plus one, and a zero to end them.
func appendDigits(dst, value []byte) []byte {
	var high byte
	for _, c := range value {
		switch digit := c - '0'; {
		case digit > 9:
		case high == 0:
			high = (digit + 1) << 4
		default:
			dst, high = append(dst, high|(digit+1)), 0
		}
	}
	return append(dst, high)
}

// appendFloat puts NaN above every number, as databases do.
func appendFloat(dst, value []byte) []byte {
	f, _ := strconv.ParseFloat(string(value), 64)
	bits := math.Float64bits(f) | 1<<63
	if f < 0 {
		bits = ^bits
	}
	return binary.BigEndian.AppendUint64(append(dst, zeroTag), bits)
}
