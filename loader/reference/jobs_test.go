package reference_test

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/ladle-etl/ladle/cmd/catalog"
	"github.com/ladle-etl/ladle/loader/reference"
)

var update = flag.Bool("update", false, "write docs/tasks.md anew")

func TestTasksPage(t *testing.T) {
	const path, command = "../../docs/tasks.md", "go test ./loader/reference -run TestTasksPage -update"
	want := "# Tasks\n\n<!-- Generated from the tasks' descriptions: " + command + " -->\n\n" +
		"The tasks of a [job file](jobs.md). `ladle tasks NAME` shows the same at the command line.\n" + reference.TaskPage(catalog.Tasks().Tasks)
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(path); err != nil || strings.ReplaceAll(string(got), "\r\n", "\n") != want {
		t.Errorf("docs/tasks.md is stale (read error: %v); run: %s", err, command)
	}
}

func TestJobSchema(t *testing.T) {
	validator := compile(t, reference.JobSchema(catalog.Tasks().Tasks))
	nightly, err := os.ReadFile("../../configs/examples/demo/nightly.yaml")
	if err != nil {
		t.Fatal(err)
	}
	right := []string{string(nightly)}
	for _, spec := range catalog.Tasks().Tasks {
		right = append(right, "tasks:\n"+spec.Example)
	}
	for _, text := range right {
		if err := validate(validator, text); err != nil {
			t.Errorf("refused: %s\n%v", text, err)
		}
	}
	for _, text := range []string{"tasks: [{run: a, aftr: b}]", "tasks: [{run: a, log: b}]", "tasks: [mail: {too: a}]", "max_parallel: many\ntasks: [run: a]"} {
		if validate(validator, text) == nil {
			t.Errorf("taken: %s", text)
		}
	}
}
