package files

import (
	"context"

	"github.com/ladle-etl/ladle/loader"
)

// Format is what one kind of file adds to the behaviour that all file inputs share.
type Format struct {
	// Open reads as much of a file as shows its fields, and leaves nothing open.
	Open func(ctx context.Context, source *Source) (*Table, error)
	// Fields are set where the options alone name the fields. They then also hold
	// when no file is at hand: under the options optional and path_field.
	Fields []loader.Field
	// Sparse says that a file may lack fields that others have, which are then NULL.
	Sparse bool
	// AppliesMasks says that the format reads values by their masks itself, since only some need one.
	AppliesMasks bool
	// Close, if set, releases at the end of the run what Open kept.
	Close func() error
}

// Table is the rows of one file.
type Table struct {
	// Fields have unique names. Each is Untyped, or its values are in canonical form.
	// A file of a sparse format has none if it has no rows.
	Fields []loader.Field
	// Read gives all rows to the pass, and returns the first error that the pass gives.
	// It is called any number of times, also at once.
	Read func(ctx context.Context, pass *Pass) error
}

// Pass is one reading of one file.
type Pass struct {
	// Send takes a batch with a column for each of the table's fields. Its Done is a
	// share of this file, and its File is the source's name unless the format sets it.
	// The batch is no longer the format's.
	Send func(batch *loader.Batch) error
	// Reject takes a record that never became a row. If it gives nil, reading goes on.
	Reject func(record []byte, fault *loader.Error) error
	// Notef adds a line to the run's summary. It does nothing when a file is read again.
	Notef func(format string, args ...any)
	// Wanted, unless zero, is how many rows will be taken. A fault in later ones need not be reported.
	Wanted int
}

// QuietPass gives a pass that drops notes and malformed records, for a format's own look through a file.
func QuietPass(send func(*loader.Batch) error) *Pass {
	return &Pass{Send: send, Reject: func([]byte, *loader.Error) error { return nil }, Notef: func(string, ...any) {}}
}
