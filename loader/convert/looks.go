package convert

import (
	"bytes"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/mask"
)

// Looks judges values one at a time, for a consumer that takes a column of mixed kinds.
type Looks struct {
	number mask.Decimal
	locale *mask.Locale
}

// NewLooks judges the values of a field. A fault in its locale is left for New to report.
func NewLooks(field loader.Field) *Looks {
	locale, _ := localeOf(&field)
	return &Looks{locale: locale}
}

// Kind gives Decimal or Timestamp if some way of writing makes one of the value, and else Text.
// Which way its column has is for a Converter to settle.
func (l *Looks) Kind(value []byte) loader.Kind {
	if whole, _ := plainShape(value); whole > 0 {
		return loader.Decimal
	}
	if IsDate(value) {
		return loader.Timestamp
	}
	value = bytes.TrimSpace(value)
	// Most text is told at once: a date has a day and a year, and no number starts with a letter.
	if runs := digitRuns(value); runs == 0 || runs == 1 && (value[0]|0x20)-'a' < 26 {
		return loader.Text
	}
	if _, isNumber := numberReadings(&l.number, value); isNumber && !hasHugeExponent(&l.number) {
		return loader.Decimal
	}
	var w writtenTime
	if w.read(value, l.locale) {
		if _, isTime := w.plausible(value); isTime {
			return loader.Timestamp
		}
	}
	return loader.Text
}

// digitRuns counts the runs of digits in as much of a value as any date takes.
func digitRuns(value []byte) (runs int) {
	const longestDay = 48
	inRun := false
	for _, c := range value[:min(len(value), longestDay)] {
		isDigit := c-'0' <= 9
		if isDigit && !inRun {
			runs++
		}
		inRun = isDigit
	}
	return runs
}

// plausible is readings for a value of which nothing says that it is a date.
func (w *writtenTime) plausible(value []byte) (possible reading, isTime bool) {
	if w.shortYear {
		w.Year += 2000
	}
	possible, exists := w.readings()
	// 1.2.24 is as likely the number of a release.
	return possible, exists && (!w.shortYear || w.separator == '/' || len(value) >= len("01.02.24"))
}
