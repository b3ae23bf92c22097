package kettle_test

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/ladle-etl/ladle/loader/kettle"
)

var update = flag.Bool("update", false, "write docs/kettle-steps.md anew")

func TestSupportedPage(t *testing.T) {
	const path, command = "../../docs/kettle-steps.md", "go test ./loader/kettle -run TestSupportedPage -update"
	want := "# Kettle's steps and entries\n\n<!-- Generated from the translations: " + command + " -->\n\n" +
		"What Ladle runs of [Kettle's files](kettle.md). A setting that it cannot follow is refused by name.\n" + kettle.SupportedPage()
	if *update {
		must(t, os.WriteFile(path, []byte(want), 0o666))
	}
	if got, err := os.ReadFile(path); err != nil || strings.ReplaceAll(string(got), "\r\n", "\n") != want {
		t.Errorf("docs/kettle-steps.md is stale (read error: %v); run: %s", err, command)
	}
}
