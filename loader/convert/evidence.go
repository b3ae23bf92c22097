package convert

import (
	"bytes"
	"math"
	"unicode/utf8"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/mask"
)

// sort is a set of the sorts of value that a column holds.
type sort uint16

const (
	sawNumber     sort = 1 << iota
	sawLongNumber      // whole, and too long for 64 bits: more likely a code than an amount
	sawTruth           // the word true or false
	sawDate
	sawMidnight
	sawClock
	sawShortYear
	sawZoned
	sawText
	sawNoUUID
	sawBinary

	sawWallClock = sawDate | sawMidnight | sawClock | sawShortYear
)

// sureIntegerDigits is how many digits always fit 64 bits.
const sureIntegerDigits = 18

// extent is the room that a column's numbers need.
type extent struct {
	fractional                   bool // one was written as a decimal, if only as 12.0
	whole, decimals, significant int
}

// evidence is what the values of an untyped field have shown so far.
type evidence struct {
	field      *loader.Field
	locale     *mask.Locale
	dateMask   *mask.Date
	numberMask *mask.Number

	seen       sort
	proved     reading       // both, if values contradict each other
	doubt      *loader.Error // for the first value that needs a mask, unless another settles it
	assumed    *loader.Error // for the first value like 1.250, should the other columns put it in doubt
	extents    [2]extent     // read with a decimal point, and with a decimal comma
	timeScale  int
	longest    int
	notBoolean bool

	wholeCode    bool // a number is written like 12E3 or 555 123 456
	groupedComma bool // one is written like 1.234,5, which no list is

	number mask.Decimal
}

func newEvidence(field *loader.Field) (*evidence, error) {
	locale, fault := localeOf(field)
	if fault != nil {
		return nil, fault
	}
	e := &evidence{field: field, locale: locale}
	var err error
	switch pattern := field.Spelling.Mask; {
	case mask.IsBoolean(pattern):
	case mask.IsNumber(pattern):
		e.numberMask, err = locale.Number(pattern)
	case pattern != "":
		e.dateMask, err = locale.DateReader(pattern)
	}
	if err != nil {
		return nil, loader.Invalidf("the mask of field %s is wrong: %w", field.Name, err)
	}
	return e, nil
}

// isDecided reports whether no further value can change the verdict. A database's
// values may yet turn out binary, or longer than declared.
func (e *evidence) isDecided() bool {
	return e.seen&sawText != 0 && !e.field.Spelling.Plain && e.field.Declared.Kind == loader.Untyped
}

func (e *evidence) observe(batch *loader.Batch, values *loader.Vector) error {
	if e.isDecided() {
		return nil
	}
	enforcesNothing := e.field.Spelling.Plain || e.field.Declared.Kind != loader.Untyped
	for row := range values.Spans {
		value, ok := values.At(row)
		if ok && enforcesNothing {
			e.checkClaims(value)
		}
		if len(value) == 0 || e.seen&sawText != 0 || enforcesNothing && isEndless(value, e.field) {
			continue
		}
		if isLabel(e.field.Spelling, value) {
			refusal := ValueError{Value: string(value), Reason: "would make text of a new column of numbers or dates", Hint: labelHint + " If it is data, set skip_below to 0."}
			return refusal.At(batch.Place(row), e.field.Name)
		}
		if e.field.Spelling.Mask != "" {
			if err := e.addMasked(bytes.TrimSpace(value)); err != nil {
				refusal := ValueError{Value: string(value), Reason: err.Error() + " (" + e.field.Spelling.Mask + ")"}
				return refusal.At(batch.Place(row), e.field.Name)
			}
		} else if doubt := e.add(value); doubt != nil {
			doubt.Value = string(value)
			if refusal := doubt.At(batch.Place(row), e.field.Name); e.seen == sawNumber && assumesPoint(e.field.Spelling, value) {
				e.assumed = refusal
			} else {
				e.doubt = refusal
			}
		}
	}
	return nil
}

// checkClaims holds a value against what its source declares.
func (e *evidence) checkClaims(value []byte) {
	declared := &e.field.Declared
	if !utf8.Valid(value) {
		e.seen |= sawBinary | sawText
	}
	if declared.Length > 0 && len(value) > e.longest {
		if declared.InBytes || declared.Kind == loader.Bytes {
			e.longest = len(value)
		} else {
			e.longest = max(e.longest, utf8.RuneCount(value))
		}
	}
	if declared.UUID && !fitsUUID(value) {
		e.seen |= sawNoUUID
	}
	if declared.Kind == loader.Boolean && len(value) > 0 {
		digit, _ := readBoolean(value)
		e.notBoolean = e.notBoolean || digit == 0
	}
}

