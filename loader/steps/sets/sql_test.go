package sets_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/ladle-etl/ladle/cmd/catalog/catalogtest"
	"github.com/ladle-etl/ladle/connectors/testdb"
	"github.com/ladle-etl/ladle/loader/steptest"
)

func TestMain(m *testing.M) { os.Exit(testdb.Main(m)) }

// The steps, and what PostgreSQL must agree with, row for row.
var asSQL = [][2]string{
	{"sort: {by: [s desc, k nulls first]}", "select * from a order by s desc, k nulls first, n"},
	{"unique: {key: [k, s]}", "select * from (select distinct on (k, s) * from a order by k, s, n) firsts order by n"},
	{
		`group: {key: s, fields: {a: count(k), b: count(distinct k), c: sum(k * v), d: "round(avg(v), 6)", e: min(k), f: max(v) filter (where k > 0),
      g: median(v), h: "percentile(k, 0.25)", i: "percentile_disc(v, 0.3)", j: "round(variance(v), 6)", l: "round(stddev_pop(k), 4)", m: "string_agg(n, '-')"}}`,
		`select s, count(k), count(distinct k), sum(k * v), round(avg(v), 6), min(k), max(v) filter (where k > 0),
			percentile_cont(0.5) within group (order by v), percentile_cont(0.25) within group (order by k), percentile_disc(0.3) within group (order by v),
			round(variance(v), 6), round(stddev_pop(k), 4), string_agg(n::text, '-' order by n) from a group by s order by min(n)`,
	},
	{
		`group: {key: k, keep_rows: true, fields: {a: row_number(), b: running sum(v), c: running min(v), d: "lag(v, 2)", e: lead(s), f: v - max(v)}}`,
		`select *, row_number() over w, sum(v) over w, min(v) over w, lag(v, 2) over w, lead(s) over w, v - max(v) over (partition by k)
			from a window w as (partition by k order by n) order by n`,
	},
	{
		"{from: [a, b], join: {type: full, key: [k, s], where: v <= v_1}}",
		"select a.n, coalesce(a.k, b.k), coalesce(a.s, b.s), a.v, b.n, b.v from a full join b on a.k = b.k and a.s = b.s and a.v <= b.v order by a.n, b.n",
	},
	{
		"{from: [a, b], join: {type: left, key: {n: k, s: s}, match_nulls: true, merge_keys: false}}",
		"select * from a left join b on a.n = b.k and a.s is not distinct from b.s order by a.n, b.n",
	},
	{"{from: [a, b], join: {type: cross, where: n = n_1 * 7}}", "select * from a, b where a.n = b.n * 7 order by a.n, b.n"},
}

func TestAgainstSQL(t *testing.T) {
	w := catalogtest.New(t, testdb.New(t, "postgres"))
	endingZeros := regexp.MustCompile(`(\.\d*[1-9])0+\b|\.0+\b`)
	eachTrial(t, 12, 250, func(tr trial) {
		for name, rows := range map[string][]row{"a": tr.a, "b": tr.b} {
			script := fmt.Sprintf(`drop table if exists %[1]s; create table %[1]s (n int, k numeric, s text collate "C", v numeric);`, name)
			values := make([]string, len(rows))
			for i, r := range rows {
				values[i] = fmt.Sprintf("(%d, %s, nullif('%s', 'NULL'), %s)", r.n, r.k, r.s, r.v)
			}
			if len(rows) > 0 {
				script += "insert into " + name + " values " + strings.Join(values, ", ")
			}
			w.Exec(tr, script)
		}
		for _, pair := range asSQL {
			got := steptest.Collected(tr.bench.MustRun(tr, pipeline("b:", "a:", pair[0])), "collect").Rows
			for i := range got {
				got[i] = endingZeros.ReplaceAllString(got[i], "$1")
			}
			compare(tr.T, got, w.Rows(tr, pair[1]))
		}
	})
}
