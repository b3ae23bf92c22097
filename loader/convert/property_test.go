package convert

import (
	"math"
	"math/big"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/ladle-etl/ladle/loader"
)

// forSeeds checks the same examples on every run.
func forSeeds[V any](generator *rapid.Generator[V], check func(V)) {
	for seed := range 1000 {
		check(generator.Example(seed))
	}
}

func TestDecimalsRoundAsExactArithmeticDoes(t *testing.T) {
	forSeeds(rapid.StringMatching(`-?[0-9]{1,20}(\.[0459]{1,8})?(e-?[0-9])?`), func(text string) {
		for scale := 1; scale < 5; scale++ {
			exact, _ := new(big.Rat).SetString(text)
			want := exact.FloatString(scale)
			if strings.Trim(want, "-0.") == "" {
				want = strings.TrimPrefix(want, "-")
			}
			expect(t, text, converted(loader.Field{}, loader.Type{Kind: loader.Decimal, Precision: 38, Scale: scale}, nil, text), want)
		}
	})
}

func TestFloatsReadBack(t *testing.T) {
	forSeeds(rapid.Float64Range(-math.MaxFloat64, math.MaxFloat64), func(f float64) {
		text := string(AppendFloat(nil, f, 64))
		if back, _ := strconv.ParseFloat(text, 64); back != f {
			t.Errorf("%v was written as %s", f, text)
		}
		expect(t, f, converted(loader.Field{}, typeNamed("float"), nil, strconv.FormatFloat(f, 'f', -1, 64)), text)
	})
}

func TestTimesAgreeWithTheStandardLibrary(t *testing.T) {
	times := rapid.Custom(func(t *rapid.T) time.Time {
		zone := time.FixedZone("", 900*rapid.IntRange(-48, 56).Draw(t, "offset"))
		return time.Unix(rapid.Int64Range(-6e10, 25e10).Draw(t, "second"), rapid.Int64Range(0, 1e9-1).Draw(t, "nanos")).In(zone)
	})
	forSeeds(times, func(at time.Time) {
		want := string(loader.AppendTime(nil, at.Round(time.Microsecond), loader.Instant))
		for _, layout := range []string{time.RFC3339Nano, "Mon, 2 Jan 2006 3:04:05.000000000 PM -0700"} {
			expect(t, at, converted(loader.Field{}, typeNamed("timestamptz"), nil, at.Format(layout)), want)
		}
	})
}

// The quick check and the rewriting are two accounts of one canonical form.
func TestWhatFitsIsWhatRewritingGives(t *testing.T) {
	values := rapid.OneOf(
		rapid.StringMatching(`-?[019]{0,7}(\.[019]{0,6})?`),
		rapid.StringMatching(`[02]0[02][034]-[01][0-3]-[0-3][019]( [02][034]:[056]0:[056]0(\.[05]{0,4})?(\+00)?)?`),
	)
	names := []string{"smallint", "integer", "decimal", "decimal(4,2)", "decimal(3)", "float", "real", "boolean", "date", "timestamp(2)", "timestamptz(0)"}
	forSeeds(values, func(value string) {
		for _, name := range names {
			c, _ := New(loader.Field{Spelling: loader.Spelling{Plain: true}}, typeNamed(name), nil)
			out, err := c.rewrite(nil, []byte(value))
			if c.fits([]byte(value)) && (err != nil || string(out) != value) {
				t.Errorf("%q fits %s, but is rewritten as %q, %v", value, name, out, err)
			}
			if again, _ := c.rewrite(nil, out); err == nil && string(again) != string(out) {
				t.Errorf("%q as %s is %q, and then %q", value, name, out, again)
			}
		}
	})
}

func TestInferredTypesTakeTheirValues(t *testing.T) {
	value := rapid.OneOf(
		rapid.StringMatching(`-?[1-9]{1,3}([.,][0-9]{3}){0,2}([.,][0-9]{1,2})?`),
		rapid.StringMatching(`[1-9][0-9]{17,19}|1e[0-9]{1,2}|true| `),
		rapid.StringMatching(`[012][1-3]/[012][1-3]/2024( 09:30Z?)?`),
	)
	forSeeds(rapid.SliceOfN(value, 1, 3), func(values []string) {
		field := (&memory{values: values}).field(loader.Spelling{CommaLikely: len(values[0])%2 == 0})
		types, err := InferTypes(t.Context(), []loader.Field{field})
		if err != nil {
			expect(t, values, "!"+err.Error(), "!masks")
		} else if got := converted(field, types[0], nil, values...); strings.HasPrefix(got, "!") {
			t.Errorf("%q were judged %v, but: %s", values, types[0], got)
		}
	})
}

func TestShortDecimalsBecomeTheFloatsOwnDigits(t *testing.T) {
	forSeeds(rapid.StringMatching(`-?[0-9]{1,9}(\.[0-9]{0,8}0)?`), func(text string) {
		for _, bits := range []int{32, 64} {
			f, _ := strconv.ParseFloat(text, bits)
			expect(t, text, converted(loader.Field{}, loader.Type{Kind: loader.Float, Bits: bits}, nil, text), string(AppendFloat(nil, f, bits)))
		}
	})
}
