package expr

import (
	"bytes"
	"cmp"
	"errors"
	"math"
	"math/big"
	"math/bits"
	"strconv"

	"github.com/ladle-etl/ladle/loader"
)

const (
	smallDigits    = 18   // always fit an int64
	quotientDigits = 16   // the fewest significant digits of a quotient that does not end
	maxDigits      = 2000 // keeps a chain of products from eating the machine
)

var (
	errDivisionByZero = loader.Errorf("division by zero").Hintf("Write x / nullif(y, 0) to get NULL instead.")
	errTooManyDigits  = errors.New("the result has more than " + strconv.Itoa(maxDigits) + " digits")
)

// number is an exact decimal: its digits, with the point scale places from the right.
// Nearly all fit an int64, and only the others pay for math/big.
type number struct {
	small int64 // never math.MinInt64, so it can be negated
	large *big.Int
	scale int32 // never negative
	null  bool
}

var powersOfTen = func() (powers [smallDigits + 1]int64) {
	powers[0] = 1
	for i := 1; i < len(powers); i++ {
		powers[i] = powers[i-1] * 10
	}
	return powers
}()

func largePower(exponent int32) *big.Int {
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(exponent)), nil)
}

func fromLarge(digits *big.Int, scale int32) number {
	if digits.IsInt64() && digits.Int64() != math.MinInt64 {
		return number{small: digits.Int64(), scale: scale}
	}
	return number{large: digits, scale: scale}
}

// largeAt gives the digits at a scale no less than the number's. The caller owns them.
func (n number) largeAt(scale int32) *big.Int {
	digits := n.large
	if digits == nil {
		digits = big.NewInt(n.small)
	}
	power := largePower(scale - n.scale)
	return power.Mul(power, digits)
}

// smallAt is largeAt where the digits fit an int64.
func (n number) smallAt(scale int32) (int64, bool) {
	shift := scale - n.scale
	if n.large != nil || shift > smallDigits {
		return 0, false
	}
	if shift == 0 {
		return n.small, true
	}
	return multiplySmall(n.small, powersOfTen[shift])
}

func magnitude(n int64) uint64 { return uint64(max(n, -n)) }

func multiplySmall(a, b int64) (int64, bool) {
	high, low := bits.Mul64(magnitude(a), magnitude(b))
	return a * b, high == 0 && low <= math.MaxInt64
}

func (n number) sign() int64 {
	if n.large != nil {
		return int64(n.large.Sign())
	}
	return max(min(n.small, 1), -1)
}

func (n number) negated() number {
	if n.large != nil {
		return number{large: new(big.Int).Neg(n.large), scale: n.scale}
	}
	return number{small: -n.small, scale: n.scale}
}

// digitCount does not count the zeros that lead.
func (n number) digitCount() int32 {
	if n.large != nil {
		return int32(len(new(big.Int).Abs(n.large).String()))
	}
	count := int32(0)
	for count <= smallDigits && magnitude(n.small) >= uint64(powersOfTen[count]) {
		count++
	}
	return count
}

func (n number) compare(other number) int {
	scale := max(n.scale, other.scale)
	x, xFits := n.smallAt(scale)
	y, yFits := other.smallAt(scale)
	if xFits && yFits {
		return cmp.Compare(x, y)
	}
	return n.largeAt(scale).Cmp(other.largeAt(scale))
}

func add(a, b number) (number, error) {
	scale := max(a.scale, b.scale)
	x, xFits := a.smallAt(scale)
	y, yFits := b.smallAt(scale)
	if xFits && yFits && magnitude(x)+magnitude(y) <= math.MaxInt64 {
		return number{small: x + y, scale: scale}, nil
	}
	sum := a.largeAt(scale)
	return fromLarge(sum.Add(sum, b.largeAt(scale)), scale), nil
}

func subtract(a, b number) (number, error) { return add(a, b.negated()) }

func multiply(a, b number) (number, error) {
	scale := a.scale + b.scale
	if product, fits := multiplySmall(a.small, b.small); fits && a.large == nil && b.large == nil && scale <= maxDigits {
		return number{small: product, scale: scale}, nil
	}
	if scale > maxDigits || a.digitCount()+b.digitCount() > maxDigits {
		return number{}, errTooManyDigits
	}
	product := a.largeAt(a.scale)
	return fromLarge(product.Mul(product, b.largeAt(b.scale)), scale), nil
}

