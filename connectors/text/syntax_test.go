package text

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/ladle-etl/ladle/connectors/files"
	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/steptest"
)

func newBench(t *testing.T) *steptest.Bench {
	return steptest.New(t, InputSpec(), FixedInputSpec(), OutputSpec(), files.ListSpec())
}

func TestAnySyntax(t *testing.T) {
	for _, c := range []struct{ name, content, options, want string }{
		{"two bars", "a||b\nx|y||\"p||q\"\n||z\n", `separator: "||"`, "a|b / x|y|p||q / ~|z"},
		{"not ASCII", "a¦b\n§x¦§§y§ ¦ ¥\n", "separator: ¦, quote: §", "a|b / x¦§y|¥"},
		{"spaces in the separator", "a | b | c\nx y |  | z|\n", `separator: " | "`, "a|b|c / x y|~|z|"},
		{"a long quote", "a,b\n~~x,~y~~,~z\n", `quote: "~~"`, "a|b / x,~y|~z"},
		{"escapes", `a,b,c` + "\n" + `x\,y,"say \"hi\" \\",C:\new""` + "\n", `escape: \`, `a|b|c / x,y|say "hi" \|C:\new""`},
		{"an escaped line break", "a,b\nx\\\r\ny,z\\", `escape: \`, "a|b / x\r\ny|z\\"},
		{"whole lines", "a,b;c\nx,y\n", "separator: none, header: false, names: [line]", "line / a,b;c / x,y"},
		{"kept spaces", "a , b\n x ,  \n   \n\"y\" ,\u00a0z\n", "trim: false", "a|b /  x |   / y|\u00a0z"},
		{"null markers", `a,b,c,d` + "\n" + `n/a,"n/a",\N,\\N` + "\n", `nulls: [n/a, '\N'], escape: \`, `a|b|c|d / ~|n/a|~|\N`},
		{"a row of markers", "a,b\nNULL,NULL\nx,y\nNULL,NULL\n", `nulls: ["NULL"]`, "a|b / ~|~ / x|y / ~|~"},
		{"names by position", "A,A,B\n1,2,3\n", "header: true, names: [x, y, z]", "x|y|z / 1|2|3"},
		{"ragged", "a,b,c\n1\n2,x,y,z\n3,x\n", "ragged: true, header: true", "a|b|c / 1|~|~ / 2|x|y / 3|x|~"},
		{"the first fields", "a,b,c\n1,2,3\n", "ragged: true, header: true, names: [x]", "x / 1"},
		{"a footer with stray quotes", "a,b\n1,2\n\"End\" of \"file\n", "footer: 1", "a|b / 1|2"},
		{"a fault past the limit", "a,b\n1,2\n3,4\n5\n6,\"\n", "limit: 2", "a|b / 1|2 / 3|4"},
		{"EBCDIC", "\x81\x6b\x82\x25\xf1\x6b\xf2\x25", "encoding: IBM037", "a|b / 1|2"},
		{"a locale", "d;n\n3. März 2024;1.234,5\n", `locale: de, types: {d: date, n: decimal}, masks: {d: d. MMMM yyyy}`, "d|n / 2024-03-03|1234.5"},
	} {
		t.Run(c.name, func(t *testing.T) { readText(t, c.content, c.options).wantTable(t, c.want) })
	}
	readText(t, "a,b\n1,2\n", "header: true, names: [x]").wantError(t, "line 1", "has 2 fields, and the option names has 1")
}

func TestMalformedRowsAreRejected(t *testing.T) {
	b := newBench(t)
	b.Write(t, "a.csv", "id,note\n1,a\n2,\"b,c\",d\n3,\"e\" f\n4,\"g\nh\"\nx,i\n5,\"j\n6,\"k\"\n7\n8,l\n9,\"m\n10,n\n")
	report := b.MustRun(t, `steps:
  - {name: in, text_input: {path: a.csv, types: {id: integer}, on_error: reject, max_errors: 6}}
  - {name: good, collect: {}}
  - {name: bad, from: in.error, collect: {}}`)
	if got, want := steptest.Collected(report, "good").Rows, []string{"1 | a", "4 | g\nh", "6 | k", "8 | l", "10 | n"}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	rejected := map[string]string{}
	for _, row := range steptest.Collected(report, "bad").Rows {
		values := strings.Split(row, " | ")
		rejected[values[4]] = values[len(values)-1]
	}
	if want := map[string]string{"3": `2,"b,c",d`, "4": `3,"e" f`, "7": "NULL", "8": `5,"j`, "10": "7", "12": `9,"m`}; !reflect.DeepEqual(rejected, want) {
		t.Errorf("rejected %q, want %q", rejected, want)
	}
}

// FuzzSyntax holds that the size of the blocks changes nothing, and that the general splitter agrees with the fast one.
func FuzzSyntax(f *testing.F) {
	for i, seed := range []string{"a||b|\n\"c||\"\"\"||d", "§a§§§ ¦b¦\n§", "a\\,b,\"c\\\"\"\\\n\\", "~~a~~~ | b | \r\n\"x\"y\n", "a, b ,\"c\"d\n\"e\n"} {
		f.Add(seed, uint8(i), uint8(2))
	}
	syntaxes := []syntax{
		{separator: "||", quote: `"`}, {separator: "¦", quote: "§"}, {separator: ",", quote: `"`, escape: `\`},
		{separator: " | ", quote: "~~", escape: "^^"}, {separator: ",", quote: `"`, keepSpaces: true}, {separator: "\t"}, {separator: ",", quote: `"`},
	}
	f.Fuzz(func(t *testing.T, content string, choice, size uint8) {
		marks := syntaxes[int(choice)%len(syntaxes)]
		got, err := splitWith(marks, content, loader.BatchBytes, 0)
		pieced, piecedErr := splitWith(marks, content, int(size)+1, int(size%3))
		if (err == nil) != (piecedErr == nil) || !reflect.DeepEqual(got, pieced) {
			t.Fatalf("whole: %v, %v; in pieces: %v, %v", got, err, pieced, piecedErr)
		}
		if marks.isSimple() && !strings.Contains(content, "\x01") {
			marks.escape = "\x01"
			if general, _ := splitWith(marks, content, loader.BatchBytes, 0); !reflect.DeepEqual(got, general) {
				t.Fatalf("fast: %v; general: %v", got, general)
			}
		}
	})
}

func TestFixedWidths(t *testing.T) {
	const fields = "fields: {id: 3, town: 6, size: 10-13}"
	towns := []string{"id | town | size", "1 | Oslo | 70", "2 | Köln | 110"}
	for _, c := range []struct {
		name, content, options string
		want                   []string
	}{
		{"clean", "1  Oslo    70\n2  Köln   110\n", "", towns},
		{"as saved", "\ufeff\r\n1  Oslo    70   \r\n  \r\n2  Köln   110", "", towns},
		{"windows-1252", "1  Oslo    70\n2  K\xf6ln   110\n", "encoding: windows-1252", towns},
		{"accents apart, counted", "1  Oslo    70\n2  Ko\u0308ln  110\n", "", towns},
		{"accents apart, not counted", "1  Oslo    70\n2  Ko\u0308ln   110\n", "", towns},
		{"header and footer", "a title that is long\nid town  size\n1  Oslo    70\n2  Köln   110\nend of the long file\n", "skip: 2, footer: 1", towns},
		{"no line ends", "1  Oslo    70 2  Köln   110x\n", "record_length: 14", towns},
		{"ragged", "1  Oslo    70 x\n2  Köln   110\n", "ragged: true", towns},
		{"short lines and markers", "1  Os\n2  n/a      5\n", "nulls: n/a", []string{towns[0], "1 | Os | NULL", "2 | NULL | 5"}},
		{"kept spaces", "1         70\n", "trim: false", []string{towns[0], "1   | NULL |  70"}},
		{"quotes and commas", "\"1,\"a\",b 0070\n", "types: {size: integer}", []string{towns[0], `"1, | "a",b | 70`}},
	} {
		t.Run(c.name, func(t *testing.T) {
			b := newBench(t)
			b.Write(t, "a.txt", c.content)
			b.Expect(t, fmt.Sprintf("steps:\n  - fixed_input: {path: a.txt, %s, %s}\n  - collect:", fields, c.options), c.want...)
		})
	}
	for _, c := range []struct{ content, options, says string }{
		{"1  Oslo    70\n2  Bergen    110\n", fields, "a.txt line 2: the line goes on after the 13 characters"},
		{"1  Oslo    70 2  Kö", fields + ", record_length: 14", "line 2: the last row is shorter"},
		{"1  Oslo    70\n2  Bern    80\n3", fields + ", record_length: 14", "line 1: the row holds a line end"},
		{"", fields, "the file is empty"},
		{"x", "fields: {a: 5-2}", "field a cannot be at"},
		{"x", "fields: [a]", "Give its width"},
	} {
		b := newBench(t)
		b.Write(t, "a.txt", c.content)
		b.Refuse(t, fmt.Sprintf("steps:\n  - fixed_input: {path: a.txt, %s}\n  - collect:", c.options), c.says)
	}
}

// FuzzFixed holds that the fields of a line, untrimmed, are that line.
func FuzzFixed(f *testing.F) {
	for _, seed := range []string{"abcdefg\nxy\n", "é日本語\r\n\n a\tb ", "e\u0301e\u0301e\u0301e\u0301x", "\xff"} {
		f.Add(seed, false)
		f.Add(seed, true)
	}
	f.Fuzz(func(t *testing.T, content string, records bool) {
		b, length := newBench(t), 0
		if b.Settings.Stdin = strings.NewReader(content); records {
			length = 7
		}
		report, err := b.Run(t.Context(), fmt.Sprintf("steps:\n  - fixed_input: {path: '-', fields: {a: 2, b: 1, c: 4}, record_length: %d}\n  - collect:", length))
		if err != nil || findCombining([]byte(content)) >= 0 || strings.ContainsAny(content, "|N\ufeff") || !utf8.ValidString(content) {
			return
		}
		read := strings.NewReplacer("|", "", "NULL", "").Replace(strings.Join(steptest.Collected(report, "collect").Rows, ""))
		if bare := func(text string) string { return strings.Join(strings.Fields(text), "") }; bare(read) != bare(content) {
			t.Fatalf("read %q", read)
		}
	})
}
