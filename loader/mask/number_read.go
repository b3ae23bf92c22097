package mask

import "strings"

// Read puts the number that text spells into d, or gives ErrMismatch.
func (n *Number) Read(d *Decimal, text []byte) error {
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

func (n *Number) readBetween(d *Decimal, s Scanner, around affixes) bool {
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
