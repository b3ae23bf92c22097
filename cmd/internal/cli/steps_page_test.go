package cli

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/ladle-etl/ladle/cmd/catalog"
	"github.com/ladle-etl/ladle/loader/reference"
)

var update = flag.Bool("update", false, "write docs/steps.md anew")

const (
	stepsPagePath = "../../../docs/steps.md"
	updateCommand = "go test ./cmd/internal/cli -run TestStepsPage -update"
	stepsPageHead = "# Steps\n\n<!-- Generated from the steps' descriptions: " + updateCommand + " -->\n\n" +
		"The steps of a [pipeline file](pipelines.md). `ladle steps WORD` finds the same at the command line. The options of `dimension`\n" +
		"and of the steps that read files are also flags of [`ladle load`](cli.md#load). Every step takes [`on_error`](#shared-options).\n"
)

func TestStepsPage(t *testing.T) {
	want := stepsPageHead + reference.Page(catalog.Registry().Steps)
	if *update {
		if err := os.WriteFile(stepsPagePath, []byte(want), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	got, err := os.ReadFile(stepsPagePath)
	if err != nil || strings.ReplaceAll(string(got), "\r\n", "\n") != want {
		t.Errorf("docs/steps.md is stale (read error: %v); run: %s", err, updateCommand)
	}
}
