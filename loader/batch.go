package loader

// A source ends a batch at whichever of these it reaches first. The size keeps a
// batch in the processor's cache from one step to the next.
const (
	BatchRows  = 4096
	BatchBytes = 256 << 10
)

// Batch is a run of rows, a vector per field. Once it is sent, several steps may
// hold it, so nobody changes it: a step makes a new batch, sharing what it can.
type Batch struct {
	Columns []Vector
	File    string  // the file that the rows came from; empty for rows of a query
	Lines   []int64 // per row, the line on which it starts, or its number in the query
	Done    float64 // the share of the source read so far; zero when unknown
}

// Len is the number of rows.
func (b *Batch) Len() int { return len(b.Lines) }

// Size is about how many bytes the rows take.
func (b *Batch) Size() int {
	const spanSize = 8
	size := 0
	for i := range b.Columns {
		size += b.Columns[i].Size() + spanSize*b.Len()
	}
	return size
}

// With gives the same rows with other columns.
func (b *Batch) With(columns []Vector) *Batch {
	return &Batch{Columns: columns, File: b.File, Lines: b.Lines, Done: b.Done}
}

// Pick copies the given rows.
func (b *Batch) Pick(rows []int) *Batch {
	picked := b.With(make([]Vector, len(b.Columns)))
	for i := range b.Columns {
		picked.Columns[i] = b.Columns[i].Pick(rows)
	}
	picked.Lines = make([]int64, len(rows))
	for i, row := range rows {
		picked.Lines[i] = b.Lines[row]
	}
	return picked
}

// Slice gives the rows from one to before another, sharing their values.
func (b *Batch) Slice(from, to int) *Batch {
	part := b.With(make([]Vector, len(b.Columns)))
	for i, column := range b.Columns {
		part.Columns[i] = Vector{Data: column.Data, Spans: column.Spans[from:to:to]}
	}
	part.Lines = b.Lines[from:to:to]
	return part
}

// Place says where a row came from.
func (b *Batch) Place(row int) Place { return Place{File: b.File, Line: b.Lines[row]} }
