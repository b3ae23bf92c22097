package convert

import (
	"bytes"
	"time"

	"github.com/ladle-etl/ladle/loader"
)

// RespeltHint follows the refusal of two untyped values that differ only in their spelling.
const RespeltHint = "Give the field a type, with the option types of a source or of select: a number or date to compare by value, or text to keep such codes apart."

// AppendGist appends what the spellings of one number or time have in common, as 007 and 7.0 have,
// and any other value as it is. It goes by the value alone, so it can raise a doubt but not settle one.
func (l *Looks) AppendGist(dst, value []byte) []byte {
	if whole, _ := plainShape(value); whole > 0 {
		return append(dst, TrimZeros(value)...)
	}
	if IsDate(value) || l.Kind(value) == loader.Text {
		return append(dst, value...)
	}
	written, n := bytes.TrimSpace(value), &l.number
	if (n.Read(written, '.') || n.Read(written, ',')) && !n.Exponent {
		start := len(dst)
		dst = appendDecimal(dst, n)
		return dst[:start+len(TrimZeros(dst[start:]))]
	}
	var w writtenTime
	if !w.read(written, l.locale) {
		return append(dst, value...)
	}
	if possible, _ := w.plausible(written); possible == monthFirst {
		w.Day, w.Month = w.Month, w.Day
	}
	layout := loader.DateLayout
	if w.Zoned || w.Hour+w.Minute+w.Second+w.Nanos > 0 {
		layout += " 15:04:05.999999999"
	}
	return w.In(time.UTC).Add(-time.Duration(w.Offset)*time.Second).AppendFormat(dst, layout)
}
