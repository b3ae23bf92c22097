package convert

import (
	"bytes"
	"math"
	"strconv"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/mask"
)

// maxExponent is beyond any float, and keeps 1e999999999 from being written out.
const maxExponent = 1000

func (c *Converter) setUpNumber() *loader.Error {
	c.column.readings = func(value []byte) reading {
		possible, _ := numberReadings(&c.number, value)
		return possible
	}
	if c.from.Spelling.Plain || !isWritten(c.from.Type.Kind) {
		c.column.settled, c.column.assumed = decimalPoint, true
	} else if c.locale != nil {
		c.column.settleByLocale(localMark(c.locale))
	}
	switch c.to.Kind {
	case loader.Integer:
		c.fits, c.rewrite = integerFit(c.to), c.rewriteInteger
	case loader.Decimal:
		c.fits, c.rewrite = c.fitsDecimal, c.rewriteDecimal
	default:
		c.fits, c.rewrite = c.fitsFloat, c.rewriteFloat
	}
	if number := c.rewrite; c.to.Flag {
		c.rewrite = func(dst, value []byte) ([]byte, error) {
			if digit, _ := readBoolean(value); digit != 0 {
				return append(dst, digit), nil
			}
			return number(dst, value)
		}
	}
	if c.to.Flag && c.masked() && mask.IsBoolean(c.from.Spelling.Mask) {
		c.setUpBoolean()
	} else if c.masked() {
		var err error
		if c.numberMask, err = c.locale.Number(c.from.Spelling.Mask); err != nil {
			return c.badMask(err)
		}
		c.fits = never
	}
	return nil
}

// plainShape counts the digits before and after the point of a canonical decimal. For
// anything else it gives no digits. A negative number must not be zero.
func plainShape(value []byte) (whole, decimals int) {
	negative := len(value) > 0 && value[0] == '-'
	if negative {
		value = value[1:]
	}
	for whole < len(value) && value[whole]-'0' <= 9 {
		whole++
	}
	if whole == 0 || value[0] == '0' && (whole > 1 || negative && (len(value) == 1 || len(TrimZeros(value)) == 1)) {
		return 0, 0
	}
	if whole == len(value) {
		return whole, 0
	}
	fraction := value[whole+1:]
	if value[whole] != '.' || len(fraction) == 0 {
		return 0, 0
	}
	for _, c := range fraction {
		if c-'0' > 9 {
			return 0, 0
		}
	}
	return whole, len(fraction)
}

// integerRange gives the size of the lowest and of the highest value of a type.
func integerRange(t loader.Type) (below, above uint64) {
	bits := t.Bits
	if bits == 0 {
		bits = 64
	}
	if t.Unsigned {
		return 0, math.MaxUint64 >> (64 - bits)
	}
	return 1 << (bits - 1), 1<<(bits-1) - 1
}

func integerFit(t loader.Type) func([]byte) bool {
	_, above := integerRange(t)
	highest := strconv.FormatUint(above, 10)
	return func(value []byte) bool {
		if len(value) > 1 && value[0] == '-' && value[1] != '0' && !t.Unsigned {
			value = value[1:]
		}
		for _, c := range value {
			if c-'0' > 9 {
				return false
			}
		}
		return len(value) == 1 || len(value) > 1 && value[0] != '0' &&
			(len(value) < len(highest) || len(value) == len(highest) && string(value) <= highest)
	}
}

func (c *Converter) rewriteInteger(dst, value []byte) ([]byte, error) {
	if err := c.readExact(value); err != nil {
		return nil, err
	}
	n := &c.number
	rescale(n, 0)
	below, above := integerRange(c.to)
	if !within(n, below, above) {
		lowest := "0"
		if below > 0 {
			lowest = "-" + strconv.FormatUint(below, 10)
		}
		return nil, refusef("is out of range: the column holds %s to %d", lowest, above).hint("Use a wider column.")
	}
	return appendDecimal(dst, n), nil
}

// within reports whether the whole number n lies between -below and above.
func within(n *mask.Decimal, below, above uint64) bool {
	if len(n.Digits) == 0 {
		return true
	}
	size, err := strconv.ParseUint(string(n.Digits), 10, 64)
	if n.Negative {
		above = below
	}
	return err == nil && size <= above
}

