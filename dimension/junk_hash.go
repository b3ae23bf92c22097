package dimension

import (
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/ladle-etl/ladle/connectors"
	"github.com/ladle-etl/ladle/loader"
)

// kettleHashes gives the number by which Kettle's Combination lookup/update finds each combination,
// so that it can go on with the table: the Java hash codes of the values, joined by XOR.
func (f *finder) kettleHashes(batch *loader.Batch) loader.Vector {
	hashes := make([]int64, batch.Len())
	for i, c := range f.by {
		t := f.fields[f.keyFields[i]].Type
		if t.Kind.IsNumber() != c.Type.Kind.IsNumber() || t.Kind.IsTime() != c.Type.Kind.IsTime() || t.Kind == loader.Untyped {
			t = c.Type
		}
		ofNull, ofValue := javaHash(t, f.zone)
		for row := range hashes {
			hash := ofNull
			if value, present := batch.Columns[i].At(row); present {
				hash = ofValue(string(value))
			}
			hashes[row] ^= int64(hash)
		}
	}
	return connectors.NumberVector(hashes)
}

func javaHash(t loader.Type, zone *time.Location) (ofNull int32, ofValue func(string) int32) {
	const doubleDigits, longDigits = 15, 18
	fold := func(bits uint64) int32 { return int32(bits ^ bits>>32) }
	switch {
	case t.Kind == loader.Boolean:
		return 1, func(value string) int32 { return map[bool]int32{true: 1231, false: 1237}[value == "1"] }
	case t.Kind.IsTime():
		if ofNull = 128; t.Kind == loader.Date {
			ofNull = 2
		}
		return ofNull, func(value string) int32 {
			at, _ := loader.ParseMoment(value)
			return fold(uint64(at.In(zone).UnixMilli()))
		}
	case t.Kind == loader.Integer, t.IsWhole() && t.Precision <= longDigits:
		return 16, func(value string) int32 {
			whole, _, _ := strings.Cut(value, ".")
			n, _ := strconv.ParseInt(whole, 10, 64)
			return fold(uint64(n))
		}
	case t.Kind == loader.Decimal && (t.Precision == 0 || t.Precision > doubleDigits):
		return 32, bigDecimalHash
	case t.Kind.IsNumber():
		return 4, func(value string) int32 {
			n, _ := strconv.ParseFloat(value, 64)
			return fold(math.Float64bits(n))
		}
	}
	return 8, func(value string) (hash int32) {
		for _, unit := range utf16.Encode([]rune(value)) {
			hash = 31*hash + int32(unit)
		}
		return hash
	}
}

func bigDecimalHash(value string) (hash int32) {
	whole, fraction, _ := strings.Cut(value, ".")
	unscaled, valid := new(big.Int).SetString(whole+fraction, 10)
	if !valid {
		return 0
	}
	var word int32
	digits := unscaled.Bytes()
	for i, digit := range digits {
		if word = word<<8 | int32(digit); (len(digits)-i)%4 == 1 {
			hash, word = 31*hash+word, 0
		}
	}
	return 31*hash*int32(unscaled.Sign()) + int32(len(fraction))
}
