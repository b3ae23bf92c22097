package text

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	wordsForNothing = []string{"", "-", "?", "n/a", "#n/a", "na", "nan", "null", "none", "unknown", `\n`}
	// unit matches a unit, a type or a format. Single letters are left out, since they are codes as often.
	unit = regexp.MustCompile(`^(?:[(\[]\D.*[)\]]|[%‰$€£¥#]|°[CF]?|(?:[kcmµ]?m|ft|mi)[23²³]|[kcmµ]m|[kmµ]g|m[ls]|[kMG]Wh?|[kMGT]B|k?m/[hs]|USD|EUR|GBP|JPY|CHF|` +
		`(?i:units?|pcs|lbs?|percent|years|days|hours|minutes|seconds|count|int|integer|number|numeric|decimal|float|date|datetime|[ymd]{2,4}[-/.][ymd]{2}[-/.][ymd]{2,4}))$`)
)

// isUnits reports whether a row has a unit, the column's name or a rule of dashes above columns of figures.
func isUnits(r sampleRow, columns []int, header []string) bool {
	onlyDashes := len(r.cells) > 1 && strings.Trim(strings.Join(r.cells, ""), "-=") == ""
	return slices.ContainsFunc(columns, func(column int) bool {
		cell := r.cells[column]
		return onlyDashes || unit.MatchString(cell) || cell != "" && strings.EqualFold(cell, header[column])
	})
}

// mayBeSecondHeader reports whether a row has a name of its own above each of several
// columns of figures, and nothing in common with data. Only the target can tell.
func mayBeSecondHeader(r sampleRow, columns []int, below []sampleRow) bool {
	if len(columns) < 2 || len(below) < 2 {
		return false
	}
	names, capitals, small := map[string]bool{}, false, false
	for column, cell := range r.cells {
		if slices.Contains(columns, column) {
			if len(cell) <= 2 || names[cell] || slices.Contains(wordsForNothing, strings.ToLower(cell)) {
				return false
			}
			names[cell] = true
		} else if cell != "" && slices.ContainsFunc(below, func(other sampleRow) bool { return other.cell(column) == cell }) {
			return false
		}
		if strings.ContainsFunc(cell, unicode.IsDigit) {
			return false
		}
		initial, _ := utf8.DecodeRuneInString(cell)
		capitals, small = capitals || unicode.IsUpper(initial), small || unicode.IsLower(initial)
	}
	return !capitals || !small // the names of a header are written alike
}

// label gives the word that may be a second name of a field.
func (l *layout) label(column int) string {
	if slices.Contains(l.labelled, column) {
		return l.labelRow.cells[column]
	}
	return ""
}
