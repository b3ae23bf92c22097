package mysql_test

import (
	"path/filepath"
	"testing"

	"github.com/ladle-etl/ladle/cmd/catalog"
	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/job"
)

func TestJobRetriesOnlyALoadThatRolledBack(t *testing.T) {
	t.Parallel()
	for engine, want := range map[string]int{"InnoDB": 3, "MyISAM": 1} {
		w := newWarehouse(t)
		w.Exec(t, "create table t (id int) engine = "+engine)
		w.Exec(t, `create trigger jam before insert on t for each row begin
			if new.id = 2 then signal sqlstate '40001' set mysql_errno = 1213, message_text = 'Deadlock found'; end if; end`)
		w.Write(t, "in.csv", "id\n1\n2\n")
		w.Write(t, "load.yaml", "steps: [{"+file+"}, {table_output: {table: t, without_rollback: true}}]")
		path := filepath.Join(w.Dir, "job.yaml")
		parsed, err := catalog.Tasks().Parse(job.File{Name: path, ID: path, Text: []byte("{retries: 2, retry_wait: 1ms, tasks: [{run: load.yaml}]}")})
		if err != nil {
			t.Fatal(err)
		}
		report, err := job.Run(t.Context(), parsed.Job, job.Settings{
			Registry: catalog.Tasks(), Setup: loader.Setup{Registry: catalog.Registry()}, Run: loader.RunSettings{Profiles: w.Profiles},
		})
		if report == nil || err == nil || report.Tasks[0].Attempts != want {
			t.Errorf("%s: want %d attempts and an error, got %+v and %v", engine, want, report, err)
		}
	}
}
