package convert

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/ladle-etl/ladle/loader"
)

type oneBatch struct{ batch *loader.Batch }

func (o oneBatch) Reread(_ context.Context, visit func(*loader.Batch) error) error {
	return visit(o.batch)
}

func TestALocaleSettlesHowAColumnIsRead(t *testing.T) {
	for _, c := range []struct {
		spelling     loader.Spelling
		values, want string
	}{
		{loader.Spelling{Locale: "de"}, "1.250|2.500", "integer 1250|2500"},
		{loader.Spelling{Locale: "de", CommaSeparated: true}, "1,250|2,5", "decimal 1.250|2.5"},
		{loader.Spelling{Locale: "en", CommaLikely: true}, "1.250", "decimal 1.250"},
		{loader.Spelling{Locale: "de", Plain: true}, "1.250", "decimal 1.250"},
		{loader.Spelling{Locale: "de"}, "1.250|1.5", `line 2, column f: "1.5" has the marks of 1,234.5, but the locale de has the marks of 1.234,5`},
		{loader.Spelling{Locale: "fr", Mask: "#,##0.00"}, "1 234,5", "decimal 1234.5"},
		{loader.Spelling{Locale: "en-GB"}, "01/02/2024", "date 2024-02-01"},
		{loader.Spelling{Locale: "en-US"}, "01/02/2024", "date 2024-01-02"},
		{loader.Spelling{Locale: "en-US"}, "31/01/2024", "but the locale en-US has the month first"},
		{loader.Spelling{Locale: "en"}, "01/02/2024", "may have the day or the month first"},
		{loader.Spelling{Locale: "de"}, "3. März 2024|4 Okt 2024", "date 2024-03-03|2024-10-04"},
		{loader.Spelling{Locale: "es"}, "Madrid|marzo", "text Madrid|marzo"},
		{loader.Spelling{Mask: "ja/nein"}, "Ja|nein", "boolean 1|0"},
		{loader.Spelling{Mask: "ja/nein"}, "yes", "does not match the mask"},
	} {
		batch := &loader.Batch{File: "in.csv", Columns: make([]loader.Vector, 1)}
		for i, value := range strings.Split(c.values, "|") {
			batch.Columns[0].AppendString(value)
			batch.Lines = append(batch.Lines, int64(i+1))
		}
		field := loader.Field{Name: "f", Spelling: c.spelling, Origins: []loader.Origin{{Source: oneBatch{batch}}}}
		got, err := inferAndConvert(t, field, batch)
		if err == nil && got != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s by %+v: got %q, %v; want %q", c.values, c.spelling, got, err, c.want)
		}
	}
}

// inferAndConvert also checks that only a value in the batch at hand blames its row.
func inferAndConvert(t *testing.T, field loader.Field, batch *loader.Batch) (string, error) {
	types, err := InferTypes(t.Context(), []loader.Field{field})
	if _, blames := errors.AsType[*loader.RowError](err); blames {
		t.Errorf("judging a column blamed a row: %v", err)
	}
	if err != nil {
		return "", err
	}
	converter, err := New(field, types[0], nil)
	if err != nil {
		return "", err
	}
	out, err := converter.Column(t.Context(), batch, 0)
	if blame, blames := errors.AsType[*loader.RowError](err); err != nil && (!blames || blame.Row != batch.Len()-1) {
		t.Errorf("the last row is not blamed for: %v", err)
	}
	values := make([]string, out.Len())
	for row := range values {
		value, _ := out.At(row)
		values[row] = string(value)
	}
	return types[0].Kind.String() + " " + strings.Join(values, "|"), err
}
