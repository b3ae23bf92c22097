package inspect

import (
	"context"
	"slices"
	"strings"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/convert"
)

// Field is what all of a column shows about it.
type Field struct {
	Name string `json:"name"`
	Type string `json:"type,omitempty"` // as the option types takes it; empty while there is a doubt
	// Mask is the one given, or one that holds tomorrow's file to today's reading.
	Mask    string        `json:"mask,omitempty"`
	Example *string       `json:"example"` // the first value, if the first rows have one
	Doubt   *loader.Error `json:"doubt,omitempty"`
}

// Fields gives the types that a new table would get, for which it reads all of the source.
// A column that can be read in two ways is no error, but has a Doubt.
func Fields(ctx context.Context, subject Subject) (found []Field, err error) {
	_, _, err = subject.look(ctx, func(ctx context.Context, in *loader.Input) error {
		first, err := firstRows(ctx, in, loader.BatchRows)
		if err == nil {
			found, err = judge(ctx, in.Fields(), first)
		}
		return err
	})
	return found, err
}

func judge(ctx context.Context, fields []loader.Field, first *loader.RowSet) ([]Field, error) {
	found := make([]Field, len(fields))
	types, err := inferBesideDoubts(ctx, fields, found)
	if err != nil {
		return nil, err
	}
	var trials []*trial
	for i, field := range fields {
		values := valuesOf(first, i)
		if found[i].Name, found[i].Mask = field.Name, field.Spelling.Mask; len(values) > 0 {
			found[i].Example = new(loader.Display(values[0], field.Type.Kind))
		}
		if found[i].Doubt != nil {
			continue
		}
		if found[i].Type = types[i].String(); types[i].Kind == loader.Other {
			found[i].Type = loader.Text.String()
		}
		if field.Type.Kind == loader.Untyped && field.Spelling.Mask == "" && len(field.Origins) == 1 {
			trials = append(trials, newTrial(field, types[i], values, &found[i].Mask))
		}
	}
	return found, runTrials(ctx, trials)
}

// inferBesideDoubts notes each column that cannot be judged, and judges the others.
func inferBesideDoubts(ctx context.Context, fields []loader.Field, found []Field) ([]loader.Type, error) {
	fields = slices.Clone(fields)
	for {
		types, err := convert.InferTypes(ctx, fields)
		if err == nil {
			return types, nil
		}
		for _, fault := range loader.Errors(err) {
			at := slices.IndexFunc(fields, func(f loader.Field) bool { return f.Name == fault.Column && f.Type.Kind == loader.Untyped })
			if at < 0 || !isDoubt(fields[at], fault) {
				return nil, err
			}
			found[at].Doubt, fields[at].Type.Kind = fault, loader.Text
		}
	}
}

// isDoubt is false for a value that its mask refuses, and for a row that may be a second header, which misleads in every column.
func isDoubt(field loader.Field, fault *loader.Error) bool {
	label := field.Spelling.Label
	return field.Spelling.Mask == "" && (label == "" || !strings.HasPrefix(fault.Message, loader.Show(label)))
}

// valuesOf lists a column without its NULLs.
func valuesOf(rows *loader.RowSet, column int) (values []string) {
	_ = rows.Reread(context.Background(), func(batch *loader.Batch) error { // nothing here fails
		for row := range batch.Len() {
			if value, present := batch.Columns[column].At(row); present {
				values = append(values, string(value))
			}
		}
		return nil
	})
	return values
}
