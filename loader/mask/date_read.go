package mask

import (
	"errors"
	"time"
)

// ErrNoSuchTime says that a value matches its mask but is not on the calendar or the clock.
var ErrNoSuchTime = errors.New("is a date or time that does not exist")

// clockOnlyYear is the year of a time that is read without a date, as in Java.
const clockOnlyYear = 1970

// dateReading is a value while its parts are taken.
type dateReading struct {
	Scanner
	Time
	yearDay, week, weekday, half int // -1 unless written
}

// Read gives the time that text spells, or ErrMismatch or ErrNoSuchTime.
func (d *Date) Read(text []byte) (Time, error) {
	r := dateReading{Scanner: Scanner{Rest: text, Locale: d.locale}, Time: Time{Year: clockOnlyYear, Month: 1, Day: 1}, yearDay: -1, week: -1, weekday: -1, half: -1}
	for i, part := range d.parts {
		// A short name takes its full stop, which the mask may show as well.
		if !r.take(part) && (part.literal != "." || i == 0 || d.parts[i-1].letter == 0 || text[len(text)-len(r.Rest)-1] != '.') {
			return Time{}, ErrMismatch
		}
	}
	if len(r.Rest) > 0 {
		return Time{}, ErrMismatch
	}
	if !r.resolve() {
		return Time{}, ErrNoSuchTime
	}
	return r.Time, nil
}

func (r *dateReading) take(part datePart) bool {
	switch {
	case part.literal == " ":
		return r.Spaces()
	case part.letter == 0:
		return r.Text(part.literal)
	case part.isDigits():
		return r.takeDigits(part)
	}
	switch part.letter {
	case 'M':
		r.Time.Month = r.Scanner.Month()
		return r.Time.Month > 0
	case 'E':
		r.weekday = r.Weekday()
		return r.weekday >= 0
	case 'a':
		r.half = r.HalfDay()
		return r.half >= 0
	case 'G':
		return r.word(r.Locale.era)
	}
	r.Offset, r.Zoned = r.Zone()
	return r.Zoned
}

func (r *dateReading) takeDigits(part datePart) bool {
	least, most := 1, 2
	switch {
	case part.abuts:
		least, most = part.count, part.count
	case part.isYear():
		most = 4
	case part.letter == 'D', part.letter == 'l':
		most = 3
	case part.letter == 'S':
		most = 9
	}
	var n, width int
	if part.letter == 'S' {
		n, width = r.Fraction(most)
	} else {
		n, width = r.Int(most)
	}
	if part.isYear() && width == 2 && part.count <= 2 {
		n, width = FirstShortYear+(n+100-FirstShortYear%100)%100, 4
	}
	return width >= least && (!part.isYear() || width == 4) && r.set(part.letter, n)
}

func (r *dateReading) set(letter byte, n int) bool {
	switch letter {
	case 'y', 'Y':
		r.Year = n
	case 'M':
		r.Time.Month = n
	case 'd':
		r.Day = n
	case 'D':
		r.yearDay = n
	case 'w':
		r.week = n
	case 'u':
		r.weekday = n % 7
		return n >= 1 && n <= 7
	case 'l':
		r.Nanos = n * int(time.Millisecond)
		return n < 1000
	case 'm':
		r.Minute = n
	case 's':
		r.Second = n
	case 'S':
		r.Nanos = n
	case 'k':
		r.Hour, r.HasClock = n%24, true
		return n >= 1 && n <= 24
	default:
		r.Hour, r.HasClock = n, true
	}
	return true
}

// resolve reports whether the parts together name a time that exists.
func (r *dateReading) resolve() bool {
	if r.yearDay >= 0 {
		day := time.Date(r.Year, time.January, r.yearDay, 0, 0, 0, 0, time.UTC)
		if day.Year() != r.Year {
			return false
		}
		r.Time.Month, r.Day = int(day.Month()), day.Day()
	}
	if r.week >= 0 && !r.resolveWeek() {
		return false
	}
	if r.half >= 0 && !r.SetHalfDay(r.half) {
		return false
	}
	return r.Exists() && (r.weekday < 0 || int(r.In(time.UTC).Weekday()) == r.weekday)
}

func (r *dateReading) resolveWeek() bool {
	days := (r.week - 1) * 7
	if r.weekday >= 0 {
		days += (r.weekday - int(r.Locale.firstDay) + 7) % 7
	}
	day := r.Locale.firstWeekOf(r.Year).AddDate(0, 0, days)
	if year, _ := r.Locale.weekOfYear(day); year != r.Year {
		return false
	}
	r.Year, r.Time.Month, r.Day = day.Year(), int(day.Month()), day.Day()
	return true
}
