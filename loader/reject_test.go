package loader_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/steptest"
)

// picky refuses the rows whose first value starts with x, and finds them as its option blames says.
type picky struct {
	blames string
	seen   *int // rows, in all calls
}

func (picky) Describe(_ context.Context, scope *loader.Scope) (loader.Rows, error) {
	return loader.Rows{Fields: scope.Input().Fields()}, nil
}

func (p picky) Stream(ctx context.Context, scope *loader.Scope) error {
	return scope.Each(ctx, func(batch *loader.Batch) error {
		*p.seen += batch.Len()
		var bad []int
		for row := range batch.Len() {
			if value, _ := batch.Columns[0].At(row); value[0] == 'x' {
				bad = append(bad, row)
			}
		}
		fault := &loader.Error{Column: "v", Message: "it is bad"}
		switch {
		case len(bad) == 0:
			return scope.Send(ctx, batch)
		case p.blames == "first":
			return fault.InRow(batch, bad[0])
		case p.blames == "last":
			return fault.InRow(batch, bad[len(bad)-1])
		case p.blames == "wrongly":
			return fault.InSomeRow(batch, 0)
		}
		return fault.InSomeRow(batch, -1)
	})
}

// torn is a source of one good row and one malformed line.
type torn struct{}

func (torn) Describe(context.Context, *loader.Scope) (loader.Rows, error) {
	return loader.Rows{Fields: []loader.Field{{Name: "v"}}}, nil
}

func (torn) Stream(ctx context.Context, scope *loader.Scope) error {
	batch := &loader.Batch{File: "in", Lines: []int64{1}, Columns: make([]loader.Vector, 1)}
	batch.Columns[0].AppendString("x")
	if err := scope.Reject(ctx, []byte("a,\xff\n"), loader.Errorf("too many fields").At(loader.Place{File: "in", Line: 2})); err != nil {
		return err
	}
	return scope.Send(ctx, batch)
}

func pickyBench(t testing.TB) (*steptest.Bench, *int) {
	seen := new(int)
	return steptest.New(t, &loader.Spec{
		Kind: "picky", Inputs: loader.OneInput, Ports: []string{loader.MainPort},
		Options: []loader.Option{{Name: "blames", Type: loader.TextOption, Default: "first"}, {Name: "path", Type: loader.PathsOption}},
		New:     func(o *loader.Options) (loader.Step, error) { return picky{o.Text("blames"), seen}, nil },
	}, &loader.Spec{
		Kind: "torn", Ports: []string{loader.MainPort}, New: func(*loader.Options) (loader.Step, error) { return torn{}, nil },
	}), seen
}

func pickyPipeline(options string, values ...string) string {
	return fmt.Sprintf("steps:\n- given: {fields: [v], batch: 4096, rows: [[%s]]}\n- picky: {%s}\n- collect:\n", strings.Join(values, "], ["), options)
}

const errorHeader = "v,error_step,error_file,error_line,error_field,error_reason,error_text\n"

func TestEachRowIsPassedOrRejectedOnceAndInOrder(t *testing.T) {
	bench, _ := pickyBench(t)
	rapid.Check(t, func(t *rapid.T) {
		var values, good []string
		var bad []loader.Place
		for i, isBad := range rapid.SliceOfN(rapid.Bool(), 1, 60).Draw(t, "bad") {
			if isBad {
				values, bad = append(values, "x"), append(bad, loader.Place{File: "given", Line: int64(i + 1)})
			} else {
				values, good = append(values, fmt.Sprint(i)), append(good, fmt.Sprint(i))
			}
		}
		blames := rapid.SampledFrom([]string{"first", "last", "wrongly", "none"}).Draw(t, "blames")
		report := bench.MustRun(t, pickyPipeline("on_error: reject, max_errors: 100%, blames: "+blames, values...)+"- {name: bad, from: picky.error, collect: }")
		passed, rejected := steptest.Collected(report, "collect").Rows, steptest.Collected(report, "bad").Places
		if step := report.Steps[1]; !slices.Equal(passed, good) || !slices.Equal(rejected, bad) || int(step.Rejected) != len(bad) || int(step.Written) != len(good) {
			t.Fatalf("passed %v, rejected %v, counted %+v", passed, rejected, step)
		}
	})
}

func TestManyBadRowsCostLittle(t *testing.T) {
	const rows = 4096
	for _, blames := range []string{"first", "last", "wrongly", "none"} {
		for _, every := range []int{1, 2, 7, 100} {
			values := slices.Repeat([]string{"1"}, rows)
			for i := 0; i < rows; i += every {
				values[i] = "x"
			}
			bench, seen := pickyBench(t)
			if bench.MustRun(t, pickyPipeline("on_error: skip, max_errors: 100%, blames: "+blames, values...)); *seen > 10*rows {
				t.Errorf("blaming %s, with one in %d bad, looked at %d rows", blames, every, *seen)
			}
		}
	}
}

