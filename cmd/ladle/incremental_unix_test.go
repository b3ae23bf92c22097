//go:build unix

package main

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/ladle-etl/ladle/cmd/catalog/catalogtest"
)

func TestAKilledIncrementalRunLosesAndRepeatsNothing(t *testing.T) {
	catalogtest.Each(t, func(t *testing.T, w *catalogtest.Warehouse) {
		w.Exec(t, "create table events (id integer, seq integer); create table copied (id integer, seq integer)")
		w.Write(t, "p.yaml", "steps: [table_input: {table: events, incremental: seq}, table_output: {table: copied}, {name: last, sql: {when: end, sql: delete from events where id < 0}}]")
		args := []string{"run", "p.yaml", "--connection", "local=" + w.URL, "--show-sql"}
		// The last kill races the commit, so either outcome may come of it.
		for i, killAt := range []string{"read the source", "add the rows", "set the mark", "run the SQL of step last"} {
			w.Exec(t, fmt.Sprintf("insert into events values (%d, %d); insert into events values (%d, %d)", 2*i, i, 2*i+1, i+1))
			run := ladleIn(w.Dir, args...)
			statements := bufio.NewScanner(must[io.ReadCloser](t)(run.StdoutPipe()))
			if err := run.Start(); err != nil {
				t.Fatal(err)
			}
			reached := false
			for !reached && statements.Scan() {
				reached = strings.Contains(statements.Text(), killAt)
			}
			_ = run.Process.Kill()
			if _ = run.Wait(); !reached {
				t.Fatalf("the run never came to %s", killAt)
			}
			if output, err := ladleIn(w.Dir, args...).CombinedOutput(); err != nil {
				t.Fatalf("%v:\n%s", err, output)
			}
			w.Expect(t, "select id from copied order by 1", w.Rows(t, "select id from events order by 1")...)
		}
	})
}
