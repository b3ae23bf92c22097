package steps_test

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/ladle-etl/ladle/loader/steptest"
)

// port is an output of a random graph, and the numbers that it must give.
type port struct {
	name string
	rows []int
}

// Whatever forks, joins and limits a graph has, it ends, and no reader loses a row to another's early stop.
func TestRandomGraphs(t *testing.T) {
	b := newBench(t)
	rapid.Check(t, func(t *rapid.T) {
		var numbers []int
		grid := ""
		for n := range rapid.IntRange(0, 60).Draw(t, "rows") {
			numbers, grid = append(numbers, n), grid+fmt.Sprintf("[%d], ", n)
		}
		steps, ports := []string{`given: {fields: {n: integer}, batch: 1, rows: [` + grid + `]}`}, []port{{"given", numbers}}
		for i := range rapid.IntRange(1, 8).Draw(t, "steps") {
			name, from := "s"+strconv.Itoa(i), rapid.SampledFrom(ports).Draw(t, "from")
			step, made := randomStep(t, name, from, rapid.SampledFrom(ports).Draw(t, "other"))
			steps, ports = append(steps, "name: "+name+", "+step), append(ports, made...)
		}
		read := rapid.SliceOfN(rapid.SampledFrom(ports), 1, 3).Draw(t, "read")
		for i, p := range read {
			steps = append(steps, fmt.Sprintf("name: c%d, from: %s, collect: ", i, p.name))
		}
		ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
		defer cancel()
		report, err := b.Run(ctx, list(steps...))
		if err != nil {
			t.Fatalf("%v", err)
		}
		for i, p := range read {
			if got := steptest.Collected(report, "c"+strconv.Itoa(i)).Rows; fmt.Sprint(got) != fmt.Sprint(p.rows) {
				t.Fatalf("%s gave %v, want %v", p.name, got, p.rows)
			}
		}
	})
}

func randomStep(t *rapid.T, name string, from, other port) (string, []port) {
	n := rapid.IntRange(0, 30).Draw(t, "n")
	switch kind := rapid.SampledFrom([]string{"limit", "filter", "append", "dummy"}).Draw(t, "kind"); kind {
	case "limit":
		return fmt.Sprintf("from: %s, limit: {rows: %d}", from.name, n), []port{{name, from.rows[:min(n, len(from.rows))]}}
	case "filter":
		return fmt.Sprintf("from: %s, filter: {where: n < %d}", from.name, n), []port{
			{name, slices.DeleteFunc(slices.Clone(from.rows), func(v int) bool { return v >= n })},
			{name + ".false", slices.DeleteFunc(slices.Clone(from.rows), func(v int) bool { return v < n })},
		}
	default:
		return fmt.Sprintf("from: [%s, %s], %s: ", from.name, other.name, kind), []port{{name, slices.Concat(from.rows, other.rows)}}
	}
}