// divide rounds half away from zero, and drops the zeros that end the fraction.
func divide(a, b number) (number, error) {
	if b.sign() == 0 {
		return number{}, errDivisionByZero
	}
	wholeDigits := (a.digitCount() - a.scale) - (b.digitCount() - b.scale)
	scale := max(quotientDigits-min(wholeDigits, quotientDigits/2), a.scale, b.scale)
	if scale > maxDigits || wholeDigits > maxDigits {
		return number{}, errTooManyDigits
	}
	shift := scale - a.scale + b.scale
	if a.large == nil && b.large == nil && shift <= smallDigits {
		divisor := magnitude(b.small)
		if high, low := bits.Mul64(magnitude(a.small), uint64(powersOfTen[shift])); high < divisor {
			if quotient, rest := bits.Div64(high, low, divisor); quotient < math.MaxInt64 {
				if 2*rest >= divisor {
					quotient++
				}
				return number{small: int64(quotient) * a.sign() * b.sign(), scale: scale}.trimmed(), nil
			}
		}
	}
	return fromLarge(divideLarge(a.largeAt(a.scale+shift), b.largeAt(b.scale), halfAway), scale).trimmed(), nil
}

func (n number) trimmed() number {
	for n.scale > 0 && n.large != nil {
		quotient, rest := new(big.Int).QuoRem(n.large, big.NewInt(10), new(big.Int))
		if rest.Sign() != 0 {
			return n
		}
		n = fromLarge(quotient, n.scale-1)
	}
	for n.scale > 0 && n.small%10 == 0 {
		n.small, n.scale = n.small/10, n.scale-1
	}
	return n
}

// remainder has the sign of a.
func remainder(a, b number) (number, error) {
	if b.sign() == 0 {
		return number{}, errDivisionByZero
	}
	scale := max(a.scale, b.scale)
	x, xFits := a.smallAt(scale)
	y, yFits := b.smallAt(scale)
	if xFits && yFits {
		return number{small: x % y, scale: scale}, nil
	}
	rest := a.largeAt(scale)
	return fromLarge(rest.Rem(rest, b.largeAt(scale)), scale), nil
}

func divideLarge(a, b *big.Int, mode rounding) *big.Int {
	quotient, rest := new(big.Int).QuoRem(a, b, new(big.Int))
	step := mode(int64(rest.Sign()*b.Sign()), rest.Lsh(rest, 1).CmpAbs(b), quotient.Bit(0) == 1)
	return quotient.Add(quotient, big.NewInt(step))
}

// rounded has exactly so many decimals, or none if places is negative.
func (n number) rounded(places int32, mode rounding) number {
	switch cut := n.scale - places; {
	case cut <= 0:
	case n.large == nil && cut <= smallDigits:
		unit := powersOfTen[cut]
		rest := number{small: n.small % unit}
		n = number{small: n.small/unit + mode(rest.sign(), cmp.Compare(2*magnitude(rest.small), uint64(unit)), n.small/unit%2 != 0), scale: places}
	default:
		n = fromLarge(divideLarge(n.largeAt(n.scale), largePower(cut), mode), places)
	}
	scale := max(places, 0)
	if small, fits := n.smallAt(scale); fits {
		return number{small: small, scale: scale}
	}
	return fromLarge(n.largeAt(scale), scale)
}

// readNumber takes a canonical integer or decimal.
func readNumber(value []byte) (n number) {
	if len(value) > smallDigits {
		whole, fraction, _ := bytes.Cut(value, []byte("."))
		digits, _ := new(big.Int).SetString(string(whole)+string(fraction), 10)
		return fromLarge(digits, int32(len(fraction)))
	}
	for i, c := range value {
		if c >= '0' {
			n.small = n.small*10 + int64(c-'0')
		} else if c == '.' {
			n.scale = int32(len(value) - i - 1)
		}
	}
	if value[0] == '-' {
		n.small = -n.small
	}
	return n
}

func readNumbers(values *loader.Vector, out []number) {
	for row := range out {
		if row >= values.Len() {
			out[row] = out[0]
		} else if value, ok := values.At(row); ok {
			out[row] = readNumber(value)
		} else {
			out[row] = number{null: true}
		}
	}
}

func (n number) appendTo(dst []byte) []byte {
	var buffer [smallDigits + 2]byte
	digits := strconv.AppendUint(buffer[:0], magnitude(n.small), 10)
	if n.large != nil {
		digits = []byte(new(big.Int).Abs(n.large).String())
	}
	if n.sign() < 0 {
		dst = append(dst, '-')
	}
	whole := len(digits) - int(n.scale)
	switch {
	case n.scale == 0:
		return append(dst, digits...)
	case whole > 0:
		return append(append(append(dst, digits[:whole]...), '.'), digits[whole:]...)
	}
	for dst = append(dst, "0."...); whole < 0; whole++ {
		dst = append(dst, '0')
	}
	return append(dst, digits...)
}

func writeNumbers(numbers []number) loader.Vector {
	const usualSize = 8
	out := loader.NewVector(len(numbers), usualSize*len(numbers))
	for _, n := range numbers {
		if n.null {
			out.AppendNull()
		} else {
			out.Extend(n.appendTo(out.Data))
		}
	}
	return out
}
