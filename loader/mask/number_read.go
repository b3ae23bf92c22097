package mask

import "strings"

// Read puts the number that text spells into d, or gives ErrMismatch.
func (n *Number) Read(d *Decimal, text []byte) error {
	if n.every > 0 && (n.every != 3 || n.whole.least > 3) {
		var buffer [64]byte
		text = n.ungroup(buffer[:0], text)
	}
	s := Scanner{Rest: text}
	switch {
	case n.negative != nil && n.readBetween(d, s, *n.negative) && !d.Negative:
		d.Negative = true
	case n.readBetween(d, s, n.positive):
	case s.Minus() && n.readBetween(d, s, n.positive) && !d.Negative:
		d.Negative = true
	default:
		return ErrMismatch
	}
	d.Scale += n.shift
	return nil
}

// ungroup takes out the marks of groups that are not those of thousands: of another size, or of leading zeros.
func (n *Number) ungroup(dst, text []byte) []byte {
	for s := (Scanner{Rest: text}); len(s.Rest) > 0; {
		ahead := s
		if len(dst) > 0 && dst[len(dst)-1]-'0' <= 9 && ahead.Text(n.group) {
			if size := len(ahead.Digits()); size == n.lastGroup || size == n.every && ahead.Text(n.group) {
				s.Text(n.group)
			}
		}
		dst, s.Rest = append(dst, s.Rest[0]), s.Rest[1:]
	}
	return dst
}

func (n *Number) readBetween(d *Decimal, s Scanner, around affixes) bool {
	s.Spaces()
	return s.affix(strings.TrimLeft(around.prefix, " ")) && d.take(&s, n.point) && s.affix(strings.TrimRight(around.suffix, " ")) && len(s.Rest) == 0
}

// affix takes text, in which a space stands for any sort of space.
func (s *Scanner) affix(text string) bool {
	for {
		word, rest, spaced := strings.Cut(text, " ")
		if !s.Text(word) || spaced && !s.Space() {
			return false
		}
		if text = rest; !spaced {
			return true
		}
	}
}
