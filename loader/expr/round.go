package expr

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/ladle-etl/ladle/loader"
)

// rounding gives what to add to a quotient that was cut toward zero: from the sign of the
// part cut off, how that compares with a half, and whether the quotient is odd.
type rounding func(sign int64, half int, odd bool) int64

func awayIf(away bool, sign int64) int64 {
	if away {
		return sign
	}
	return 0
}

func halfAway(sign int64, half int, _ bool) int64 { return awayIf(half >= 0, sign) }

// roundings have the names of Java's modes, in which up is away from zero.
var roundings = map[string]rounding{
	"half_up":      halfAway,
	"half_down":    func(sign int64, half int, _ bool) int64 { return awayIf(half > 0, sign) },
	"half_even":    func(sign int64, half int, odd bool) int64 { return awayIf(half > 0 || half == 0 && odd, sign) },
	"half_ceiling": func(sign int64, half int, _ bool) int64 { return awayIf(half > 0 || half == 0 && sign > 0, sign) },
	"up":           func(sign int64, _ int, _ bool) int64 { return sign },
	"down":         func(int64, int, bool) int64 { return 0 },
	"floor":        func(sign int64, _ int, _ bool) int64 { return min(sign, 0) },
	"ceiling":      func(sign int64, _ int, _ bool) int64 { return max(sign, 0) },
}

var modesOfFunctions = map[string]string{"round": "half_up", "trunc": "down", "ceil": "ceiling"}

// round is round, trunc, floor and ceil. A float is rounded by the digits that it shows.
func (b *binder) round(s *syntax, args []*node) (*node, error) {
	if args[0].claimedKind().IsTime() {
		return nil, b.invalidf(s.at, "%s takes a number", s.text).Hintf("For a date, write date_trunc('day', x) or cast(x as date).")
	}
	if len(args) == 1 {
		args = append(args, newConstant(s.at, integerType, []byte("0")))
	}
	mode := roundings[cmp.Or(modesOfFunctions[s.text], s.text)]
	if len(args) > 2 {
		name := strings.ToLower(string(args[2].value))
		if mode = roundings[name]; mode == nil {
			return nil, b.invalidf(args[2].at, "the mode must be text such as 'half_even'").Hintf("%s", loader.Suggest(name, slices.Sorted(maps.Keys(roundings))))
		}
		args = args[:2]
	}
	if err := b.convertAll(args[1:], integerType); err != nil {
		return nil, err
	}
	typ := decimalType
	if args[0].typ.Kind == loader.Integer && string(args[1].value) == "0" {
		typ = integerType
	}
	return b.exact(s, args, typ, func(n, places number) (number, error) {
		if places.large != nil || magnitude(places.small) > maxDigits {
			return number{}, errTooManyDigits
		}
		return n.rounded(int32(places.small), mode), nil
	})
}
