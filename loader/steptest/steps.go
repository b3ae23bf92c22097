package steptest

import (
	"context"
	"slices"
	"strings"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/convert"
)

func givenSpec() *loader.Spec {
	return &loader.Spec{
		Kind: "given", Ports: []string{loader.MainPort},
		Options: []loader.Option{
			{Name: "fields", Type: loader.MappingOption, Required: true, Help: "Field to type or untyped; a list is all untyped."},
			{Name: "rows", Type: loader.GridOption, Help: "Values in canonical form."},
			{Name: "batch", Type: loader.IntegerOption, Default: "2", Help: "Rows in a batch."},
		},
		New: func(options *loader.Options) (loader.Step, error) { return &given{options}, nil },
	}
}

// given sends its rows as those of a file named given, from line 1.
type given struct{ options *loader.Options }

func (g *given) Describe(context.Context, *loader.Scope) (rows loader.Rows, err error) {
	for i, pair := range g.options.Pairs("fields") {
		field := loader.Field{Name: pair.Key}
		if pair.Value == pair.Key || pair.Value == "untyped" {
			field.Origins = []loader.Origin{{Source: g, Column: i}}
		} else if field.Type, err = convert.ParseType(pair.Value); err != nil {
			return rows, err
		}
		rows.Fields = append(rows.Fields, field)
	}
	return rows, nil
}

func (g *given) Stream(ctx context.Context, scope *loader.Scope) error {
	return g.Reread(ctx, func(batch *loader.Batch) error { return scope.Send(ctx, batch) })
}

func (g *given) Reread(_ context.Context, visit func(*loader.Batch) error) error {
	var line int64
	for rows := range slices.Chunk(g.options.Grid("rows"), g.options.Int("batch")) {
		batch := &loader.Batch{File: "given", Columns: make([]loader.Vector, len(g.options.Pairs("fields")))}
		for _, row := range rows {
			line++
			batch.Lines = append(batch.Lines, line)
			for i := range batch.Columns {
				if row[i] == "" {
					batch.Columns[i].AppendNull()
				} else {
					batch.Columns[i].AppendString(row[i])
				}
			}
		}
		if err := visit(batch); err != nil {
			return err
		}
	}
	return nil
}

// Collection is what a collect step read.
type Collection struct {
	Fields []loader.Field
	Rows   []string // with " | " between values, and NULL as NULL
	Places []loader.Place
}

// Collected gives what the collect step of that name read, or nil.
func Collected(report *loader.Report, step string) *Collection {
	for _, s := range report.Steps {
		if collection, ok := s.Result.(*Collection); ok && s.Name == step {
			return collection
		}
	}
	return nil
}

// CollectSpec describes the step collect, for pipelines that run elsewhere.
func CollectSpec() *loader.Spec {
	return &loader.Spec{Kind: "collect", Inputs: loader.OneInput, New: func(*loader.Options) (loader.Step, error) { return collect{}, nil }}
}

type collect struct{}

func (collect) Describe(context.Context, *loader.Scope) (loader.Rows, error) {
	return loader.Rows{}, nil
}

func (collect) Stream(ctx context.Context, scope *loader.Scope) error {
	all := &Collection{Fields: scope.Input().Fields()}
	scope.SetResult(all)
	return scope.Each(ctx, func(batch *loader.Batch) error {
		cells := make([]string, len(batch.Columns))
		for row := range batch.Len() {
			for i := range cells {
				cells[i] = "NULL"
				if value, ok := batch.Columns[i].At(row); ok {
					cells[i] = string(value)
				}
			}
			all.Rows, all.Places = append(all.Rows, strings.Join(cells, " | ")), append(all.Places, batch.Place(row))
		}
		return nil
	})
}
