package sets_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/steps"
	"github.com/ladle-etl/ladle/loader/steps/sets"
	"github.com/ladle-etl/ladle/loader/steptest"
)

const null = "NULL"

func newBench(t *testing.T) *steptest.Bench {
	return steptest.New(t, append(sets.Specs(), steps.Specs()...)...)
}

// row is a row of the tables that tests make up: n counts the rows, k is a decimal key, s a
// text key, and v a decimal.
type row struct {
	n       int
	k, s, v string
}

func (r row) String() string { return fmt.Sprintf("%d | %s | %s | %s", r.n, r.k, r.s, r.v) }

// place changes the file every hundred rows.
func (r row) place() loader.Place {
	return loader.Place{File: "part" + strconv.Itoa(r.n/100), Line: int64(r.n%100 + 1)}
}

// makeRows draws keys that are few, many, or mostly one.
func makeRows(random *rand.Rand, most int) []row {
	rows := make([]row, random.IntN(most)*min(random.IntN(8), 1))
	spread, skew := []int{3, 40, 4 * most}[random.IntN(3)], []int{0, 0, 60}[random.IntN(3)]
	orNull := func(value string) string {
		if random.IntN(12) == 0 {
			return null
		}
		return value
	}
	decimal := func(spread int) string {
		return strconv.Itoa(random.IntN(spread)-spread/3) + []string{"", ".0", ".5", ".50"}[random.IntN(4)]
	}
	for i := range rows {
		long := strings.Repeat("long ", []int{0, 0, 0, 3, 60}[random.IntN(5)])
		rows[i] = row{i, orNull(decimal(spread)), orNull(long + []string{"a", "A", "ab", "b", "é"}[random.IntN(5)]), orNull(decimal(50))}
		if random.IntN(100) < skew {
			rows[i].k = "1.50"
		}
	}
	return rows
}

// source is a step that sends rows.
type source struct {
	rows  []row
	batch int
}

func (s *source) spec(kind string) *loader.Spec {
	return &loader.Spec{Kind: kind, Ports: []string{loader.MainPort}, New: func(*loader.Options) (loader.Step, error) { return s, nil }}
}

func (*source) Describe(context.Context, *loader.Scope) (loader.Rows, error) {
	decimal := loader.Type{Kind: loader.Decimal}
	return loader.Rows{Fields: []loader.Field{
		{Name: "n", Type: loader.Type{Kind: loader.Integer}}, {Name: "k", Type: decimal}, {Name: "s", Type: loader.Type{Kind: loader.Text}}, {Name: "v", Type: decimal},
	}}, nil
}

func (s *source) Stream(ctx context.Context, scope *loader.Scope) error {
	for from := 0; from < len(s.rows); from += s.batch {
		batch := &loader.Batch{Columns: make([]loader.Vector, 4)}
		for _, r := range s.rows[from:min(from+s.batch, len(s.rows))] {
			batch.AddPlace(r.place())
			for i, value := range []string{strconv.Itoa(r.n), r.k, r.s, r.v} {
				if value == null {
					batch.Columns[i].AppendNull()
				} else {
					batch.Columns[i].AppendString(value)
				}
			}
		}
		if err := scope.Send(ctx, batch); err != nil {
			return err
		}
	}
	return nil
}

// trial is two made-up tables, which the steps a and b send, and a budget.
type trial struct {
	*testing.T
	*rand.Rand
	a, b  []row
	bench *steptest.Bench
}

// eachTrial tries budgets from one that nothing fits in to one that everything does.
func eachTrial(t *testing.T, trials, mostRows int, test func(trial)) {
	for seed := range trials {
		t.Run("seed "+strconv.Itoa(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(uint64(seed), 1))
			a, b := &source{makeRows(random, mostRows), 1 + random.IntN(150)}, &source{makeRows(random, mostRows), 1 + random.IntN(150)}
			budget := []int{1 << 10, 8 << 10, 64 << 10, 64 << 20}[seed%4]
			test(trial{t, random, a.rows, b.rows, steptest.New(t, append(sets.SpecsWithin(budget), a.spec("a"), b.spec("b"))...)})
		})
	}
}

// lines are the rows that a step should give, each with its place.
type lines []string

func (l *lines) add(place loader.Place, values ...any) {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = fmt.Sprint(value)
	}
	*l = append(*l, strings.Join(texts, " | ")+" at "+place.String())
}

// expect fails unless the collect step of that name got the lines.
func expect(t *testing.T, report *loader.Report, step string, want lines) {
	t.Helper()
	var got lines
	collected := steptest.Collected(report, step)
	for i, text := range collected.Rows {
		got.add(collected.Places[i], text)
	}
	compare(t, got, want)
}

func compare(t *testing.T, got, want []string) {
	t.Helper()
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Fatalf("row %d:\n got %s\nwant %s", i, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		t.Fatalf("got %d rows, want %d", len(got), len(want))
	}
}

func pipeline(steps ...string) string {
	return "steps:\n  - " + strings.Join(steps, "\n  - ") + "\n  - collect:\n"
}

func notes(report *loader.Report) (all string) {
	for _, step := range report.Steps {
		all += strings.Join(step.Notes, "\n")
	}
	return all
}
