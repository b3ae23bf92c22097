package table_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/ladle-etl/ladle/cmd/catalog/catalogtest"
	"github.com/ladle-etl/ladle/connectors/testdb"
	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/steptest"
)

func TestMain(m *testing.M) {
	// No value may depend on the zone of the process.
	time.Local = time.FixedZone("Marquesas", -(9*60+30)*60)
	os.Exit(testdb.Main(m))
}

type warehouse = catalogtest.Warehouse

// fromCSV gives a pipeline that sends lines to a table_output with the given options.
func fromCSV(t *testing.T, w *warehouse, options string, lines ...string) string {
	t.Helper()
	w.Write(t, "in.csv", strings.Join(lines, "\n")+"\n")
	return "steps:\n- text_input: {path: in.csv}\n- table_output: {" + options + "}"
}

func fromQuery(query, options string) string {
	return fmt.Sprintf("steps:\n- table_input: {sql: %q}\n- table_output: {%s}", query, options)
}

// throughLadle gives the source of a pipeline a second reader, so that its rows must leave the database.
func throughLadle(pipeline string) string {
	return pipeline + "\n- {name: witness, from: table_input, discard: {}}"
}

type discard struct{}

func (discard) Describe(context.Context, *loader.Scope) (loader.Rows, error) {
	return loader.Rows{}, nil
}

func (discard) Stream(ctx context.Context, scope *loader.Scope) error {
	for _, err := range scope.Input().Batches(ctx) {
		if err != nil {
			return err
		}
	}
	return nil
}

// each is catalogtest.Each, with the steps collect and discard.
func each(t *testing.T, test func(*testing.T, *warehouse)) {
	t.Helper()
	catalogtest.Each(t, func(t *testing.T, w *warehouse) {
		w.Registry.Steps = append(w.Registry.Steps, steptest.CollectSpec(), &loader.Spec{
			Kind: "discard", Inputs: loader.OneInput, New: func(*loader.Options) (loader.Step, error) { return discard{}, nil },
		})
		test(t, w)
	})
}

// mentions fails unless text has all the parts. Databases differ in the case of names.
func mentions(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(strings.ToLower(text), strings.ToLower(part)) {
			t.Fatalf("%q is not in:\n%s", part, text)
		}
	}
}

func refuses(t *testing.T, w *warehouse, pipeline string, parts ...string) {
	t.Helper()
	_, err := w.Run(t.Context(), pipeline, loader.RunSettings{})
	if err == nil {
		t.Fatalf("this was not refused:\n%s", pipeline)
	}
	mentions(t, err.Error(), parts...)
}

func notes(report *loader.Report) string { return strings.Join(report.Steps[1].Notes, "\n") }

// counts runs a pipeline dry and then for real, and expects the same counts from both.
func counts(t *testing.T, w *warehouse, pipeline, want string) {
	t.Helper()
	for _, dry := range []bool{true, false} {
		report, err := w.Run(t.Context(), pipeline, loader.RunSettings{DryRun: dry})
		if err != nil {
			t.Fatalf("dry run %v: %v", dry, err)
		}
		if got := notes(report); !strings.HasSuffix("\n"+got, "\n"+want) {
			t.Fatalf("dry run %v: got %q, want %q", dry, got, want)
		}
	}
}

// staysInside runs a pipeline, and reports whether its rows stayed in the database.
func staysInside(t *testing.T, w *warehouse, pipeline string) bool {
	t.Helper()
	inside := true
	_, err := w.Run(t.Context(), pipeline, loader.RunSettings{ShowSQL: func(sql string) {
		if strings.Contains(sql, "read the source") {
			inside = false
		}
	}})
	if err != nil {
		t.Fatal(err)
	}
	return inside
}

// insert adds rows one by one, as every database allows.
func insert(t *testing.T, w *warehouse, table string, rows ...string) {
	t.Helper()
	for _, row := range rows {
		w.Exec(t, "insert into "+table+" values ("+row+")")
	}
}

// numbered gives a header, and a line for each number from 1 to rows.
func numbered(header string, rows int, line func(n int) string) []string {
	lines := []string{header}
	for n := 1; n <= rows; n++ {
		lines = append(lines, line(n))
	}
	return lines
}

// atOnce runs a pipeline several times at once.
func atOnce(t *testing.T, w *warehouse, pipeline string) {
	t.Helper()
	const runs = 4
	faults := make(chan error, runs)
	for range runs {
		go func() {
			_, err := w.Run(t.Context(), pipeline, loader.RunSettings{})
			faults <- err
		}()
	}
	for range runs {
		if err := <-faults; err != nil {
			t.Error(err)
		}
	}
}
