package sets_test

import (
	"strings"
	"testing"

	"github.com/ladle-etl/ladle/loader/steptest"
)

const sales = `given: {fields: [region, quarter, amount], rows: [
      [West, Q1, 0.10], [East, Q2, 10], [West, Q1, 0.20], [West, Q2, null], [East, Q5, 9], [West, Q2, 3]]}`

func TestFunctions(t *testing.T) {
	b := newBench(t)
	for formula, want := range map[string]string{
		"count(*)":                                   "4, 2",
		"count(amount)":                              "3, 2",
		"COUNT(DISTINCT quarter)":                    "2, 2",
		"sum(amount * 2)":                            "6.60, 38",
		"avg(amount)":                                "1.1, 9.5",
		"round(sum(amount) / count(*), 2)":           "0.83, 9.50",
		"region || ':' || max(amount)":               "West:3, East:10",
		"sum(amount) filter (where quarter = 'Q1')":  "0.30, NULL",
		"count(*) filter (where amount > 1)":         "1, 2",
		"max(amount) filter (where amount > 1)":      "3, 10",
		"sum(1 / (amount - 3)) filter (where false)": "NULL, NULL",
		"sum(amount > 1)":                            "1, 2",
		"sum(cast(amount as float))":                 "3.3, 19",
		"avg(cast(amount as float) * 10)":            "11, 95",
		"string_agg(quarter)":                        "Q1,Q1,Q2,Q2, Q2,Q5",
		"listagg(distinct amount, '; ')":             "0.10; 0.20; 3, 9; 10",
		"median(amount)":                             "0.20, 9.5",
		"percentile(amount, 0.75)":                   "1.6, 9.75",
		"percentile_disc(amount, 0.5)":               "0.20, 9",
		"percentile_disc(amount, 0)":                 "0.10, 9",
		"var_pop(amount + 1000000000000)":            "1.806666666666667, 0.25",
		"stddev_pop(length(quarter) * 0 + amount)":   "1.3441230102437303, 0.5",
		"only(region)":                               "West, East",
		"first_value(nullif(amount, 10))":            "0.10, NULL",
	} {
		report := b.MustRun(t, pipeline(sales, `group: {key: region, fields: {x: "`+formula+`"}}`, "select: {keep: x}"))
		if got := strings.Join(steptest.Collected(report, "collect").Rows, ", "); got != want {
			t.Errorf("%s gives %s, want %s", formula, got, want)
		}
	}
}

func TestGroupWithoutRows(t *testing.T) {
	b, none := newBench(t), "given: {fields: [x]}"
	b.Expect(t, pipeline(none, "group: {fields: {n: count(*), s: sum(x), m: median(x), d: count(distinct x), v: stddev(x)}}"), "n | s | m | d | v", "0 | NULL | NULL | 0 | NULL")
	b.Expect(t, pipeline(none, "group: {key: x, fields: {n: count(*)}}"), "x | n")
	b.Expect(t, pipeline(none, "group: {keep_rows: true, fields: {n: count(*)}}"), "x | n")
}

func TestGroupByExpression(t *testing.T) {
	newBench(t).Expect(t, pipeline(sales, "group: {key: {big: amount > 1}, fields: {n: count(*)}}"), "big | n", "0 | 2", "1 | 3", "NULL | 1")
}

func TestSumsOutgrow64Bits(t *testing.T) {
	const most = "9223372036854775807"
	b := newBench(t)
	b.Expect(t, pipeline(column("decimal", most, most, "0.5", most), "group: {fields: {s: sum(x)}}"), "s", "27670116110564327421.5")
	b.Expect(t, pipeline(column("integer", most, most, "-"+most), "group: {fields: {s: sum(x)}}"), "s", most)
	b.Refuse(t, pipeline(column("integer", most, "1"), "group: {fields: {s: sum(x)}}"), "too large for an integer", "cast(x as decimal)")
}

