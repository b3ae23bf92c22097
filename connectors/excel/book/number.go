package book

import (
	"math"
	"strconv"
)

// ShownDigits is how many significant digits a spreadsheet takes in and shows.
const ShownDigits = 15

// longWhole is the first whole number that has more.
const longWhole = 1e15

// Significant counts the digits of a number without exponent, less the zeros at either end.
func Significant(number []byte) int {
	count, zeros := 0, 0
	for _, c := range number {
		switch {
		case c == '0' && count > 0:
			zeros++
		case c-'1' < 9:
			count, zeros = count+zeros+1, 0
		}
	}
	return count
}

// appendShown appends a number as a spreadsheet shows it at full precision, so that the sum
// of 0.1 and 0.2 is 0.3. Digits before the point are never rounded away.
func appendShown(dst []byte, value float64) []byte {
	if whole := int64(value); math.Abs(value) < longWhole && float64(whole) == value {
		return strconv.AppendInt(dst, whole, 10)
	}
	out := strconv.AppendFloat(dst, value, 'f', -1, 64)
	if math.Abs(value) >= longWhole || Significant(out[len(dst):]) <= ShownDigits {
		return out
	}
	var buffer [32]byte
	value, _ = strconv.ParseFloat(string(strconv.AppendFloat(buffer[:0], value, 'e', ShownDigits-1, 64)), 64)
	return strconv.AppendFloat(dst, value, 'f', -1, 64)
}

// plainShape reports whether text is a number as appendShown would write it, or a whole
// number of any length, whose digits a program may have written out in full.
func plainShape(text []byte) (plain, whole bool) {
	digits := text
	if len(text) > 1 && text[0] == '-' {
		digits = text[1:]
	}
	point := -1
	for i, c := range digits {
		if c-'0' > 9 {
			if c != '.' || point >= 0 || i == 0 {
				return false, false
			}
			point = i
		}
	}
	if point < 0 {
		return len(digits) > 0 && (digits[0] != '0' || len(text) == 1), true
	}
	return len(digits) <= ShownDigits+1 && digits[len(digits)-1] > '0' && (digits[0] != '0' || point == 1), false
}
