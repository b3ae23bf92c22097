package json

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ladle-etl/ladle/loader/steptest"
)

const shop = `{
  "orders": [
    {"id": 9007199254740993, "lines": [{"sku": "a", "price": 1.10}, {"sku": "b", "price": 20}], "to": {"city name": "Oslo"}},
    {"lines": [{"sku": "c", "price": 3, "gift": true}], "id": 9007199254740992},
    {"id": 3, "lines": null}
  ],
  "meta": {"day": "2024-01-31"}
}`

func benchWith(t *testing.T, document string) *steptest.Bench {
	b := steptest.New(t, InputSpec(), OutputSpec())
	b.Write(t, "a.json", document)
	return b
}

func reading(options string) string {
	return "steps:\n- json_input: {path: a.json, " + options + "}\n- collect:\n"
}

func TestPathAloneFindsRowsAndFields(t *testing.T) {
	for name, c := range map[string][]string{
		"nesting and a late field": {
			`[{"id":1,"a":null,"tags":["x\n",{"y":null}]},{"a":{"b":0.10000000000000000001},"id":2,"ok":false}]`,
			"id | a_b | tags | ok", `1 | NULL | ["x\n",{"y":null}] | NULL`, "2 | 0.10000000000000000001 | NULL | false",
		},
		"lines":                  {"\ufeff{\"n\":1,\"l\":[{\"m\":1}]}\r\n\r\n{\"n\":2}", "n | l", `1 | [{"m":1}]`, "2 | NULL"},
		"values spread on lines": {"{\n \"n\": 1\n}\n{\n \"n\": 2\n}\n", "n", "1", "2"},
		"an envelope":            {`{"count":1,"errors":[],"result":{"the rows":[{"n":1}]}}`, "n", "1"},
		"a status in both":       {`{"status":"ok","data":[{"status":"new"}]}`, "status", "new"},
		"one object":             {`{"n":1,"tags":["a"],"e":""}`, "n | tags | e", `1 | ["a"] | NULL`},
		"plain values":           {`["a","b"]`, "value", "a", "b"},
		"arrays":                 {`[[1,"a"],[2]]`, "field_1 | field_2", "1 | a", "2 | NULL"},
		"odd and clashing names": {`[{"a":{"b":1},"a_b":2,"$.x['*']":3,"":4,"@":5}]`, "a.b | a_b | $.x['*'] | [''] | @", "1 | 2 | 3 | 4 | 5"},
		"decomposed accents":     {`[{"e\u0301":"Ko\u0308ln"}]`, "é", "Köln"},
		"escapes":                {`[{"\u00e9":" \ud83d\ude00\/\"\\ "}]`, "é", ` 😀/"\ `},
	} {
		t.Run(name, func(t *testing.T) { benchWith(t, c[0]).Expect(t, reading(""), c[1:]...) })
	}
}

func TestAFieldOfTheLastRowOfTheLastFileIsFound(t *testing.T) {
	b := benchWith(t, strings.Repeat(`{"n":1}`+"\n", 30000))
	b.Write(t, "b.json", "["+strings.Repeat(`{"n":1},`, 30000)+`{"late":"x"}]`)
	got := steptest.Collected(b.MustRun(t, "steps:\n- json_input: {path: '*.json'}\n- collect:"), "collect")
	if len(got.Rows) != 60001 || got.Rows[0] != "1 | NULL" || got.Rows[60000] != "NULL | x" || got.Places[29999].Line != 30000 {
		t.Fatalf("%d rows, ending in %s", len(got.Rows), got.Rows[len(got.Rows)-1])
	}
}

