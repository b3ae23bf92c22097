package dimension_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ladle-etl/ladle/cmd/catalog/catalogtest"
	"github.com/ladle-etl/ladle/loader"
)

func rejectedBy(report *loader.Report) (counts []int64) {
	for _, step := range report.Steps {
		counts = append(counts, step.Rejected)
	}
	return counts
}

func TestARejectedRowNeverClosesItsMember(t *testing.T) {
	catalogtest.Each(t, func(t *testing.T, w *catalogtest.Warehouse) {
		w.Exec(t, `create table sizes (size_key integer primary key, qty integer); insert into sizes values (1, 1); insert into sizes values (2, 2)`)
		const dimension = "- dimension: {table: dim_item, key: [id, part], missing: close, on_error: skip}\n"
		w.Write(t, "first.csv", "id,part,qty\n1,a,1\n2,,1\n3,a,1\n4,a,1\n")
		for i, c := range []struct{ name, lines, source, between, open string }{
			{"by the dimension", "1,a,2\n2,,many\n3,a,many\n", "", "", "1 2 3"},
			{"by the dimension, without the skim", "1,a,2\n2,,many\n3,a,many\n", "", "", "1 2 3"},
			{"with a key that does not fit", "1,a,2\ntwo,,1\n3,a,1\n", "", "", "1 2 3 4"},
			{"without a key", "1,a,2\n,,1\n", "", "", "1 2 3 4"},
			{"by a step above", "1,a,2\n2,,7\n3,a,1\n", ", on_error: skip", "- dimension_lookup: {table: sizes, key: qty, on_miss: error, on_error: skip}\n", "1 2 3 4"},
			{"none", "1,a,2\n3,a,1\n", ", on_error: skip", "", "1 3"},
		} {
			table := fmt.Sprint("dim_item", i)
			setShortcuts(w, i != 1)
			load := strings.Replace(dimension, "dim_item", table, 1)
			w.MustRun(t, "steps:\n- text_input: {path: first.csv}\n"+load)
			w.Write(t, "in.csv", "id,part,qty\n"+c.lines)
			pipeline := "steps:\n- text_input: {path: in.csv" + c.source + "}\n" + c.between + load
			if _, err := w.Run(t.Context(), pipeline, loader.RunSettings{DryRun: true}); err != nil {
				t.Fatalf("%s: %v", c.name, err)
			}
			w.MustRun(t, pipeline)
			open := w.Rows(t, "select id from "+table+" where id is not null and date_to = (select max(date_to) from "+table+") order by id")
			if got := strings.Join(open, " "); got != c.open {
				t.Errorf("rejected %s: open are %s, want %s", c.name, got, c.open)
			}
			w.Expect(t, "select qty from "+table+" where id = 1 order by version", "1", "2")
		}
	})
}

func TestRejectedRowsLeaveNoTrace(t *testing.T) {
	catalogtest.Each(t, func(t *testing.T, w *catalogtest.Warehouse) {
		w.Exec(t, "create table flags (flag_key integer primary key, qty integer not null)")
		const feed = `steps:
- text_input: {path: in.csv}
- dimension: {table: dim_item, key: id, effective: seen, deleted_when: "op = 'D'", on_error: skip}
- junk_dimension: {table: flags, key: qty, on_error: skip}
- table_output: {table: passed}`
		w.Write(t, "in.csv", "id,qty,seen,op\n1,1,2024-01-01,U\n2,1,2024-01-01,U\n")
		w.MustRun(t, feed)
		w.Write(t, "in.csv", "id,qty,seen,op\n2,,2024-02-01,D\n1,many,2024-02-01,U\n3,5,,U\n,5,2030-01-01,U\n1,2,2024-03-01,U\n")
		if got := fmt.Sprint(rejectedBy(w.MustRun(t, feed))); got != "[0 3 1 0]" {
			t.Fatalf("rejected %s", got)
		}
		w.Expect(t, "select id, qty, date_from from dim_item where id is not null order by id, version", "1 | 1 | 1900-01-01", "1 | 2 | 2024-03-01", "2 | 1 | 1900-01-01")
		w.Expect(t, "select id, qty, flag_key from passed order by seen, id", "1 | 1 | 1", "2 | 1 | 1", "1 | 2 | 2")
	})
}
