package convert

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/mask"
)

func formatted(t *testing.T, field loader.Field, format Format, value string) string {
	t.Helper()
	batch := &loader.Batch{File: "in.csv", Lines: []int64{2, 3}, Columns: make([]loader.Vector, 1)}
	batch.Columns[0].AppendNull()
	batch.Columns[0].AppendString(value)
	field.Origins = []loader.Origin{{Source: oneBatch{batch}}}
	f, err := NewFormatter(field, format)
	if err != nil {
		return err.Error()
	}
	out, err := f.Column(t.Context(), batch, 0)
	if err != nil {
		return err.Error()
	}
	if _, ok := out.At(0); ok {
		t.Errorf("NULL was written as text by %+v", format)
	}
	text, _ := out.At(1)
	return string(text)
}

// The files are what Kettle 9.3 wrote: the input, then a column for each mask.
func TestMasksWriteAsKettleDid(t *testing.T) {
	for file, kind := range map[string]loader.Kind{"floats": loader.Float, "decimals": loader.Decimal, "dates": loader.Timestamp} {
		content, err := os.ReadFile("testdata/kettle_" + file + ".txt")
		if err != nil {
			t.Fatal(err)
		}
		lines := strings.Split(strings.TrimSpace(string(content)), "\n")
		field := loader.Field{Type: loader.Type{Kind: kind, Scale: 3}}
		formats := map[int]Format{}
		for i, heading := range strings.Split(lines[0], "|") {
			if pattern, masked := strings.CutPrefix(heading, "m "); masked && kind.IsTime() {
				formats[i] = Format{Mask: mask.FromSimpleDateFormat(pattern)}
			} else if masked {
				formats[i] = Format{Mask: pattern}
			} else if heading == "german" {
				formats[i] = Format{Mask: "#,##0.00", Locale: "de"}
			}
		}
		if len(formats) < 14 {
			t.Fatalf("%s has only %d masks", file, len(formats))
		}
		for _, line := range lines[1:] {
			cells := strings.Split(line, "|")
			value, err := Value(cells[0], field.Type, nil)
			if err != nil {
				t.Fatal(err)
			}
			for i, format := range formats {
				if value == "" {
					break
				}
				if got := formatted(t, field, format, value); got != cells[i] {
					t.Errorf("%s %s by %+v: got %q, want %q", kind, cells[0], format, got, cells[i])
				}
			}
		}
	}
}