// readExact reads a number that is to be written out in full.
func (c *Converter) readExact(value []byte) error {
	if err := c.readNumber(value); err != nil {
		return err
	}
	n := &c.number
	switch {
	case hasHugeExponent(n):
		return refusef("has an exponent beyond %d", maxExponent)
	case c.to.IsWhole() && decimalsNeeded(n) > 0:
		return refusef("is not a whole number").hint("Mend the value, or use a column with decimals.")
	}
	return nil
}

func hasHugeExponent(n *mask.Decimal) bool {
	return n.Exponent && (n.Scale > maxExponent || n.Scale < -maxExponent)
}

func (c *Converter) fitsDecimal(value []byte) bool {
	to := &c.to
	whole, decimals := plainShape(value)
	return whole > 0 && (decimals == 0 || c.column.settled == decimalPoint) &&
		(to.Precision == 0 || decimals == to.Scale && whole+decimals <= to.Precision) &&
		(to.Significant == 0 || whole+decimals <= to.Significant)
}

func (c *Converter) rewriteDecimal(dst, value []byte) ([]byte, error) {
	if err := c.readExact(value); err != nil {
		return nil, err
	}
	n, to := &c.number, &c.to
	if to.Precision > 0 {
		if digits := significantDigits(n); digits > 0 && n.Scale-(len(n.Digits)-digits) > to.Scale {
			if err := c.checkDigits(); err != nil {
				return nil, err
			}
		}
		if rescale(n, to.Scale); len(n.Digits) > to.Precision {
			return nil, refusef("is too large for %s", to).hint("Use a wider column.")
		}
	}
	if digits := significantDigits(n); to.Significant > 0 && digits > to.Significant && (!to.AnyInt64 || !isInt64(n)) {
		return nil, refusef("has %d significant digits, and the column keeps only %d exactly", digits, to.Significant).
			hint("Use a text column, or round the value in the source.")
	}
	if size := len(n.Digits) - n.Scale; to.AnyInt64 && len(n.Digits) > 0 && (size > floatRange || size < -floatRange) {
		return nil, refusef("is out of range for the column").hint("Use a text column.")
	}
	return appendDecimal(dst, n), nil
}

// floatRange is the power of ten up to which a float keeps its digits.
const floatRange = 306

func isInt64(n *mask.Decimal) bool {
	_, err := strconv.ParseInt(string(TrimZeros(appendDecimal(nil, n))), 10, 64)
	return err == nil
}

func significantDigits(n *mask.Decimal) int {
	digits := len(n.Digits)
	for digits > 0 && n.Digits[digits-1] == '0' {
		digits--
	}
	return digits
}

// decimalsNeeded is the least scale that holds n exactly.
func decimalsNeeded(n *mask.Decimal) int {
	if len(n.Digits) == 0 {
		return 0
	}
	return max(n.Scale-(len(n.Digits)-significantDigits(n)), 0)
}

// rescale gives n exactly scale decimals, rounding half away from zero.
func rescale(n *mask.Decimal, scale int) {
	if n.Round(scale, false); len(n.Digits) > 0 {
		n.Digits = appendZeros(n.Digits, scale-n.Scale)
	}
	n.Scale = scale
}

func appendZeros(dst []byte, count int) []byte {
	for range count {
		dst = append(dst, '0')
	}
	return dst
}

func appendDecimal(dst []byte, n *mask.Decimal) []byte {
	if n.Negative && len(n.Digits) > 0 {
		dst = append(dst, '-')
	}
	switch whole := len(n.Digits) - n.Scale; {
	case n.Scale <= 0 && len(n.Digits) == 0:
		return append(dst, '0')
	case n.Scale <= 0:
		return appendZeros(append(dst, n.Digits...), -n.Scale)
	case whole <= 0:
		return append(appendZeros(append(dst, "0."...), -whole), n.Digits...)
	default:
		return append(append(append(dst, n.Digits[:whole]...), '.'), n.Digits[whole:]...)
	}
}

// TrimZeros gives a canonical decimal without the zeros that end its fraction, so that
// equal numbers have equal text: 1.50 is 1.5, and 2.00 is 2. The result is a subslice.
func TrimZeros(decimal []byte) []byte {
	end := len(decimal)
	if end == 0 || decimal[end-1] != '0' || bytes.IndexByte(decimal, '.') < 0 {
		return decimal
	}
	for decimal[end-1] == '0' {
		end--
	}
	if decimal[end-1] == '.' {
		end--
	}
	return decimal[:end]
}
