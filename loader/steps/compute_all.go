package steps

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/expr"
	"github.com/ladle-etl/ladle/loader/typing"
)

func computeAllSpec() *loader.Spec {
	return &loader.Spec{
		Kind: "compute_all", Category: "Rows", Summary: "Replaces every field by one expression.",
		Help:    "In the expression, `value` stands for each field in turn.",
		Example: "- compute_all: {value: \"nullif(trim(value), 'n/a')\"}",
		Inputs:  loader.OneInput, Ports: mainPort(), Streams: true,
		Options: []loader.Option{
			{Name: "value", Type: loader.ExpressionOption, Required: true, Help: "The expression."},
			typing.ZoneOption(),
		},
		New: func(options *loader.Options) (loader.Step, error) {
			value, err := parseFormula(options, "value", "", options.Text("value"))
			zone, zoneErr := typing.ReadZone(options)
			return &computeAll{formula: value, zone: zone}, errors.Join(err, zoneErr)
		},
	}
}

type computeAll struct {
	formula formula
	zone    *time.Location
	values  []*expr.Value // for each field
}

func (c *computeAll) Describe(_ context.Context, scope *loader.Scope) (loader.Rows, error) {
	fields := slices.Clone(scope.Input().Fields())
	for i, field := range fields {
		f := c.formula
		f.entry, field.Name = field.Name, "value"
		value, err := f.Value(expr.EnvOf(scope, []loader.Field{field}, c.zone))
		if err != nil {
			return loader.Rows{}, f.explain(err)
		}
		c.values, fields[i] = append(c.values, value), value.Field(f.entry)
	}
	return loader.Rows{Fields: fields}, nil
}

func (c *computeAll) Stream(ctx context.Context, scope *loader.Scope) error {
	return transform(ctx, scope, func(batch *loader.Batch) (_ *loader.Batch, err error) {
		columns := make([]loader.Vector, len(c.values))
		for i, value := range c.values {
			if columns[i], err = value.Eval(ctx, batch.With(batch.Columns[i:i+1])); err != nil {
				if fault, ok := errors.AsType[*loader.Error](err); ok {
					fault.Column = scope.Input().Fields()[i].Name
				}
				return nil, err
			}
		}
		return batch.With(columns), nil
	})
}