func TestFormatter(t *testing.T) {
	oslo, err := time.LoadLocation("Europe/Oslo")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		kind        loader.Kind
		read        loader.Spelling
		format      Format
		value, want string
	}{
		{loader.Decimal, loader.Spelling{}, Format{}, "1.50", "1.50"},
		{loader.Decimal, loader.Spelling{}, Format{Locale: "de"}, "1234.50", "1234,50"},
		{loader.Decimal, loader.Spelling{Mask: "#.##0,00"}, Format{}, "1234.5", "1.234,50"},
		{loader.Decimal, loader.Spelling{Mask: "#.##0,00"}, Format{}, "1.005", "1,005"},
		{loader.Decimal, loader.Spelling{Mask: "#,##0.00", Locale: "de"}, Format{Locale: "de-CH"}, "1234.5", "1’234.50"},
		{loader.Integer, loader.Spelling{}, Format{Mask: "#,##,##0"}, "123456789", "12,34,56,789"},
		{loader.Integer, loader.Spelling{Mask: "yyyyMMdd"}, Format{}, "7", "7"},
		{loader.Integer, loader.Spelling{}, Format{Mask: "yyyy"}, "7", "cannot write field f, which is of type integer"},
		{loader.Float, loader.Spelling{}, Format{Mask: "0.00"}, "NaN", "NaN"},
		{loader.Float, loader.Spelling{Mask: "0.0%"}, Format{}, "0.07", "7.0%"},
		{loader.Boolean, loader.Spelling{}, Format{}, "0", "false"},
		{loader.Boolean, loader.Spelling{Mask: "ja/nein"}, Format{}, "0", "nein"},
		{loader.Bytes, loader.Spelling{}, Format{}, "\x00\xff", `\x00ff`},
		{loader.Date, loader.Spelling{Mask: "dd/MM/yy"}, Format{}, "2024-02-01", "01/02/24"},
		{loader.Date, loader.Spelling{Mask: "dd/MM/yy"}, Format{}, "1924-02-01", "01/02/1924"},
		{loader.Date, loader.Spelling{}, Format{Mask: "EEEE, d MMMM yyyy", Locale: "id_ID"}, "2024-08-17", "Sabtu, 17 Agustus 2024"},
		{loader.Date, loader.Spelling{}, Format{Mask: "yyyy"}, "infinity", "infinity"},
		{loader.Date, loader.Spelling{}, Format{Mask: "YYYY-MM-dd"}, "2024-12-30", "years are yyyy"},
		{loader.Date, loader.Spelling{}, Format{Locale: "xx"}, "2024-12-30", "there is no locale"},
		{loader.Timestamp, loader.Spelling{}, Format{Mask: "ss.SSSSSS"}, "2024-02-01 10:00:05.12", "05.120000"},
		{loader.Timestamp, loader.Spelling{Mask: "yyyy ss.S"}, Format{}, "2024-02-01 10:00:05.125", "2024 05.125"},
		{loader.Timestamp, loader.Spelling{}, Format{Mask: "HH:mmXXX z", Zone: oslo}, "2024-07-01 10:00:00", "10:00+02:00 CEST"},
		{loader.Instant, loader.Spelling{}, Format{Mask: "d HH:mm Z", Zone: oslo}, "2024-01-31 23:30:00+00", "1 00:30 +0100"},
		{loader.Instant, loader.Spelling{}, Format{Zone: oslo}, "2024-01-31 23:30:00.5+00", "2024-02-01 00:30:00.5+01:00"},
		{loader.Instant, loader.Spelling{Mask: "dd.MM.yyyy HH:mm"}, Format{}, "2024-01-31 23:30:00+00", "2024-01-31 23:30:00+00"},
		{loader.Timestamp, loader.Spelling{Mask: "dd.MM.yyyy HH:mmXXX"}, Format{}, "2024-01-31 23:30:00", "2024-01-31 23:30:00"},
		{loader.Untyped, loader.Spelling{}, Format{Mask: "HH:mmXXX", Zone: oslo}, "2024-10-27 00:30Z", "02:30+02:00"},
		{loader.Untyped, loader.Spelling{Mask: "0.00"}, Format{}, "007", "007"},
		{loader.Untyped, loader.Spelling{}, Format{Locale: "de"}, "1.10", "1,10"},
		{loader.Untyped, loader.Spelling{}, Format{Locale: "de"}, "1.10.2", "1.10.2"},
		{loader.Untyped, loader.Spelling{}, Format{Locale: "de"}, "01/02/2024", "01/02/2024"},
		{loader.Untyped, loader.Spelling{Locale: "de"}, Format{Locale: "en"}, "1.250", "1250"},
		{loader.Untyped, loader.Spelling{Locale: "de"}, Format{}, "1.250", "1.250"},
		{loader.Untyped, loader.Spelling{Locale: "en-GB"}, Format{Locale: "en-US"}, "01/02/2024", "2024-02-01"},
		{loader.Untyped, loader.Spelling{Mask: "0.00"}, Format{Locale: "de"}, "1.1", "1,10"},
		{loader.Untyped, loader.Spelling{Locale: "de"}, Format{Mask: "0.00", Locale: "en"}, "1.250", "1250.00"},
		{loader.Untyped, loader.Spelling{Mask: "dd/MM/yy"}, Format{Mask: "d MMM yyyy"}, "01/02/24", "1 Feb 2024"},
		{loader.Untyped, loader.Spelling{}, Format{Mask: "Y/N"}, "true", "Y"},
		{loader.Untyped, loader.Spelling{Mask: "S/N"}, Format{Mask: "1/0"}, "s", "1"},
		{loader.Text, loader.Spelling{}, Format{Mask: "0.0"}, "n/a", `in.csv line 3, column f: "n/a" is not a number`},
	} {
		got := formatted(t, loader.Field{Name: "f", Type: loader.Type{Kind: c.kind}, Spelling: c.read}, c.format, c.value)
		if isMessage := len(got) > 40; got != c.want && (!isMessage || !strings.Contains(got, c.want)) {
			t.Errorf("%s %s read by %+v and written by %+v: got %q, want %q", c.kind, c.value, c.read, c.format, got, c.want)
		}
	}
}
