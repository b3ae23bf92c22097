package steps_test

import (
	"context"
	"strings"
	"testing"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/convert"
	"github.com/ladle-etl/ladle/loader/steps"
	"github.com/ladle-etl/ladle/loader/steptest"
)

const people = `given: {fields: [id, name, city], rows: [[1, Ann, Oslo], [2, Bo, null], [3, Cy, Bern], [4, Di, Oslo], [5, Ed, Rome]]}`

func newBench(t *testing.T) *steptest.Bench { return steptest.New(t, steps.Specs()...) }

// chain makes a pipeline of steps, each a line of YAML without its braces, and ends it with collect.
func chain(steps ...string) string { return list(append(steps, "collect: ")...) }

func list(steps ...string) string { return "steps:\n  - {" + strings.Join(steps, "}\n  - {") + "}\n" }

// expectTypes holds the types that a new table would get against a list such as "integer, text".
func expectTypes(t *testing.T, pipeline, want string) {
	t.Helper()
	types, err := convert.InferTypes(context.Background(), steptest.Collected(newBench(t).MustRun(t, pipeline), "collect").Fields)
	var names []string
	for _, typ := range types {
		names = append(names, typ.String())
	}
	if got := strings.Join(names, ", "); err != nil || got != want {
		t.Errorf("types: %s (error %v), want %s", got, err, want)
	}
}

func expectRows(t *testing.T, report *loader.Report, step string, want ...string) {
	t.Helper()
	if got, want := strings.Join(steptest.Collected(report, step).Rows, "; "), strings.Join(want, "; "); got != want {
		t.Errorf("step %s got %q, want %q", step, got, want)
	}
}

func stepReport(t *testing.T, report *loader.Report, name string) loader.StepReport {
	t.Helper()
	for _, step := range report.Steps {
		if step.Name == name {
			return step
		}
	}
	t.Fatalf("the report has no step %s", name)
	return loader.StepReport{}
}
