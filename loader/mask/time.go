package mask

import "time"

// Time is a date and time in the figures in which it was written.
type Time struct {
	Year, Month, Day     int
	Hour, Minute, Second int
	Nanos                int
	Offset               int  // seconds east of UTC, if Zoned
	HasClock, Zoned      bool // whether a time of day, and a zone, were written
}

// Exists reports whether the calendar has that day, in years 1 to 9999, and the clock that time.
func (t *Time) Exists() bool {
	return DayExists(t.Year, t.Month, t.Day) && t.Hour < 24 && t.Minute < 60 && t.Second < 60
}

var daysInMonth = [...]int{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}

// DayExists reports whether the calendar has that day, in years 1 to 9999.
func DayExists(year, month, day int) bool {
	if year < 1 || year > 9999 || month < 1 || month > 12 || day < 1 {
		return false
	}
	return day <= daysInMonth[month-1] || month == 2 && day == 29 && year%4 == 0 && (year%100 != 0 || year%400 == 0)
}

// In gives the time that has these figures on the clock of a zone. It ignores Offset.
func (t *Time) In(zone *time.Location) time.Time {
	return time.Date(t.Year, time.Month(t.Month), t.Day, t.Hour, t.Minute, t.Second, t.Nanos, zone)
}

// SetHalfDay turns an hour before (0) or after (1) noon into one of 24. It reports
// false if the hour is over 12.
func (t *Time) SetHalfDay(half int) bool {
	if t.Hour > 12 {
		return false
	}
	t.Hour = t.Hour%12 + 12*half
	return true
}

func (t *Time) day() time.Time {
	return time.Date(t.Year, time.Month(t.Month), t.Day, 0, 0, 0, 0, time.UTC)
}
