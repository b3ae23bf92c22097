package mask

import (
	"math"
	"strconv"
)

// KeepDigits makes the mask write the decimals that it has no places for, so that nothing is rounded.
func (n *Number) KeepDigits() { n.lossless = true }

// Append writes d, rounded half to even. It uses up d.
func (n *Number) Append(dst []byte, d *Decimal) []byte {
	d.Scale -= n.shift
	if !n.lossless {
		d.Round(n.scaleFor(d), true)
	}
	return n.appendRounded(dst, d)
}

// AppendFloat writes f, using d as scratch. As in Java, the shortest digits of f are rounded,
// and where they end in a half, its exact value decides: 2.675 is a little less, so it gives 2.67.
func (n *Number) AppendFloat(dst []byte, f float64, d *Decimal) []byte {
	var buffer [32]byte
	shifted := f * math.Pow10(n.shift)
	if n.lossless || math.IsInf(shifted, 0) {
		d.Read(strconv.AppendFloat(buffer[:0], f, 'e', -1, 64), '.')
		return n.Append(dst, d)
	}
	d.Read(strconv.AppendFloat(buffer[:0], shifted, 'e', -1, 64), '.')
	scale := n.scaleFor(d)
	switch keep := len(d.Digits) + scale - d.Scale; {
	case !d.endsInHalf(keep):
		d.Round(scale, true)
	case keep > 0:
		d.Read(strconv.AppendFloat(buffer[:0], shifted, 'e', keep-1, 64), '.')
	default:
		d.Read(strconv.AppendFloat(buffer[:0], shifted, 'f', scale, 64), '.')
	}
	return n.appendRounded(dst, d)
}

// scaleFor gives the decimals of d that the mask has places for.
func (n *Number) scaleFor(d *Decimal) int {
	if n.exponent > 0 {
		return n.whole.most + n.fraction.most - (len(d.Digits) - d.Scale)
	}
	return n.fraction.most
}

func (n *Number) appendRounded(dst []byte, d *Decimal) []byte {
	around := n.positive
	if d.Negative && n.negative != nil {
		around = *n.negative
	} else if d.Negative {
		dst = append(dst, '-')
	}
	dst = append(dst, around.prefix...)
	digits, whole := d.Digits, len(d.Digits)-d.Scale
	for len(digits) > 0 && digits[len(digits)-1] == '0' {
		digits = digits[:len(digits)-1]
	}
	if len(digits) == 0 {
		whole = 0
	}
	if n.exponent > 0 {
		dst = n.appendScientific(dst, digits, whole)
	} else {
		dst = n.appendFixed(dst, digits, whole)
	}
	return append(dst, around.suffix...)
}

// appendFixed writes digits of which the first `whole` stand before the point.
func (n *Number) appendFixed(dst, digits []byte, whole int) []byte {
	width, decimals := max(whole, n.whole.least), max(len(digits)-whole, n.fraction.least)
	if width == 0 && decimals == 0 {
		width = 1
	}
	for left := width - 1; left >= 0; left-- {
		dst = append(dst, digitAt(digits, whole-1-left))
		if n.every > 0 && left >= n.lastGroup && (left-n.lastGroup)%n.every == 0 {
			dst = append(dst, n.group...)
		}
	}
	if decimals > 0 || n.alwaysPoint {
		dst = append(dst, n.point)
	}
	for i := range decimals {
		dst = append(dst, digitAt(digits, whole+i))
	}
	return dst
}

// appendScientific makes the exponent a multiple of the places before the point where some are optional, as in ##0.0E0.
func (n *Number) appendScientific(dst, digits []byte, whole int) []byte {
	before := n.whole.least
	if step := n.whole.most; step > 1 && step > n.whole.least {
		if before = 1; len(digits) > 0 {
			before = ((whole-1)%step+step)%step + 1
		}
	}
	total := max(len(digits), before, n.whole.least+n.fraction.least)
	for i := range total {
		if i == before {
			dst = append(dst, n.point)
		}
		dst = append(dst, digitAt(digits, i))
	}
	exponent := whole - before
	if dst = append(dst, 'E'); len(digits) == 0 {
		exponent = 0
	} else if exponent < 0 {
		dst, exponent = append(dst, '-'), -exponent
	}
	return appendPadded(dst, exponent, n.exponent)
}

func digitAt(digits []byte, i int) byte {
	if i < 0 || i >= len(digits) {
		return '0'
	}
	return digits[i]
}

// appendPadded writes n, which is not negative, in at least width digits.
func appendPadded(dst []byte, n, width int) []byte {
	if width == 2 && n < 100 {
		return append(dst, byte('0'+n/10), byte('0'+n%10))
	}
	for rest := n; rest >= 10; rest /= 10 {
		width--
	}
	for ; width > 1; width-- {
		dst = append(dst, '0')
	}
	return strconv.AppendInt(dst, int64(n), 10)
}