func TestRejectFile(t *testing.T) {
	bench, _ := pickyBench(t)
	expect := func(want string) {
		t.Helper()
		if got := bench.Read(t, "bad.csv"); got != errorHeader+want {
			t.Fatalf("got:\n%s", got)
		}
	}
	bench.Settings.DryRun = true
	bench.MustRun(t, pickyPipeline("reject_file: bad.csv", "x"))
	bench.Settings.DryRun = false
	bench.MustRun(t, pickyPipeline("reject_file: bad.csv", "1"))
	if files, _ := os.ReadDir(bench.Dir); len(files) > 0 {
		t.Fatalf("a dry run or a clean one made %v", files)
	}

	report := bench.MustRun(t, pickyPipeline("reject_file: bad.csv", "1", `"x,y"`))
	expect("\"x,y\",picky,given,2,v,it is bad,\n")
	if want := "1 row is rejected, and kept in " + filepath.Join(bench.Dir, "bad.csv") + "; the first is given line 2, column v: it is bad"; report.Steps[1].Notes[0] != want {
		t.Fatalf("got %q", report.Steps[1].Notes)
	}
	bench.Refuse(t, pickyPipeline("reject_file: bad.csv, max_errors: 1", "x1", "2", "x3", "x4"), "2 rows are bad, and max_errors is 1", "given line 3", "bad.csv")
	expect("x1,picky,given,1,v,it is bad,\nx3,picky,given,3,v,it is bad,\n")
	bench.MustRun(t, "steps:\n- torn: {reject_file: bad.csv}\n- picky: {reject_file: ./bad.csv}")
	if got := bench.Read(t, "bad.csv"); !strings.Contains(got, "\n,torn,in,2,,too many fields,\"a,\uFFFD\"\n") || !strings.Contains(got, "\nx,picky,in,1,v,it is bad,\n") {
		t.Fatalf("got:\n%s", got)
	}
	bench.MustRun(t, "steps:\n- given: {fields: {v: text, =n(1): text}, rows: [[x, '=cmd|1'], [x, -1.5]]}\n- picky: {reject_file: bad.csv}")
	if got := bench.Read(t, "bad.csv"); !strings.HasPrefix(got, "v,'=n(1),") || !strings.Contains(got, "\nx,'=cmd|1,") || !strings.Contains(got, "\nx,-1.5,") {
		t.Fatalf("a formula must stay text, and a number a number:\n%s", got)
	}
	bench.MustRun(t, pickyPipeline("reject_file: bad.csv", "1"))
	expect("")

	bench.Settings.RejectFiles = &loader.RejectFiles{}
	for _, value := range []string{"x1", "2", "x3"} {
		bench.MustRun(t, pickyPipeline("reject_file: bad.csv", value))
	}
	expect("x1,picky,given,1,v,it is bad,\nx3,picky,given,1,v,it is bad,\n")
}

func TestLimitsOnBadRows(t *testing.T) {
	bench, _ := pickyBench(t)
	mixed := func(bad, good int) []string {
		return slices.Concat(slices.Repeat([]string{"x"}, bad), slices.Repeat([]string{"1"}, good))
	}
	bench.Refuse(t, pickyPipeline("", "1", "x"), "given line 2", "it is bad")
	bench.MustRun(t, pickyPipeline("on_error: skip", mixed(10, 0)...))
	bench.MustRun(t, pickyPipeline("on_error: skip", mixed(11, 99)...))
	bench.Refuse(t, pickyPipeline("on_error: skip", mixed(11, 98)...), "11 rows are bad out of 109, and by default max_errors is 10%")
	bench.MustRun(t, pickyPipeline("on_error: skip, max_errors: 25%", mixed(1, 3)...))
	bench.Refuse(t, pickyPipeline("on_error: skip, max_errors: 25%", mixed(1, 2)...), "1 row is bad out of 3")
	bench.MustRun(t, "steps:\n- torn: {on_error: skip, max_errors: 50%}")
	bench.Refuse(t, "steps:\n- torn: {on_error: skip, max_errors: 49%}", "out of 2")
}

func TestMistakesInErrorOptions(t *testing.T) {
	bench, _ := pickyBench(t)
	for options, want := range map[string]string{
		"on_error: reject":                    "nothing keeps the rows",
		"on_error: skip, reject_file: a.csv":  "no use for a reject_file",
		"max_errors: 5":                       "needs on_error",
		"on_error: skip, max_errors: many":    "a number of rows, or a share",
		"reject_file: nowhere/a.csv":          "there is no folder",
		"reject_file: a.csv, path: a.csv":     "also a file of step picky",
		"reject_file: a.csv, path: ['*.csv']": "also a file of step picky",
	} {
		bench.Refuse(t, pickyPipeline(options, "1"), want)
	}
	bench.Refuse(t, pickyPipeline("", "1")+"- {name: bad, from: picky.error, collect: }", "on_error: reject")
	bench.Refuse(t, "steps:\n- torn:\n- collect: {on_error: skip}\n- picky:", "passes no rows on")
}