func TestKeptRowsMayUseTheirOwnFields(t *testing.T) {
	newBench(t).Expect(t, pipeline(column("untyped", "1", "", "3"), "group: {keep_rows: true, fields: {share: x / sum(x), top: running max(x), known: running last(x)}}"), "x | share | top | known", "1 | 0.25 | 1 | 1", "NULL | NULL | 1 | 1", "3 | 0.75 | 3 | 3")
}

func TestGroupRefuses(t *testing.T) {
	b := newBench(t)
	for formula, words := range map[string]string{
		"amount":                             "may differ between the rows of a group",
		"sum(amont)":                         "amount",
		"summ(amount)":                       "Did you mean sum?",
		"sum(max(amount))":                   "cannot stand inside",
		"sum(amount":                         "needs )",
		"sum()":                              "Write sum(x)",
		"sum(*)":                             "Write sum(x)",
		"sum(amount,)":                       "empty",
		"sum(distinct amount)":               "cannot have distinct",
		"running median(amount)":             "cannot be running",
		"lag(amount)":                        "keep_rows: true",
		"sum(amount) over (order by region)": "running sum(x)",
		"string_agg(amount order by amount)": "sort step",
		"percentile(amount, 90)":             "from 0 to 1",
		"string_agg(amount, region)":         "must be a constant",
		"sum(quarter)":                       "given line 1",
		"only(quarter)":                      `given line 4, column quarter: "Q2" differs from "Q1"`,
		"1 / (count(*) - 2)":                 `given line 2: division by zero (character 3 of "1 / (count(*) - 2)")`,
	} {
		b.Refuse(t, pipeline(sales, `group: {key: region, fields: {x: "`+formula+`"}}`), words)
	}
	b.Refuse(t, pipeline(sales, "group: {key: region, fields: {Region: count(*)}}"), "twice")
	b.Refuse(t, pipeline(sales, "group:"), "nothing to work out")
}

func TestRejectedRowsAreInNoResult(t *testing.T) {
	given := column("untyped", "1", "2", "0", "oops", "4")
	step := "group: {on_error: reject, max_errors: 2, fields: {n: count(*), s: sum(4 / x) filter (where x <> '2')}}"
	b := newBench(t)
	b.Expect(t, pipeline(given, step)+"  - {name: bad, from: group.error, collect: }", "n | s", "3 | 5")
	// The fault of a whole group is no row's, so it cannot be rejected.
	b.Refuse(t, pipeline(given, "group: {on_error: reject, key: x, adjacent: true, fields: {n: 1 / (count(*) - 1)}}")+"  - {from: group.error, dummy: }", "division by zero")
}

func TestPivot(t *testing.T) {
	b := newBench(t)
	summed := pipeline(sales, "pivot: {key: region, label: quarter, value: 'coalesce(sum(amount), 0)', fields: [Q1, Q2]}")
	b.Expect(t, summed, "region | Q1 | Q2", "West | 0.30 | 3", "East | 0 | 10")
	if got := notes(b.MustRun(t, summed)); !strings.Contains(got, `quarter="Q5" (given line 5)`) {
		t.Errorf("notes: %s", got)
	}
	b.Expect(t, pipeline(sales, "pivot: {key: region, label: quarter, value: amount, fields: {second: Q2}}"), "region | second", "West | 3", "East | 10")
	b.Expect(t, pipeline(column("decimal", "1.50", "2", "1.5"), "pivot: {label: x, value: count(*), fields: {a: 1.5, b: 2.0, c: 3}}"), "a | b | c", "2 | 1 | 0")
	b.Refuse(t, pipeline(sales, "pivot: {key: region, label: quarter, value: amount, fields: [Q1]}"), "given line 3", `"0.20" differs from "0.10"`, "sum")
	b.Refuse(t, pipeline(sales, "pivot: {label: quarter, value: amount, fields: {a: Q1, b: Q1}}"), "twice")
	b.Refuse(t, pipeline(column("integer", "1"), "pivot: {label: x, value: x, fields: [Q1]}"), "pipeline.yaml line 3", "not a number")
}
