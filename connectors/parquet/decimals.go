package parquet

import (
	"bytes"
	"math"
	"math/big"
	"slices"
	"strconv"

	"github.com/parquet-go/parquet-go"

	"github.com/ladle-etl/ladle/loader"
)

// The most digits of a decimal in 32, 64, 128 and 256 bits.
const (
	digits32  = 9
	digits64  = 18
	digits128 = 38
	digits256 = 76
)

func readDecimal(precision, scale int, kind parquet.Kind) (loader.Type, formatter) {
	const mostDigits = 1000
	typ := loader.Type{Kind: loader.Decimal, Precision: precision, Scale: scale}
	if precision < 1 || precision > mostDigits || scale < 0 || scale > precision {
		return typ, nil
	}
	var wide, modulus big.Int
	return typ, func(dst []byte, v *parquet.Value) ([]byte, refusal) {
		start := len(dst)
		if kind == parquet.Int32 || kind == parquet.Int64 {
			dst = strconv.AppendInt(dst, signed(v, kind), 10)
		} else if stored := withoutSignBytes(v.ByteArray()); len(stored) == 0 || len(stored) > mostDigits {
			return dst, malformed
		} else if len(stored) <= 8 {
			n := int64(int8(stored[0]))
			for _, b := range stored[1:] {
				n = n<<8 | int64(b)
			}
			dst = strconv.AppendInt(dst, n, 10)
		} else {
			if wide.SetBytes(stored); stored[0] >= 0x80 {
				wide.Sub(&wide, modulus.Lsh(modulus.SetInt64(1), uint(8*len(stored))))
			}
			dst = wide.Append(dst, 10)
		}
		if dst[start] == '-' {
			start++
		}
		if len(dst)-start > precision {
			return dst, malformed
		}
		return withPoint(dst, start, scale), accepted
	}
}

// withoutSignBytes drops the bytes that only repeat the sign of a number in two's complement.
func withoutSignBytes(stored []byte) []byte {
	for len(stored) > 1 && int8(stored[0]) == int8(stored[1])>>7 {
		stored = stored[1:]
	}
	return stored
}

// withPoint divides the digits in dst[start:] by a power of ten.
func withPoint(dst []byte, start, scale int) []byte {
	if scale == 0 {
		return dst
	}
	for len(dst)-start <= scale {
		dst = slices.Insert(dst, start, '0')
	}
	return slices.Insert(dst, len(dst)-scale, '.')
}

// splitDecimal gives the digits of a canonical decimal, without leading zeros.
func splitDecimal(value []byte) (negative bool, whole, fraction []byte, finite bool) {
	whole, negative = bytes.CutPrefix(value, []byte("-"))
	if point := bytes.IndexByte(whole, '.'); point >= 0 {
		whole, fraction = whole[:point], whole[point+1:]
	}
	if len(whole) == 1 && whole[0] == '0' {
		whole = nil
	}
	return negative, whole, fraction, len(value) > 0 && value[len(value)-1] <= '9'
}

const notFinite = "is not a finite number, which a decimal in Parquet must be"

// extent is the digits that the values of a decimal without a size have needed so far.
type extent struct{ whole, scale int }

// widened gives the extent that also holds a value, or why there is none.
func (e extent) widened(value []byte) (extent, string) {
	_, whole, fraction, finite := splitDecimal(value)
	switch e = (extent{max(e.whole, len(whole)), max(e.scale, len(fraction))}); {
	case !finite:
		return e, notFinite
	case e.whole+e.scale > digits256:
		return e, "makes its column need more than " + strconv.Itoa(digits256) + " digits"
	}
	return e, ""
}

func (e extent) decimalType() loader.Type {
	sizes := []int{digits64, digits128, digits256}
	at, _ := slices.BinarySearch(sizes, e.whole+e.scale)
	return loader.Type{Kind: loader.Decimal, Precision: sizes[at], Scale: e.scale}
}

func writeDecimal(t loader.Type) (parquet.Node, parser) {
	scale := max(t.Scale, 0)
	precision := max(t.Precision-min(t.Scale, 0), scale)
	size := int(math.Ceil((float64(precision)*math.Log2(10) + 1) / 8))
	physical := parquet.FixedLenByteArrayType(size)
	if precision <= digits32 {
		physical = parquet.Int32Type
	} else if precision <= digits64 {
		physical = parquet.Int64Type
	}
	return parquet.Decimal(scale, precision, physical), func(value []byte, room *[]byte) (parquet.Value, string) {
		negative, whole, fraction, finite := splitDecimal(value)
		switch {
		case !finite:
			return parquet.Value{}, notFinite
		case len(whole) > precision-scale || len(fraction) > scale:
			return parquet.Value{}, "has more digits than " + t.String()
		case precision > digits64:
			*room = append(*room, make([]byte, size)...)
			stored := (*room)[len(*room)-size:]
			putWide(stored, negative, whole, fraction, scale)
			return parquet.FixedLenByteArrayValue(stored), ""
		}
		n := int64(number(whole))*powerOfTen(scale) + int64(number(fraction))*powerOfTen(scale-len(fraction))
		if negative {
			n = -n
		}
		if precision <= digits32 {
			return parquet.Int32Value(int32(n)), ""
		}
		return parquet.Int64Value(n), ""
	}
}

// putWide fills zeroed bytes with a number in two's complement, the highest byte first.
func putWide(stored []byte, negative bool, whole, fraction []byte, scale int) {
	const atOnce = 16 // digits that a byte can be multiplied by in 64 bits
	multiplyAdd := func(digits int, carry int64) {
		if factor := powerOfTen(digits); digits > 0 {
			if negative {
				carry = -carry
			}
			for i := len(stored) - 1; i >= 0; i-- {
				carry += int64(stored[i]) * factor
				stored[i], carry = byte(carry), carry>>8
			}
		}
	}
	for _, digits := range [...][]byte{whole, fraction} {
		for some := range slices.Chunk(digits, atOnce) {
			multiplyAdd(len(some), int64(number(some)))
		}
	}
	for zeros := scale - len(fraction); zeros > 0; zeros -= atOnce {
		multiplyAdd(min(zeros, atOnce), 0)
	}
}
