package steps_test

import (
	"testing"
	"time"
)

func TestSelect(t *testing.T) {
	b, row := newBench(t), `given: {fields: [a, b, c, "Unit Price"], rows: [[1, 2, 3, "1.234,50"]]}`
	b.Expect(t, chain(row, `select: {keep: [C, a]}`), "c | a", "3 | 1")
	b.Expect(t, chain(row, `select: {keep: [c, "*", a], drop: unit_price}`), "c | b | a", "3 | 2 | 1")
	b.Expect(t, chain(row, `select: {keep: [a, b], rename: {a: b, b: a}}`), "b | a", "1 | 2")
	b.Expect(t, chain(row, `select: {keep: unit_price, rename: {unit_price: p}, types: {p: decimal}, masks: {unit_price: "#.##0,00"}}`), "p", "1234.50")
	b.Refuse(t, chain(row, `select: {keep: [a, unit_prize]}`), "line 3", "Did you mean Unit Price?")
	b.Refuse(t, chain(row, `select: {rename: {a: B}}`), `gives the name "b" twice`)
	b.Refuse(t, chain(row, `select: {keep: a, rename: {b: x}}`), "which the step leaves out")
	b.Refuse(t, chain(row, `select: {drop: [a, b, c, unit_price]}`), "leaves no field")
	b.Refuse(t, chain(row, `select: {keep: a, types: {b: date}}`), `types names "b"`)
	b.Refuse(t, chain(people, `select: {types: {city: varchar(3)}}`), "given line 1", "column city", `"Oslo"`)
}

func TestTypesAndMasks(t *testing.T) {
	b, row := newBench(t), `given: {fields: {day: untyped, n: decimal, ok: boolean}, rows: [[01/02/2024, 1234.5, 1], [13/02/2024, null, 0]]}`
	b.Expect(t, chain(row, `select: {keep: day, types: {day: date}}`), "day", "2024-02-01", "2024-02-13")
	b.Expect(t, chain(row, `select: {types: {day: text, n: text, ok: text}, masks: {day: d MMMM yyyy, n: "#,##0.00", ok: Y/N}, locale: de-DE}`),
		"day | n | ok", "1 Februar 2024 | 1.234,50 | Y", "13 Februar 2024 | NULL | N")
	b.Expect(t, chain(row, `select: {types: {day: text, n: text, ok: text}}`), "day | n | ok", "01/02/2024 | 1234.5 | true", "13/02/2024 | NULL | false")
	b.Refuse(t, chain(row, `select: {types: {n: integer}}`), "given line 1", "column n", "1234.5")
	b.Refuse(t, chain(row, `select: {types: {n: dat}, locale: xx}`), "Did you mean date?", "locale")
}

func TestWholeColumnSettlesWhatAFilterLeaves(t *testing.T) {
	days := `given: {fields: [id, day], rows: [[1, 01/02/2024], [2, 03/04/2024], [3, 12/31/2024]]}`
	newBench(t).Expect(t, chain(days, `filter: {where: id = 1}`, `compute: {fields: {copy: day}}`, `select: {keep: copy, types: {copy: date}}`), "copy", "2024-01-02")
	expectTypes(t, chain(days, `compute: {fields: {copy: day, id: "'0' || id"}}`), "text, date, date")
}

func TestChosenValuesKeepTheirSpelling(t *testing.T) {
	b := newBench(t)
	german := `inline_input: {fields: [a, b], rows: [[1.250, null], [null, 3.500]], locale: de}`
	asNumber := `select: {keep: x, types: {x: decimal}}`
	for _, choice := range []string{"coalesce(a, b)", "coalesce(nullif(trim(a), '-'), b, '0')", "case when a is null then b else a end"} {
		b.Expect(t, chain(german, `compute: {fields: {x: "`+choice+`"}}`, asNumber), "x", "1250", "3500")
	}
	b.Expect(t, chain(german, `split: {field: a, separator: "|", into: [x, y]}`, asNumber), "x", "1250", "NULL")
	for _, text := range []string{"trim(a, '*')", "replace(a, ' EUR', '')", "coalesce(a, '')"} {
		b.Refuse(t, chain(german, `compute: {fields: {x: "`+text+`"}}`, asNumber), `"1.250" may have a decimal mark or a thousands mark`)
	}
	rejoined := func(last string) string {
		return chain(german, `name: f, filter: {where: a is null}`, `name: c, compute: {fields: {a: upper(a)}}`, `from: [c, f.false], `+last)
	}
	b.Expect(t, rejoined(`select: {keep: a}`), "a", "NULL", "1.250")
	b.Refuse(t, rejoined(`select: {types: {a: decimal}}`), `"1.250" may have a decimal mark or a thousands mark`)
	days := `inline_input: {fields: [a, b], rows: [[01/02/2024, null], [null, 03/04/2024]], masks: {a: MM/dd/yyyy, b: MM/dd/yyyy}}`
	b.Expect(t, chain(days, `compute: {fields: {x: "coalesce(a, b)"}}`, `select: {keep: x, types: {x: date}}`), "x", "2024-01-02", "2024-03-04")
	expectTypes(t, chain(`given: {fields: [a, b], rows: [[1, 2], [null, 3]]}`, `compute: {fields: {a: "coalesce(a, b)", b: "coalesce(b, 'none')"}}`), "integer, text")
}

