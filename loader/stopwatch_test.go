package loader_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/steptest"
)

// dawdler takes a second over each batch.
type dawdler struct{}

func (dawdler) Describe(_ context.Context, scope *loader.Scope) (loader.Rows, error) {
	return loader.Rows{Fields: scope.Input().Fields()}, nil
}

func (dawdler) Stream(ctx context.Context, scope *loader.Scope) error {
	return scope.Each(ctx, func(batch *loader.Batch) error {
		time.Sleep(time.Second)
		return scope.Send(ctx, batch)
	})
}

func TestTimeIsDividedIntoWorkAndWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := steptest.New(t, &loader.Spec{
			Kind: "dawdle", Inputs: loader.OneInput, Ports: []string{loader.MainPort},
			New: func(*loader.Options) (loader.Step, error) { return dawdler{}, nil },
		})
		var first []loader.StepReport
		b.Settings.Progress = func(steps []loader.StepReport) {
			if first == nil {
				first = steps
			}
		}
		report := b.MustRun(t, `steps:
  - given: {fields: [n], batch: 1, rows: [[1], [2], [3], [4], [5], [6], [7], [8], [9], [10], [11], [12]]}
  - dawdle:
  - collect:`)
		expect := func(steps []loader.StepReport, want ...[3]float64) {
			t.Helper()
			for i, s := range steps {
				if got := [3]float64{s.Working, s.WaitingForInput, s.WaitingForReaders}; got != want[i] || s.Seconds != got[0]+got[1]+got[2] {
					t.Errorf("%s spent %v of %v s, want %v", s.Name, got, s.Seconds, want[i])
				}
			}
		}
		expect(first, [3]float64{0, 0, 0.1}, [3]float64{0.1, 0, 0}, [3]float64{0, 0.1, 0})
		expect(report.Steps, [3]float64{0, 0, 3}, [3]float64{12, 0, 0}, [3]float64{0, 12, 0})
		if len(first) != 3 || report.Bottleneck != "dawdle" {
			t.Errorf("the bottleneck is %q, and the first progress %v", report.Bottleneck, first)
		}
	})
}
