package mask

// Scanner takes the pieces of a written date or number from the front of Rest.
// Masks use it, and so does reading without a mask.
type Scanner struct {
	Rest   []byte
	Locale *Locale // of the names
}

// Byte takes c if it comes next.
func (s *Scanner) Byte(c byte) bool {
	if len(s.Rest) == 0 || s.Rest[0] != c {
		return false
	}
	s.Rest = s.Rest[1:]
	return true
}

// Text takes text if it comes next.
func (s *Scanner) Text(text string) bool {
	if len(s.Rest) < len(text) || string(s.Rest[:len(text)]) != text {
		return false
	}
	s.Rest = s.Rest[len(text):]
	return true
}

// Space takes one space, which may be of a no-break or thin sort.
func (s *Scanner) Space() bool {
	return s.Byte(' ') || len(s.Rest) > 1 && s.Rest[0] >= 0xc2 && (s.Text("\u00a0") || s.Text("\u202f") || s.Text("\u2009"))
}

// Spaces takes all the spaces that come next, and reports whether there were any.
func (s *Scanner) Spaces() bool {
	found := false
	for s.Space() {
		found = true
	}
	return found
}

// Minus takes a hyphen or a typographic minus.
func (s *Scanner) Minus() bool { return s.Byte('-') || s.Text("\u2212") }

// Digits takes all the digits that come next.
func (s *Scanner) Digits() []byte {
	n := 0
	for n < len(s.Rest) && s.Rest[n]-'0' <= 9 {
		n++
	}
	digits := s.Rest[:n]
	s.Rest = s.Rest[n:]
	return digits
}

// Int takes at most `most` digits, and gives their value and how many they were.
func (s *Scanner) Int(most int) (value, width int) {
	for width < most && width < len(s.Rest) && s.Rest[width]-'0' <= 9 {
		value = value*10 + int(s.Rest[width]-'0')
		width++
	}
	s.Rest = s.Rest[width:]
	return value, width
}

// Fraction takes at most `most` digits as the fraction of a second, in nanoseconds.
func (s *Scanner) Fraction(most int) (nanos, width int) {
	nanos, width = s.Int(min(most, 9))
	for range 9 - width {
		nanos *= 10
	}
	return nanos, width
}

// Zone takes Z, UTC, GMT, +01, +0100, +01:00 or GMT+1, and gives seconds east of UTC.
// Names such as CST are left, since several zones share them.
func (s *Scanner) Zone() (offset int, ok bool) {
	named := s.name(utcNames) >= 0
	sign := 1
	if s.Minus() {
		sign = -1
	} else if !s.Byte('+') {
		return 0, named
	}
	hours, width := s.Int(2)
	if width == 0 || hours > 15 {
		return 0, false
	}
	offset = hours * 3600
	for _, unit := range [...]int{60, 1} {
		colon := s.Byte(':')
		n, width := s.Int(2)
		if width == 0 && !colon {
			break
		}
		if width != 2 || n > 59 {
			return 0, false
		}
		offset += n * unit
	}
	return sign * offset, true
}
