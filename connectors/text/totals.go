package text

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/mask"
)

// The choices of the option totals.
const (
	checkTotals = "check"
	keepTotals  = "keep"
	dropTotals  = "drop"
)

var totalsWords = []string{
	"total", "totals", "grand total", "subtotal", "sub total", "sum", "summe", "gesamt", "gesamtsumme", "gesamtergebnis",
	"zwischensumme", "total général", "sous total", "total general", "total geral", "totale", "totaal", "totalt", "summa",
	"suma", "razem", "jumlah", "toplam", "итого", "всего", "合计", "总计", "合計", "합계",
}

// label is how plainly a cell calls its row a total.
type label uint8

const (
	noLabel     label = iota
	partlyLabel       // Total Europe, but also Total Recall
	wholeLabel
)

func totalsLabel(cell []byte) label {
	const longest = 80
	if len(cell) > longest {
		return noLabel
	}
	words := strings.Join(strings.FieldsFunc(strings.ToLower(string(cell)), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), " ")
	if slices.Contains(totalsWords, words) {
		return wholeLabel
	}
	for _, word := range totalsWords {
		if len(words) > len(word) && (strings.HasPrefix(words, word) && words[len(word)] == ' ' ||
			strings.HasSuffix(words, word) && words[len(words)-len(word)-1] == ' ') {
			return partlyLabel
		}
	}
	return noLabel
}

// mayBeginLabel rules out, without allocating, a cell whose first word begins no label.
func mayBeginLabel(cell []byte) bool {
	var buffer [16]byte
	word := buffer[:0]
	for _, c := range cell[:min(len(cell), len(buffer))] {
		if c > unicode.MaxASCII {
			return true
		}
		if c|0x20-'a' >= 26 && c-'0' > 9 {
			break
		}
		word = append(word, c|0x20)
	}
	return slices.ContainsFunc(totalsWords, func(known string) bool {
		return strings.HasPrefix(known, string(word)) && (len(known) == len(word) || known[len(word)] == ' ')
	})
}

// rowShape is what a row holds after its first value.
type rowShape struct {
	opening                int  // the first cell that has a value
	numbered               bool // that value is a figure
	figures, words, blanks int
	labels                 int // the words that are Total or the like
}

func (r *rowReader) shapeOf(cells []loader.Span) rowShape {
	shape := rowShape{opening: firstFilled(cells)}
	for i, cell := range cells[:min(len(cells), len(r.fields))] {
		switch value := r.value(cell); {
		case i == shape.opening:
		case len(value) == 0 || string(value) == "-":
			shape.blanks++
		case value[0]|0x20-'a' >= 26 && figure.Match(value):
			shape.figures++
		default:
			if shape.words++; totalsLabel(value) == wholeLabel {
				shape.labels++
			}
		}
	}
	shape.blanks += max(len(r.fields)-len(cells), 0)
	return shape
}

// isSuspect reports whether a row looks like totals whatever its sums.
func (s rowShape) isSuspect(called label, final bool) bool {
	switch called {
	case wholeLabel:
		return s.words == 0 || final && s.blanks > 0 && s.figures > 0
	case partlyLabel:
		return s.words == 0 && s.blanks > 0
	}
	return s.numbered && s.words == 1 && s.labels == 1 && s.blanks > 0
}

// isWorthAdding reports whether right sums would mark a last row as totals: it has the
// word, or lacks its first value, or has little but a name and figures.
func (s rowShape) isWorthAdding(called label) bool {
	return s.words == 0 && (called != noLabel || s.numbered && s.opening > 0 || !s.numbered && s.blanks > 1)
}

// isTotals reports whether a row is to be skipped as totals, and refuses one that may
// be. Total is also the name of a company, so only right sums make it certain.
func (r *rowReader) isTotals(ctx context.Context, row row, final bool) (bool, error) {
	if r.totals == keepTotals || len(r.fields) == 1 {
		return false, nil
	}
	cells := r.cellsOf(row)
	opening := r.value(cells[firstFilled(cells)])
	called := totalsLabel(opening)
	if called == noLabel && !final {
		return false, nil
	}
	shape := r.shapeOf(cells)
	shape.numbered = figure.Match(opening)
	addsUp := false
	if final && shape.isWorthAdding(called) && r.count > 1 && len(cells) >= len(r.fields) {
		var err error
		if addsUp, err = r.sumsMatch(ctx, row); err != nil {
			return false, err
		}
	}
	switch {
	case !shape.isSuspect(called, final) && !addsUp:
		return false, nil
	case r.totals == dropTotals,
		addsUp && called == wholeLabel && (r.count > 2 || shape.blanks > 0): // rows numbered 1, 2, 3 add up by chance
		r.summed.add(row.line)
		return true, nil
	}
	return false, loader.Errorf("the row %s looks like totals, not data", r.show(r.strings(row))).At(r.source.Place(row.line)).
		Hintf("Set the option totals to drop to skip such rows, or to keep to load them.")
}

// sum is a column's total, with a decimal point and with a decimal comma.
type sum struct {
	field   int
	claimed [2]float64
	slack   [2]float64 // half of the claim's last digit, which may be rounded
	found   [2]float64
}

// sumsMatch reports whether every number in a row, of which there is one at least that
// is not zero, is the sum of its column above. It reads the file once more.
func (r *rowReader) sumsMatch(ctx context.Context, row row) (bool, error) {
	var n mask.Decimal
	var sums []sum
	for field := range r.fields {
		value, s := r.value(r.cellsOf(row)[field]), sum{field: field}
		for i, point := range []byte(".,") {
			s.claimed[i] = approximate(&n, value, point)
			s.slack[i] = math.Pow10(-n.Scale) / 2
		}
		if math.Abs(s.claimed[0]) > 0 || math.Abs(s.claimed[1]) > 0 {
			sums = append(sums, s)
		}
	}
	if len(sums) == 0 {
		return false, nil
	}
	err := r.readAll(ctx, func(batch *loader.Batch) error {
		for s := range sums {
			for i, line := range batch.Lines {
				if value, ok := batch.Columns[sums[s].field].At(i); ok && line < row.line {
					sums[s].found[0] += approximate(&n, value, '.')
					sums[s].found[1] += approximate(&n, value, ',')
				}
			}
		}
		return nil
	})
	return err == nil && !slices.ContainsFunc(sums, sum.isWrong), err
}

func (s sum) isWrong() bool {
	const floatError = 1e-11
	for i := range s.found {
		if math.Abs(s.found[i]-s.claimed[i]) <= s.slack[i]+floatError*math.Abs(s.claimed[i]) {
			return false
		}
	}
	return true
}

// approximate gives NaN for what is no number.
func approximate(n *mask.Decimal, value []byte, point byte) float64 {
	if !n.Read(value, point) {
		return math.NaN()
	}
	f, _ := strconv.ParseFloat(string(n.Digits), 64)
	if n.Negative {
		f = -f
	}
	return f * math.Pow10(-n.Scale)
}
