package sets_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ladle-etl/ladle/loader/steptest"
)

func column(typ string, values ...string) string {
	rows := make([]string, len(values))
	for i, value := range values {
		rows[i] = fmt.Sprintf("[%q]", value)
	}
	return fmt.Sprintf("given: {fields: {x: %s}, rows: [%s]}", typ, strings.Join(rows, ", "))
}

func TestOrderOfValues(t *testing.T) {
	huge := strings.Repeat("9", 200)
	rising := map[string][]string{
		"integer":             {"-9223372036854775808", "-100", "-11", "-10", "-9", "0", "9", "10", "11", "100", "101"},
		"decimal":             {"-1" + huge, "-" + huge, "-1.05", "-1", "-0.5", "-0.05", "0.00", "0.001", "0.01", "0.1", "1", "1.05", "1.50", "10", huge, "1" + huge},
		"float":               {"-Infinity", "-1e+20", "-0.1", "0", "1e-05", "2", "10", "Infinity", "NaN"},
		"boolean":             {"0", "1"},
		"date":                {"-infinity", "0001-01-01", "2020-10-01", "2020-10-10", "2021-01-01", "infinity"},
		"timestamp":           {"2024-01-31 09:30:00", "2024-01-31 09:30:00.05", "2024-01-31 09:30:00.5", "2024-01-31 09:30:01"},
		"timestamptz":         {"2024-01-31 09:30:00+00", "2024-01-31 09:30:00.001+00", "2024-01-31 10:00:00+00"},
		"text":                {"10", "9", "B", "a", "a\x00", "a\x00a", "a\x01", "a\x02", "ab", "é"},
		"untyped # numbers":   {"-2", "+1.5", "7", "007", "9", "10", "1e3", "1,234.5"},
		"untyped # commas":    {"1,5", "9", "10,25", "1.234", "1.234,5"},
		"untyped # day first": {"01.12.2023", "31.01.2024", "01.02.2024", "01.02.2024 09:30", "2024-02-02"},
		"untyped # US":        {"12/01/2023", "1/31/2024", "2/1/2024", "10/1/2024"},
		"untyped # named":     {"3 Jan 2024", "Feb 1, 2024", "1 Apr 2024"},
		"untyped # zones":     {"2024-01-31T10:00:00+02:00", "2024-01-31T09:00:00Z"},
		"untyped # money":     {"-$10", "$-2.50", "$9.99", "$10", "$1,234.50"},
		"untyped # euros":     {"9,50 €", "10 €", "1.234,00 €"},
		"untyped # shares":    {"-1%", "9%", "10.5 %"},
		"untyped # hours":     {"08:00", "9:30", "10:00:01"},
		"untyped # mixed":     {"9", "10", "2024-01-31", "1.2.3", "12 Main St", "City 10", "City 9", "n/a"},
	}
	for name, values := range rising {
		t.Run(name, func(t *testing.T) {
			typ, _, _ := strings.Cut(name, " ")
			shuffled := append(slices.Clone(values), "")
			rand.New(rand.NewPCG(1, 1)).Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
			b, want := newBench(t), append(slices.Clone(values), null)
			b.Expect(t, pipeline(column(typ, shuffled...), "sort: {by: x}"), append([]string{"x"}, want...)...)
			b.Expect(t, pipeline(column(typ, shuffled...), "group: {fields: {low: min(x), high: max(x)}}"), "low | high", values[0]+" | "+values[len(values)-1])
			slices.Reverse(want)
			b.Expect(t, pipeline(column(typ, shuffled...), "sort: {by: x desc}"), append([]string{"x"}, want...)...)
		})
	}
}

func TestDroppedRowsDoNotMakeTextOfNumbers(t *testing.T) {
	newBench(t).Expect(t, pipeline(column("untyped", "10", "n/a", "9"), `filter: {where: "x <> 'n/a'"}`, "sort: {by: x}"), "x", "9", "10")
}

func TestMixedKindsAreNoted(t *testing.T) {
	report := newBench(t).MustRun(t, pipeline(column("untyped", "n/a", "9"), "sort: {by: x}"))
	if got := notes(report); !strings.Contains(got, `numbers such as "9", then text such as "n/a"`) {
		t.Fatalf("notes: %s", got)
	}
}

func TestAnOrderInDoubtIsRefused(t *testing.T) {
	b, dates := newBench(t), column("untyped", "01/02/2024", "02/01/2024")
	b.Refuse(t, pipeline(dates, "sort: {by: x}"), "given line 1", "01/02/2024", "masks", `cast("x" as text)`)
	b.Refuse(t, pipeline(dates, "group: {fields: {m: max(x)}}"), "given line 1", "masks")
	b.Refuse(t, pipeline(column("untyped", "1,5", "2.5"), "sort: {by: x}"), "given line 2", "2.5")
	b.Expect(t, pipeline(dates, "select: {masks: {x: dd/MM/yyyy}}", "sort: {by: x}"), "x", "02/01/2024", "01/02/2024")
	b.Expect(t, pipeline(dates, "sort: {by: cast(x as text) desc}"), "x", "02/01/2024", "01/02/2024")
}

func TestSortFindsNamesAsWritten(t *testing.T) {
	b, given := newBench(t), "given: {fields: [Unit Price, item desc, a-b], rows: [[10, a, 2], [9, b, 1]]}"
	for by, first := range map[string]string{"Unit Price": "9", "unit_price DESC": "10", "unit price desc": "10", "item desc": "10", "item desc desc": "9", "a-b": "9", "-unit_price": "10"} {
		if got := steptest.Collected(b.MustRun(t, pipeline(given, "sort: {by: "+by+"}")), "collect").Rows[0]; !strings.HasPrefix(got, first) {
			t.Errorf("by %s: the first row is %s", by, got)
		}
	}
	b.Refuse(t, pipeline(given, "sort: {by: unit_prize}"), "pipeline.yaml line 3", "Unit Price")
	b.Refuse(t, pipeline(given, `sort: {by: "unit_price, item_desc"}`), "[a, b]")
}

func TestUnique(t *testing.T) {
	b := newBench(t)
	given := "given: {fields: {a: untyped, b: decimal}, rows: [[x, 1.5], [x, 1.50], [X, 1.5], [null, 2], [null, 2], [x, 1.5]]}"
	b.Expect(t, pipeline(given, "unique:"), "a | b", "x | 1.5", "X | 1.5", "NULL | 2")
	b.Expect(t, pipeline(given, "unique: {key: lower(a), count: n}"), "a | b | n", "x | 1.5 | 4", "NULL | 2 | 2")
	b.Expect(t, pipeline(column("untyped", "1.1", "1.10", "7", "007"), "unique:"), "x", "1.1", "1.10", "7", "007")
	b.Expect(t, pipeline("given: {fields: [a, b], rows: [[ab, c], [a, bc]]}", "unique:"), "a | b", "ab | c", "a | bc")
	b.Refuse(t, pipeline(given, "unique: {count: B}"), `name "B" twice`)
}
