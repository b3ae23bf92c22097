package steps

import (
	"context"

	"github.com/ladle-etl/ladle/loader"
)

// expansion sends several rows for each that comes in, in batches of the usual size.
type expansion struct {
	kept []int // the columns that each new row repeats
	// finish gives the batch to send, from the kept columns of the rows added since its last call.
	finish func(*loader.Batch) *loader.Batch

	batch   *loader.Batch // of the kept columns
	rows    []int
	size    int
	rowSize int // of the latest row of the input
}

// start takes the next batch of the input, after a flush.
func (e *expansion) start(batch *loader.Batch) { e.batch = batch.With(gather(batch.Columns, e.kept)) }

// add notes one more row, made of a row of the input and size new bytes. It reports whether to flush.
func (e *expansion) add(row, size int) (full bool) {
	if len(e.rows) == 0 || e.rows[len(e.rows)-1] != row {
		e.rowSize = 0
		for i := range e.batch.Columns {
			value, _ := e.batch.Columns[i].At(row)
			e.rowSize += len(value)
		}
	}
	e.rows, e.size = append(e.rows, row), e.size+e.rowSize+size
	return len(e.rows) == loader.BatchRows || e.size >= loader.BatchBytes
}

func (e *expansion) flush(ctx context.Context, scope *loader.Scope) error {
	batch := e.finish(e.batch.Share(e.rows))
	e.rows, e.size = e.rows[:0], 0
	return scope.Send(ctx, batch)
}
