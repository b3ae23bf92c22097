package excel_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ladle-etl/ladle/loader/steptest"
)

func TestCellsAsAnotherProgramReadsThem(t *testing.T) {
	inBothFormats(t, func(t *testing.T, x string) {
		b := newBench(t)
		report := b.MustRun(t, `steps:
  - given:
      fields: {id: integer, name: text, price: "decimal(30,2)", ratio: float, ok: boolean, day: date, at: timestamptz}
      rows:
        - [1, "=1+1", "12.50", 0.1, 1, 2024-01-31, "2024-01-31 08:30:00.25+00"]
        - [9007199254740993, " a<b>&\r\n_x0041_\x01", "12345678901234.56", Infinity, 0, 1899-12-31, "9999-12-31 22:59:59.999999+00"]
        - [null, "é😀", null, 1e-05, null, 1900-02-28, null]
  - excel_output: {path: a`+x+`, sheet: "R&D \"1\"", masks: {day: dd/MM/yyyy}, timezone: Europe/Oslo}
`)
		expectLines(t, runScript(t, b, "list_cells.py", "a"+x, "--formats", "--widths"),
			`# R&D "1" 18 18 27 10 9 14 21`,
			"text:id [@] | text:name [@] | text:price [@] | text:ratio [@] | text:ok [@] | text:day [@] | text:at [@]",
			`number:1 [0] | text:=1+1 [@] | number:12.5 [0.00] | number:0.1 | boolean:True | time:2024-01-31 00:00:00 [dd\/mm\/yyyy] | time:2024-01-31 09:30:00.250000 [yyyy-mm-dd hh:mm:ss]`,
			`text:9007199254740993 [@] | text: a<b>&\r\n_x0041_\x01 | text:12345678901234.56 [@] | text:Infinity [@] | boolean:False | text:1899-12-31 [@] | time:9999-12-31 23:59:59.999000 [yyyy-mm-dd hh:mm:ss]`,
			`- | text:\xe9\U0001f600 | - | number:1e-05 | - | time:1900-02-28 00:00:00 [dd\/mm\/yyyy] | -`)
		expectNotes(t, report, `values of id as text`, `"12345678901234.56"`, `"1899-12-31"`, "times of at to the millisecond")
	})
}

func TestUntypedFieldsAreJudgedByTheirColumns(t *testing.T) {
	b := newBench(t)
	b.Write(t, "a.csv", "id;code;amount;day;doubt;paid\n1;00731;35.176,592000000004;31.01.2024;01/02/2024;true\n2;12;0,33333333333333333333;01.02.2024;03/04/2024;false\n")
	report := b.MustRun(t, "steps:\n  - text_input: {path: a.csv}\n  - excel_output: {path: a.xlsx, header: false}\n")
	expectLines(t, runScript(t, b, "list_cells.py", "a.xlsx"), "# Sheet1",
		"number:1 | text:00731 | number:35176.592000000004 | time:2024-01-31 00:00:00 | text:01/02/2024 | boolean:True",
		"number:2 | text:12 | text:0.33333333333333333333 | time:2024-02-01 00:00:00 | text:03/04/2024 | boolean:False")
	expectNotes(t, report, "wrote doubt as text")
}

// The workbooks in testdata/customers are those that Kettle wrote.
func TestCustomersTutorial(t *testing.T) {
	b := newBench(t)
	if err := os.CopyFS(b.Dir, os.DirFS("testdata/customers")); err != nil {
		t.Fatal(err)
	}
	var ours, recorded []string
	for i, params := range []map[string]string{{"p_country": "Italy"}, {}, {"p_country": "Peru"}, {"p_country": ""}} {
		b.Params, ours, recorded = params, append(ours, fmt.Sprintf("out%d.xls", i+1)), append(recorded, fmt.Sprintf("run%d.xls", i+1))
		b.MustRun(t, `params: {p_country: null}
steps:
  - text_input: {path: customers.txt, trim: false}
  - compute: {fields: {filter_country: "nullif(:p_country, '')"}}
  - filter: {where: country = filter_country or filter_country is null}
  - excel_output: {path: `+ours[i]+`, masks: {customer_key: "#,###.00"}}
`)
	}
	const header = "text:CUSTOMER_KEY | text:NAME | text:CITY | text:COUNTRY | text:filter_country"
	want := runScript(t, b, "list_cells.py", recorded...)
	const noRows = 5 + 10 + 1 // where Kettle writes no header either
	expectLines(t, runScript(t, b, "list_cells.py", ours...), slices.Insert(want, noRows, header)...)
	b.Params = nil
	b.Expect(t, reading("run1.xls"), "CUSTOMER_KEY | NAME | CITY | COUNTRY | filter_country",
		"1 | Rossi Srl | Milano | Italy | Italy", "3 | Bianchi; Figli | Roma | Italy | Italy", "5 | Verdi SpA | NULL | Italy | Italy")
}