func TestPathsPickRowsAndFields(t *testing.T) {
	b := benchWith(t, shop)
	lines := []string{"o | s | d", "9007199254740993 | a | 2024-01-31", "9007199254740993 | b | 2024-01-31", "9007199254740992 | c | 2024-01-31"}
	for options, want := range map[string][]string{
		`rows: "$.orders[*].lines[*]", fields: {o: "$.orders[*].id", s: sku, d: $.meta.day}`:    lines,
		`rows: "$..orders[*].lines", fields: {o: "$..orders[*].id", s: "@.sku", d: $.meta.day}`: lines,
		`fields: {o: "$.orders.[*].id", s: "$.orders[*].lines[*].sku", d: "$['meta']['day']"}`:  lines,
		`fields: {s: $..sku, g: $..gift}`: {"s | g", "a | NULL", "b | NULL", "c | true"},
		`rows: $.orders, fields: {n: lines.length(), last: "lines[-1].sku", c: "to['city name']"}`: {"n | last | c", "2 | b | Oslo", "1 | c | NULL", "NULL | NULL | NULL"},
		`rows: "$..lines[?(@.price < 10 && @.gift != true)]"`:                                      {"sku | price", "a | 1.10"},
		`rows: "$..lines[?(@.gift || @.sku =~ /B/i)]", fields: [sku]`:                              {"sku", "b", "c"},
		`rows: "$.orders[?(@.id == 9007199254740992)].lines", fields: [sku]`:                       {"sku", "c"},
		`rows: "$.orders[1:]", fields: [id]`:                                                       {"id", "9007199254740992", "3"},
		`rows: "$.orders[0,-1]", fields: [id]`:                                                     {"id", "9007199254740993", "3"},
		`rows: $.meta.*, fields: {key: "~", value: "@"}`:                                           {"key | value", "day | 2024-01-31"},
		`rows: $, fields: {day: $.meta.day, to: "$.orders[0].to"}`:                                 {"day | to", `2024-01-31 | {"city name":"Oslo"}`},
		`fields: {day: $.meta.day}`:                                                                {"day", "2024-01-31"},
	} {
		t.Run(options, func(t *testing.T) { b.Expect(t, reading(options), want...) })
	}
	b.Refuse(t, reading(`rows: $.orders, fields: {s: "lines[*].sku"}`), "a.json line 3", "column s", "2 values")
	b.Refuse(t, reading(`rows: "$.orders[x]"`), "not understood")
	b.Refuse(t, reading(`rows: $.ordres`), "no rows")
}

func TestBadDocumentsAreRefused(t *testing.T) {
	var wide []string
	for i := range 4097 {
		wide = append(wide, fmt.Sprintf(`"k%d":1`, i))
	}
	for document, words := range map[string][]string{
		"":                                    {"no rows", "optional"},
		"[]":                                  {"no rows", "fields"},
		"[{\"a\":1},\n{\"a\":":                {"a.json line 2", "cut short"},
		"{\"a\":1}\n{\"a\":2\n{\"a\":3}":      {"line 2", "the line ends"},
		`[{"a":1},]`:                          {"no comma follows"},
		`{"a":1},{"a":2}`:                     {"[ and ]"},
		`[{'a':1}]`:                           {"double quotes"},
		"// x\n[]":                            {"no comments"},
		`[{"a":NaN}]`:                         {"NaN", "bare words"},
		`[{"a":007}]`:                         {"007"},
		`[{"a":"C:\data"}]`:                   {"written twice"},
		`[{"a":"\ud83d"}]`:                    {"half of a character"},
		`[{"a":"\u0000"}]`:                    {"NUL"},
		"[{\"a\":\"\xe9\"}]":                  {"not UTF-8", "encoding"},
		`[{"a":1,"a":2}]`:                     {"one name twice"},
		`[{"a":1},{"A":2}]`:                   {"differ only in case"},
		`[{"a":1},2]`:                         {"some are not"},
		`{"a":[{"n":1}],"b":[]}`:              {"$.a or $.b", "option rows"},
		`{"id":1,"tags":[{"id":9}]}`:          {"$.tags or $"},
		`{"c":{"id":1,"tags":[{"id":9}]}}`:    {"$.c.tags or $.c"},
		`{"count":0,"data":[]}`:               {"$.data or $"},
		`{"x1":{"n":1},"x2":{"n":2}}`:         {"$.* or $"},
		strings.Repeat("[", 201):              {"200 levels"},
		"[{" + strings.Join(wide, ",") + "}]": {"4096 fields"},
	} {
		benchWith(t, document).Refuse(t, reading(""), words...)
	}
}

func TestBadLinesAreRejectedWhole(t *testing.T) {
	b := benchWith(t, "")
	b.Write(t, "a.jsonl", "{\"l\":[1,2\n{\"l\":[3]}\noops\n{\"l\":[4]} x\n{\"l\":[5]}\n{\"l\":[6")
	b.Expect(t, "steps:\n- json_input: {path: a.jsonl, rows: $.l, line_field: line, on_error: skip, max_errors: 100%}\n- collect:", "value | line", "3 | 2", "5 | 5")
}

func TestDocumentsInAField(t *testing.T) {
	const pipeline = `steps:
- name: in
  given: {fields: [doc], rows: [['[{"t":"a"},{"t":"b"}]'], ['[]'], ['%s']]}
- from: in
  json_input: {document_field: doc, fields: {title: $..t}}
- collect:
`
	b := benchWith(t, "")
	b.Expect(t, fmt.Sprintf(pipeline, `{"t":1}`), "doc | title", `[{"t":"a"},{"t":"b"}] | a`, `[{"t":"a"},{"t":"b"}] | b`, "[] | NULL", `{"t":1} | 1`)
	b.Refuse(t, fmt.Sprintf(pipeline, `{"t":1`), "given line 3", "column doc")
}
