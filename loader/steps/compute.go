package steps

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/expr"
)

func computeSpec() *loader.Spec {
	return &loader.Spec{
		Kind: "compute", Category: "Rows", Summary: "Adds fields, or replaces them, by expressions.",
		Help: "An expression is written as in SQL, and sees the fields computed above it. A field that exists is replaced where it stands. " +
			"`:name` makes a field of a parameter or variable. Text needs two pairs of quotes, as YAML takes off one: `source: \"'web'\"`.",
		Example: "- compute:\n    fields:\n      name: upper(trim(name))\n      total: price * quantity\n" +
			"      size: case when total > 1000 then 'large' else 'small' end\n    types: {total: \"decimal(12,2)\"}",
		Inputs: loader.OneInput, Ports: mainPort(), Streams: true,
		Options: typingOptions(loader.TextOption,
			loader.Option{Name: "fields", Type: loader.MappingOption, Of: loader.ExpressionOption, Required: true, Help: "Field to expression."},
		),
		New: func(options *loader.Options) (loader.Step, error) { return newCompute(options) },
	}
}

type compute struct {
	*typing
	formulas []formula
	results  []result // for each formula
	width    int
}

// result is a formula that is bound.
type result struct {
	value      *expr.Value
	conversion conversion
	at         int
}

func newCompute(options *loader.Options) (*compute, error) {
	typing, err := readTyping(options)
	formulas, formulaErr := parseFormulas(options, "fields")
	_, wishErr := typing.wishes(keys(options.Pairs("fields")))
	return &compute{typing: typing, formulas: formulas}, errors.Join(formulaErr, err, wishErr)
}

func (c *compute) Describe(_ context.Context, scope *loader.Scope) (loader.Rows, error) {
	return c.bind(scope, slices.Clone(scope.Input().Fields()))
}

// bind stops at the first mistake, since a later formula may need the field that it cost.
func (c *compute) bind(scope *loader.Scope, fields []loader.Field) (loader.Rows, error) {
	wishes, err := c.wishes(keys(c.options.Pairs("fields")))
	if err != nil {
		return loader.Rows{}, err
	}
	for i, f := range c.formulas {
		// An expression keeps the fields that it is bound to, and later ones are replaced.
		value, rest, err := bindValue(f, expr.EnvOf(scope, slices.Clone(fields), c.zone), wishes[i])
		if err != nil {
			return loader.Rows{}, f.explain(err)
		}
		field := value.Field(f.entry)
		conversion, err := c.grant(&field, rest)
		if err != nil {
			return loader.Rows{}, err
		}
		c.results = append(c.results, result{value: value, conversion: conversion, at: place(&fields, field)})
	}
	c.width = len(fields)
	return loader.Rows{Fields: fields}, checkNames(c.options, "fields", loader.FieldNames(fields))
}

// bindValue casts to the wished type, unless a mask has to read or write text. It gives what is left of the wish.
func bindValue(f formula, env expr.Env, w wish) (*expr.Value, wish, error) {
	value, err := f.Value(env)
	if err != nil || w.to == nil {
		return value, w, err
	}
	field := value.Field("")
	if cmp.Or(w.mask, field.Spelling.Mask) != "" && (field.Type.Kind <= loader.Text || w.to.Kind == loader.Text) {
		return value, w, nil
	}
	value, err = f.ValueAs(env, *w.to)
	return value, wish{mask: w.mask}, err
}

func (c *compute) Stream(ctx context.Context, scope *loader.Scope) error {
	return transform(ctx, scope, func(batch *loader.Batch) (*loader.Batch, error) { return c.apply(ctx, batch) })
}

func (c *compute) apply(ctx context.Context, batch *loader.Batch) (*loader.Batch, error) {
	out := widened(batch, c.width)
	for _, r := range c.results {
		column, err := r.value.Eval(ctx, out)
		if fault, ok := errors.AsType[*loader.Error](err); ok && fault.Column == "" {
			fault.Column = r.conversion.field
		}
		if err != nil {
			return nil, err
		}
		if out.Columns[r.at], err = r.conversion.apply(ctx, out, column); err != nil {
			return nil, err
		}
	}
	return out, nil
}
