package mask

import "time"

// firstWeekStart gives the day on which week 1 of a year or month starts, counted from
// its first day as 0. It is negative where that week starts in the period before.
func (l *Locale) firstWeekStart(opening time.Weekday) int {
	const week = 7
	before := (int(opening-l.firstDay) + week) % week
	if week-before < l.minimalDays {
		return week - before
	}
	return -before
}

func (l *Locale) firstWeekOf(year int) time.Time {
	opening := time.Date(year, time.January, 1, 0, 0, 0, 0, time.UTC)
	return opening.AddDate(0, 0, l.firstWeekStart(opening.Weekday()))
}

// weekOfYear gives the week of a day, and the year that the week is counted in.
func (l *Locale) weekOfYear(day time.Time) (year, week int) {
	for year = day.Year() + 1; ; year-- {
		if start := l.firstWeekOf(year); !day.Before(start) {
			return year, int(day.Sub(start).Hours())/(24*7) + 1
		}
	}
}

// weekOfMonth is 0 for the days before the month's first week.
func (l *Locale) weekOfMonth(day time.Time) int {
	start := l.firstWeekStart(day.AddDate(0, 0, 1-day.Day()).Weekday())
	return (day.Day() - 1 - start + 7) / 7
}

// WeekRule gives the day on which weeks start, and how many days of its year the first week has at least.
func (l *Locale) WeekRule() (firstDay time.Weekday, minimalDays int) {
	return l.firstDay, l.minimalDays
}
