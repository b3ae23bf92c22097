package inspect

import (
	"context"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/convert"
)

// Sample is the first rows of a subject.
type Sample struct {
	Steps   []string // where they come from, as `from` would name it
	Columns []Column
	Rows    *loader.RowSet
	More    bool     // further rows follow
	Notes   []string // what the steps said, such as that a title was skipped
}

// Column describes a field of a sample.
type Column struct {
	Name string
	Type loader.Type
	// Guess is what the first rows make of an untyped field; untyped if they leave a doubt.
	Guess loader.Type
}

// Preview gives the subject's first rows. The steps that lead to it have a dry run, and
// stop as soon as they can; no other step runs.
func Preview(ctx context.Context, subject Subject, rows int) (*Sample, error) {
	var read *loader.RowSet
	sources, report, err := subject.look(ctx, func(ctx context.Context, in *loader.Input) (err error) {
		read, err = firstRows(ctx, in, max(rows+1, rows))
		return err
	})
	if err != nil {
		return nil, err
	}
	sample := &Sample{Steps: sources, Rows: loader.NewRowSet(read.Fields), More: read.Len() > rows}
	for _, step := range report.Steps {
		for _, note := range step.Notes {
			sample.Notes = append(sample.Notes, step.Name+": "+note)
		}
	}
	for _, field := range read.Fields {
		column := Column{Name: field.Name, Type: field.Type}
		if field.Spelling.Label = ""; field.Type.Kind == loader.Untyped && read.Len() > 0 {
			if types, doubt := convert.InferTypes(ctx, []loader.Field{field}); doubt == nil {
				column.Guess = types[0]
			}
		}
		sample.Columns = append(sample.Columns, column)
	}
	return sample, read.Reread(ctx, func(batch *loader.Batch) error {
		taken := min(rows, batch.Len())
		sample.Rows.Add(batch.Slice(0, taken))
		rows -= taken
		return nil
	})
}
