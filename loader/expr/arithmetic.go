package expr

import (
	"errors"
	"math"
	"math/rand/v2"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/convert"
)

var (
	errIntegerRange = loader.Errorf("the result is too large for an integer").Hintf("Cast one side to decimal.")
	errNoFloat      = errors.New("the result is not a finite number")
)

var operators = map[string]struct {
	exact func(a, b number) (number, error)
	float func(a, b float64) float64
}{
	"+": {add, func(a, b float64) float64 { return a + b }},
	"-": {subtract, func(a, b float64) float64 { return a - b }},
	"*": {multiply, func(a, b float64) float64 { return a * b }},
	"/": {divide, func(a, b float64) float64 { return a / b }},
	"%": {remainder, math.Mod},
}

// numberType is the type in which to calculate with nodes.
func numberType(nodes ...*node) loader.Type {
	common := integerType
	for _, n := range nodes {
		switch kind := n.claimedKind(); {
		case kind == loader.Float:
			return floatType
		case n.typ.Kind != loader.Integer && !n.isNull():
			common = decimalType
		}
	}
	return common
}

func (b *binder) arithmetic(s *syntax, sides []*node) (*node, error) {
	if (s.text == "+" || s.text == "-") && (sides[0].claimedKind().IsTime() || sides[1].claimedKind().IsTime()) {
		return b.dateArithmetic(s, sides)
	}
	operator, typ := operators[s.text], numberType(sides...)
	if typ.Kind == loader.Float {
		divides := s.text == "/" || s.text == "%"
		return b.rowwise(s, sides, []loader.Type{typ}, typ, func(dst []byte, args [][]byte) ([]byte, error) {
			x, y := readFloat(args[0]), readFloat(args[1])
			if divides && y == 0 {
				return nil, errDivisionByZero
			}
			return appendFloat(dst, operator.float(x, y), x, y)
		})
	}
	if s.text == "/" {
		typ = decimalType
	}
	return b.exact(s, sides, typ, operator.exact)
}

// appendFloat refuses a result that is not finite, unless an argument was not.
func appendFloat(dst []byte, result float64, args ...float64) ([]byte, error) {
	finite := func(f float64) bool { return math.Abs(f) <= math.MaxFloat64 }
	if !finite(result) && finite(args[0]) && finite(args[len(args)-1]) {
		return nil, errNoFloat
	}
	return convert.AppendFloat(dst, result, 64), nil
}

// exact makes a node that calculates with two exact numbers, and passes the result on as a number.
func (b *binder) exact(s *syntax, sides []*node, typ loader.Type, calculate func(a, b number) (number, error)) (*node, error) {
	err := b.convertAll(sides, decimalType)
	whole := typ.Kind == loader.Integer
	return &node{at: s.at, typ: typ, numbers: func(f *frame, out []number) error {
		if err := sides[0].count(f, out); err != nil {
			return err
		}
		right := f.spare.take(len(out))
		defer f.spare.give(right)
		if err := sides[1].count(f, right); err != nil {
			return err
		}
		for row := range out {
			if out[row].null || right[row].null {
				out[row].null = true
				continue
			}
			result, err := calculate(out[row], right[row])
			if whole && result.large != nil && !result.large.IsInt64() {
				err = errIntegerRange
			}
			if err != nil {
				return b.rowError(f, row, s.at, err)
			}
			out[row] = result
		}
		return nil
	}}, err
}

func (b *binder) abs(s *syntax, args []*node) (*node, error) {
	typ := numberType(args[0])
	if typ.Kind == loader.Float {
		return floatFunction(math.Abs)(b, s, args)
	}
	return b.exact(s, append(args, newConstant(s.at, integerType, []byte("0"))), typ, func(n, _ number) (number, error) {
		if n.sign() < 0 {
			return n.negated(), nil
		}
		return n, nil
	})
}

// wholeQuotient takes off the remainder first, as a quotient that does not end is rounded.
func wholeQuotient(x, y number) (number, error) {
	rest, err := remainder(x, y)
	if err == nil {
		x, err = subtract(x, rest)
	}
	if err == nil {
		x, err = divide(x, y)
	}
	return x.rounded(0, halfAway), err
}

func floatFunction(calculate func(float64) float64) binding {
	return plain(floatType, func(dst []byte, args [][]byte) ([]byte, error) {
		x := readFloat(args[0])
		return appendFloat(dst, calculate(x), x)
	}, floatType)
}

var numberFunctions = []function{
	{"abs", "x", "x without its sign", "abs(-1.50)", "1.50", (*binder).abs},
	{"sign", "x", "-1, 0 or 1", "sign(-7)", "-1", plain(integerType, func(dst []byte, args [][]byte) ([]byte, error) {
		return appendInt(dst, compareDecimals(args[0], []byte("0"))), nil
	}, decimalType)},
	{"round", "x [, places [, mode]]", "x rounded, halves away from zero. The modes are half_up (that one), half_even, half_down, half_ceiling, up, down, ceiling and floor", "round(2.345, 2)", "2.35", (*binder).round},
	{"trunc", "x [, places]", "x cut toward zero", "trunc(-2.349, 2)", "-2.34", (*binder).round},
	{"floor", "x", "the whole number at or below x", "floor(-2.5)", "-3", (*binder).round},
	{"ceil ceiling", "x", "the whole number at or above x", "ceil(2.1)", "3", (*binder).round},
	{"mod", "x, y", "the remainder, with the sign of x; also `x % y`", "mod(-7, 3)", "-1", func(b *binder, s *syntax, args []*node) (*node, error) {
		return b.arithmetic(&syntax{at: s.at, text: "%"}, args)
	}},
	{"div", "x, y", "the whole part of x / y, as an integer", "div(-7, 2)", "-3", func(b *binder, s *syntax, args []*node) (*node, error) {
		return b.exact(s, args, integerType, wholeQuotient)
	}},
	{"power pow", "x, y", "x to the power y, as a float", "power(2, 10)", "1024", plain(floatType, func(dst []byte, args [][]byte) ([]byte, error) {
		x, y := readFloat(args[0]), readFloat(args[1])
		return appendFloat(dst, math.Pow(x, y), x, y)
	}, floatType)},
	{"sqrt", "x", "the square root, as a float", "sqrt(6.25)", "2.5", floatFunction(math.Sqrt)},
	{"exp", "x", "e to the power x, as a float", "exp(0)", "1", floatFunction(math.Exp)},
	{"ln", "x", "the natural logarithm, as a float", "ln(1)", "0", floatFunction(math.Log)},
	{"log10", "x", "the logarithm to base 10, as a float", "log10(1000)", "3", floatFunction(log10)},
	{"random", "", "a float from 0 to below 1, another for each row", "random() < 1", "true", volatile(floatType, func(dst []byte) []byte {
		return convert.AppendFloat(dst, rand.Float64(), 64)
	})},
}

// log10 is exact for powers of ten, which math.Log10 is not.
func log10(x float64) float64 {
	result := math.Log10(x)
	if whole := math.Round(result); x > 0 && math.Abs(whole) < 309 && math.Pow10(int(whole)) == x {
		return whole
	}
	return result
}