func (e *evidence) addMasked(value []byte) error {
	if len(value) == 0 {
		return nil
	}
	if e.dateMask != nil {
		t, err := e.dateMask.Read(value)
		e.addTime(&t)
		return err
	}
	if e.numberMask == nil {
		_, err := readMaskedBoolean(value, e.field.Spelling.Mask)
		e.seen |= sawTruth
		return err
	}
	err := e.numberMask.Read(&e.number, value)
	if err == nil {
		e.measure(&e.extents[0])
	}
	return err
}

// add takes in one value. It gives a refusal for the first that may need a mask.
func (e *evidence) add(value []byte) *ValueError {
	if whole, decimals := plainShape(value); whole > 0 && e.addPlain(value, whole, decimals) {
		return nil
	}
	if IsDate(value) {
		e.seen |= sawDate
		return nil
	}
	if value = bytes.TrimSpace(value); len(value) == 0 {
		return nil
	}
	if e.seen&(sawWallClock|sawZoned) == 0 {
		if possible, isNumber := numberReadings(&e.number, value); isNumber {
			return e.addNumber(value, possible)
		}
	}
	var w writtenTime
	if w.read(value, e.locale) {
		return e.addWrittenTime(&w, value)
	}
	if _, spelt := readBoolean(value); spelt {
		e.seen |= sawTruth
	} else {
		e.seen |= sawText
	}
	return nil
}

// addPlain is the short way for a canonical number that shows nothing new.
func (e *evidence) addPlain(value []byte, whole, decimals int) bool {
	size := &e.extents[0]
	if decimals > 0 {
		return e.proved == decimalPoint && size.fractional && !e.field.Spelling.Key &&
			whole <= size.whole && decimals <= size.decimals && whole+decimals <= size.significant
	}
	if whole > sureIntegerDigits {
		return false
	}
	e.seen |= sawNumber
	significant := whole
	for end := len(value) - 1; significant > 0 && value[end] == '0'; end-- {
		significant--
	}
	for i := range e.extents {
		size = &e.extents[i]
		size.whole, size.significant = max(size.whole, whole), max(size.significant, significant)
	}
	return true
}

func (e *evidence) addNumber(value []byte, possible reading) *ValueError {
	if value[0] == '+' || isPadded(value) || e.field.Spelling.Key && IsGuessed(*e.field) && !isPlainKey(value) {
		e.seen |= sawText // a telephone number or a code
		return nil
	}
	for i, r := range [...]reading{decimalPoint, decimalComma} {
		if possible == neutral || possible&r != 0 {
			e.number.Read(value, r.mark())
			e.wholeCode = e.wholeCode || isWholeCode(&e.number, value)
			e.groupedComma = e.groupedComma || possible == decimalComma && e.number.Grouped
			e.measure(&e.extents[i])
		}
	}
	if e.field.Spelling.Plain && possible == decimalComma {
		e.seen |= sawText
	}
	if possible != ambiguous {
		e.proved |= possible
	} else if e.doubt == nil && (e.assumed == nil && e.seen == sawNumber || !assumesPoint(e.field.Spelling, value)) {
		return ambiguousNumber(e.field.Name)
	}
	return nil
}

// measure makes room in size for e.number.
func (e *evidence) measure(size *extent) {
	n := &e.number
	if hasHugeExponent(n) {
		e.seen |= sawText
		return
	}
	e.seen |= sawNumber
	size.fractional = size.fractional || n.Pointed || n.Scale > 0
	size.whole = max(size.whole, len(n.Digits)-n.Scale)
	size.decimals = max(size.decimals, decimalsNeeded(n))
	size.significant = max(size.significant, significantDigits(n))
	if !n.Pointed && n.Scale <= 0 && len(n.Digits)-n.Scale > sureIntegerDigits {
		if rescale(n, 0); !within(n, -math.MinInt64, math.MaxInt64) {
			e.seen |= sawLongNumber
		}
	}
}

func (e *evidence) addWrittenTime(w *writtenTime, value []byte) *ValueError {
	possible, isTime := w.plausible(value)
	if !isTime {
		e.seen |= sawText
		return nil
	}
	e.addTime(&w.Time)
	switch {
	case w.shortYear && e.seen&sawShortYear == 0:
		e.seen |= sawShortYear
		return w.doubt(e.field.Name)
	case possible != ambiguous:
		e.proved |= possible
	case e.doubt == nil:
		return w.doubt(e.field.Name)
	}
	return nil
}

func (e *evidence) addTime(t *mask.Time) {
	switch {
	case t.Zoned:
		e.seen |= sawZoned
	case !t.HasClock:
		e.seen |= sawDate
	case t.Hour+t.Minute+t.Second+t.Nanos == 0:
		e.seen |= sawMidnight
	default:
		e.seen |= sawClock
	}
	scale := 0
	for rest := t.Nanos; rest > 0; rest = rest % 1e8 * 10 {
		scale++
	}
	e.timeScale = max(e.timeScale, scale)
}
