package steps

import (
	"context"
	"slices"
	"strings"

	"github.com/ladle-etl/ladle/loader"
)

func appendSpec() *loader.Spec {
	return &loader.Spec{
		Kind: "append", Category: "Combine", Summary: "Passes on the rows of several steps, one step after another.",
		Help: "Fields are matched by name, and stand in the order of the first step. Untyped values meet text as text, and integers " +
			"meet decimals as decimals. Where all steps have the same fields, any step can take such a list in `from`.",
		Example: "- from: [north, south]\n  append: {fill: true}",
		Inputs:  loader.ManyInputs, Ports: mainPort(), Streams: true,
		Options: []loader.Option{{Name: "fill", Type: loader.BooleanOption, Default: "false", Help: "Give NULL for a field that some of the steps lack, and do not refuse it."}},
		New:     func(*loader.Options) (loader.Step, error) { return &appender{}, nil },
	}
}

type appender struct {
	fields []loader.Field
	places [][]int // for each input, where its fields go
}

func (a *appender) Describe(_ context.Context, scope *loader.Scope) (loader.Rows, error) {
	var givers []string // for each field, the first step that has it
	for _, in := range scope.Inputs() {
		places, giver := matchFields(a.fields, in.Fields()), "step "+in.Source()
		for i, field := range in.Fields() {
			if scope.Kettle() && len(places) == len(a.fields) && in != scope.Input() {
				places[i] = i // Kettle goes by position
			}
			var err error
			if at := places[i]; at < 0 {
				places[i], a.fields, givers = len(a.fields), append(a.fields, field), append(givers, giver)
			} else if a.fields[at], err = loader.UniteFields(a.fields[at], field, givers[at], giver); err != nil {
				return loader.Rows{}, err
			}
		}
		a.places = append(a.places, places)
	}
	for i, in := range scope.Inputs() {
		if lacking := except(len(a.fields), a.places[i]); len(lacking) > 0 && !scope.Options().Bool("fill") {
			return loader.Rows{}, loader.Invalidf("step %s lacks %s", in.Source(), strings.Join(loader.FieldNames(gather(a.fields, lacking)), ", ")).
				Hintf("Rename or drop fields with select, or set fill to true to give NULL.")
		}
	}
	return loader.Rows{Fields: a.fields}, scope.Options().CheckNames("fill", loader.FieldNames(a.fields))
}

// matchFields gives the place of each field among the known ones, or -1. No two get one place.
func matchFields(known, fields []loader.Field) []int {
	theirs, ours := loader.NewNameIndex(loader.FieldNames(known)), loader.NewNameIndex(loader.FieldNames(fields))
	places := slices.Repeat([]int{-1}, len(fields))
	for i, field := range fields {
		if at := theirs.Find(field.Name); at >= 0 && ours.Find(known[at].Name) == i {
			places[i] = at
		}
	}
	return places
}

func (a *appender) Stream(ctx context.Context, scope *loader.Scope) error {
	for i, in := range scope.Inputs() {
		lacking := except(len(a.fields), a.places[i])
		for batch, err := range in.Batches(ctx) {
			if err != nil {
				return err
			}
			columns := make([]loader.Vector, len(a.fields))
			for from, to := range a.places[i] {
				columns[to] = batch.Columns[from]
			}
			for _, to := range lacking {
				columns[to] = repeated(nil, batch.Len())
			}
			if err := scope.Send(ctx, batch.With(columns)); err != nil {
				return err
			}
		}
	}
	return nil
}
