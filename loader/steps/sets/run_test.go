package sets_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/steps"
	"github.com/ladle-etl/ladle/loader/steps/sets"
	"github.com/ladle-etl/ladle/loader/steptest"
)

// spillers follow a source a of numbered rows, and use the disk within smallBudget.
var spillers = []string{
	"sort: {by: n desc}",
	"unique: {key: n}",
	"group: {key: n, fields: {m: median(v)}}",
	"group: {key: s, keep_rows: true, fields: {m: running sum(n), l: lead(n)}}",
	"pivot: {key: n, label: s, value: v, fields: [a]}",
	"{from: [a, a], join: {key: n, type: full}}",
	"{from: [a, a], lookup: {key: n}}",
}

const smallBudget, manyRows = 64 << 10, 20_000

func spillBench(t *testing.T) *steptest.Bench {
	rows := &source{rows: make([]row, manyRows), batch: 100}
	for i := range rows.rows {
		rows.rows[i] = row{i, "1", "a", "2"}
	}
	return steptest.New(t, append(append(sets.SpecsWithin(smallBudget), steps.Specs()...), rows.spec("a"))...)
}

func useTempDir(t *testing.T, dir string) {
	t.Setenv("TMPDIR", dir)
	t.Setenv("TMP", dir)
}

// The joins also read both branches of a fork, with more batches than a channel holds.
func TestSpillingLeavesNothingBehind(t *testing.T) {
	b, dir := spillBench(t), t.TempDir()
	useTempDir(t, dir)
	openFiles := func() int {
		entries, _ := os.ReadDir("/proc/self/fd")
		return len(entries)
	}
	b.MustRun(t, pipeline("a:", spillers[0]))
	before := openFiles()
	for _, step := range spillers {
		if got := steptest.Collected(b.MustRun(t, pipeline("a:", step)), "collect"); len(got.Rows) != manyRows {
			t.Errorf("%s gave %d rows", step, len(got.Rows))
		}
	}
	if left, _ := os.ReadDir(dir); len(left) > 0 || openFiles() > before {
		t.Errorf("left %v, and %d files open", left, openFiles()-before)
	}
}

func TestManyKeysInMemory(t *testing.T) {
	numbers := "generate: {rows: 50000}"
	newBench(t).Expect(t, pipeline(numbers, "{name: a, sequence: {field: n}}", "{from: [a, a], join: {key: {n: n * 2}}}",
		"group: {fields: {pairs: count(*), gap: sum(n - n_1)}}"), "pairs | gap", "25000 | 312512500")
}

func TestAFaultOfTheDiskFailsTheRun(t *testing.T) {
	b := spillBench(t)
	useTempDir(t, filepath.Join(t.TempDir(), "missing"))
	for _, step := range spillers {
		b.Refuse(t, pipeline("a:", step), "temporary file", "TMPDIR")
	}
}

func TestStopsWhenCancelled(t *testing.T) {
	// The last has 400 million pairs to try, and sends none.
	for _, step := range append(spillers, "{from: [a, a], join: {key: k, where: v < v_1}}") {
		b, goroutines := spillBench(t), runtime.NumGoroutine()
		ctx, cancel := context.WithCancel(t.Context())
		b.Settings.Progress = func([]loader.StepReport) { cancel() }
		started := time.Now()
		_, err := b.Run(ctx, pipeline("a:", step, "{name: joined, from: [a, "+stepKind(step)+"], join: {type: cross, where: 1 = 2}}"))
		if cancel(); !errors.Is(err, context.Canceled) || time.Since(started) > 10*time.Second {
			t.Errorf("%s ended after %v with %v", step, time.Since(started), err)
		}
		for runtime.NumGoroutine() > goroutines && time.Since(started) < 10*time.Second {
			runtime.Gosched()
		}
		if left := runtime.NumGoroutine() - goroutines; left > 0 {
			t.Errorf("%s left %d goroutines", step, left)
		}
	}
}

func stepKind(step string) string {
	kind, _, _ := strings.Cut(strings.TrimPrefix(step, "{from: [a, a], "), ":")
	return kind
}

func TestFilesOfSortedRowsSurviveLaterSteps(t *testing.T) {
	spillBench(t).Refuse(t, pipeline("a:", "sort: {by: [n % 100, n]}", "filter: {where: n % 3 = 0}", "compute: {fields: {x: 1 / (n - 1203)}}"), "part12 line 4")
}
