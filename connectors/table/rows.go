package table

import (
	"context"
	"errors"
	"slices"

	"github.com/ladle-etl/ladle/connectors"
	"github.com/ladle-etl/ladle/loader"
)

func integerField(name string) loader.Field {
	return loader.Field{Name: name, Type: loader.Type{Kind: loader.Integer}}
}

// withFields adds fields that an option names, and refuses a name that is taken.
func withFields(fields []loader.Field, options *loader.Options, option string, added ...loader.Field) (_ []loader.Field, err error) {
	fields = slices.Clone(fields)
	for _, field := range added {
		if name, allowed := connectors.AddedName(fields, field.Name, options); allowed {
			field.Name = name
		} else {
			err = errors.Join(err, options.Invalidf(option, "the step would add the field %s, which the rows have already", field.Name).
				Hintf("Give it another name, under %s.", option))
		}
		fields = append(fields, field)
	}
	return fields, err
}

func withColumns(batch *loader.Batch, added ...loader.Vector) *loader.Batch {
	return batch.With(slices.Concat(batch.Columns, added))
}

// countOn gives the numbers after the last, which stand in for the database's in a dry run.
func countOn(last *int64, rows int) loader.Vector {
	numbers := make([]int64, rows)
	for row := range numbers {
		*last++
		numbers[row] = *last
	}
	return connectors.NumberVector(numbers)
}

type sender func(*loader.Batch) error

// relay is Scope.Each for a step that uses the database for its rows. What it finds there does not hang on
// timing: it waits for the steps that write beside or above it, and those below it wait for its last row.
func relay(ctx context.Context, scope *loader.Scope, session *connectors.Session, work func(*loader.Batch, sender) error) error {
	held := loader.NewSpool()
	defer held.Close()
	send := func(batch *loader.Batch) error { return scope.Send(ctx, batch) }
	for _, trailer := range scope.Trailers() {
		if its, err := connectors.SessionFor(ctx, scope, trailer.Options().Text("connection")); err != nil {
			return err
		} else if its == session {
			send = held.Add
		}
	}
	for batch, err := range scope.BatchesAfterLeaders(ctx) {
		if err == nil {
			err = scope.Sift(ctx, batch, func(part *loader.Batch) error { return work(part, send) })
		}
		if err != nil {
			return err
		}
	}
	scope.Settle()
	return drain(ctx, held, func(batch *loader.Batch) error { return scope.Send(ctx, batch) })
}

func drain(ctx context.Context, spool *loader.Spool, send sender) error {
	for batch, err := range spool.Drain(ctx) {
		if err == nil {
			err = send(batch)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// eachRow runs statements for each row of a batch. Under on_error, a row that the database
// refuses takes back those of the whole batch, and is blamed.
func eachRow(ctx context.Context, scope *loader.Scope, session *connectors.Session, batch *loader.Batch, work func(*connectors.Session, int) error) error {
	row := 0
	all := func(session *connectors.Session) error {
		for ; row < batch.Len(); row++ {
			if err := work(session, row); err != nil {
				return loader.Errors(err)[0].At(batch.Place(row))
			}
		}
		return nil
	}
	if !scope.Rejects() {
		return all(session)
	}
	err := session.Attempt(ctx, all)
	if session.Is(err, connectors.Refused) && row < batch.Len() {
		return loader.Errors(err)[0].InRow(batch, row)
	}
	return err
}
