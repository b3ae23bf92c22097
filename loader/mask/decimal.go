package mask

import "bytes"

// Decimal is a number in the digits in which it was written: Digits, with the point
// Scale places from the right. Reading into one again reuses its memory.
type Decimal struct {
	Negative bool
	Digits   []byte // without leading zeros, so none for zero
	Scale    int    // negative where an exponent adds zeros

	Pointed  bool // a decimal mark was written
	Grouped  bool // thousands were marked
	Exponent bool // an exponent was written
}

// Read takes a signed number whose decimal mark is point, '.' or ','. Thousands may
// be marked by the other of the two, a space or an apostrophe, but only where
// thousands are: that is what tells the two spellings apart.
func (d *Decimal) Read(text []byte, point byte) bool {
	s := Scanner{Rest: text}
	return d.take(&s, point) && len(s.Rest) == 0
}

func (d *Decimal) take(s *Scanner, point byte) bool {
	*d = Decimal{Digits: d.Digits[:0], Negative: s.Minus()}
	if !d.Negative {
		s.Byte('+')
	}
	whole := s.Digits()
	d.add(whole)
	if len(whole) > 0 && len(whole) <= 3 && whole[0] != '0' && len(s.Rest) > 3 && s.Rest[0] != point {
		d.takeGroups(s, point)
	}
	if d.Pointed = s.Byte(point); d.Pointed {
		fraction := s.Digits()
		d.add(fraction)
		d.Scale = len(fraction)
	}
	if len(whole)+d.Scale == 0 {
		return false
	}
	if !d.Grouped && len(s.Rest) > 1 && s.Rest[0]|0x20 == 'e' {
		d.takeExponent(s)
	}
	return true
}

func (d *Decimal) add(digits []byte) {
	for len(d.Digits) == 0 && len(digits) > 0 && digits[0] == '0' {
		digits = digits[1:]
	}
	d.Digits = append(d.Digits, digits...)
}

// takeGroups takes groups of three digits that all follow the same mark. Groups of
// two may come first after commas, as in India.
func (d *Decimal) takeGroups(s *Scanner, point byte) {
	ahead, kept := *s, len(d.Digits)
	pairs := point == '.' && kept < 3 && s.Rest[0] == ','
	for mark := s.Rest[0]; len(ahead.Rest) > 0 && ahead.Rest[0] == mark; {
		if !ahead.Byte('.'+','-point) && !ahead.Space() && !ahead.Byte('\'') && !ahead.Text("\u2019") {
			break
		}
		group := ahead.Digits()
		d.add(group)
		if len(group) == 3 {
			*s, kept, d.Grouped, pairs = ahead, len(d.Digits), true, false
		} else if len(group) != 2 || !pairs {
			break
		}
	}
	d.Digits = d.Digits[:kept]
}

func (d *Decimal) takeExponent(s *Scanner) {
	const beyondAny = 1 << 28
	ahead := *s
	ahead.Rest = s.Rest[1:]
	negative := ahead.Minus()
	if !negative {
		ahead.Byte('+')
	}
	digits, exponent := ahead.Digits(), int64(0)
	if len(digits) == 0 {
		return
	}
	for _, digit := range digits {
		exponent = min(exponent*10+int64(digit-'0'), beyondAny)
	}
	if negative {
		exponent = -exponent
	}
	*s, d.Scale, d.Exponent = ahead, d.Scale-int(exponent), true
}

// Round leaves d with at most scale decimals. A half goes away from zero, or to the even digit.
func (d *Decimal) Round(scale int, halfEven bool) {
	keep := len(d.Digits) + scale - d.Scale
	if scale >= d.Scale {
		return
	}
	toEven := halfEven && d.endsInHalf(keep) && (keep == 0 || d.Digits[keep-1]%2 == 0)
	switch d.Scale = scale; {
	case keep < 0:
		d.Digits = d.Digits[:0]
	case d.Digits[keep] < '5' || toEven:
		d.Digits = d.Digits[:keep]
	default:
		d.Digits = increment(d.Digits[:keep])
	}
}

// endsInHalf reports whether the digits after the first keep are exactly half of the last of those.
func (d *Decimal) endsInHalf(keep int) bool {
	return keep >= 0 && keep < len(d.Digits) && d.Digits[keep] == '5' && len(bytes.TrimRight(d.Digits, "0")) == keep+1
}

func increment(digits []byte) []byte {
	for i := len(digits) - 1; i >= 0; i-- {
		if digits[i] != '9' {
			digits[i]++
			return digits
		}
		digits[i] = '0'
	}
	digits = append(digits, '0')
	digits[0] = '1'
	return digits
}