func TestStepsShareAWorkbook(t *testing.T) {
	inBothFormats(t, func(t *testing.T, x string) {
		b := newBench(t)
		pipeline := `steps:
  - given: {fields: {id: integer, name: text}, rows: [[1, Ann], [2, Bob], [3, Ann]]}
  - {name: all, excel_output: {path: out/a` + x + `, sheet: All}}
  - filter: {where: id > 2}
  - {name: some, excel_output: {path: ./out/a` + x + `, sheet: Some, fields: {who: name}}}
`
		b.Refuse(t, strings.Replace(pipeline, "Some", "ALL", 1), "step all writes the sheet All")
		b.Refuse(t, pipeline+"  - compute: {fields: {x: 1 / (id - 3)}}\n", "zero")
		b.Settings.DryRun = true
		b.MustRun(t, pipeline)
		if left, _ := os.ReadDir(b.Dir); len(left) > 0 {
			t.Fatalf("a failed or dry run left %v", left)
		}
		b.Settings.DryRun = false
		b.MustRun(t, pipeline)
		expectLines(t, runScript(t, b, "list_cells.py", "out/a"+x),
			"# All", "text:id | text:name", "number:1 | text:Ann", "number:2 | text:Bob", "number:3 | text:Ann", "# Some", "text:who", "text:Ann")
	})
}

func TestSplitAndEmptyOutput(t *testing.T) {
	b := newBench(t)
	b.MustRun(t, "steps:\n  - given: {fields: [id], rows: [[1], [2], [3]]}\n  - excel_output: {path: a.xlsx, split: 2}\n")
	b.Expect(t, reading("a_*.xlsx", "file_field: file"), "id | file", "1 | a_0001.xlsx", "2 | a_0001.xlsx", "3 | a_0002.xlsx")
	b.MustRun(t, "steps:\n  - given: {fields: [id]}\n  - excel_output: {path: b.xlsx.gz}\n  - {name: none, excel_output: {path: c.xlsx, skip_empty: true}}\n")
	b.Expect(t, reading("b.xlsx.gz"), "id")
	if _, err := os.Stat(filepath.Join(b.Dir, "c.xlsx")); err == nil {
		t.Error("skip_empty wrote a file")
	}
}

func TestRowLimit(t *testing.T) {
	const rows = 70_000
	var csv strings.Builder
	csv.WriteString("id,note\n")
	want := []string{"id | note"}
	for i := range rows {
		note := fmt.Sprintf("%s %d", strings.Repeat("é", i%90+1), i)
		fmt.Fprintf(&csv, "%d,%s\n", i, note)
		want = append(want, fmt.Sprint(i, " | ", note))
	}
	b := newBench(t)
	b.Write(t, "a.csv", csv.String())
	const pipeline = "steps:\n  - text_input: {path: a.csv}\n  - excel_output: {path: a.xls, sheet: A name of thirty-one characters%s}\n"
	b.Refuse(t, fmt.Sprintf(pipeline, ""), "more than the 65536 rows", "overflow")
	b.MustRun(t, fmt.Sprintf(pipeline, ", overflow: new_sheet")+"  - {name: new, excel_output: {path: a.xlsx}}\n")
	b.Expect(t, reading("a.xls", `sheet: "*"`), want...)
	b.Expect(t, reading("a.xlsx"), want...)
	b.Expect(t, reading("a.xlsx", "footer: 9000"), want[:len(want)-9000]...)
	if !testing.Short() { // the file is large enough to need an index of its table of sectors
		lines := runScript(t, b, "list_cells.py", "a.xls")
		expectLines(t, lines[1<<16+1:][:3], "# A name of thirty-one charac (2)", "text:id | text:note", "number:65535 | text:"+strings.Repeat(`\xe9`, 16)+" 65535")
	}
}

func TestRefusalsOfOutput(t *testing.T) {
	b := newBench(t)
	const given = "steps:\n  - given: {fields: {id: integer, note: text}, rows: [[1, a], [2, %s]]}\n  - excel_output: {%s}\n"
	for options, cause := range map[string]string{
		"path: a.csv":                           "not named like a workbook",
		"path: a.xlsx, sheet: a/b":              "cannot be the name of a sheet",
		"path: a.xlsx, masks: {id: dd/MM/yyyy}": "cannot show field id",
		"path: a.xlsx, masks: {id: yyyy-DDD}":   "cannot show the letter D",
		"path: a.xlsx, masks: {di: '0'}":        "no such field",
	} {
		b.Refuse(t, fmt.Sprintf(given, "b", options), cause)
	}
	long := strings.Repeat("😀", 16384)
	b.Refuse(t, fmt.Sprintf(given, long, "path: a.xlsx"), "line 2, column note", "32767 characters")
	b.MustRun(t, fmt.Sprintf(given, long, "path: a.xlsx, on_error: skip"))
	b.Expect(t, reading("a.xlsx"), "id | note", "1 | a")
}

func TestTextComesBackAsItWent(t *testing.T) {
	b := newBench(t)
	piece := rapid.SampledFrom([]string{"a", " ", "_x000", "D", "_", "\r", "\n", "\x01", "&", "<", "]]>", "=", "\uffff", "😀", strings.Repeat("Ж😀", 1000), strings.Repeat("z", 4101)})
	rapid.Check(t, func(t *rapid.T) {
		var rows, want []string
		for _, pieces := range rapid.SliceOfN(rapid.SliceOfN(piece, 1, 7), 1, 4).Draw(t, "texts") {
			text := strings.Join(pieces, "")
			rows, want = append(rows, fmt.Sprintf("[1, %+q]", text)), append(want, "1 | "+text)
		}
		path := rapid.SampledFrom([]string{"a.xls", "a.xlsx"}).Draw(t, "path")
		b.MustRun(t, "steps:\n  - given: {fields: {id: integer, note: text}, rows: ["+strings.Join(rows, ", ")+"]}\n  - excel_output: {path: "+path+"}\n")
		if got := steptest.Collected(b.MustRun(t, reading(path, "trim: false")), "collect").Rows; !slices.Equal(got, want) {
			t.Fatalf("got %.80q, want %.80q", got, want)
		}
	})
}
