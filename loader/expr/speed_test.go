package expr_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/expr"
)

// BenchmarkConditions reads untyped fields. Nanoseconds a row are milliseconds a million rows.
func BenchmarkConditions(b *testing.B) {
	var rows strings.Builder
	rows.WriteString("op;deleted;flag;amount;day")
	for n := range loader.BatchRows {
		fmt.Fprintf(&rows, "|%c;%d;%c;%d.%02d;2024-%02d-%02d", "IUUUD"[n%5], n%7/6, "NNY"[n%3], n*7919%1000, n%100, n%12+1, n%28+1)
	}
	env, batch := table(b, rows.String())
	for _, text := range []string{
		"op = 'D'", "deleted = 1", "flag", "day is not null", "op in ('D', 'X')", "amount > 10.5", "day < date '2024-06-30'",
		"op = 'U' and amount > 500", "day like '%-01'", "round(amount * 1.19, 2) > 100", "lower(op) || day = 'x'",
	} {
		b.Run(text, func(b *testing.B) {
			e, _ := expr.Parse(text)
			condition, err := e.Condition(env)
			for err == nil && b.Loop() {
				_, err = condition.Test(b.Context(), batch)
			}
			if err != nil {
				b.Fatal(err)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*batch.Len()), "ns/row")
		})
	}
}

func FuzzExpression(f *testing.F) {
	for _, rules := range grammar {
		for _, rule := range rules {
			ours, _, _ := strings.Cut(rule, "=>")
			f.Add(strings.NewReplacer("{", "", "}", "").Replace(ours))
			f.Add(hole.ReplaceAllString(ours, "u"))
			f.Add(hole.ReplaceAllString(ours, "null"))
			f.Add(hole.ReplaceAllString(ours, "''"))
		}
	}
	env, batch := table(f, "b:boolean;n:decimal;i:integer;t:text;d:date;s:timestamp;u|1;1.5;2;ab;infinity;2024-01-31 09:30:00;3|;;;;;;")
	f.Fuzz(func(t *testing.T, text string) {
		if values, _, err := eval(text, env, batch); err == nil && len(values) != batch.Len() {
			t.Errorf("%q gave %d values for %d rows", text, len(values), batch.Len())
		}
	})
}

func BenchmarkValues(b *testing.B) {
	var rows, long strings.Builder
	rows.WriteString("code;amount;day:date;mixed")
	for n := range loader.BatchRows {
		fmt.Fprintf(&rows, "|c%d;%d.%02d;2024-%02d-%02d;%s", n%1000, n*7919%100000, n%100, n%12+1, n%28+1, []string{"n/a", "1", "2", "3"}[n%4])
	}
	for n := range 1000 {
		fmt.Fprintf(&long, " when code = 'c%d' then 'name %[1]d'", n)
	}
	env, batch := table(b, rows.String())
	for _, text := range []string{
		"case" + long.String() + " end", "format(amount, '#,##0.00', 'de')", "format(day, 'dd/MM/yyyy')", "format(day, 'EEEE w')",
		"try_cast(amount as decimal)", "try_cast(mixed as integer)", `regexp_extract(code, '(\D)(\d+)', 2)`, `regexp_like(code, '(\d)\1')`, "md5(code)",
	} {
		b.Run(fmt.Sprintf("%.40s", text), func(b *testing.B) {
			e, _ := expr.Parse(text)
			value, err := e.Value(env)
			for err == nil && b.Loop() {
				_, err = value.Eval(b.Context(), batch)
			}
			if err != nil {
				b.Fatal(err)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*batch.Len()), "ns/row")
		})
	}
}
