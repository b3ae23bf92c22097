package dimension_test

import (
	"testing"

	"github.com/ladle-etl/ladle/cmd/catalog"
	"github.com/ladle-etl/ladle/cmd/catalog/catalogtest"
	"github.com/ladle-etl/ladle/dimension"
	"github.com/ladle-etl/ladle/loader"
)

func TestAMarkGoesWithTheLoadsThatItStandsFor(t *testing.T) {
	catalogtest.Each(t, func(t *testing.T, w *catalogtest.Warehouse) {
		w.Exec(t, "create table events (id integer, seq integer); insert into events values (1, 1)")
		const pipeline = "steps: [table_input: {table: events, incremental: seq}, dimension: {table: dim_event, key: id}]"
		reads := func(want int64) {
			t.Helper()
			if got := w.MustRun(t, pipeline).Steps[1].Read; got != want {
				t.Fatalf("read %d rows, want %d", got, want)
			}
		}
		reads(1)
		w.Exec(t, "insert into events values (2, 2); insert into events values (3, 3)")
		reads(2)
		session, err := catalog.Dialects().Open(t.Context(), w.Session.Profile, loader.Access{})
		if err != nil {
			t.Fatal(err)
		}
		_, err = dimension.Undo(t.Context(), session, "dim_event")
		if _ = session.Close(); err != nil {
			t.Fatal(err)
		}
		reads(2)
		reads(0)
		w.Exec(t, "delete from dim_event where id is not null")
		w.MustRun(t, "steps: [table_input: {sql: select * from events where id = 1}, dimension: {table: dim_event, key: id}]")
		reads(3)
		w.Expect(t, "select count(id) from dim_event", "3")
	})
}
