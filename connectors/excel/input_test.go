package excel_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ladle-etl/ladle/loader/steptest"
)

var people = []string{"id | name | amount", "1 | Ann | 10.5", "2 | Bob | 20", "3 | Cy | 30"}

func TestWorkbooksOfOtherPrograms(t *testing.T) {
	b := newBench(t)
	runScript(t, b, "make_workbooks.py")
	for name, test := range map[string]func(*testing.T, *steptest.Bench, string){
		"values": testValues, "types": testTypes, "layout": testLayout, "sheets": testSheets, "errors": testErrors, "masks": testMasks,
	} {
		t.Run(name, func(t *testing.T) { inBothFormats(t, func(t *testing.T, x string) { test(t, b, x) }) })
	}
	b.Refuse(t, reading("uncalculated.xlsx"), "line 3, column amount", "cell C3 has a formula that was saved without its result")
	b.Write(t, "old.xlsx", b.Read(t, "people.xls"))
	b.Write(t, "new.XLS", b.Read(t, "people.xlsx"))
	b.Expect(t, reading("old.xlsx"), people...)
	b.Expect(t, reading("new.XLS"), people...)
	for _, name := range []string{"people.xls", "people.xlsx"} {
		whole := b.Read(t, name)
		b.Write(t, name, whole[:len(whole)/2])
		b.Refuse(t, reading(name), name+": the workbook is damaged", "cut short")
	}
}

func testValues(t *testing.T, b *steptest.Bench, x string) {
	b.Expect(t, reading("values"+x), "case | value",
		"added | 0.3", "third | 0.333333333333333", "whole | 12", "hundredths | -9892.73", "tiny | 0.0000000015", "percent | 0.125",
		"rounded | 2.345", "long | 1234567890123456", "postcode | 00731", "grouped | 123-4567",
		"unit | 5", "yes | true", "noon | 2024-01-01 12:00:00", "day | 2024-01-01",
		"midnight | 2024-01-01 00:00:00", "clock | 09:30:00", "duration | 36:00:00",
		"first | 1900-01-01", "leap | 1900-02-29", "march | 1900-03-01", "spaced | Oslo",
		"accent | Malm\u00f6", "marks | a<b & \"c\"\nd", "wide | 東京 😀", "empty | NULL")
	b.Expect(t, reading("values"+x, "range: B22:B22", "header: false", "trim: false"), "field_1", " Oslo\u00a0")
	for _, name := range []string{"dates", "dates1904"} {
		b.Expect(t, reading(name+x), "id | at", "1 | 2024-01-31", "2 | 1999-12-31 23:59:59")
	}
	texts := []string{"id | text"}
	for n := 1; n < 20; n++ {
		texts = append(texts, fmt.Sprint(n, " | ", strings.Repeat([]string{"ab", "éЖ"}[n%2], n*700)))
	}
	b.Expect(t, reading("long_texts"+x), texts...)
}

func testTypes(t *testing.T, b *steptest.Bench, x string) {
	for name, want := range map[string]string{"codes": "[text text timestamp date]", "people": "[integer text decimal]"} {
		report := b.MustRun(t, "steps:\n  - excel_input: {path: "+name+x+"}\n  - infer:\n")
		if got := fmt.Sprint(report.Steps[1].Result); got != want {
			t.Errorf("%s has the types %s; want %s", name, got, want)
		}
	}
	rows := steptest.Collected(b.MustRun(t, reading("codes"+x, "types: {code: text, postcode: integer, at: timestamp}")), "collect").Rows
	expectLines(t, rows[7:], "A8 | 8000 | 2024-01-01 12:00:00 | 28.01.2024", "12 | 9000 | NULL | NULL")
}

func testLayout(t *testing.T, b *steptest.Bench, x string) {
	b.Expect(t, reading("report"+x), people...)
	expectNotes(t, b.MustRun(t, reading("report"+x)), `2 lines above the header, starting "Sales by person"`, "1 row of totals, starting at line 8")
	b.Expect(t, reading("report"+x, "range: c3:D5", "line_field: row"), "id | name | row", "1 | Ann | 4", "2 | Bob | 5")
	b.Expect(t, reading("report"+x, "range: D4", "header: false", "names: [who, what]", "footer: 2"), "who | what", "Ann | 10.5", "Bob | 20")
	b.Expect(t, reading("people"+x, "header: true", "names: [a, b, c, d]", "limit: 1"), "a | b | c | d", "1 | Ann | 10.5 | NULL")
	b.Expect(t, reading("people"+x, "nulls: Bob", "range: A:B", "skip_below: 1"), "id | name", "2 | NULL", "3 | Cy")
	b.Refuse(t, reading("people"+x, "header: true", "names: [a, b]"), "values in column C", "range")
	b.Refuse(t, reading("people"+x, "skip: 9"), "no values in the cells that are read")
	b.Refuse(t, reading("people"+x, "range: B9:A1"), "not a range of cells")
	b.Refuse(t, reading("wrong_total"+x), "line 5", "looks like totals")
	b.Expect(t, reading("wrong_total"+x, "totals: drop"), people...)
	b.Refuse(t, reading("noted"+x), "line 6", "looks like a note below the data", "footer to 1")
	b.Expect(t, reading("noted"+x, "footer: 1"), "name | amount", "Ann | 10.5", "Bob | 20", "Cy | 30")
	b.Refuse(t, reading("stray"+x), "column E has values, but no name")
	b.Expect(t, reading("merged"+x), "region | city", "North | Oslo", "North | Bergen", "North | Bodo", "NULL | Rome", "West | Cork")
	b.Expect(t, reading("merged"+x, "range: A3:B4", "header: false"), "field_1 | field_2", "North | Bergen", "North | Bodo")
	b.Expect(t, reading("merged"+x, "merged: empty", "limit: 2"), "region | city", "North | Oslo", "NULL | Bergen")
}

