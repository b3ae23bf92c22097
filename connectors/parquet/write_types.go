package parquet

import (
	"encoding/hex"
	"strconv"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"

	"github.com/ladle-etl/ladle/loader"
)

// parser gives the stored form of a canonical value, or why there is none. It may append to room, and point there.
type parser func(value []byte, room *[]byte) (stored parquet.Value, reason string)

func writeType(t loader.Type) (parquet.Node, parser) {
	switch t.Kind {
	case loader.Integer:
		return writeInteger(t)
	case loader.Decimal:
		return writeDecimal(t)
	case loader.Float:
		return writeFloat(t)
	case loader.Boolean:
		return parquet.Leaf(parquet.BooleanType), func(value []byte, _ *[]byte) (parquet.Value, string) {
			return parquet.BooleanValue(string(value) == "1"), ""
		}
	case loader.Date:
		return parquet.Date(), parseDate
	case loader.Timestamp, loader.Instant:
		if t.Scale > microDigits {
			return parquet.TimestampAdjusted(parquet.Nanosecond, t.Kind == loader.Instant), timestampParser(nanoDigits)
		}
		return parquet.TimestampAdjusted(parquet.Microsecond, t.Kind == loader.Instant), timestampParser(microDigits)
	case loader.Bytes:
		return parquet.Leaf(parquet.ByteArrayType), func(value []byte, _ *[]byte) (parquet.Value, string) {
			return parquet.ByteArrayValue(value), ""
		}
	}
	if t.UUID {
		return parquet.UUID(), parseUUID
	}
	return parquet.String(), func(value []byte, _ *[]byte) (parquet.Value, string) {
		if t.Kind == loader.Other && !utf8.Valid(value) {
			return parquet.Value{}, reasons[notUTF8]
		}
		return parquet.ByteArrayValue(value), ""
	}
}

const outOfRange = "is out of range for its type"

func writeInteger(t loader.Type) (parquet.Node, parser) {
	node, bits := parquet.Int, 64
	if t.Bits > 0 && t.Bits <= 32 {
		bits = 32
	}
	if t.Unsigned {
		node = parquet.Uint
	}
	return node(bits), func(value []byte, _ *[]byte) (parquet.Value, string) {
		var n int64
		var err error
		if t.Unsigned {
			var u uint64
			u, err = strconv.ParseUint(string(value), 10, bits)
			n = int64(u)
		} else {
			n, err = strconv.ParseInt(string(value), 10, bits)
		}
		switch {
		case err != nil:
			return parquet.Value{}, outOfRange
		case bits == 32:
			return parquet.Int32Value(int32(n)), ""
		}
		return parquet.Int64Value(n), ""
	}
}

func writeFloat(t loader.Type) (parquet.Node, parser) {
	physical, bits := parquet.DoubleType, 64
	if t.Bits == 32 {
		physical, bits = parquet.FloatType, 32
	}
	return parquet.Leaf(physical), func(value []byte, _ *[]byte) (parquet.Value, string) {
		switch f, err := strconv.ParseFloat(string(value), bits); {
		case err != nil:
			return parquet.Value{}, outOfRange
		case bits == 32:
			return parquet.FloatValue(float32(f)), ""
		default:
			return parquet.DoubleValue(f), ""
		}
	}
}

func parseUUID(value []byte, room *[]byte) (parquet.Value, string) {
	const length, size = 36, 16
	start := len(*room)
	if len(value) == length {
		for _, digits := range [...][]byte{value[:8], value[9:13], value[14:18], value[19:23], value[24:]} {
			*room, _ = hex.AppendDecode(*room, digits)
		}
	}
	if len(*room)-start != size {
		return parquet.Value{}, "is not a UUID"
	}
	return parquet.FixedLenByteArrayValue((*room)[start:]), ""
}

// orderedGroup keeps the order of its fields, which parquet.Group sorts by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

func (g *orderedGroup) add(name string, node parquet.Node) {
	g.Group[name] = node
	g.fields = append(g.fields, parquet.Group{name: node}.Fields()...)
}
