package steps_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ladle-etl/ladle/loader/steptest"
)

const tags = `given: {fields: [id, tags], rows: [[1, "a, b,c , d"], [2, null], [3, ",x"]]}`

func TestSplitIntoFields(t *testing.T) {
	b := newBench(t)
	b.Expect(t, chain(tags, `split: {field: tags, into: [tags, second, rest]}`), "id | tags | second | rest", "1 | a | b | c , d", "2 | NULL | NULL | NULL", "3 | NULL | x | NULL")
	b.Expect(t, chain(tags, `split: {field: tags, pattern: "[, ]+", into: [p, q], trim: false}`, `select: {keep: [p, q]}`), "p | q", "a | b,c , d", "NULL | NULL", "NULL | x")
	b.Refuse(t, chain(tags, `split: {field: tags, pattern: "|", into: a}`), "matches nothing at all")
	b.Refuse(t, chain(tags, `split: {field: tags}`), "either into or into_rows")
}

func TestSplitIntoRows(t *testing.T) {
	b := newBench(t)
	b.Expect(t, chain(tags, `split: {field: tags, into_rows: tags, position: n}`),
		"id | tags | n", "1 | a | 1", "1 | b | 2", "1 | c | 3", "1 | d | 4", "2 | NULL | 1", "3 | NULL | 1", "3 | x | 2")
	b.Expect(t, chain(`generate: {rows: 2, fields: {s: "rpad('', 20000, 'x;')"}}`, `split: {field: s, separator: ;, into_rows: piece, position: n}`,
		`filter: {where: n >= 10000}`, `select: {drop: s}`), "piece | n", "x | 10000", "NULL | 10001", "x | 10000", "NULL | 10001")
}

func TestPiecesAreJudgedByAllOfThem(t *testing.T) {
	codes := `given: {fields: [s], rows: [["1;2;01/02/2024"], ["3;04;01/02/2024"], ["5;6;01/13/2024"]]}`
	expectTypes(t, chain(codes, `split: {field: s, separator: ;, into: [a, b, c]}`), "text, integer, text, date")
	newBench(t).Expect(t, chain(codes, `split: {field: s, separator: ;, into: [a, b, c]}`, `select: {keep: c, types: {c: date}}`), "c", "2024-01-02", "2024-01-02", "2024-01-13")
	expectTypes(t, chain(`given: {fields: [s], rows: [["1;2"], ["3"], ["4;5.5"]]}`, `split: {field: s, separator: ;, into_rows: s}`), "decimal")
}

func TestSplitLosesNothing(t *testing.T) {
	b := newBench(t)
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOfN(rapid.RuneFrom([]rune("é- kK")), 1, 12, -1).Draw(t, "text")
		pattern := rapid.SampledFrom([]string{"--", "-", "-+", "-+?", "[ -]", `[\s-]+`, "[^k]", "(?i)k", "é", "^-", `- *`}).Draw(t, "pattern")
		by := "pattern: '" + pattern + "'"
		if regexp.QuoteMeta(pattern) == pattern && rapid.Bool().Draw(t, "plain") {
			by = "separator: '" + pattern + "'"
		}
		into := rapid.SampledFrom([]string{"into_rows: p", "into: [p]", "into: [p, q, r]"}).Draw(t, "into")
		report := b.MustRun(t, chain(fmt.Sprintf(`given: {fields: s, rows: [[%q]]}`, text), `split: {field: s, trim: false, `+by+`, `+into+`}`, `select: {drop: s}`))
		want := regexp.MustCompile(pattern).Split(text, -1)
		if count := strings.Count(into, ",") + 1; into != "into_rows: p" {
			want = append(regexp.MustCompile(pattern).Split(text, count), "", "")[:count]
		}
		got := strings.ReplaceAll(strings.Join(steptest.Collected(report, "collect").Rows, " | "), "NULL", "")
		if got != strings.Join(want, " | ") {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestUnpivot(t *testing.T) {
	b, years := newBench(t), `given: {fields: [shop, "2023", "2024"], rows: [[a, 1, 2.5], [b, null, 4], [c, 5, 6]]}`
	want := []string{"shop | name | value", "a | 2023 | 1", "a | 2024 | 2.5", "b | 2023 | NULL", "b | 2024 | 4", "c | 2023 | 5", "c | 2024 | 6"}
	b.Expect(t, chain(years, `unpivot: {keep: shop}`), want...)
	b.Expect(t, chain(years, `unpivot: {fields: ["2023", "2024"]}`), want...)
	expectTypes(t, chain(years, `unpivot: {keep: shop}`), "text, integer, decimal")
	b.Expect(t, chain(years, `limit: {rows: 1}`, `unpivot: {fields: {"2024": now}, name: year, value: "2024"}`), "shop | 2023 | year | 2024", "a | 1 | now | 2.5")
	b.Expect(t, chain(years, `limit: {rows: 1}`, `unpivot: {groups: [[x, "2023", shop], [y, "2024", null]], value: [n, s]}`), "name | n | s", "x | 1 | a", "y | 2.5 | NULL")
	b.Expect(t, chain(`generate: {rows: 5000, fields: {a: 1, b: 2.5}}`, `sequence: {field: n}`, `unpivot: {keep: n}`, `limit: {skip: 9998, rows: 9}`),
		"n | name | value", "5000 | a | 1", "5000 | b | 2.5")
	b.Refuse(t, chain(years, `select: {types: {"2023": integer}}`, `unpivot: {keep: shop}`), "field value is integer in 2023, but untyped in 2024")
	b.Refuse(t, chain(people, `unpivot: {fields: city}`), "Choose other names")
	b.Refuse(t, chain(years, `unpivot: {groups: [[x, shop, shop]]}`), "row 1 of groups has 3 values")
}

func TestRepeatAndComputeAll(t *testing.T) {
	b, rows := newBench(t), `given: {fields: [n, s], rows: [[2, " a"], [0, b], [1, " "]]}`
	b.Expect(t, chain(rows, "repeat: {times: n, position: i}", `compute_all: {value: "nullif(trim(value), '')"}`), "n | s | i", "2 | a | 1", "2 | a | 2", "1 | NULL | 1")
	b.Refuse(t, chain(rows, `repeat: {times: "nullif(n, 0)"}`), "times is NULL", "line 2")
	b.Expect(t, chain("generate: ", "repeat: {times: 30000, position: i}", "filter: {where: i > 29999}"), "i", "30000")
}

func TestComputeArrangesItsFields(t *testing.T) {
	b, rows := newBench(t), `given: {fields: [a, b, c], rows: [[1, 2, 3]]}`
	b.Expect(t, chain(rows, "compute: {fields: {t: a + 10, a: t * 2, c: a}, if_taken: number, temporary: [t], drop: [a], after: a}"), "a | c_1 | b | c", "22 | 1 | 2 | 3")
	b.Refuse(t, chain(rows, "compute: {fields: {t: a}, temporary: [b]}"), "temporary names")
}
