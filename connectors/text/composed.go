package text

import "github.com/ladle-etl/ladle/loader"

// Compose joins letters with their accents, in place, in values that lie apart in data.
// Other formats share it, so that a key is the same whichever of them it comes in.
func Compose(data []byte, columns ...[]loader.Span) {
	if findCombining(data) < 0 {
		return
	}
	for _, spans := range columns {
		for i, span := range spans {
			if span != loader.NullSpan {
				spans[i].End = span.Start + uint32(compose(data[span.Start:span.End]))
			}
		}
	}
}

// Composed is Compose for one value.
func Composed(value []byte) []byte {
	if findCombining(value) < 0 {
		return value
	}
	return value[:compose(value)]
}
