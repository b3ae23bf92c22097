package steps

import (
	"context"

	"github.com/ladle-etl/ladle/loader"
)

func limitSpec() *loader.Spec {
	return &loader.Spec{
		Kind: "limit", Category: "Rows", Summary: "Passes on the first rows, and no more.",
		Help:    "Once it has enough, the sources stop reading, unless another step still needs their rows.",
		Example: "- limit: {rows: 100}",
		Inputs:  loader.OneInput, Ports: mainPort(), Streams: true, StopsEarly: true,
		Options: []loader.Option{
			{Name: "rows", Type: loader.IntegerOption, Required: true, Help: "How many rows to pass on."},
			{Name: "skip", Type: loader.IntegerOption, Help: "How many rows to drop before them."},
		},
		New: func(options *loader.Options) (loader.Step, error) {
			return &limit{skip: options.Int("skip"), wanted: options.Int("rows")}, nil
		},
	}
}

type limit struct {
	dummy
	skip, wanted int
}

func (l *limit) Stream(ctx context.Context, scope *loader.Scope) error {
	if l.wanted == 0 {
		return nil
	}
	for batch, err := range scope.Input().Batches(ctx) {
		if err != nil {
			return err
		}
		skipped := min(l.skip, batch.Len())
		taken := min(l.wanted, batch.Len()-skipped)
		l.skip, l.wanted = l.skip-skipped, l.wanted-taken
		if err := scope.Send(ctx, batch.Slice(skipped, skipped+taken)); err != nil || l.wanted == 0 {
			return err
		}
	}
	return nil
}
