package steps

import (
	"context"

	"github.com/ladle-etl/ladle/loader"
)

func dummySpec() *loader.Spec {
	return &loader.Spec{
		Kind: "dummy", Category: "Flow", Summary: "Passes rows on as they are.",
		Help:    "It gives a name to a point of the pipeline, and counts the rows that reach it in the summary.",
		Example: "- name: unmatched\n  dummy:",
		Inputs:  loader.OneInput, Ports: mainPort(), Streams: true,
		New: func(*loader.Options) (loader.Step, error) { return dummy{}, nil },
	}
}

type dummy struct{}

func (dummy) Describe(_ context.Context, scope *loader.Scope) (loader.Rows, error) {
	return sameRows(scope), nil
}

func (dummy) Stream(ctx context.Context, scope *loader.Scope) error {
	return scope.Each(ctx, func(batch *loader.Batch) error { return scope.Send(ctx, batch) })
}