func TestCompute(t *testing.T) {
	b, row := newBench(t), `given: {fields: [price, "Unit Count"], rows: [[1.10, 3], [null, 1]]}`
	b.Params = map[string]string{"tag": "it's"}
	b.Expect(t, chain(row, `compute: {fields: {total: price * unit_count, unit_count: total + 1, twice: unit_count * 2, "price %": ":tag"}}`),
		"price | unit_count | total | twice | price %", "1.10 | 4.30 | 3.30 | 8.60 | it's", "NULL | NULL | NULL | NULL | it's")
	b.Params = nil
	b.Expect(t, chain(row, `compute: {fields: {price: price * 1.5, day: "'01.02.24'", shown: day, next: day + 1}, types: {price: integer, day: date, shown: text}, masks: {day: dd.MM.yy, shown: MMM yyyy}}`, `limit: {rows: 1}`),
		"price | Unit Count | day | shown | next", "2 | 3 | 2024-02-01 | Feb 2024 | 2024-02-02")
	b.Refuse(t, chain(row, `compute: {fields: {x: 1 / (unit_count - 1)}}`), "given line 2", "column x", "zero")
	b.Refuse(t, chain(row, `compute: {fields: {x: later, later: 1}}`), "fields.x", `no field "later"`)
	b.Refuse(t, chain(row, `compute: {fields: {x: 'web'}}`), `write "'web'"`)
	b.Refuse(t, chain(row, `compute: {fields: {x: ":nope", y: 1 +}}`), ":nope is not set", "fields.y")
}

func TestOneClockForAllExpressions(t *testing.T) {
	b := newBench(t)
	b.Expect(t, chain(`generate: {fields: {a: now()}}`, `compute: {fields: {a: a = now()}}`), "a", "1")
	b.Settings.Clock = time.Date(2024, 1, 31, 20, 0, 0, 0, time.UTC)
	b.Expect(t, chain(`generate: {fields: {a: current_date}}`, `compute: {fields: {b: current_date}, timezone: Asia/Jakarta}`), "a | b", "2024-01-31 | 2024-02-01")
}

func TestInlineInput(t *testing.T) {
	b := newBench(t)
	b.Expect(t, chain(`inline_input: {fields: [code, day], rows: [[007, 31.01.2024], [NO, null], ["null", ""]], types: {day: date}}`),
		"code | day", "007 | 2024-01-31", "NO | NULL", "null | NULL")
	b.Expect(t, chain(`inline_input: {fields: [a]}`), "a")
	expectTypes(t, chain(`inline_input: {fields: [a, b, c], rows: [[1, 007, 1.250], [2, 8, 2]]}`), "integer, text, decimal")
	b.Refuse(t, chain(`inline_input: {fields: [a, b], rows: [[1, 2], [3]]}`), "row 2 of rows has 1 values")
	b.Refuse(t, chain(`inline_input: {fields: [a], rows: [[1], [x]], types: {a: integer}}`), "row 2", `"x"`)
}

func TestSequence(t *testing.T) {
	b := newBench(t)
	b.Expect(t, chain(`generate: {rows: 3}`, `sequence: {field: n, start: 0, step: -5}`), "n", "0", "-5", "-10")
	b.Expect(t, chain(`given: {fields: {k: decimal}, rows: [[null], [null], [1.5], [1.50], [1.5], [2], [null]]}`, `sequence: {field: k, restart: k}`),
		"k", "1", "2", "1", "2", "3", "1", "1")
	b.Expect(t, chain(`generate: `, `sequence: {field: n, start: 9223372036854775807}`), "n", "9223372036854775807")
	b.Refuse(t, chain(`generate: {rows: 2}`, `sequence: {field: n, start: 9223372036854775807}`), "row 2", "past the largest")
	b.Refuse(t, chain(people, `sequence: {field: n, step: 1.5}`), "whole number")
}
