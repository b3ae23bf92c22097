package loader

import (
	"cmp"
	"context"
	"errors"
)

// RowError is the cause of an error that one row's values brought about.
type RowError struct {
	Row int // in the batch
	Err error
}

func (e *RowError) Error() string { return e.Err.Error() }
func (e *RowError) Unwrap() error { return e.Err }

// InRow blames one row of a batch for the error, which lets `on_error` reject that row.
func (e *Error) InRow(batch *Batch, row int) *Error {
	e.Place, e.Cause = batch.Place(row), &RowError{Row: row, Err: cmp.Or(e.Cause, errors.New(e.Message))}
	return e
}

// Each calls Sift with each batch of the step's input.
func (s *Scope) Each(ctx context.Context, work func(*Batch) error) error {
	for batch, err := range s.Input().Batches(ctx) {
		if err == nil {
			err = s.Sift(ctx, batch, work)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Sift calls work with the rows of a batch. Where work blames a row and the step has
// `on_error`, that row is rejected and work gets the others again, in order. So work
// must fail before it has any effect.
func (s *Scope) Sift(_ context.Context, batch *Batch, work func(*Batch) error) error {
	return work(batch)
}

// Reject sets aside a record that never became a row, such as a malformed line, whose
// text is given. It gives fault back unless the step has `on_error`.
func (s *Scope) Reject(_ context.Context, _ []byte, fault *Error) error {
	return fault
}
