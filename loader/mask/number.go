package mask

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"
)

// Number is a compiled mask in the manner of Java's DecimalFormat. In #,##0.00 the marks
// stand for those of the locale; any others, as in #.##0,00, stand for themselves. As in
// Java, a value that is read may have more or fewer digits than its mask.
type Number struct {
	point    byte
	group    string
	positive affixes
	negative *affixes // set by a second pattern, after a semicolon
	shift    int      // the places by which a percent or per mille sign moves the point

	whole, fraction  places
	lastGroup, every int // the size of the group before the point, and of the others; 0 for none
	exponent         int // the least digits of the exponent; 0 for none
	alwaysPoint      bool
	lossless         bool
}

// places are the least and the most digits on one side of the point.
type places struct{ least, most int }

// affixes are the text around the digits.
type affixes struct{ prefix, suffix string }

// ownGroupMarks group thousands whatever the locale.
const ownGroupMarks = " \u00a0\u202f'\u2019"

// Number checks a number mask and prepares it for reading and writing.
func (l *Locale) Number(pattern string) (*Number, error) {
	symbols, err := unquote(pattern)
	if err != nil {
		return nil, err
	}
	if slices.Contains(symbols, symbol{char: '¤'}) {
		return nil, errors.New("¤ names no currency; write its sign, such as $ or €")
	}
	n := &Number{}
	if at := slices.Index(symbols, symbol{char: ';'}); at >= 0 {
		negative, _ := splitAffixes(symbols[at+1:])
		if at+1 < len(symbols) {
			n.negative = &negative
		}
		symbols = symbols[:at]
	}
	var digits string
	if n.positive, digits = splitAffixes(symbols); digits == "" {
		return nil, errors.New("it has no digits, # or 0")
	}
	if n.negative != nil && *n.negative == n.positive {
		n.negative = nil
	}
	if slices.Contains(symbols, symbol{char: '%'}) {
		n.shift = 2
	} else if slices.Contains(symbols, symbol{char: '‰'}) {
		n.shift = 3
	}
	return n, n.setDigits(digits, l)
}

func splitAffixes(symbols []symbol) (around affixes, digits string) {
	start := slices.IndexFunc(symbols, func(s symbol) bool { return s.isOneOf("#0.,") })
	end := len(symbols)
	for end > 0 && !symbols[end-1].isOneOf("#0") {
		end--
	}
	if start < 0 || end <= start {
		return affixes{prefix: spell(symbols)}, ""
	}
	return affixes{prefix: spell(symbols[:start]), suffix: spell(symbols[end:])}, spell(symbols[start:end])
}

func spell(symbols []symbol) string {
	var text strings.Builder
	for _, s := range symbols {
		text.WriteRune(s.char)
	}
	return text.String()
}

func (n *Number) setDigits(digits string, l *Locale) (err error) {
	digits, exponent, _ := strings.Cut(digits, "E")
	if strings.Trim(digits, "#0.,"+ownGroupMarks) != "" || strings.Trim(exponent, "0") != "" {
		return errors.New("only #, 0 and marks may stand among its digits")
	}
	if n.point, err = decimalMark(digits, l); err != nil {
		return err
	}
	whole, fraction, pointed := strings.Cut(digits, string(n.point))
	n.whole, n.fraction, n.exponent = countPlaces(whole), countPlaces(fraction), len(exponent)
	n.alwaysPoint = pointed && n.whole.most == 0
	// Java writes #.# as 0.#, and .## as .0#
	if pointed && n.whole.least+n.fraction.least == 0 {
		if n.whole.least = min(n.whole.most, 1); n.whole.most == 0 {
			n.fraction.least = 1
		}
	}
	n.setGroups(whole)
	if l != nil && n.point == '.' && (n.group == "" || n.group == ",") {
		n.point, n.group = l.Point, l.group
	}
	return nil
}

func countPlaces(digits string) places {
	zeros := strings.Count(digits, "0")
	return places{least: zeros, most: zeros + strings.Count(digits, "#")}
}

// setGroups goes by the last group, as Java does, except in the Indian #,##,##0.
func (n *Number) setGroups(whole string) {
	front := strings.TrimRight(whole, "#0")
	if front == "" {
		return
	}
	_, size := utf8.DecodeLastRuneInString(front)
	n.lastGroup, n.every = len(whole)-len(front), len(whole)-len(front)
	front, n.group = front[:len(front)-size], front[len(front)-size:]
	if before := strings.TrimRight(front, "#0"); before != "" && len(front)-len(before) == 2 && n.lastGroup == 3 {
		n.every = 2
	}
}

// decimalMark finds which of point and comma comes before the decimals. A lone mark
// groups thousands in #,##0 and #.##0, and in #,### as Java has it. So does any lone
// comma in a locale whose decimal mark is a point.
func decimalMark(digits string, l *Locale) (byte, error) {
	last := strings.LastIndexAny(digits, ".,")
	if last < 0 {
		return '.', nil
	}
	mark, before, after := digits[last], digits[:last], digits[last+1:]
	other := '.' + ',' - mark
	repeated, mixed := strings.IndexByte(before, mark) >= 0, strings.IndexByte(before, other) >= 0
	switch {
	case repeated && mixed:
		return 0, errors.New("it has two decimal marks")
	case mixed || strings.ContainsAny(before, ownGroupMarks):
		return mark, nil
	case repeated || after == "##0" || mark == ',' && (after == "###" && !strings.HasSuffix(before, "0") || l != nil && l.Point == '.'):
		return other, nil
	}
	return mark, nil
}
