package text

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/ladle-etl/ladle/connectors/files"
	"github.com/ladle-etl/ladle/loader"
)

// record is a row with the line on which it starts.
type record struct {
	line  int64
	cells []string
}

// splitWith splits content, reading it in blocks of the given size. A malformed row has no cells.
func splitWith(marks syntax, content string, blockSize, holdBack int) (records []record, err error) {
	s := newSplitter(files.TextStream("a.csv", content), marks, 0)
	s.blockSize, s.holdBack = blockSize, holdBack
	for {
		c, err := s.next(context.Background())
		if errors.Is(err, io.EOF) {
			return records, nil
		} else if err != nil {
			return nil, err
		}
		for _, r := range c.rows {
			if records = append(records, record{line: r.line}); !r.malformed {
				records[len(records)-1].cells = c.strings(r)
			}
		}
	}
}

// splitAll splits CSV, and fails if a row is malformed.
func splitAll(content string, blockSize, holdBack int) ([]record, error) {
	records, err := splitWith(syntax{separator: ",", quote: `"`}, content, blockSize, holdBack)
	if slices.ContainsFunc(records, func(r record) bool { return r.cells == nil }) {
		return nil, errors.New("a row is malformed")
	}
	return records, err
}

// standardRecords is what encoding/csv makes of content, without the blank rows.
func standardRecords(content string) (records []record, err error) {
	reader := csv.NewReader(strings.NewReader(content))
	reader.FieldsPerRecord = -1
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return records, nil
		} else if err != nil {
			return nil, err
		}
		if line, _ := reader.FieldPos(0); filled(cells) > 0 {
			records = append(records, record{int64(line), cells})
		}
	}
}

// differsByDesign matches a lone carriage return, and spaces at the edge of a field.
var differsByDesign = regexp.MustCompile(`\r([^\n]|$)|(^|[,\n])[ \t]|[ \t]([,\r\n]|$)`)

func FuzzSplit(f *testing.F) {
	for _, seed := range []string{"a,b\n1,2\n", "\"a\"\"b\",\"c\r\nd\"\r\n,\n", " a , \"b\" \rc", "\"a", "a\"b,\"c\"d", "e\u0301,\xff"} {
		f.Add(seed, uint8(3))
	}
	f.Fuzz(func(t *testing.T, content string, size uint8) {
		got, err := splitAll(content, loader.BatchBytes, 0)
		pieced, piecedErr := splitAll(content, int(size)+1, int(size%3))
		if (err == nil) != (piecedErr == nil) || !reflect.DeepEqual(got, pieced) {
			t.Fatalf("whole: %v, %v; in pieces: %v, %v", got, err, pieced, piecedErr)
		}
		if !utf8.ValidString(content) || strings.Contains(content, "\x00") {
			if err == nil {
				t.Fatal("bytes that are not text were read")
			}
			return
		}
		want, wantErr := standardRecords(content)
		if differsByDesign.MatchString(content) || findCombining([]byte(content)) >= 0 ||
			errors.Is(wantErr, csv.ErrBareQuote) || strings.Count(content, ",") >= loader.MaxFields {
			return
		}
		for _, r := range got {
			for i := range r.cells {
				r.cells[i] = strings.ReplaceAll(r.cells[i], "\r\n", "\n")
			}
		}
		if (err == nil) != (wantErr == nil) || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %v, %v; encoding/csv gives %v, %v", got, err, want, wantErr)
		}
	})
}

// FuzzRead holds that whatever a file holds, each row sent has every field and a later line.
func FuzzRead(f *testing.F) {
	for _, seed := range []string{townsCSV, "T,,\n\na;b;\n1;2;\n3;4;\nTotal;6\n", "sep=|\n# x\n,a|b\n,a|b\n"} {
		f.Add(seed, uint8(0))
	}
	options := []string{"", "header: false", "footer: 1", "skip: 1, skip_below: 1", "totals: drop, quote: none", "header: false, names: [a, b]"}
	f.Fuzz(func(t *testing.T, content string, choice uint8) {
		got := trial{options: `path: "-", ` + options[int(choice)%len(options)], stdin: strings.NewReader(content)}.run(t.Context())
		var before int64
		for _, batch := range got.batches {
			for row, line := range batch.Lines {
				for i := range got.fields {
					if value, ok := batch.Columns[i].At(row); line <= before || !utf8.Valid(value) || ok && len(value) == 0 {
						t.Fatalf("line %d, after %d, has %q", line, before, value)
					}
				}
				before = line
			}
		}
	})
}

func TestWrittenRowsReadBack(t *testing.T) {
	cell := rapid.StringOf(rapid.SampledFrom([]rune("ab ,;\"\n\r\té日")))
	property := rapid.Custom(func(t *rapid.T) bool {
		var content strings.Builder
		var want []record
		for _, cells := range rapid.SliceOf(rapid.SliceOfN(cell, 1, 5)).Draw(t, "rows") {
			if filled(cells) == 0 {
				continue
			}
			want = append(want, record{1 + countLineEnds([]byte(content.String())), cells})
			written := make([]string, len(cells))
			for i, value := range cells {
				if written[i] = value; strings.ContainsAny(value, " ,\"\n\r\t") || rapid.Bool().Draw(t, "quote") {
					written[i] = `"` + strings.ReplaceAll(value, `"`, `""`) + `"`
				}
			}
			content.WriteString(strings.Join(written, rapid.SampledFrom([]string{",", " , "}).Draw(t, "separator")))
			content.WriteString(rapid.SampledFrom([]string{"\n", "\r\n", "\r", "\n \n"}).Draw(t, "end"))
		}
		got, err := splitAll(content.String(), rapid.IntRange(1, 200).Draw(t, "block"), rapid.IntRange(0, 3).Draw(t, "held"))
		return err == nil && reflect.DeepEqual(got, want)
	})
	for seed := range 500 {
		if !property.Example(seed) {
			t.Errorf("the rows of seed %d did not read back", seed)
		}
	}
}

func BenchmarkRead(b *testing.B) {
	const plain = "%d,Cabio Berth%.*s,cabio.%[1]d@example.com,City %[4]d,FR,public,%[4]d.73,2021-02-10,paused"
	for _, shape := range []struct{ name, format, end string }{
		{"plain", plain, "\n"},
		{"crlf", plain, "\r\n"},
		{"quoted", `"` + strings.ReplaceAll(plain, ",", `","`) + `"`, "\n"},
		{"accents", strings.ReplaceAll(plain, "City", "Köln"), "\n"},
		{"text key", "CUST" + plain, "\n"},
		{"40 columns", plain + strings.Repeat(",%[4]d", 31), "\n"},
	} {
		b.Run(shape.name, func(b *testing.B) {
			var content strings.Builder
			content.WriteString("customer" + strings.Repeat(",name", strings.Count(shape.format, ",")) + shape.end)
			for i := range 200_000 {
				fmt.Fprintf(&content, shape.format+shape.end, i, i*i%7, "sonberg", i*7919%1500)
			}
			source, err := files.NewSource(b.Context(), folder(b, "a.csv", content.String()), "a.csv", nil)
			if err != nil {
				b.Fatal(err)
			}
			l, err := findLayout(b.Context(), source, &settings{syntax: syntax{quote: `"`}, header: true, totals: checkTotals})
			if err != nil {
				b.Fatal(err)
			}
			b.SetBytes(int64(content.Len()))
			for b.Loop() {
				if err := l.readAll(b.Context(), func(*loader.Batch) error { return nil }); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
