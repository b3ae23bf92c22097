package convert

import (
	"bytes"
	"math"
	"math/big"
	"slices"
	"strconv"

	"github.com/ladle-etl/ladle/loader"
)

// sureDigits is how many digits always survive a float of that width. It is also the
// power of ten from which PostgreSQL writes an exponent.
func sureDigits(bits int) int {
	if bits == 32 {
		return 6
	}
	return 15
}

func (c *Converter) fitsFloat(value []byte) bool {
	whole, decimals := plainShape(value)
	if whole == 0 || whole+decimals > sureDigits(c.to.Bits) {
		return false
	}
	return decimals == 0 || c.column.settled == decimalPoint && value[len(value)-1] != '0' &&
		!bytes.HasPrefix(value[len(value)-decimals-whole-1:], []byte("0.0000"))
}

func (c *Converter) rewriteFloat(dst, value []byte) ([]byte, error) {
	if isEndless(value, &c.from) {
		return c.keepEndless(dst, value)
	}
	if err := c.readNumber(value); err != nil {
		return nil, err
	}
	n, bits := &c.number, 64
	if len(n.Digits) == 0 {
		return append(dst, '0'), nil
	}
	if c.to.Bits == 32 {
		bits = 32
	}
	if whole := len(n.Digits) - n.Scale; len(n.Digits) <= sureDigits(bits) && n.Scale >= 0 && whole >= 0 && n.Digits[0] != '0' {
		// So few digits are the float's own shortest.
		out := appendDecimal(dst, n)
		return out[:len(dst)+len(TrimZeros(out[len(dst):]))], nil
	}
	digits := significantDigits(n)
	n.Digits = strconv.AppendInt(append(n.Digits, 'e'), int64(-n.Scale), 10)
	f, err := strconv.ParseFloat(string(n.Digits), bits)
	if err != nil || f == 0 {
		return nil, refusef("is out of range for a float of %d bits", bits).hint("Use a decimal column.")
	}
	if digits > sureDigits(bits) && !c.lost && (c.from.Type.Kind != loader.Float || bits == 32 && c.from.Type.Bits != 32) {
		c.lost = !hasDigits(f, n.Digits[:digits], bits)
	}
	if n.Negative {
		f = -f
	}
	return AppendFloat(dst, f, bits), nil
}

// hasDigits reports whether digits are the shortest that spell f, or those that AppendFloat writes.
func hasDigits(f float64, digits []byte, bits int) bool {
	var buffer [32]byte
	same := func(text []byte) bool {
		text, _, _ = bytes.Cut(text, []byte("e"))
		return bytes.Equal(bytes.Trim(slices.DeleteFunc(text, func(c byte) bool { return c == '.' }), "0"), digits)
	}
	return same(strconv.AppendFloat(buffer[:0], f, 'e', -1, bits)) || same(AppendFloat(buffer[:0], f, bits))
}

// AppendFloat appends the canonical form of a float of 32 or 64 bits, which is what
// PostgreSQL writes, except that zero has no sign.
func AppendFloat(dst []byte, f float64, bits int) []byte {
	plainBelow, exactBelow := 1e15, float64(1<<53)
	plainFrom := 1e-4
	if bits == 32 {
		f, plainFrom, plainBelow, exactBelow = float64(float32(f)), float64(float32(plainFrom)), 1e6, 1<<24
	} else {
		bits = 64
	}
	switch size := math.Abs(f); {
	case f == 0:
		return append(dst, '0')
	case math.IsNaN(f):
		return append(dst, "NaN"...)
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	case bits == 32 && size == 0x1p-12: // a tie in the last digit, which strconv rounds up and PostgreSQL to even
		return strconv.AppendFloat(dst, f, 'f', 11, bits)
	case size >= plainFrom && size < plainBelow:
		return strconv.AppendFloat(dst, f, 'f', -1, bits)
	case size < exactBelow:
		return strconv.AppendFloat(dst, f, 'e', -1, bits)
	}
	return appendLargeFloat(dst, f, bits)
}

// appendLargeFloat adds digits where the shortest ones lie exactly halfway to the next
// float. They would read back, but PostgreSQL does not write them: its 1e23 is
// 9.999999999999999e+22.
func appendLargeFloat(dst []byte, f float64, bits int) []byte {
	out := strconv.AppendFloat(dst, f, 'e', -1, bits)
	for decimals := 0; !isNearestAlone(string(out[len(dst):]), f, bits); decimals++ {
		out = strconv.AppendFloat(dst, f, 'e', decimals, bits)
	}
	return out
}

// isNearestAlone reports whether f is nearer to the whole number in text than any other float.
func isNearestAlone(text string, f float64, bits int) bool {
	if read, _ := strconv.ParseFloat(text, bits); read != f {
		return false
	}
	const anyFloat = 1100
	precision := uint(53)
	if bits == 32 {
		precision = 24
	}
	exact, _, _ := big.ParseFloat(text, 10, anyFloat, big.ToNearestEven)
	return exact.MinPrec() != precision+1
}
