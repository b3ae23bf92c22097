package mask

import (
	"time"
)

// KeepDigits makes the mask write the digits of a year or a second that it would read, but has no places for.
func (d *Date) KeepDigits() { d.lossless = true }

// ShowsZone reports whether the mask writes an offset or the name of a zone.
func (d *Date) ShowsZone() bool { return d.count("XZz") > 0 }

// Append writes t, whose Offset is that of the zone called zoneName.
func (d *Date) Append(dst []byte, t *Time, zoneName string) []byte {
	for i := range d.parts {
		switch part := &d.parts[i]; part.letter {
		case 0:
			dst = append(dst, part.literal...)
		case 'y':
			dst = d.appendYear(dst, part, t.Year)
		case 'Y':
			year, _ := d.locale.weekOfYear(t.day())
			dst = d.appendYear(dst, part, year)
		case 'M':
			dst = d.appendMonth(dst, part, t.Month)
		case 'E':
			dst = append(dst, d.locale.days.of(part.count)[t.day().Weekday()]...)
		case 'a':
			dst = append(dst, d.locale.halves[t.Hour/12]...)
		case 'G':
			dst = append(dst, d.locale.era...)
		case 'S':
			dst = d.appendFraction(dst, part, t.Nanos)
		case 'X', 'Z':
			dst = appendOffset(dst, part, t.Offset)
		case 'z':
			dst = append(dst, zoneName...)
		default:
			dst = appendPadded(dst, d.figure(part.letter, t), part.count)
		}
	}
	return dst
}

func (d *Date) figure(letter byte, t *Time) int {
	switch letter {
	case 'd':
		return t.Day
	case 'H':
		return t.Hour
	case 'm':
		return t.Minute
	case 's':
		return t.Second
	case 'l':
		return t.Nanos / int(time.Millisecond)
	case 'h':
		return (t.Hour+11)%12 + 1
	case 'K':
		return t.Hour % 12
	case 'k':
		return (t.Hour+23)%24 + 1
	case 'D':
		return t.day().YearDay()
	case 'F':
		return (t.Day + 6) / 7
	case 'u':
		return (int(t.day().Weekday())+6)%7 + 1
	case 'W':
		return d.locale.weekOfMonth(t.day())
	}
	_, week := d.locale.weekOfYear(t.day())
	return week
}

func (d *Date) appendYear(dst []byte, part *datePart, year int) []byte {
	switch {
	case part.count == 2 && (!d.lossless || year >= FirstShortYear && year < FirstShortYear+100):
		return appendPadded(dst, year%100, 2)
	case d.lossless:
		return appendPadded(dst, year, max(part.count, 4))
	}
	return appendPadded(dst, year, part.count)
}

func (d *Date) appendMonth(dst []byte, part *datePart, month int) []byte {
	switch {
	case part.count < 3:
		return appendPadded(dst, month, part.count)
	case part.alone:
		return append(dst, d.locale.monthsAlone.of(part.count)[month-1]...)
	}
	return append(dst, d.locale.months.of(part.count)[month-1]...)
}

// appendFraction cuts the fraction and does not round it, which could carry into the next day.
func (d *Date) appendFraction(dst []byte, part *datePart, nanos int) []byte {
	const leading = 100_000_000
	for written := 0; written < part.count || d.lossless && nanos > 0; written++ {
		dst, nanos = append(dst, byte('0'+nanos/leading)), nanos%leading*10
	}
	return dst
}

func appendOffset(dst []byte, part *datePart, offset int) []byte {
	if part.letter == 'X' && offset == 0 {
		return append(dst, 'Z')
	}
	sign, minutes := byte('+'), offset/60
	if minutes < 0 {
		sign, minutes = '-', -minutes
	}
	dst = appendPadded(append(dst, sign), minutes/60, 2)
	switch {
	case part.letter == 'X' && part.count == 1 && minutes%60 == 0:
		return dst
	case part.letter == 'X' && part.count > 2:
		dst = append(dst, ':')
	}
	return appendPadded(dst, minutes%60, 2)
}
