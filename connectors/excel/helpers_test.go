package excel_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/ladle-etl/ladle/connectors/excel"
	"github.com/ladle-etl/ladle/connectors/text"
	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/convert"
	"github.com/ladle-etl/ladle/loader/steps"
	"github.com/ladle-etl/ladle/loader/steptest"
)

const python = "/usr/bin/python3"

var hasPython = sync.OnceValue(func() error { return exec.Command(python, "-c", "import openpyxl, xlrd, xlwt").Run() })

func newBench(t *testing.T) *steptest.Bench {
	return steptest.New(t, append(steps.Specs(), excel.InputSpec(), excel.OutputSpec(), text.InputSpec(), inferSpec)...)
}

// infer gives as its result the types that a new table would get.
type infer struct{}

var inferSpec = &loader.Spec{Kind: "infer", Inputs: loader.OneInput, New: func(*loader.Options) (loader.Step, error) { return infer{}, nil }}

func (infer) Describe(ctx context.Context, scope *loader.Scope) (loader.Rows, error) {
	types, err := convert.InferTypes(ctx, scope.Input().Fields())
	scope.SetResult(types)
	return loader.Rows{}, err
}

func (infer) Stream(ctx context.Context, scope *loader.Scope) error {
	return scope.Each(ctx, func(*loader.Batch) error { return nil })
}

// runScript runs a script of testdata in the bench's folder, and gives the lines that it prints.
func runScript(t *testing.T, b *steptest.Bench, script string, args ...string) []string {
	t.Helper()
	if err := hasPython(); err != nil && os.Getenv("CI") != "true" {
		t.Skipf("needs python3-openpyxl, python3-xlrd and python3-xlwt: %v", err)
	}
	script, _ = filepath.Abs(filepath.Join("testdata", script))
	command := exec.CommandContext(t.Context(), python, append([]string{script}, args...)...)
	command.Dir = b.Dir
	out, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return strings.Split(strings.TrimSuffix(string(out), "\n"), "\n")
}

func inBothFormats(t *testing.T, test func(t *testing.T, extension string)) {
	for _, extension := range []string{".xlsx", ".xls"} {
		t.Run(extension[1:], func(t *testing.T) { test(t, extension) })
	}
}

func reading(path string, options ...string) string {
	return "steps:\n  - excel_input: {" + strings.Join(append([]string{"path: " + path}, options...), ", ") + "}\n  - collect:\n"
}

func expectLines(t *testing.T, got []string, want ...string) {
	t.Helper()
	if got, want := strings.Join(got, "\n"), strings.Join(want, "\n"); got != want {
		t.Fatalf("got:\n%.3000s\nwant:\n%.3000s", got, want)
	}
}

func expectNotes(t *testing.T, report *loader.Report, words ...string) {
	t.Helper()
	var notes string
	for _, step := range report.Steps {
		notes += strings.Join(step.Notes, "\n") + "\n"
	}
	for _, word := range words {
		if !strings.Contains(notes, word) {
			t.Errorf("the notes lack %q:\n%s", word, notes)
		}
	}
}