func testSheets(t *testing.T, b *steptest.Bench, x string) {
	b.Expect(t, reading("months"+x, `sheet: "*"`, "sheet_field: month"), "id | name | amount | month", "1 | Ann | 10.5 | Jan", "2 | Bob | 20 | Feb", "3 | Cy | 30 | 2")
	b.Expect(t, reading("months"+x, "sheet: [2, jan, Jan]"), people[0], people[3], people[1])
	b.Expect(t, reading("months"+x, "sheet: 3"), people...)
	b.Refuse(t, reading("months"+x), "Jan and Feb have the same header")
	b.Refuse(t, reading("months"+x, "sheet: Fbe"), `no sheet "Fbe"`, "Did you mean Feb?")
	b.Refuse(t, reading("months"+x, "sheet: Empty"), "the sheet Empty is empty")
	b.Refuse(t, reading("months"+x, "sheet: [Jan, Feb]", "types: {amount: integer}"), "months"+x+"[Jan] line 2")
	b.Refuse(t, reading("cover"+x), "About, may be a cover", "People")
	b.Refuse(t, reading("two_tables"+x, `sheet: "*"`), "[Cities]", "other fields")
	expectNotes(t, b.MustRun(t, reading("two_tables"+x)), "read the sheet People, and not Cities")
}

func testErrors(t *testing.T, b *steptest.Bench, x string) {
	b.Refuse(t, reading("errors"+x), "errors"+x+" line 3, column amount", `cell C3 holds the error "#N/A"`)
	b.Expect(t, reading("errors"+x, "errors: empty"), people[0], people[1], "2 | Bob | NULL", people[3])
	b.Expect(t, reading("errors"+x, "errors: text"), people[0], people[1], "2 | Bob | #N/A", people[3])
	b.Expect(t, reading("errors"+x, "range: A:B"), "id | name", "1 | Ann", "2 | Bob", "3 | Cy")
	b.Expect(t, rejecting("errors"+x), people[0], people[1], people[3])
}

func testMasks(t *testing.T, b *steptest.Bench, x string) {
	const masks = `masks: {day: dd/MM/yyyy, amount: "#.##0,00"}`
	b.Refuse(t, reading("typed_as_text"+x, masks), "line 4, column day", "12/31/2024")
	want := []string{"day | amount", "2024-02-01 | 1234", "1940-03-04 | 1.234", "2024-02-02 | 2.5"}
	b.Expect(t, rejecting("typed_as_text"+x, masks), want...)
	b.Expect(t, rejecting("typed_as_text"+x, masks, "types: {day: date, amount: decimal}"), want...)
}

func rejecting(path string, options ...string) string {
	return reading(path, append(options, "on_error: skip")...)
}

func TestFilesThatAreNoWorkbooks(t *testing.T) {
	b := newBench(t)
	for content, cause := range map[string]string{
		"":                                  "the file is empty",
		"id;name\n1;Ann\n":                  "text such as CSV",
		"\xff\xfei\x00d\x00\t\x00n\x00":     "text such as CSV",
		"\ufeff <HTML><table><tr><td>1":     "a web page in HTML",
		`<?xml version="1.0"?><Workbook>`:   "XML Spreadsheet 2003",
		"<rows/>":                           "xml_input",
		"%PDF-1.7":                          "a PDF document",
		"\x09\x04\x06\x00\x00\x00":          "Excel 95 or earlier",
		"\x00\x01\x02":                      "neither an .xlsx nor an .xls",
		zipOf(t, "a.csv", "id"):             "a zip archive, and no workbook",
		zipOf(t, "xl/workbook.bin", "\x01"): ".xlsb",

		zipOf(t, "mimetype", "", "content.xml", ""): "OpenDocument",
	} {
		b.Write(t, "a.xlsx", content)
		b.Refuse(t, reading("a.xlsx"), "a.xlsx: ", cause)
	}
}

func TestEncryptedWorkbooks(t *testing.T) {
	b := newBench(t)
	b.MustRun(t, "steps:\n  - given: {fields: [id]}\n  - excel_output: {path: a.xls}\n")
	plain := b.Read(t, "a.xls")
	const codePage, filePass = "\x42\x00\x02\x00", "\x2f\x00\x02\x00"
	b.Write(t, "a.xls", strings.Replace(plain, codePage, filePass, 1))
	b.Refuse(t, reading("a.xls"), "a.xls: the workbook is encrypted")

	entry := func(name string) string {
		const room = 32
		return strings.Join(strings.Split(name+strings.Repeat("\x00", room-len(name)), ""), "\x00") + "\x00" + string(rune(2*len(name)+2))
	}
	b.Write(t, "a.xlsx", strings.Replace(plain, entry("Workbook"), entry("EncryptedPackage"), 1))
	b.Refuse(t, reading("a.xlsx"), "a.xlsx: the workbook is encrypted")
}
