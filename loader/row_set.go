package loader

import (
	"context"
	"iter"
	"slices"
)

// RowSet is rows in memory, which can be read any number of times. The zero value has no fields and no rows.
type RowSet struct {
	Fields  []Field
	batches []*Batch
}

// NewRowSet makes an empty set. Its untyped fields are judged by the rows that it
// will hold, so it outlives the source that they came from.
func NewRowSet(fields []Field) *RowSet {
	set := &RowSet{Fields: slices.Clone(fields)}
	for i := range set.Fields {
		set.Fields[i].Origins = []Origin{{Source: set, Column: i}}
	}
	return set
}

// Add appends rows, which nobody may change afterwards.
func (s *RowSet) Add(batch *Batch) { s.batches = append(s.batches, batch) }

// Len is the number of rows.
func (s *RowSet) Len() (rows int) {
	for _, batch := range s.batches {
		rows += batch.Len()
	}
	return rows
}

// Reread implements Rereader.
func (s *RowSet) Reread(ctx context.Context, visit func(*Batch) error) error {
	for _, batch := range s.batches {
		if err := visit(batch); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// Rows yields each row as a batch of its own.
func (s *RowSet) Rows() iter.Seq[*Batch] {
	return func(yield func(*Batch) bool) {
		for _, batch := range s.batches {
			for row := range batch.Len() {
				if !yield(batch.Slice(row, row+1)) {
					return
				}
			}
		}
	}
}
